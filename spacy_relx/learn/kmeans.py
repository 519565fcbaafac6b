"""k-means, and the number of clusters that resampling bears out."""

import warnings
from typing import TypeAlias

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist

Points: TypeAlias = np.ndarray | csr_array
# A gap is clear if one more cluster brings the nearest two this many times closer, squared.
CLEAR_GAP, SURE = 1.5, 0.95
ONE_CLUSTER = 0.6


def k_means(points: Points, count: int, seed: int, n_init: int = 3) -> np.ndarray:
    """Clusters numbered from 0. There are fewer than `count` if the points are."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    model = KMeans(min(count, points.shape[0]), n_init=n_init, max_iter=50, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return np.unique(model.fit_predict(points), return_inverse=True)[1]


def stable_count(points: np.ndarray, most: int, resamples: int, share: float, seed: int) -> int:
    """The number of clusters that subsets reproduce best, beyond chance (Levine and Domany, 2001).

    Labels drawn at random keep a pair together with the chance 1 / k. So where several numbers are
    reproduced perfectly the largest would win, and each repeated wording would be a cluster. A
    number that stands at a clear gap, and is reproduced, therefore comes first.
    """
    random = np.random.default_rng(seed)
    n_distinct = len(np.unique(points.round(3), axis=0))
    counts = range(2, min(most, n_distinct, len(points) // 2) + 1)
    whole = {k: k_means(points, k, seed, n_init=5) for k in range(2, counts.stop + 1)}

    def stability(count: int, least: float) -> float:
        """It gives up once the mean cannot reach `least`."""
        mean = 1.0
        for _ in range(resamples):
            rows = random.permutation(len(points))[: max(round(share * len(points)), count)]
            again = k_means(points[rows], count, int(random.integers(2**31)), n_init=2)
            if (mean := mean - (1 - kept_together(whole[count][rows], again)) / resamples) < least:
                break
        return mean

    nearest = {k: _nearest_means(points, each) * (k <= n_distinct) for k, each in whole.items()}
    for count in sorted(counts, key=lambda k: nearest[k + 1] - nearest[k])[:1]:
        if nearest[count] > CLEAR_GAP * nearest[count + 1] and stability(count, SURE) >= SURE:
            return count
    best, best_merit = 1, -np.inf
    for count in reversed(counts):
        if (merit := stability(count, best_merit + 1 / count) - 1 / count) > best_merit:
            best, best_merit = count, merit
    return best


def is_one_cluster(points: np.ndarray, mean_similarity: float, seed: int) -> bool:
    """Whether its two halves are far more alike than unlike. Stability cannot tell that."""
    return _nearest_means(points, k_means(points, 2, seed)) < ONE_CLUSTER * mean_similarity


def _nearest_means(points: np.ndarray, clusters: np.ndarray) -> float:
    """The squared distance between the two closest clusters."""
    return float(min(pdist(_means(points, clusters), "sqeuclidean"), default=0))


def _means(points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    return np.array([points[clusters == each].mean(axis=0) for each in np.unique(clusters)])


def kept_together(clusters: np.ndarray, again: np.ndarray) -> float:
    """Among the pairs of points that one clustering joins, the share that the other joins too."""
    both, first = np.bincount(clusters * (again.max() + 1) + again), np.bincount(clusters)
    return float(both @ (both - 1) / max(int(first @ (first - 1)), 1))


def separation(points: np.ndarray, clusters: np.ndarray) -> float:
    """trace(P_W⁻¹ P_B): the scatter of the clusters' means, in units of the scatter within them."""
    means = _means(points, clusters)
    within = points - means[np.unique(clusters, return_inverse=True)[1]]
    between = means - points.mean(axis=0)
    # Clusters of equal points have no scatter.
    ridge = (1e-3 * points.var(axis=0).mean() * len(points) + 1e-12) * np.eye(points.shape[1])
    return float(np.trace(linalg.solve(within.T @ within + ridge, between.T @ between)))


def principal_coordinates(gram: np.ndarray, count: int) -> np.ndarray:
    """Kernel PCA: points in at most `count` dimensions with nearly these dot products, centred."""
    centred = gram - gram.mean(axis=0) - gram.mean(axis=1, keepdims=True) + gram.mean()
    values, vectors = linalg.eigh(
        centred, subset_by_index=(max(len(gram) - count, 0), len(gram) - 1)
    )
    return vectors * np.sqrt(values.clip(0))
