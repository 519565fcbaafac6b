"""Choosing features with no labels: rank them by entropy, keep the best (Dash and Liu, 2000)."""

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import entr

from .kmeans import k_means, principal_coordinates, separation

# This share of the rows must keep that share of their squared length.
MIN_COVERAGE, COVERED = 0.9, 0.2
# A vocabulary as small as this is kept whole.
FEWEST = 128
# Subsets are judged by how well they make this many clusters.
N_CLUSTERS, DIMENSIONS = 12, 24


def entropy_without(rows: csr_array) -> np.ndarray:
    """For each column, how much the entropy of the rows' similarities rises when it is left out.

    The similarity is exp(-αD), where α is such that the mean distance gives ½. D is between rows
    at unit length. Otherwise a cluster that loses its word would just move to the origin, whole.
    """
    products = (rows @ rows.T).toarray()
    everything = np.arange(len(products))
    distances = _distances(products, np.diag(products), everything)
    # Rounded and counted, all distances are cheap to go through again for each α.
    steps, counts = np.unique(distances.astype(float).round(3), return_counts=True)
    total, n_pairs = distances.sum(dtype=float), distances.size - len(distances)

    def entropy(some: np.ndarray, total: float) -> np.ndarray:
        similarities = np.exp(-np.log(2) * n_pairs / max(total, 1e-9) * some)
        return entr(similarities) + entr(1 - similarities)

    def both_ways(of_holders: np.ndarray, holders: np.ndarray) -> float:
        return 2 * of_holders.sum(dtype=float) - of_holders[:, holders].sum(dtype=float)

    columns, rises = csc_array(rows), np.zeros(rows.shape[1])
    for column in np.flatnonzero(np.diff(columns.indptr)):
        # Only the distances of the rows that have the feature change.
        entries = slice(*columns.indptr[column : column + 2])
        holders, values = columns.indices[entries], np.zeros(rows.shape[0], rows.dtype)
        values[holders] = columns.data[entries]
        before = distances[holders]
        rest = products[holders] - np.outer(values[holders], values)
        after = _distances(rest, np.diag(products) - values**2, holders)
        left = total + both_ways(after - before, holders)
        rises[column] = counts @ (entropy(steps, left) - entropy(steps, total))
        rises[column] += both_ways(entropy(after, left) - entropy(before, left), holders)
    return rises


def _distances(products: np.ndarray, squares: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """From some rows to all, at unit length. An empty row is unlike every other."""
    inverse = (squares > 1e-6) / np.sqrt(squares.clip(1e-6))
    distances = np.sqrt((2 - 2 * products * inverse[rows, None] * inverse).clip(0))
    distances[np.arange(len(rows)), rows] = 0
    return distances


def select_features(rows: csr_array) -> np.ndarray:
    """A mask: the top-ranked columns that give the best separated clusters, and cover the rows.

    Separation grows with the dimension, so it is measured in a fixed number of principal ones.
    """
    from sklearn.preprocessing import normalize

    if len(present := np.unique(rows.indices)) <= FEWEST:
        return np.ones(rows.shape[1], bool)
    ranked = present[np.argsort(-entropy_without(rows)[present], kind="stable")]
    sizes = [int(size) for size in FEWEST * 2 ** np.arange(0, 12, 0.5) if size < len(ranked)]
    squares = (rows * rows).sum(axis=1)

    def merit(size: int) -> float:
        part = rows[:, ranked[:size]]
        if np.mean((part * part).sum(axis=1) >= COVERED * squares) < MIN_COVERAGE:
            return -np.inf
        part = normalize(part)
        points = principal_coordinates((part @ part.T).toarray(), DIMENSIONS)
        return separation(points, k_means(points, N_CLUSTERS, seed=0))

    best = max([len(ranked), *sizes], key=merit)
    return np.isin(np.arange(rows.shape[1]), ranked[:best]) | (best == len(ranked))
