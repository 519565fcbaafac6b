"""Weighted labels on pairs: what every source of supervision yields, and every learner reads."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

NO_BAG = -1
ANNOTATION, DESCRIPTIONS, TEACHER = "annotation", "descriptions", "teacher"
# The sources that name relations, and say little or nothing of the pairs that have none.
POSITIVE_ONLY_SOURCES = RULES, SEEDS, KB, PATTERNS, SAME_NAMES, GUESSES = (
    "rules",
    "seeds",
    "kb",
    "patterns",
    "same names",
    "guesses",
)
# Of these, the ones that chose a pair for its words.
BY_WORDING = RULES, PATTERNS, GUESSES


class Label(NamedTuple):
    """One cell of the table of pairs × classes. Cells that are not listed are unknown.

    pair: a row of the `Pairs`, which are in text order.
    name: the relation, or None for "unrelated", which answers the pair's whole row.
    forward: whether the head is the earlier argument.
    probability: 1 for yes, 0 for no, or anything between.
    bag: for a label that is true of two names rather than of this sentence, twice a number that all
        their mentions share, plus 1 where they stand in the other order.
    """

    pair: int
    name: str | None
    forward: bool = True
    probability: float = 1.0
    weight: float = 1.0
    source: str = ANNOTATION
    bag: int = NO_BAG


@dataclass(frozen=True)
class Labels:
    cells: Sequence[Label]

    @classmethod
    def combine(cls, sources: Iterable["Labels"]) -> "Labels":
        """For each pair, the first source that says what holds has the last word.

        An earlier source's "no" only overrules that one relation.
        """
        cells: list[Label] = []
        for labels in sources:
            answered = {cell.pair for cell in cells if cell.probability}
            denied = {cell[:3] for cell in cells if not cell.probability}
            cells += [c for c in labels.cells if c.pair not in answered and c[:3] not in denied]
        return cls(cells)

    @property
    def names(self) -> list[str]:
        return sorted({cell.name for cell in self.cells if cell.name and cell.probability})

    def related_by(self, sources: Collection[str]) -> list[int]:
        """The pairs that these sources give a relation."""
        return sorted(
            {c.pair for c in self.cells if c.source in sources and c.name and c.probability}
        )

    def bags(self, n_pairs: int) -> np.ndarray:
        bags = np.full(n_pairs, NO_BAG)
        for cell in self.cells:
            if cell.probability:
                bags[cell.pair] = cell.bag
        return bags

    def counts(self) -> dict[str, Counter[str | None]]:
        """For each source, how many pairs it gives each relation, and how many None."""
        counts: dict[str, Counter[str | None]] = {}
        for source, name, _ in dict.fromkeys(
            (c.source, c.name, c.pair) for c in self.cells if c.probability
        ):
            counts.setdefault(source, Counter())[name] += 1
        return counts

    def table(self, n_pairs: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`yes` and `no`, both (pairs, classes), and each pair's weight, which is 0 if unknown.

        The classes are: unrelated, each of `names` forwards, each of `names` backwards.
        """
        column = {name: 1 + number for number, name in enumerate(self.names)}
        yes, no = np.zeros((2, n_pairs, 1 + 2 * len(column)), bool)
        weights = np.zeros(n_pairs, np.float32)
        for cell in self.cells:
            if cell.name is None or cell.name in column:
                index = column[cell.name] + len(column) * (not cell.forward) if cell.name else 0
                (yes if cell.probability else no)[cell.pair, index] = True
                weights[cell.pair] = max(weights[cell.pair], cell.weight * cell.probability)
        yes[:, 0] &= ~yes[:, 1:].any(axis=1)
        return yes, no & ~yes, weights
