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
    source: in a review, whether it is an answer or which cluster it was guessed from.
    bag: for a label that is true of two names rather than of this sentence, twice a number that all
        their mentions share, plus 1 where they stand in the other order.
    """

    pair: int
    name: str | None
    forward: bool = True
    probability: float = 1.0
    weight: float = 1.0
    source: str = ""
    bag: int = NO_BAG

    @property
    def is_relation(self) -> bool:
        """Return whether it says that a relation holds."""
        return bool(self.name and self.probability)


@dataclass(frozen=True)
class Labels:
    """Holds a sparse table of pairs by classes, in which a cell that is not listed is unknown."""

    cells: Sequence[Label]

    @property
    def names(self) -> list[str]:
        """Return the relations that hold for some pair, in alphabetical order."""
        return sorted({cell.name for cell in self.cells if cell.name and cell.probability})

    def bags(self, n_pairs: int) -> np.ndarray:
        """Return each pair's bag, or NO_BAG."""
        bags = np.full(n_pairs, NO_BAG)
        for cell in self.cells:
            if cell.probability:
                bags[cell.pair] = cell.bag
        return bags

    def table(self, n_pairs: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the dense table, with the `ClassColumns` of `names`.

        The arrays are `yes` and `no`, both boolean (pairs, classes), and each pair's weight,
        (pairs,), which is 0 where nothing is known to hold.
        """
        columns = ClassColumns(self.names)
        yes, no = np.zeros((2, n_pairs, len(columns)), bool)
        weights = np.zeros(n_pairs, np.float32)
        for cell in self.cells:
            if cell.name is None or cell.name in columns.labels:
                column = columns.column(cell.name, cell.forward)
                (yes if cell.probability else no)[cell.pair, column] = True
                weights[cell.pair] = max(weights[cell.pair], cell.weight * cell.probability)
        yes[:, UNRELATED] &= ~yes[:, 1:].any(axis=1)
        return yes, no & ~yes, weights
