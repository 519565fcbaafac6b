"""Spectral clustering that finds the number of clusters (Sanguinetti et al., 2005).

In the leading eigenvectors, clusters lie along rays from the origin. With too few eigenvectors,
some cluster has no ray and sits at the origin. So eigenvectors are added until none is left there.
"""

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import eigsh

from .vectors import unit_rows

MAX_STEPS = 50
DENSE_LIMIT = 1200


def elongated_distances(points: np.ndarray, centres: np.ndarray, elongation: float) -> np.ndarray:
    """Return the squared distances, (points, centres), shrunk along each centre's ray.

    elongation: below 1. It multiplies the part along the ray, and divides the part across it.
    """
    lengths = np.linalg.norm(centres, axis=1)
    along = points @ unit_rows(centres).T
    across = ((points**2).sum(axis=1, keepdims=True) - along**2).clip(0)
    radial = (along - lengths) ** 2
    # A centre at the origin has no ray. How near counts as there depends on the points' scale.
    has_ray = lengths**2 >= 1e-4 * (points**2).sum(axis=1).mean()
    return np.where(has_ray, elongation * radial + across / elongation, radial + across)


def elongated_k_means(points: np.ndarray, centres: np.ndarray, elongation: float) -> np.ndarray:
    """Run k-means with elongated distances from these centres, and return each point's cluster."""
    centres, clusters = centres.copy(), np.full(len(points), -1)
    for _ in range(MAX_STEPS):
        nearest = elongated_distances(points, centres, elongation).argmin(axis=1)
        if np.array_equal(nearest, clusters):
            break
        clusters = nearest
        for number in np.unique(clusters):
            centres[number] = points[clusters == number].mean(axis=0)
    return clusters


def ray_clusters(
    eigenvectors: np.ndarray, min_clusters: int, elongation: float
) -> tuple[np.ndarray, np.ndarray]:
    """Use more and more eigenvectors, from `min_clusters` on, until no row is left at the origin.

    Returns the columns of `eigenvectors`, (rows, max clusters), that were used, and the clusters.
    """
    max_clusters = eigenvectors.shape[1]
    for count in range(min(min_clusters, max_clusters), max_clusters + 1):
        points = eigenvectors[:, :count]
        centres = _most_orthogonal(points)
        if count < max_clusters:
            centres = np.vstack([centres, np.zeros(count)])
        clusters = elongated_k_means(points, centres, elongation)
        if count not in clusters:
            break
    return points, clusters


def spectrum(graph: np.ndarray, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the `count` largest eigenvalues of D^-½ A D^-½, and their vectors, (nodes, count).

    graph: (nodes, nodes), the affinities A. Its diagonal is ignored, and it is overwritten.
    """
    np.fill_diagonal(graph, 0)
    scale = 1 / np.sqrt(graph.sum(axis=1) + 1e-30)
    graph *= scale
    graph *= scale[:, None]
    size, count = len(graph), min(count, len(graph))
    if size <= max(DENSE_LIMIT, 2 * count):
        values, vectors = np.linalg.eigh(graph)  # SciPy's partial solver fails on equal values
    else:
        start = np.random.default_rng(seed).standard_normal(size, np.float32)
        values, vectors = eigsh(graph, count, which="LA", v0=start, tol=1e-4)
    return values[::-1][:count], vectors[:, ::-1][:, :count].astype(float)


def widest_gap(values: np.ndarray) -> tuple[float, int]:
    """Find the largest drop in descending eigenvalues, apart from the drop after the first.

    Returns the drop as a fraction of the eigenvalue before it, and how many eigenvalues precede it.
    """
    if len(values) < 3:
        return 0.0, 2
    count = 2 + int(np.diff(values[1:]).argmin())
    return float(1 - values[count] / values[count - 1]) if values[count - 1] > 0 else 0.0, count


def _most_orthogonal(points: np.ndarray) -> np.ndarray:
    """Choose initial centres: the longest row, then each time the one furthest from their span."""
    return points[linalg.qr(points.T, mode="r", pivoting=True)[1][: points.shape[1]]]
