"""Pairs by their text and offsets, which outlast any one parse."""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from spacy.tokens import Span

from ..errors import InputError

#: A mention's first character, and the one after its last.
Bounds = tuple[int, int]

_WRITTEN = re.compile(r"([0-9a-f]{16})\.(\d{1,9})-(\d{1,9})\.(\d{1,9})-(\d{1,9})")


class Place(NamedTuple):
    """digest: of the document's text. The mentions are in text order, an outer one first."""

    digest: str
    first: Bounds
    second: Bounds

    @classmethod
    def of(cls, digest: str, head: Bounds, tail: Bounds) -> tuple["Place", bool]:
        """And whether the head is the first."""
        forward = (head[0], -head[1]) < (tail[0], -tail[1])
        return cls(digest, *((head, tail) if forward else (tail, head))), forward

    @classmethod
    def read(cls, written: str) -> "Place":
        if not (found := _WRITTEN.fullmatch(written)):
            raise InputError(f"{written[:80]!r} is not the id of a pair.")
        one, two, three, four = map(int, found.groups()[1:])
        return cls(found[1], (one, two), (three, four))

    @property
    def mentions(self) -> tuple[Bounds, Bounds]:
        return self.first, self.second

    def __str__(self) -> str:
        return subject_of(self.digest, self.first, self.second)


class Claim(NamedTuple):
    """What is said of a pair: a relation, or None for unrelated.

    forward: whether the head is the first mention.
    """

    place: Place
    label: str | None
    forward: bool = True


def bounds_of(span: Span) -> Bounds:
    return span.start_char, span.end_char


def overlap(one: Bounds, other: Bounds) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def with_members_moved(
    cluster: dict[str, Any], moves: Mapping[str, str], turned: Collection[str] = ()
) -> dict[str, Any]:
    """Return a stored cluster with its members under their new ids.

    turned: the old ids of the pairs whose two mentions have changed their order.
    """
    members: dict[str, bool] = {}
    for subject, forward in cluster["members"]:
        members.setdefault(moves.get(subject, subject), forward != (subject in turned))
    return {**cluster, "members": [list(member) for member in members.items()]}


def flipped(cluster: dict[str, Any]) -> dict[str, Any]:
    """Return a stored cluster with the head and tail of each member swapped."""
    return {**cluster, "members": [[subject, not way] for subject, way in cluster["members"]]}


def subject_of(digest: str, *mentions: Iterable[int]) -> str:
    return ".".join([digest, *(f"{start}-{end}" for start, end in mentions)])
