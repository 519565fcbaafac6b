"""Chooses the pairs that are most worth a label, for active learning."""

from collections.abc import Callable

import numpy as np

from .graph import neighbor_graph
from .kmeans import k_means
from .label_powerset import LabelPowerset
from .neighbors import nearest
from .spectral import leading_eigenvectors
from .vectors import Vectors, unit_rows

N_NEIGHBORS, DIMENSIONS = 15, 48
# The choice is made among this many times as many pairs as are asked for.
SHORTLIST = 8
EXPLORING_SHARE = 0.3

#: Some rows as points in space, and the greatest similarity of each to a labeled row.
Placed = tuple[np.ndarray, np.ndarray]


def draw(chances: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return all rows in a random order, in which the likelier ones tend to come first."""
    return np.argsort(random.exponential(size=len(chances)) / chances)


def representatives(vectors: Vectors, weights: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Choose the most typical row of each of `count` clusters of the graph. It needs no labels."""
    if count >= len(vectors):
        return np.arange(len(vectors))
    neighbors, similarities = nearest(vectors, np.arange(len(vectors)), N_NEIGHBORS)
    graph = neighbor_graph(neighbors, similarities.clip(0.01))
    _, points = leading_eigenvectors(graph, min(max(count, 8), DIMENSIONS), seed)
    return _one_of_each(unit_rows(points), weights, count, seed)


def uncertainty(
    probabilities: np.ndarray, outcomes: LabelPowerset, n_labeled: np.ndarray
) -> np.ndarray:
    """Return how informative each pair's label would be, by margin sampling.

    A pair counts more if its two best outcomes are close, and if its relation has few labels.

    probabilities: (pairs, outcomes).
    n_labeled: (labels,), how many labels each relation has so far.
    """
    second, best = np.sort(probabilities, axis=1)[:, -2:].T
    holds = outcomes.members[1 + probabilities[:, 1:].argmax(axis=1), 1:]
    rarity = (holds / np.sqrt(np.tile(n_labeled, 2) + 5)).max(axis=1)
    return (1 - best + second) * rarity


def worth_asking(
    pool: np.ndarray,
    weights: np.ndarray,
    drawn: np.ndarray,
    place: Callable[[np.ndarray], Placed],
    count: int,
    seed: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Choose `count` varied rows in all, and return the uncertain ones and the unfamiliar ones.

    Uncertainty alone would miss relations that have no label yet, and phrases that the model is
    wrongly sure of.

    pool: the rows to choose the uncertain ones from.
    weights: the `uncertainty` of the pool.
    drawn: the rows to choose the unfamiliar ones from, in a random order.
    """
    new = drawn[:0]
    if n_new := min(int(EXPLORING_SHARE * count), len(found := drawn[: SHORTLIST * count])):
        points, nearness = place(found)
        new = found[diverse(points, (1 - nearness).clip(0) ** 2, n_new, seed)]
    ranked = np.argsort(-np.where(np.isin(pool, new), -1, weights), kind="stable")
    if not len(top := np.sort(ranked[: min(SHORTLIST * count, len(pool) - n_new)])):
        return top, new
    return pool[top[diverse(place(pool[top])[0], weights[top], count - n_new, seed)]], new


def diverse(points: np.ndarray, weights: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Choose one row from each of `count` clusters of the weightiest rows (Zhdanov, 2019)."""
    rows = np.argsort(-weights, kind="stable")[: SHORTLIST * count]
    return rows[_one_of_each(points[rows], weights[rows], count, seed)]


def _one_of_each(points: np.ndarray, weights: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Choose a central row from each cluster, beginning with the weightiest cluster.

    Where the clusters are too few, each gives several.
    """
    weights = weights / max(weights.max(), 1e-30) + 1e-6
    clusters = k_means(points, count, seed, n_init=1, weights=weights)
    turns, masses = np.empty(len(points)), np.bincount(clusters, weights)
    for cluster in range(len(masses)):
        rows = np.flatnonzero(clusters == cluster)
        distances = np.linalg.norm(
            points[rows] - weights[rows] @ points[rows] / masses[cluster], axis=1
        )
        turns[rows[np.argsort((distances + 0.05) / weights[rows] ** 0.25, kind="stable")]] = (
            np.arange(len(rows))
        )
    return np.lexsort((-masses[clusters], turns))[:count]


def urgency(chances: np.ndarray, sharpness: float, random: np.random.Generator) -> np.ndarray:
    """Return keys whose descending order draws yes-or-no questions, the doubtful ones sooner.

    sharpness: a question's odds to come next grow with this power of the variance of its answer.
    """
    return sharpness * np.log(chances * (1 - chances)) + random.gumbel(size=len(chances))
