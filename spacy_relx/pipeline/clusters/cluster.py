"""A discovered relation type."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..common.examples import PairExample

N_PHRASES = 8
N_EXAMPLES = 6


@dataclass(frozen=True)
class Cluster:
    """id: never changes, and is never used again once the cluster is merged away or dropped.

    label: what its relations are called: made from its phrases, until it is named.
    size: how many pairs of the corpus it holds.
    phrase_counts: its most distinctive wordings, with X for the head and Y for the tail.
    type_counts: its commonest argument types, as "PERSON → ORG".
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
        """The commonest types of head and tail."""
        head, _, tail = next(iter(self.type_counts)).partition(" → ")
        return head, tail

    def __repr__(self) -> str:
        return f"Cluster({self.id}, {self.label!r}, size={self.size}, phrases={self.phrases[:3]})"


def merged(clusters: Sequence[Cluster]) -> Cluster:
    """One cluster with the id of the first, and the first name that a user gave."""
    named = next((cluster for cluster in clusters if cluster.is_named), clusters[0])
    by_turns = sorted(
        ((turn, example) for cluster in clusters for turn, example in enumerate(cluster.examples)),
        key=lambda item: item[0],
    )
    return Cluster(
        id=clusters[0].id,
        label=named.label,
        size=sum(cluster.size for cluster in clusters),
        phrase_counts=_summed(cluster.phrase_counts for cluster in clusters),
        type_counts=_summed(cluster.type_counts for cluster in clusters),
        examples=[example for _, example in by_turns[:N_EXAMPLES]],
        is_named=named.is_named,
    )


def _summed(counts: Iterable[dict[str, int]]) -> dict[str, int]:
    return dict(sum(map(Counter, counts), Counter()).most_common(N_PHRASES))
