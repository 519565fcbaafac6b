"""Identifies spans by character offsets, which hold across tokenizations of one text."""

from collections.abc import Iterable

from spacy.tokens import Span

#: The offset of a span's first character, and of the one after its last.
CharRange = tuple[int, int]


def char_range(span: Span) -> CharRange:
    """Return a span's start and end as character offsets."""
    return span.start_char, span.end_char


def overlaps(one: CharRange, other: CharRange) -> bool:
    """Return whether two ranges share a character."""
    return one[0] < other[1] and other[0] < one[1]


def merged(ranges: Iterable[CharRange]) -> list[CharRange]:
    """Return the ranges in text order, with those that overlap joined into one."""
    joined: list[CharRange] = []
    for start, end in sorted(ranges):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
