"""What a pair's arguments and its context say alike, learned without labels.

Arguments ("wine", "bottle") and context ("poured into") are two views of one relation, and their
noise is mostly independent. So the directions in which they correlate, found by canonical
correlation analysis (Hotelling, 1936), carry the relation (Kakade and Foster, 2007).
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from .vectors import Vectors, sample, unit_rows

DIMENSIONS = 48
SPARSE_COLUMNS = 1200
MAX_ROWS = 20_000
REGULARIZATION = 2.5
# The number of rows at which the view gets half its weight. From few rows it is mostly noise.
HALF_TRUST_ROWS = 600


@dataclass(frozen=True)
class SharedView:
    """A linear map to the shared directions, and their share of the similarity."""

    projection: np.ndarray
    offset: np.ndarray
    weight: float

    @classmethod
    def fit(
        cls, vectors: Vectors, is_argument: np.ndarray, weight: float, random: np.random.Generator
    ) -> "SharedView":
        """is_argument: for each column, whether it describes the arguments."""
        vectors = vectors[sample(np.arange(len(vectors)), MAX_ROWS, random)]
        mean, scatter = _moments(vectors)
        one, other = (
            np.flatnonzero(is_argument[: len(mean)]),
            np.flatnonzero(~is_argument[: len(mean)]),
        )
        width = min(DIMENSIONS if weight else 0, len(one), len(other))
        projection = np.zeros((len(mean), width), np.float32)
        if projection.size:
            projection[one], projection[other] = canonical_directions(
                scatter, one, other, projection.shape[1]
            )
        trust = len(vectors) / (len(vectors) + HALF_TRUST_ROWS) if projection.size else 0.0
        return cls(projection, mean @ projection, weight * trust)

    def extend(self, vectors: Vectors) -> Vectors:
        """The vectors with the shared directions as further dense columns."""
        width = vectors.dense.shape[1]
        shared = vectors.dense @ self.projection[:width] - self.offset
        shared += vectors.sparse[:, : len(self.projection) - width] @ self.projection[width:]
        rest, shared = vectors.scaled(np.sqrt(1 - self.weight)), unit_rows(shared)
        return replace(rest, dense=np.hstack([rest.dense, shared * np.float32(self.weight**0.5)]))


def canonical_directions(
    scatter: np.ndarray, one: np.ndarray, other: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The leading canonical directions of two sets of columns, each times its correlation."""
    whiten_one, whiten_other = (
        linalg.inv(
            linalg.cholesky(scatter[np.ix_(view, view)] + REGULARIZATION * np.eye(len(view)))
        )
        for view in (one, other)
    )
    cross = whiten_one.T @ scatter[np.ix_(one, other)] @ whiten_other
    left, correlations, right = linalg.svd(cross, full_matrices=False)
    scale = correlations[:count]
    return whiten_one @ left[:, :count] * scale, whiten_other @ right[:count].T * scale


def _moments(vectors: Vectors) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the scatter matrix of the dense and the commonest sparse columns."""
    dense, sparse = vectors.dense, vectors.sparse[:, :SPARSE_COLUMNS]
    mixed = sparse.T @ dense
    products = np.block([[dense.T @ dense, mixed.T], [mixed, (sparse.T @ sparse).toarray()]])
    mean = np.concatenate([dense.sum(axis=0, dtype=float), sparse.sum(axis=0)]) / len(vectors)
    return mean.astype(np.float32), products - len(vectors) * np.outer(mean, mean)
