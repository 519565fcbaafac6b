"""Identifies pairs by their text and character offsets, which outlast any one parse."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ..doc.char_ranges import CharRange
from ..errors import InputError

_ID_PATTERN = re.compile(r"([0-9a-f]{16})\.(\d{1,9})-(\d{1,9})\.(\d{1,9})-(\d{1,9})")


class PairId(NamedTuple):
    """Identifies a pair of mentions. Its string form is the pair's id on the page and on disk.

    digest: the `digest_of` the document's text.
    first, second: the mentions in text order. Of two that start together, the longer is first.
    """

    digest: str
    first: CharRange
    second: CharRange

    @classmethod
    def of(cls, digest: str, head: CharRange, tail: CharRange) -> tuple["PairId", bool]:
        """Return the id of a pair, and whether its head is the first mention."""
        forward = (head[0], -head[1]) < (tail[0], -tail[1])
        return cls(digest, *((head, tail) if forward else (tail, head))), forward

    @classmethod
    def parse(cls, subject: str) -> "PairId":
        """Read an id from its string form, or raise an InputError."""
        if not (found := _ID_PATTERN.fullmatch(subject)):
            raise InputError(f"{subject[:80]!r} is not the id of a pair.")
        first_start, first_end, second_start, second_end = map(int, found.groups()[1:])
        return cls(found[1], (first_start, first_end), (second_start, second_end))

    @property
    def mentions(self) -> tuple[CharRange, CharRange]:
        return self.first, self.second

    def __str__(self) -> str:
        return subject_of(self.digest, self.first, self.second)


class PairClaim(NamedTuple):
    """States that a pair has a relation or, with the label None, that it is unrelated.

    forward: whether the head is the first mention.
    """

    pair_id: PairId
    label: str | None
    forward: bool = True


def digest_of(text: str) -> str:
    """Return the hash that identifies a text in a review."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def cluster_claims(cluster: dict[str, Any]) -> Iterator[PairClaim]:
    """Yield what a stored cluster claims of each member: that it has the cluster's relation."""
    for subject, forward in cluster["members"]:
        yield PairClaim(PairId.parse(subject), cluster["name"], forward)


def with_members_moved(
    cluster: dict[str, Any], moves: Mapping[str, str], swapped: Collection[str] = ()
) -> dict[str, Any]:
    """Return a stored cluster with its members under their new ids.

    turned: the old ids of the pairs whose two mentions have changed their order.
    """
    members: dict[str, bool] = {}
    for subject, forward in cluster["members"]:
        members.setdefault(moves.get(subject, subject), forward != (subject in swapped))
    return {**cluster, "members": [list(member) for member in members.items()]}


def flipped(cluster: dict[str, Any]) -> dict[str, Any]:
    """Return a stored cluster with the head and tail of each member swapped."""
    return {
        **cluster,
        "members": [[subject, not forward] for subject, forward in cluster["members"]],
    }


def subject_of(digest: str, *mentions: Iterable[int]) -> str:
    """Return the string under which a mention or a pair is stored: `DIGEST.START-END...`."""
    return ".".join([digest, *(f"{start}-{end}" for start, end in mentions)])
