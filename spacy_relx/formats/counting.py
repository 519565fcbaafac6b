"""Counts documents as a user does, although one may come as several records."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from .record import Record


class Part(NamedTuple):
    """A whole document, a piece of a long one, or a partial record with some labels for one."""

    origin: str
    text: str
    is_partial: bool


def repeats(parts: Sequence[Part]) -> list[bool]:
    """Return, for each part, whether it is a partial record of a text that another part has.

    `suggest` and the review page write the whole document again for each pair that they ask about.
    """
    seen, found = {part.text for part in parts if not part.is_partial}, []
    for part in parts:
        found.append(part.is_partial and part.text in seen)
        seen.add(part.text)
    return found


def count_records(records: Iterable[Record]) -> int:
    """Return the number of documents among records, or their pieces."""
    return count_documents(
        [Part(each.origin, each.text, bool(each.data.get("partial"))) for each in records]
    )


def count_documents(parts: Sequence[Part]) -> int:
    """Return the number of documents. The pieces of one follow each other, and share its origin."""
    kept = (part for part, is_repeat in zip(parts, repeats(parts), strict=True) if not is_repeat)
    return sum(1 for _ in groupby(part.origin for part in kept))
