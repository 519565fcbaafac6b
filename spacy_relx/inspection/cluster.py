"""The clusters that discovery shows to the user, and how they are merged."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..features.pair_syntax import HEAD, TAIL
from .examples import PairExample

N_PHRASES = 8
N_EXAMPLES = 6


@dataclass(frozen=True)
class Cluster:
    """A relation type that discovery has found.

    id: never changes, and is never reused once the cluster is merged into another or dropped.
    label: the label of its relations. It is made from its phrases until a user names it.
    size: how many pairs of the corpus it holds.
    phrase_counts: its most distinctive phrases, with X for the head and Y for the tail.
    type_counts: its most frequent argument types, as "PERSON → ORG".
    examples: typical pairs.
    is_named: whether a user chose the label.
    """

    id: int
    label: str
    size: int
    phrase_counts: dict[str, int]
    type_counts: dict[str, int]
    examples: list[PairExample]
    is_named: bool = False

    @property
    def phrases(self) -> list[str]:
        return list(self.phrase_counts)

    @property
    def types(self) -> tuple[str, str]:
        """Return the most frequent types of the head and the tail."""
        head, _, tail = next(iter(self.type_counts)).partition(" → ")
        return head, tail

    def runs_against(self, other: "Cluster") -> bool:
        """Return whether its head and tail types are the other cluster's, the other way round."""
        return self.types != other.types == self.types[::-1]

    def flipped(self) -> "Cluster":
        """Return the cluster with the head and tail of its pairs swapped."""
        swap, slot = {HEAD: TAIL, TAIL: HEAD}, rf"\b(?:{HEAD}|{TAIL})\b"
        phrases, types = self.phrase_counts.items(), self.type_counts.items()
        return replace(
            self,
            phrase_counts={re.sub(slot, lambda found: swap[found[0]], p): n for p, n in phrases},
            type_counts={" → ".join(each.split(" → ")[::-1]): n for each, n in types},
            examples=[replace(each, head=each.tail, tail=each.head) for each in self.examples],
        )

    def __repr__(self) -> str:
        return f"Cluster({self.id}, {self.label!r}, size={self.size}, phrases={self.phrases[:3]})"


def leading(clusters: Sequence[Cluster]) -> Cluster:
    """Return the cluster that gives a merge its name and direction: the first named, if any."""
    return next((cluster for cluster in clusters if cluster.is_named), clusters[0])


def merged(clusters: Sequence[Cluster]) -> Cluster:
    """Return one cluster with the id of the first, and the first name that a user gave."""
    named = leading(clusters)
    interleaved = sorted(
        ((turn, example) for cluster in clusters for turn, example in enumerate(cluster.examples)),
        key=lambda item: item[0],
    )
    return Cluster(
        id=clusters[0].id,
        label=named.label,
        size=sum(cluster.size for cluster in clusters),
        phrase_counts=_summed(cluster.phrase_counts for cluster in clusters),
        type_counts=_summed(cluster.type_counts for cluster in clusters),
        examples=[example for _, example in interleaved[:N_EXAMPLES]],
        is_named=named.is_named,
    )


def _summed(counts: Iterable[dict[str, int]]) -> dict[str, int]:
    return dict(sum(map(Counter, counts), Counter()).most_common(N_PHRASES))
