"""Learns, without labels, a few directions that carry the relation and join the vectors."""

from dataclasses import dataclass, replace

import numpy as np
import scipy
from scipy.sparse import csr_array

from .vectors import Vectors, sample, unit_rows

DIMENSIONS = 48
SPARSE_COLUMNS = 1200
MAX_ROWS = 20_000
REGULARIZATION = 2.5
SIGNALS, STEPS, DIFFUSION_RIDGE = 128, 8, 0.3
# The number of rows at which a projection gets half its weight. From few rows it is mostly noise.
HALF_TRUST_ROWS = 600


@dataclass(frozen=True)
class Projection:
    """A linear map to some directions, and their share of the similarity.

    projection: (columns, directions), for the dense and the first sparse columns.
    offset: (directions,), the projection of the mean.
    """

    projection: np.ndarray
    offset: np.ndarray
    weight: float

    def extend(self, vectors: Vectors) -> Vectors:
        """Return the vectors with the directions as further dense columns."""
        width = vectors.dense.shape[1]
        added = vectors.dense @ self.projection[:width] - self.offset
        added += vectors.sparse[:, : len(self.projection) - width] @ self.projection[width:]
        rest, added = vectors.scaled(np.sqrt(1 - self.weight)), unit_rows(added)
        return replace(rest, dense=np.hstack([rest.dense, added * np.float32(self.weight**0.5)]))


def cca_projection(
    vectors: Vectors, is_argument: np.ndarray, weight: float, random: np.random.Generator
) -> Projection:
    """Learn the directions in which a pair's arguments and its context agree.

    The arguments ("wine", "bottle") and the context ("poured into") are two views whose noise is
    mostly independent. So the directions in which they correlate, found by canonical correlation
    analysis (Hotelling, 1936), carry the relation (Kakade and Foster, 2007).

    is_argument: (columns,), whether each column describes the arguments.
    weight: the directions' share of the similarity, which is reduced if the rows are few.
    """
    vectors = vectors[sample(np.arange(len(vectors)), MAX_ROWS, random)]
    mean, scatter = _moments(vectors)
    one, other = np.flatnonzero(is_argument[: len(mean)]), np.flatnonzero(~is_argument[: len(mean)])
    width = min(DIMENSIONS if weight else 0, len(one), len(other))
    projection = np.zeros((len(mean), width), np.float32)
    if projection.size:
        projection[one], projection[other] = canonical_directions(scatter, one, other, width)
    return _trusted(projection, mean, weight, len(vectors))


def diffusion_projection(
    vectors: Vectors, graph: csr_array, weight: float, random: np.random.Generator
) -> Projection:
    """Learn to predict from a pair's features where in the graph it lies, also for new pairs.

    Random signals that are spread a few steps agree on the rows that many short walks connect,
    which makes them a sketch of the diffusion kernel (Coifman and Lafon, 2006).
    """
    places = random.standard_normal((len(vectors), SIGNALS), np.float32)
    for _ in range(STEPS):
        places = graph @ places
    rows = sample(np.arange(len(vectors)), MAX_ROWS, random)
    vectors, places = vectors[rows], unit_rows(places[rows] - places.mean(axis=0))
    mean, scatter = _moments(vectors)
    places -= places.mean(axis=0)
    cross = np.vstack([vectors.dense.T @ places, vectors.sparse[:, :SPARSE_COLUMNS].T @ places])
    scatter[np.diag_indices_from(scatter)] += DIFFUSION_RIDGE
    projection = scipy.linalg.cho_solve(scipy.linalg.cho_factor(scatter), cross).astype(np.float32)
    return _trusted(projection, mean, weight, len(vectors))


def _trusted(projection: np.ndarray, mean: np.ndarray, weight: float, n_rows: int) -> Projection:
    trust = n_rows / (n_rows + HALF_TRUST_ROWS) if projection.size else 0.0
    return Projection(projection, mean @ projection, weight * trust)


def canonical_directions(
    scatter: np.ndarray, one: np.ndarray, other: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the leading canonical directions of two column sets, each times its correlation."""
    whiten_one, whiten_other = (
        scipy.linalg.inv(
            scipy.linalg.cholesky(scatter[np.ix_(view, view)] + REGULARIZATION * np.eye(len(view)))
        )
        for view in (one, other)
    )
    cross = whiten_one.T @ scatter[np.ix_(one, other)] @ whiten_other
    left, correlations, right = scipy.linalg.svd(cross, full_matrices=False)
    scale = correlations[:count]
    return whiten_one @ left[:, :count] * scale, whiten_other @ right[:count].T * scale


def _moments(vectors: Vectors) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and the scatter matrix of the dense and the commonest sparse columns."""
    dense, sparse = vectors.dense, vectors.sparse[:, :SPARSE_COLUMNS]
    mixed = sparse.T @ dense
    products = np.block([[dense.T @ dense, mixed.T], [mixed, (sparse.T @ sparse).toarray()]])
    mean = np.concatenate([dense.sum(axis=0, dtype=float), sparse.sum(axis=0)]) / len(vectors)
    return mean.astype(np.float32), products - len(vectors) * np.outer(mean, mean)
