"""Selects features without labels, by ranking them by entropy (Dash and Liu, 2000)."""

import numpy as np
import scipy
from scipy.sparse import csc_array, csr_array

from .kmeans import k_means, principal_coordinates, separation

# At least MIN_COVERAGE of the rows must keep the fraction COVERED of their squared length.
MIN_COVERAGE, COVERED = 0.9, 0.2
# A vocabulary as small as this is kept whole.
MIN_FEATURES = 128
# Subsets are judged by how well they make this many clusters.
N_CLUSTERS, DIMENSIONS = 12, 24


def entropy_without(rows: csr_array) -> np.ndarray:
    """Return, for each column, how much the entropy of the rows' similarities rises without it.

    The similarity is exp(-αD), where α is such that the mean distance gives ½. D is measured at
    unit length, or else a cluster that loses its word would only move to the origin as a whole.
    """
    products = (rows @ rows.T).toarray()
    everything = np.arange(len(products))
    distances = _distances(products, np.diag(products), everything)
    # Rounded and counted, all distances are cheap to go through again for each α.
    steps, counts = np.unique(distances.astype(float).round(3), return_counts=True)
    total, n_pairs = distances.sum(dtype=float), distances.size - len(distances)

    def entropy(some: np.ndarray, total: float) -> np.ndarray:
        similarities = np.exp(-np.log(2) * n_pairs / max(total, 1e-9) * some)
        return scipy.special.entr(similarities) + scipy.special.entr(1 - similarities)

    def symmetric_sum(changed: np.ndarray, holders: np.ndarray) -> float:
        """Sum a symmetric matrix that is zero outside the rows and columns `holders`."""
        return 2 * changed.sum(dtype=float) - changed[:, holders].sum(dtype=float)

    columns, rises = csc_array(rows), np.zeros(rows.shape[1])
    for column in np.flatnonzero(np.diff(columns.indptr)):
        # Only the distances of the rows that have the feature change.
        entries = slice(*columns.indptr[column : column + 2])
        holders, values = columns.indices[entries], np.zeros(rows.shape[0], rows.dtype)
        values[holders] = columns.data[entries]
        before = distances[holders]
        rest = products[holders] - np.outer(values[holders], values)
        after = _distances(rest, np.diag(products) - values**2, holders)
        new_total = total + symmetric_sum(after - before, holders)
        rises[column] = counts @ (entropy(steps, new_total) - entropy(steps, total))
        rises[column] += symmetric_sum(
            entropy(after, new_total) - entropy(before, new_total), holders
        )
    return rises


def _distances(products: np.ndarray, squares: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the distances from some rows to all, at unit length. An empty row is far from all."""
    inverse = (squares > 1e-6) / np.sqrt(squares.clip(1e-6))
    distances = np.sqrt((2 - 2 * products * inverse[rows, None] * inverse).clip(0))
    distances[np.arange(len(rows)), rows] = 0
    return distances


def select_features(rows: csr_array) -> np.ndarray:
    """Return a mask of the top-ranked columns that best separate clusters, and cover the rows.

    Separation grows with the dimension, so it is measured in a fixed number of principal axes.
    """
    from sklearn.preprocessing import normalize

    if len(present := np.unique(rows.indices)) <= MIN_FEATURES:
        return np.ones(rows.shape[1], bool)
    ranked = present[np.argsort(-entropy_without(rows)[present], kind="stable")]
    sizes = [int(size) for size in MIN_FEATURES * 2 ** np.arange(0, 12, 0.5) if size < len(ranked)]
    squares = (rows * rows).sum(axis=1)

    def score(size: int) -> float:
        part = rows[:, ranked[:size]]
        if np.mean((part * part).sum(axis=1) >= COVERED * squares) < MIN_COVERAGE:
            return -np.inf
        part = normalize(part)
        points = principal_coordinates((part @ part.T).toarray(), DIMENSIONS)
        return separation(points, k_means(points, N_CLUSTERS, seed=0))

    best = max([len(ranked), *sizes], key=score)
    return np.isin(np.arange(rows.shape[1]), ranked[:best]) | (best == len(ranked))
