"""Runs k-means, and measures clusterings in order to choose the number of clusters."""

import warnings
from typing import TypeAlias

import numpy as np
import scipy
from scipy.sparse import csr_array

Points: TypeAlias = np.ndarray | csr_array
# Two halves are one cluster if their squared distance is below this share of the mean similarity.
ONE_CLUSTER = 0.6


def k_means(
    points: Points,
    count: int,
    seed: int,
    n_init: int = 3,
    weights: np.ndarray | None = None,
    max_iter: int = 50,
) -> np.ndarray:
    """Return each point's cluster, numbered from 0. Too few points give fewer than `count`."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    model = KMeans(min(count, points.shape[0]), n_init=n_init, max_iter=max_iter, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return np.unique(model.fit_predict(points, sample_weight=weights), return_inverse=True)[1]


def stability(
    points: np.ndarray, count: int, resamples: int, share: float, minimum: float, seed: int
) -> float:
    """Measure from 0 to 1 how well random subsets reproduce k-means (Levine and Domany, 2001).

    share: the fraction of the points in each subset.
    minimum: it returns early, with a lower value, once the result cannot reach this.
    """
    random, whole, mean = np.random.default_rng(seed), k_means(points, count, seed, n_init=5), 1.0
    for _ in range(resamples):
        rows = random.permutation(len(points))[: max(round(share * len(points)), count)]
        other = k_means(points[rows], count, int(random.integers(2**31)), n_init=2)
        mean -= (1 - kept_together(whole[rows], other)) / resamples
        if mean < minimum:
            break
    return mean


def is_one_cluster(points: np.ndarray, mean_similarity: float, seed: int) -> bool:
    """Return whether 2-means finds only two very similar halves, which stability cannot detect."""
    halves = _means(points, k_means(points, 2, seed))
    return float(np.sum((halves[0] - halves[-1]) ** 2)) < ONE_CLUSTER * mean_similarity


def _means(points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    return np.array([points[clusters == each].mean(axis=0) for each in np.unique(clusters)])


def kept_together(clusters: np.ndarray, other: np.ndarray) -> float:
    """Return the share of the pairs of points in one cluster that `other` also puts together."""
    both, first = np.bincount(clusters * (other.max() + 1) + other), np.bincount(clusters)
    return float(both @ (both - 1) / max(int(first @ (first - 1)), 1))


def separation(points: np.ndarray, clusters: np.ndarray) -> float:
    """Return trace(P_W⁻¹ P_B): the scatter between clusters, relative to that within them."""
    means = _means(points, clusters)
    within = points - means[np.unique(clusters, return_inverse=True)[1]]
    between = means - points.mean(axis=0)
    # Clusters of equal points have no scatter.
    ridge = (1e-3 * points.var(axis=0).mean() * len(points) + 1e-12) * np.eye(points.shape[1])
    return float(np.trace(scipy.linalg.solve(within.T @ within + ridge, between.T @ between)))


def principal_coordinates(gram: np.ndarray, count: int) -> np.ndarray:
    """Embed points by kernel PCA, from their (n, n) dot products to (n, at most `count`)."""
    centred = gram - gram.mean(axis=0) - gram.mean(axis=1, keepdims=True) + gram.mean()
    values, vectors = np.linalg.eigh(centred)
    return vectors[:, -count:] * np.sqrt(values[-count:].clip(0))
