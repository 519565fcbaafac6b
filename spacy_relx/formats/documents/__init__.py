"""Reads PDF, Word, HTML, Markdown and e-mail files as running text."""

from .reader import SUFFIXES, is_document, read_document

__all__ = ["SUFFIXES", "is_document", "read_document"]
