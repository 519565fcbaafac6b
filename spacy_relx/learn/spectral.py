"""Spectral clustering that chooses the number of clusters itself.

The partition maximises Markov stability (Delvenne et al., 2010): the chance that a random walk is
still in its starting cluster after some time, less that chance for an unrelated walker. In the
eigenvectors of the graph this is a sum of squared lengths of cluster sums (Liu and Barahona,
2018). So two clusters should merge just when their sums point the same way, and merging stops by
itself. Starting from many small clusters leaves next to nothing to the seed.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh

from .graph import normalize
from .vectors import unit_rows

UNASSIGNED = -1
EXTRA_DIMENSIONS = 30
DENSE_LIMIT = 600


def leading_eigenvectors(graph: csr_array, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of D^-½ A D^-½ but for the trivial one, and their vectors.

    Each island of the graph gives the eigenvalue 1 once more, which Lanczos cannot resolve. Those
    vectors are known in closed form, so they are taken out before the search and put back after.
    """
    size, degrees = graph.shape[0], graph.sum(axis=1).astype(float)
    n_islands, island = connected_components(graph, directed=False)
    volumes = np.bincount(island, degrees)
    flat = csr_array((np.sqrt(degrees / volumes[island]), (np.arange(size), island)))
    normalized = normalize(graph).astype(float)
    rest = min(count, size - n_islands)
    if size <= max(DENSE_LIMIT, 2 * count):
        values, vectors = np.linalg.eigh((normalized - 2 * flat @ flat.T).toarray())
    else:
        operator = LinearOperator(
            (size, size), lambda x: normalized @ x - 2 * flat @ (flat.T @ x), dtype=float
        )
        start = np.random.default_rng(seed).standard_normal(size)
        values, vectors = eigsh(operator, rest, which="LA", v0=start, tol=1e-4)
    values, vectors = values[::-1][:rest], vectors[:, ::-1][:, :rest]
    largest = np.argsort(-volumes, kind="stable")[: 2 * count]
    trivial = np.sqrt(degrees / degrees.sum())
    contrasts = flat[:, largest].toarray() - np.outer(
        trivial, np.sqrt(volumes[largest] / degrees.sum())
    )
    return np.r_[np.ones(len(largest)), values], np.hstack([contrasts, vectors])


def spectral_clusters(
    graph: csr_array, n_clusters: int | None, max_clusters: int, time: float, seed: int
) -> np.ndarray:
    """A cluster for each node, numbered from 0 by size. A node with no edge is UNASSIGNED.

    n_clusters: how many to make, if there are that many distinct nodes; None lets the graph say.
    time: how long the walk is. A longer one gives fewer, broader clusters.
    """
    clusters = np.full(graph.shape[0], UNASSIGNED)
    linked = np.flatnonzero(graph.sum(axis=1) > 0)
    if not len(linked):
        return clusters
    graph, most = graph[linked][:, linked], n_clusters or max_clusters
    values, vectors = leading_eigenvectors(graph, most + EXTRA_DIMENSIONS, seed)
    directions = vectors * np.maximum(values, 0) ** (time / 2)
    points = directions * np.sqrt(graph.sum(axis=1))[:, None]
    found = _merge(points, _oversplit(directions, 2 * most + 10, seed), n_clusters, max_clusters)
    clusters[linked] = np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]
    return clusters


def _oversplit(directions: np.ndarray, count: int, seed: int) -> np.ndarray:
    from sklearn.cluster import KMeans

    rows = unit_rows(directions).round(6)
    count = min(count, len(np.unique(rows, axis=0)))
    return _renumbered(KMeans(count, n_init=1, max_iter=30, random_state=seed).fit_predict(rows))


def _merge(
    points: np.ndarray, clusters: np.ndarray, n_clusters: int | None, max_clusters: int
) -> np.ndarray:
    """Join the two most alike clusters, let the points settle, and go on while that helps."""
    while (count := clusters.max() + 1) > (n_clusters or 1):
        centres = _centres(points, clusters)
        likeness = centres @ centres.T - 3 * np.eye(count)
        one, other = np.unravel_index(likeness.argmax(), likeness.shape)
        if n_clusters is None and count <= max_clusters and likeness[one, other] <= 0:
            break
        clusters = _renumbered(np.where(clusters == other, one, clusters))
        for _ in range(3):
            settled = _renumbered((points @ _centres(points, clusters).T).argmax(axis=1))
            if settled.max() + 1 >= (n_clusters or 1):
                clusters = settled
    return clusters


def _centres(points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    members = csr_array((np.ones(len(clusters)), (clusters, np.arange(len(clusters)))))
    return unit_rows(members @ points)


def _renumbered(clusters: np.ndarray) -> np.ndarray:
    return np.unique(clusters, return_inverse=True)[1]
