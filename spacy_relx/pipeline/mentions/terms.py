"""Finding a user's terms in text."""

from ...names.gazetteer import Gazetteer as TermIndex

__all__ = ["TermIndex"]
