"""Spectral clustering that chooses the number of clusters itself.

The partition maximises Markov stability (Delvenne et al., 2010): the chance that a random walk is
still in its starting cluster after some time, less that chance for an unrelated walker. In the
eigenvectors of the graph this is a sum of squared lengths of cluster sums (Liu and Barahona,
2018). So two clusters should merge just when their sums point the same way, and merging stops by
itself. Starting from many small clusters leaves next to nothing to the seed.
"""

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh

from .graph import normalize
from .kmeans import k_means
from .vectors import unit_rows

UNASSIGNED = -1
EXTRA_DIMENSIONS = 30
DENSE_LIMIT, LANCZOS_LIMIT = 600, 15_000
SPARE_VECTORS, FILTER_ROUNDS, FILTER_DEGREE = 16, 4, 12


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
    elif size > LANCZOS_LIMIT:
        values, vectors = _filtered(normalized, flat, rest, seed)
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


def _filtered(
    normalized: csr_array, flat: csr_array, count: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Nearly the leading eigenvectors apart from `flat`, in rising order, and all at once.

    A Chebyshev polynomial damps what lies below the wanted eigenvalues (Zhou et al., 2006).
    """
    matrix, flat = normalized.astype(np.float32), flat.astype(np.float32)
    random, cut = np.random.default_rng(seed), 0.5
    vectors = random.standard_normal((matrix.shape[0], count + SPARE_VECTORS), np.float32)
    for _ in range(FILTER_ROUNDS):
        # This maps the eigenvalues from -1 to `cut` onto -2 to 2.
        shifted = (4 * matrix - 2 * (cut - 1) * eye_array(len(vectors), dtype="f")) / (cut + 1)
        vectors -= flat @ (flat.T @ vectors)
        before, vectors = vectors, shifted @ vectors / 2
        for _ in range(FILTER_DEGREE - 1):
            before, vectors = vectors, np.subtract(shifted @ vectors, before, out=before)
        vectors -= flat @ (flat.T @ vectors)
        basis = linalg.qr(vectors, mode="economic", overwrite_a=True, check_finite=False)[0]
        values, turn = np.linalg.eigh(basis.T @ (matrix @ basis))
        vectors, cut = basis @ turn, max(float(values[0]), 0.5)
    return values[-count:], vectors[:, -count:]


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
    directions = (vectors * np.maximum(values, 0) ** (time / 2)).astype(np.float32)
    points = directions * np.sqrt(graph.sum(axis=1), dtype=np.float32)[:, None]
    found = _merge(points, _oversplit(directions, 2 * most + 10, seed), n_clusters, max_clusters)
    clusters[linked] = np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]
    return clusters


def _oversplit(directions: np.ndarray, count: int, seed: int) -> np.ndarray:
    rows = unit_rows(directions).round(6)
    return k_means(rows, min(count, len(np.unique(rows, axis=0))), seed, n_init=1, max_iter=30)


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
    members = csr_array(
        (np.ones(len(clusters), points.dtype), (clusters, np.arange(len(clusters))))
    )
    return unit_rows(members @ points)


def _renumbered(clusters: np.ndarray) -> np.ndarray:
    return (np.cumsum(np.bincount(clusters) > 0) - 1)[clusters]
