"""Holds feature vectors in blocks, so that each is multiplied in the way that suits it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack, vstack

from .kernels import KernelRows

BLOCK_ROWS = 1024


@dataclass(frozen=True)
class Vectors:
    """Rows of at most unit length, whose dot product is their similarity.

    Columns are numbered through `dense`, then `sparse`, whose commonest columns come first, and
    then `kernels`, each of which counts as one.
    """

    dense: np.ndarray
    sparse: csr_array
    kernels: list[KernelRows] = field(default_factory=list)

    @classmethod
    def concatenate(cls, parts: Sequence["Vectors"]) -> "Vectors":
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([part.dense for part in parts]),
            csr_array(vstack([part.sparse for part in parts], format="csr")),
            list(map(KernelRows.concatenate, zip(*(part.kernels for part in parts), strict=True))),
        )

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: np.ndarray | slice) -> "Vectors":
        return Vectors(self.dense[rows], self.sparse[rows], [each[rows] for each in self.kernels])

    @property
    def n_columns(self) -> int:
        return self.dense.shape[1] + self.sparse.shape[1] + len(self.kernels)

    def blocks(self, size: int = BLOCK_ROWS) -> Iterator["Vectors"]:
        starts = range(0, len(self), size)
        return (self if len(starts) == 1 else self[start : start + size] for start in starts)

    def similarity(self, other: "Vectors") -> np.ndarray:
        """Return the dot products, (len(self), len(other)).

        Call it on blocks, and never on a whole corpus with itself.
        """
        dense, sparse = other._transposed
        products = self.dense @ dense
        products += (self.sparse @ sparse).toarray()
        for mine, theirs in zip(self.kernels, other.kernels, strict=True):
            products += mine.similarity(theirs)
        return products

    @cached_property
    def _transposed(self) -> tuple[np.ndarray, csr_array]:
        """Return the blocks as a product's right side needs them, which is worth keeping."""
        return np.ascontiguousarray(self.dense.T), self.sparse.T.tocsr()

    def rowwise(self, other: "Vectors") -> np.ndarray:
        """Return each row's similarity to the same row of the other. Kernels are left out."""
        rare = (self.sparse * other.sparse).sum(axis=1)
        return np.einsum("ij,ij->i", self.dense, other.dense) + rare

    def gram(self) -> np.ndarray:
        """Return all similarities among the rows, for the methods that are quadratic by nature."""
        products, step = np.empty((len(self), len(self)), np.float32), BLOCK_ROWS // 4
        for start in range(0, len(self), step):
            block = self[start : start + step].similarity(self[start:])
            products[start : start + step, start:] = block
            products[start:, start : start + step] = block.T
        return products

    def explicit(self) -> csr_array:
        """Return the dense and the sparse columns as one matrix, for scikit-learn."""
        matrix = csr_array(hstack([csr_array(self.dense), self.sparse], format="csr"))
        matrix.indices, matrix.indptr = matrix.indices.astype("i4"), matrix.indptr.astype("i4")
        return matrix

    def lengths(self) -> np.ndarray:
        squares = (self.dense**2).sum(axis=1) + (self.sparse * self.sparse).sum(axis=1)
        return np.sqrt(sum((each.lengths() ** 2 for each in self.kernels), squares))

    def scaled(self, factor: float) -> "Vectors":
        kernels = [each.scaled(factor) for each in self.kernels]
        return Vectors(self.dense * np.float32(factor), self.sparse * np.float32(factor), kernels)

    def mixed(self, weights: csr_array) -> "Vectors":
        """Return weighted sums of the rows, one for each row of the (sums, rows) weights."""
        weights = weights.astype(np.float32)
        kernels = [replace(each, mix=weights @ each.mix) for each in self.kernels]
        return Vectors(weights @ self.dense, weights @ self.sparse, kernels)

    def unit(self) -> "Vectors":
        """Scale each row to length 1. A row of zeros stays as it is."""
        return self.mixed(csr_array(diags_array(1 / self.lengths().clip(1e-9))))

    def total(self, weights: np.ndarray) -> "Vectors":
        """Return the weighted sum of the rows, as one row."""
        return self.mixed(csr_array(weights[None]))

    def without(self, columns: np.ndarray) -> "Vectors":
        """Return the same rows with the columns of this boolean mask set to zero."""
        width = self.dense.shape[1]
        sparse = self.sparse.copy()
        sparse.data *= ~columns[width:][sparse.indices]
        is_gone = columns[width + sparse.shape[1] :]
        kernels = [each.scaled(1 - gone) for each, gone in zip(self.kernels, is_gone, strict=True)]
        return Vectors(self.dense * ~columns[:width], sparse, kernels)

    def distinct(self, groups: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Find the sets of equal rows. Return the first row of each set, and each row's set.

        groups: a number for each row. Rows of different groups are never equal.
        """
        random = np.random.default_rng(0)
        sketch = self.dense @ random.standard_normal((self.dense.shape[1], 3), np.float32)
        sketch = sketch + self.sparse @ random.standard_normal((self.sparse.shape[1], 3))
        for each in self.kernels:
            sketch += each.mix @ (
                each.norms[:, None] * random.standard_normal((len(each.norms), 3))
            )
        sketch = sketch if groups is None else np.column_stack([sketch, groups])
        _, first, index = np.unique(sketch.round(4), axis=0, return_index=True, return_inverse=True)
        return np.sort(first), np.argsort(np.argsort(first))[index.ravel()]


def unit_rows(rows: np.ndarray) -> np.ndarray:
    """Scale each row to length 1. A row of zeros stays as it is."""
    return rows / np.maximum(np.sqrt((rows * rows).sum(axis=1, keepdims=True)), 1e-9)


def sample(indices: np.ndarray, at_most: int, random: np.random.Generator) -> np.ndarray:
    """Return a random subset, in the original order."""
    if len(indices) <= at_most:
        return indices
    return indices[np.sort(random.choice(len(indices), at_most, replace=False))]
