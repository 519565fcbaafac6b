"""Identifies spans by character offsets, which hold across tokenizations of one text."""

from spacy.tokens import Span

#: The offset of a span's first character, and of the one after its last.
CharRange = tuple[int, int]


def char_range(span: Span) -> CharRange:
    """Return a span's start and end as character offsets."""
    return span.start_char, span.end_char


def overlaps(one: CharRange, other: CharRange) -> bool:
    """Return whether two ranges share a character."""
    return one[0] < other[1] and other[0] < one[1]
