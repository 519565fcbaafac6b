"""Examples of "unrelated" for labels that have few or none."""

from dataclasses import replace

import numpy as np

from .label_powerset import UNRELATED
from .ridge import LandmarkBasis, Ridge
from .training_pairs import UNKNOWN, TrainingPairs
from .vectors import Vectors, sample

# With fewer unrelated pairs than this for each related one, labels are as good as positive only.
FEW_NEGATIVES = 0.08
ENOUGH_NEGATIVES = 10
MOST_RELATED = 0.9
# A rule's matches reveal only the related pairs that are like them, so the odds come out too high.
RULED_ODDS = 0.3
# Some mentions of a known fact do not state it, so from those the odds come out too low.
DISTANT_ODDS = 1.7
MAX_CONTRASTS, FULL_CONTRASTS, CONTRAST_WEIGHT = 200, 10, 0.2
MINED_PER_POSITIVE, MINED_WEIGHT, MINING_RIDGE, MINING_LANDMARKS = 3, 0.3, 0.75, 1000


def lacks_negatives(data: TrainingPairs) -> bool:
    return are_too_few(data.is_unrelated.sum(), data.is_related.sum(), data.n_positive_only)


def are_too_few(n_unrelated: int, n_related: int, n_positive_only: int) -> bool:
    return bool(n_unrelated < max(FEW_NEGATIVES * n_related, n_positive_only))


def add_synthetic_negatives(
    data: TrainingPairs, is_wording: np.ndarray, random: np.random.Generator
) -> TrainingPairs:
    """Add related pairs once more, without their wording, as unrelated.

    They teach that the right types in the right places are not enough. Real unrelated pairs teach
    it better, so the contrasts fade as a pair of argument types gets them.
    """
    n_related = np.bincount(data.kinds, data.is_related)[data.kinds]
    n_unrelated = np.bincount(data.kinds, data.is_unrelated)[data.kinds]
    need = np.where(data.is_given, 0, 1 - n_unrelated / ENOUGH_NEGATIVES)
    need[n_unrelated < FEW_NEGATIVES * n_related] = 1
    chosen = np.flatnonzero(data.is_related & (need > 0) & is_wording.any())
    if not len(chosen := sample(chosen, MAX_CONTRASTS, random)):
        return data
    # A handful of related pairs draws no boundary of its own, so then the contrasts count fully.
    weight = need[chosen] * np.clip(FULL_CONTRASTS / data.is_related.sum(), CONTRAST_WEIGHT, 1)
    again = np.r_[np.arange(len(data)), chosen]
    return TrainingPairs(
        Vectors.concatenate([data.vectors, data.vectors[data.rows_of(chosen)].without(is_wording)]),
        np.r_[data.truth, np.full(len(chosen), UNRELATED)],
        np.r_[data.weights, weight * data.weights[chosen]],
        data.log_prior[again],
        data.documents[again],
        data.kinds[again],
        data.is_given[again],
        data.is_dev[again],
        n_positive_only=data.n_positive_only,
        n_ruled=data.n_ruled,
    )


def with_negatives(
    data: TrainingPairs, folds: np.ndarray, random: np.random.Generator
) -> TrainingPairs:
    """The same pairs, with negatives mined if they lack them. For learners with no basis."""
    if not lacks_negatives(data):
        return data
    basis = LandmarkBasis(data.vectors, data.landmarks(MINING_LANDMARKS, folds, random))
    return with_mined_negatives(data, basis, folds, random)


def with_mined_negatives(
    data: TrainingPairs, basis: LandmarkBasis, folds: np.ndarray, random: np.random.Generator
) -> TrainingPairs:
    """Label as unrelated some unlabeled pairs that surely are, with no class prior known.

    A model is fitted to tell the related pairs from the unlabeled pool. Related pairs in the pool
    score like held-out labeled ones, so the share of the pool above their median is half of its
    related share (after Elkan and Noto, 2008). Pairs ranked below that share are unrelated.
    """
    related, pool = data.is_related, np.flatnonzero(data.truth == UNKNOWN)
    if not len(pool):
        return data
    weights, scores = related * data.weights.astype(float), np.zeros(len(data))
    weights[pool] = min(related.sum() / len(pool), 1)
    for part in range(3):
        held_out = folds % 3 == part
        ridge = Ridge(basis, np.repeat(weights * ~held_out, data.n_readings), MINING_RIDGE)
        outputs = basis.outputs(ridge.solve(np.repeat(related, data.n_readings)[:, None], steps=2))
        scores[held_out] = outputs.reshape(len(data), -1).mean(axis=1)[held_out]
    related_share = min(
        2 * float(np.mean(scores[pool] >= np.median(scores[related]))), MOST_RELATED
    )
    mined = pool[scores[pool] < np.quantile(scores[pool], 1 - related_share)]
    if not data.n_positive_only:  # people's weakest examples are still right, unlike a table's
        mined = mined[scores[mined] < np.quantile(scores[related], 0.1)]
    n_unrelated = (1 - related_share) * len(pool) + data.is_unrelated.sum()
    odds = float(n_unrelated / (related.sum() + related_share * len(pool)))
    ruled, distant = np.array([data.n_ruled, data.n_positive_only - data.n_ruled]) / related.sum()
    odds *= RULED_ODDS**ruled * DISTANT_ODDS**distant
    mined = sample(mined, MINED_PER_POSITIVE * int(related.sum()), random)
    truth, weights = data.truth.copy(), data.weights.copy()
    truth[mined], weights[mined] = UNRELATED, MINED_WEIGHT
    return replace(data, truth=truth, weights=weights, unrelated_odds=odds)
