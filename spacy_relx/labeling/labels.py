"""Weighted labels on candidate pairs, which every source gives and every learner reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..learn.label_powerset import UNRELATED, ClassColumns

NO_BAG = -1


class Label(NamedTuple):
    """Says that a relation holds, or does not hold, for one candidate pair.

    pair: the pair's row in the corpus.
    name: the relation. None says that the pair is unrelated, which rules out every relation.
    forward: whether the head is the earlier of the two mentions.
    probability: how likely the label is to be right. 0 says that this relation does not hold.
    weight: how much the label counts beside a person's, which has 1.
    source: a note of where it comes from, which only a review reads. A `LabelSource` sets none.
    bag: for a label that is true of two names rather than of this sentence, the number that their
        mentions share. If bag 6 has the sentences with Mira before Quillon, 7 has the others.
    """

    pair: int
    name: str | None
    forward: bool = True
    probability: float = 1.0
    weight: float = 1.0
    source: str = ""
    bag: int = NO_BAG

    @property
    def claim(self) -> tuple[int, str | None, bool]:
        """Return what the label affirms or denies: its pair, relation and direction."""
        return self.pair, self.name, self.forward

    @property
    def is_relation(self) -> bool:
        """Return whether it says that a relation holds."""
        return bool(self.name and self.probability)


@dataclass(frozen=True)
class Labels:
    """Holds a sparse table of pairs by classes, with a `Label` for each cell that is known."""

    cells: Sequence[Label]

    @property
    def names(self) -> list[str]:
        """Return the relations that hold for some pair, in alphabetical order."""
        return sorted({label.name for label in self.cells if label.name and label.probability})

    def bags(self, n_pairs: int) -> np.ndarray:
        """Return each pair's bag, or NO_BAG."""
        bags = np.full(n_pairs, NO_BAG)
        for label in self.cells:
            if label.probability:
                bags[label.pair] = label.bag
        return bags

    def table(self, n_pairs: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the dense table, with the `ClassColumns` of `names`.

        The arrays are `yes` and `no`, both boolean (pairs, classes), and each pair's weight,
        (pairs,), which is 0 where nothing is known to hold.
        """
        columns = ClassColumns(self.names)
        yes, no = np.zeros((2, n_pairs, len(columns)), bool)
        weights = np.zeros(n_pairs, np.float32)
        for label in self.cells:
            if label.name is None or label.name in columns.labels:
                column = columns.column(label.name, label.forward)
                (yes if label.probability else no)[label.pair, column] = True
                weights[label.pair] = max(weights[label.pair], label.weight * label.probability)
        yes[:, UNRELATED] &= ~yes[:, 1:].any(axis=1)
        return yes, no & ~yes, weights
