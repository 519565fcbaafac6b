"""Spectral clustering that chooses the number of clusters itself.

The partition maximizes Markov stability (Delvenne et al., 2010): the probability that a random walk
is still in its starting cluster after some time, less that probability for an independent walker.
In the graph's eigenvectors, this is a sum of squared lengths of cluster sums (Liu and Barahona,
2018). So two clusters should merge exactly when their sums point the same way, and merging stops by
itself. Starting from many small clusters makes the result nearly independent of the seed.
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
# The most nodes for the dense solver, and for Lanczos. Larger graphs use Chebyshev filtering.
DENSE_LIMIT, LANCZOS_LIMIT = 600, 15_000
OVERSAMPLING, FILTER_ROUNDS, FILTER_DEGREE = 16, 4, 12


def leading_eigenvectors(graph: csr_array, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the k largest nontrivial eigenvalues of D^-½ A D^-½, and their vectors, (nodes, k).

    Each connected component repeats the eigenvalue 1, which Lanczos cannot resolve. Those vectors
    are known in closed form, so they are deflated before the search, and added to its `count`.
    """
    size, degrees = graph.shape[0], graph.sum(axis=1).astype(float)
    n_components, component = connected_components(graph, directed=False)
    volumes = np.bincount(component, degrees)
    indicators = csr_array((np.sqrt(degrees / volumes[component]), (np.arange(size), component)))
    normalized = normalize(graph).astype(float)
    rest = min(count, size - n_components)
    if size <= max(DENSE_LIMIT, 2 * count):
        values, vectors = np.linalg.eigh((normalized - 2 * indicators @ indicators.T).toarray())
    elif size > LANCZOS_LIMIT:
        values, vectors = _chebyshev_eigenvectors(normalized, indicators, rest, seed)
    else:
        operator = LinearOperator(
            (size, size),
            lambda x: normalized @ x - 2 * indicators @ (indicators.T @ x),
            dtype=float,
        )
        start = np.random.default_rng(seed).standard_normal(size)
        values, vectors = eigsh(operator, rest, which="LA", v0=start, tol=1e-4)
    values, vectors = values[::-1][:rest], vectors[:, ::-1][:, :rest]
    largest = np.argsort(-volumes, kind="stable")[: 2 * count]
    trivial = np.sqrt(degrees / degrees.sum())
    contrasts = indicators[:, largest].toarray() - np.outer(
        trivial, np.sqrt(volumes[largest] / degrees.sum())
    )
    return np.r_[np.ones(len(largest)), values], np.hstack([contrasts, vectors])


def _chebyshev_eigenvectors(
    normalized: csr_array, indicators: csr_array, count: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Approximate the leading eigenvectors orthogonal to `indicators`, in ascending order.

    A Chebyshev polynomial damps what lies below the wanted eigenvalues (Zhou et al., 2006).
    """
    matrix, indicators = normalized.astype(np.float32), indicators.astype(np.float32)
    random, cut = np.random.default_rng(seed), 0.5
    vectors = random.standard_normal((matrix.shape[0], count + OVERSAMPLING), np.float32)
    for _ in range(FILTER_ROUNDS):
        # This maps the eigenvalues from -1 to `cut` onto -2 to 2.
        shifted = (4 * matrix - 2 * (cut - 1) * eye_array(len(vectors), dtype="f")) / (cut + 1)
        vectors -= indicators @ (indicators.T @ vectors)
        before, vectors = vectors, shifted @ vectors / 2
        for _ in range(FILTER_DEGREE - 1):
            before, vectors = vectors, np.subtract(shifted @ vectors, before, out=before)
        vectors -= indicators @ (indicators.T @ vectors)
        basis = linalg.qr(vectors, mode="economic", overwrite_a=True, check_finite=False)[0]
        values, rotation = np.linalg.eigh(basis.T @ (matrix @ basis))
        vectors, cut = basis @ rotation, max(float(values[0]), 0.5)
    return values[-count:], vectors[:, -count:]


def spectral_clusters(
    graph: csr_array, n_clusters: int | None, max_clusters: int, time: float, seed: int
) -> np.ndarray:
    """Return each node's cluster, numbered from 0 by size. A node with no edge is UNASSIGNED.

    graph: (nodes, nodes), symmetric weights.
    n_clusters: how many to make, if there are that many distinct nodes. None chooses the number.
    time: the length of the walk. A longer one gives fewer, broader clusters.
    """
    clusters = np.full(graph.shape[0], UNASSIGNED)
    linked = np.flatnonzero(graph.sum(axis=1) > 0)
    if not len(linked):
        return clusters
    graph, limit = graph[linked][:, linked], n_clusters or max_clusters
    values, vectors = leading_eigenvectors(graph, limit + EXTRA_DIMENSIONS, seed)
    directions = (vectors * np.maximum(values, 0) ** (time / 2)).astype(np.float32)
    points = directions * np.sqrt(graph.sum(axis=1), dtype=np.float32)[:, None]
    found = _merge(points, _oversplit(directions, 2 * limit + 10, seed), n_clusters, max_clusters)
    clusters[linked] = np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]
    return clusters


def _oversplit(directions: np.ndarray, count: int, seed: int) -> np.ndarray:
    rows = unit_rows(directions).round(6)
    return k_means(rows, min(count, len(np.unique(rows, axis=0))), seed, n_init=1, max_iter=30)


def _merge(
    points: np.ndarray, clusters: np.ndarray, n_clusters: int | None, max_clusters: int
) -> np.ndarray:
    """Merge the two most similar clusters and reassign the points, while stability rises."""
    while (count := clusters.max() + 1) > (n_clusters or 1):
        centres = _centres(points, clusters)
        cosines = centres @ centres.T - 3 * np.eye(count)
        one, other = np.unravel_index(cosines.argmax(), cosines.shape)
        if n_clusters is None and count <= max_clusters and cosines[one, other] <= 0:
            break
        clusters = _renumbered(np.where(clusters == other, one, clusters))
        for _ in range(3):
            reassigned = _renumbered((points @ _centres(points, clusters).T).argmax(axis=1))
            if reassigned.max() + 1 >= (n_clusters or 1):
                clusters = reassigned
    return clusters


def _centres(points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    members = csr_array(
        (np.ones(len(clusters), points.dtype), (clusters, np.arange(len(clusters))))
    )
    return unit_rows(members @ points)


def _renumbered(clusters: np.ndarray) -> np.ndarray:
    return (np.cumsum(np.bincount(clusters) > 0) - 1)[clusters]
