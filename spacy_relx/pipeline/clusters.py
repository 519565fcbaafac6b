"""A discovered relation type, and how it gets its phrases and its name."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..features.reading import HEAD, TAIL
from .explanation import PairExample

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


def distinctive_phrases(inside: Counter[str], overall: Counter[str]) -> dict[str, int]:
    """Phrases that are common in a cluster and rare outside it. Repeated ones, if there are any."""
    repeated = [phrase for phrase, count in inside.items() if count > 1] or list(inside)[:3]
    ranked = sorted(repeated, key=lambda phrase: (-inside[phrase] ** 2 / overall[phrase], phrase))
    return {phrase: inside[phrase] for phrase in ranked[:N_PHRASES]}


def make_label(
    phrases: Sequence[str], types: tuple[str, str], stop_words: set[str], taken: set[str]
) -> str:
    """The words of the first phrase: "president_of". Types stand in where the words say little."""
    tokens = re.findall(r"\w+", phrases[0].replace("'s", " s"))
    words = [token for token in tokens if token not in (HEAD, TAIL)]
    names = {HEAD: types[0] or HEAD, TAIL: types[1] or TAIL}
    typed = "_".join(names.get(token, token) for token in tokens)
    is_telling = any(word not in stop_words and len(word) > 1 for word in words)
    options = ["_".join(words), typed] if is_telling else [typed]
    numbered = (f"{typed}_{number}" for number in range(2, len(taken) + 3))
    return next(label for label in (*options, *numbered) if label not in taken)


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
