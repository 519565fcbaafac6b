"""Examples of "unrelated" for labels that have few or none."""

import numpy as np

from .ridge import LandmarkBasis, Ridge


def mine_negatives(
    basis: LandmarkBasis, positives: np.ndarray, pool: np.ndarray, folds: np.ndarray, penalty: float
) -> np.ndarray:
    """The pairs of the unlabeled pool that are surely unrelated, with no class prior known.

    A model is fitted to tell positives from the pool. Related pairs in the pool score like
    held-out positives, so the share of the pool above the positives' median is half of its
    related share (after Elkan and Noto, 2008). The pairs ranked below that share are returned.
    """
    weights, targets = np.zeros(len(folds)), np.zeros(len(folds))
    weights[pool] = min(len(positives) / len(pool), 1)
    weights[positives] = targets[positives] = 1
    scores = np.zeros(len(folds))
    for part in range(3):
        held = folds % 3 == part
        ridge = Ridge(basis, np.repeat(weights * ~held, 2), 5 * penalty)
        outputs = basis.outputs(ridge.solve(np.repeat(targets, 2)[:, None], steps=2))
        scores[held] = outputs.reshape(-1, 2).mean(axis=1)[held]
    low, median = np.quantile(scores[positives], [0.1, 0.5])
    related_share = min(2 * np.mean(scores[pool] >= median), 1)
    return pool[scores[pool] < min(np.quantile(scores[pool], 1 - related_share), low)]
