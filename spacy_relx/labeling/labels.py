"""Weighted labels on pairs: what every source of supervision yields, and every learner reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Label(NamedTuple):
    """One cell of the table of pairs × classes. Cells that are not listed are unknown.

    pair: a row of the `Pairs`, which are in text order.
    name: the relation, or None for "unrelated", which answers the pair's whole row.
    forward: whether the head is the earlier argument.
    probability: 1 for yes, 0 for no, or anything between.
    """

    pair: int
    name: str | None
    forward: bool = True
    probability: float = 1.0
    weight: float = 1.0
    source: str = "annotation"


@dataclass(frozen=True)
class Labels:
    cells: Sequence[Label]

    @classmethod
    def combine(cls, sources: Iterable["Labels"]) -> "Labels":
        """For each pair, the first source that says what holds has the last word."""
        cells: list[Label] = []
        for labels in sources:
            answered = {cell.pair for cell in cells if cell.probability}
            cells += [cell for cell in labels.cells if cell.pair not in answered]
        return cls(cells)

    @property
    def names(self) -> list[str]:
        return sorted({cell.name for cell in self.cells if cell.name and cell.probability})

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
