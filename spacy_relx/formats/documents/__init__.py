"""PDF, Word, HTML and e-mail files as running text."""

from .reader import SUFFIXES, read_document

__all__ = ["SUFFIXES", "read_document"]
