"""Makes examples of "unrelated" for labels that have few or none."""

from dataclasses import replace

import numpy as np

from .label_powerset import UNRELATED
from .ridge import LandmarkBasis, Ridge
from .training_pairs import UNKNOWN, TrainingPairs
from .vectors import Vectors, sample

# With fewer unrelated pairs than this for each related one, labels are as good as positive only.
FEW_NEGATIVES = 0.08
# Two argument types need no synthetic negatives once they have this many real ones.
ENOUGH_NEGATIVES = 10
# The estimated share of related pairs in unlabeled text is at most this.
MOST_RELATED = 0.9
# A rule's matches reveal only the related pairs that are like them, so the odds come out too high.
PATTERN_ODDS = 0.3
# Some mentions of a known fact do not state it, so from those the odds come out too low.
DISTANT_ODDS = 1.7
# The most synthetic negatives that are made.
MAX_SYNTHETIC = 200
# Up to this many related pairs, a synthetic negative weighs as much as the pair it is made from.
FEW_POSITIVES = 10
# With more related pairs, its weight falls to this share.
SYNTHETIC_WEIGHT = 0.2
# The most negatives that are mined for each related pair.
MINED_PER_POSITIVE = 3
# The weight of a mined negative, where a checked label has 1.
MINED_WEIGHT = 0.3
# The penalty of the regression that ranks the unlabeled pairs.
MINING_RIDGE = 0.75
# Its number of landmarks, for a method that has none of its own.
MINING_LANDMARKS = 1000


def lacks_negatives(data: TrainingPairs) -> bool:
    """Return whether the labels have too few unrelated pairs to learn a boundary from."""
    return are_too_few(data.is_unrelated.sum(), data.is_related.sum(), data.n_positive_only)


def are_too_few(n_unrelated: int, n_related: int, n_positive_only: int) -> bool:
    """Return whether so many unrelated pairs are too few beside these related ones."""
    return bool(n_unrelated < max(FEW_NEGATIVES * n_related, n_positive_only))


def with_synthetic_negatives(data: TrainingPairs, random: np.random.Generator) -> TrainingPairs:
    """Append related pairs once more, without their context, as unrelated.

    They show that the right types in the right places are not enough. Real unrelated pairs show
    it better, so the synthetic ones fade as a pair of argument types gets real ones.
    """
    n_related = np.bincount(data.type_pairs, data.is_related)[data.type_pairs]
    n_unrelated = np.bincount(data.type_pairs, data.is_unrelated)[data.type_pairs]
    need = np.where(data.is_given, 0, 1 - n_unrelated / ENOUGH_NEGATIVES)
    need[n_unrelated < FEW_NEGATIVES * n_related] = 1
    chosen = np.flatnonzero(data.is_related & (need > 0) & data.is_context.any())
    if not len(chosen := sample(chosen, MAX_SYNTHETIC, random)):
        return data
    # A handful of related pairs draws no boundary of its own, so then these count fully.
    weight = need[chosen] * np.clip(FEW_POSITIVES / data.is_related.sum(), SYNTHETIC_WEIGHT, 1)
    again = np.r_[np.arange(len(data)), chosen]
    stripped = data.vectors[data.rows_of(chosen)].without(data.is_context)
    return replace(
        data,
        vectors=Vectors.concatenate([data.vectors, stripped]),
        truth=np.r_[data.truth, np.full(len(chosen), UNRELATED)],
        weights=np.r_[data.weights, weight * data.weights[chosen]],
        log_prior=data.log_prior[again],
        groups=data.groups[again],
        type_pairs=data.type_pairs[again],
        is_given=data.is_given[again],
        is_dev=data.is_dev[again],
        bags=None,
    )


def with_negatives(
    data: TrainingPairs, folds: np.ndarray, random: np.random.Generator
) -> TrainingPairs:
    """Mine negatives if the labels lack them, for a method that has no `LandmarkBasis`."""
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
        ridge = Ridge(basis, np.repeat(weights * ~held_out, data.rows_per_pair), MINING_RIDGE)
        outputs = basis.outputs(
            ridge.solve(np.repeat(related, data.rows_per_pair)[:, None], steps=2)
        )
        scores[held_out] = outputs.reshape(len(data), -1).mean(axis=1)[held_out]
    related_share = min(
        2 * float(np.mean(scores[pool] >= np.median(scores[related]))), MOST_RELATED
    )
    mined = pool[scores[pool] < np.quantile(scores[pool], 1 - related_share)]
    # A person's labels are right even where they score low, so no pair that scores like them is
    # mined. A table's low-scoring labels are often wrong, and would set that bar too low.
    if not data.n_positive_only:
        mined = mined[scores[mined] < np.quantile(scores[related], 0.1)]
    n_unrelated = (1 - related_share) * len(pool) + data.is_unrelated.sum()
    odds = float(n_unrelated / (related.sum() + related_share * len(pool)))
    by_pattern, distant = (
        np.array([data.n_by_pattern, data.n_positive_only - data.n_by_pattern]) / related.sum()
    )
    odds *= PATTERN_ODDS**by_pattern * DISTANT_ODDS**distant
    mined = sample(mined, MINED_PER_POSITIVE * int(related.sum()), random)
    truth, weights = data.truth.copy(), data.weights.copy()
    truth[mined], weights[mined] = UNRELATED, MINED_WEIGHT
    return replace(data, truth=truth, weights=weights, unrelated_odds=odds)
