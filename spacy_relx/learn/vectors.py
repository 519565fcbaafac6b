"""Feature vectors in two blocks, so that each is multiplied in the way that suits it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

BLOCK_ROWS = 1024


@dataclass(frozen=True)
class Vectors:
    """Rows of at most unit length, whose dot product is their similarity.

    Columns are numbered through `dense` and then `sparse`, whose commonest columns come first.
    """

    dense: np.ndarray
    sparse: csr_array

    @classmethod
    def concatenate(cls, parts: Sequence["Vectors"]) -> "Vectors":
        sparse = csr_array(vstack([part.sparse for part in parts], format="csr"))
        return cls(np.concatenate([part.dense for part in parts]), sparse)

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: np.ndarray | slice) -> "Vectors":
        return Vectors(self.dense[rows], self.sparse[rows])

    def blocks(self, size: int = BLOCK_ROWS) -> Iterator["Vectors"]:
        return (self[start : start + size] for start in range(0, len(self), size))

    def similarity(self, other: "Vectors") -> np.ndarray:
        """(len(self), len(other)): call it on blocks, never on a whole corpus with itself."""
        products = self.dense @ other.dense.T
        rare = (self.sparse @ other.sparse.T).tocoo()
        products[rare.row, rare.col] += rare.data
        return products

    def lengths(self) -> np.ndarray:
        return np.sqrt((self.dense**2).sum(axis=1) + (self.sparse * self.sparse).sum(axis=1))

    def total(self, weights: np.ndarray) -> "Vectors":
        """The weighted sum, as one row."""
        row = weights.astype(np.float32)[None]
        return Vectors(row @ self.dense, csr_array(row) @ self.sparse)

    def without(self, columns: np.ndarray) -> "Vectors":
        """The same rows with the columns of this boolean mask set to zero."""
        width = self.dense.shape[1]
        sparse = self.sparse.copy()
        sparse.data *= ~columns[width:][sparse.indices]
        return Vectors(self.dense * ~columns[:width], sparse)

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """The first of each set of equal rows, and for each row the position of its set."""
        random = np.random.default_rng(0)
        sketch = self.dense @ random.standard_normal((self.dense.shape[1], 3), np.float32)
        sketch = sketch + self.sparse @ random.standard_normal((self.sparse.shape[1], 3))
        _, first, index = np.unique(sketch.round(4), axis=0, return_index=True, return_inverse=True)
        return np.sort(first), np.argsort(np.argsort(first))[index.ravel()]


def unit_rows(rows: np.ndarray) -> np.ndarray:
    """Each row at length 1. A row of zeros stays as it is."""
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)


def sample(indices: np.ndarray, at_most: int, random: np.random.Generator) -> np.ndarray:
    """A random subset, in the original order."""
    if len(indices) <= at_most:
        return indices
    return indices[np.sort(random.choice(len(indices), at_most, replace=False))]
