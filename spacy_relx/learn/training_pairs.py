"""Holds the pairs that a learner is fitted on, labeled or not, as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..util.progress import track
from .label_powerset import UNRELATED
from .vectors import Vectors

#: The outcome of a pair that has no label.
UNKNOWN = -1
N_FOLDS = 5
# Where the labeled rows outnumber the landmarks, only the first so many folds are held out in turn.
# These are the reserved folds, whose rows are the last to become landmarks.
N_RESERVED_FOLDS = 2
# Calibration has few parameters, so this many held-out pairs are plenty.
ENOUGH_HELD_OUT = 1200


@dataclass(frozen=True)
class TrainingPairs:
    """The features and labels of a set of pairs.

    vectors: `rows_per_pair` rows for each pair: in text order, and then the other way round.
    is_argument: (columns,), whether each column of the vectors describes the arguments.
    is_context: (columns,), whether it describes the words that link them.
    truth: (pairs,), the outcome, or UNKNOWN.
    weights: (pairs,), how much each label counts; 0 where there is none.
    log_prior: (pairs, outcomes), which is added to the logits; -inf forbids an outcome.
    groups: (pairs,), the pairs with one number are held out together in cross-validation.
    type_pairs: (pairs,), the pairs with one number have the same argument types.
    is_given: (pairs,), whether the user listed the pair, so that it is not just any in a sentence.
    is_dev: (pairs,), whether the label is used only to calibrate.
    bags: (pairs,), see `Label.bag`; -1 where a label is true of the sentence itself.
    n_positive_only: how many related pairs are from a source that gives no unrelated ones.
    n_by_pattern: how many of those were chosen for their words, as by a rule.
    unrelated_odds: the estimated number of unrelated pairs in the text for each related one. It is
        set when the unrelated pairs were mined, and so do not show it themselves.
    """

    vectors: Vectors
    is_argument: np.ndarray
    is_context: np.ndarray
    truth: np.ndarray
    weights: np.ndarray
    log_prior: np.ndarray
    groups: np.ndarray
    type_pairs: np.ndarray
    is_given: np.ndarray
    is_dev: np.ndarray
    bags: np.ndarray | None = None
    n_positive_only: int = 0
    n_by_pattern: int = 0
    unrelated_odds: float | None = None

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def rows_per_pair(self) -> int:
        return len(self.vectors) // len(self)

    def rows_of(self, pairs: np.ndarray) -> np.ndarray:
        """Return the rows of the vectors that belong to these pairs."""
        return (self.rows_per_pair * pairs[:, None] + np.arange(self.rows_per_pair)).ravel()

    @property
    def is_related(self) -> np.ndarray:
        return (self.truth > UNRELATED) & ~self.is_dev

    @property
    def is_unrelated(self) -> np.ndarray:
        return (self.truth == UNRELATED) & ~self.is_dev

    def one_hot(self, n_outcomes: int) -> np.ndarray:
        """Return the labels as (pairs, outcomes). The row of an unlabeled pair means nothing."""
        return np.eye(n_outcomes, dtype=np.float32)[self.truth]

    def natural_weights(self, pairs: np.ndarray) -> np.ndarray:
        """Return these pairs' weights, with the unrelated ones weighing as they do in the text."""
        weights, is_unrelated = self.weights[pairs], self.truth[pairs] == UNRELATED
        if self.unrelated_odds is None or self.is_dev.any() or len(set(is_unrelated)) < 2:
            return weights
        factor = self.unrelated_odds * weights[~is_unrelated].sum() / weights[is_unrelated].sum()
        return np.where(is_unrelated, factor * weights, weights)

    def folds(self, random: np.random.Generator) -> np.ndarray:
        """Assign each pair to a fold: by group, or by runs of pairs if there are too few groups."""
        units = self.groups
        if len(np.unique(units[self.truth != UNKNOWN])) < N_FOLDS:
            units = np.arange(len(self)) // 4
        labeled = np.unique(units[self.truth != UNKNOWN])
        fold_of_unit = random.integers(N_FOLDS, size=units.max() + 1)
        fold_of_unit[random.permutation(labeled)] = np.arange(len(labeled)) % N_FOLDS
        return fold_of_unit[units]

    def held_out(
        self, folds: np.ndarray, mirror: np.ndarray, n_folds: int = N_FOLDS
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield masks of the pairs to hold out and to score: for each fold, or for the dev pairs.

        A pair is not scored if the other folds have no example of its outcome.

        mirror: (outcomes,), the other outcome that an example of each is also an example of.
        """
        is_known, n_scored = self.truth != UNKNOWN, 0
        parts = [self.is_dev] if self.is_dev.any() else [folds == fold for fold in range(n_folds)]
        for part in track(parts, "Calibrating", "folds"):
            seen = self.truth[is_known & ~part]
            scored = is_known & part & np.isin(self.truth, np.r_[seen, mirror[seen]])
            if scored.any() and seen.any() and n_scored < ENOUGH_HELD_OUT:
                n_scored += scored.sum()
                yield is_known & part, scored

    def landmarks(self, count: int, folds: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Choose `count` rows: labeled ones first, with more than their share for rare outcomes.

        The reserved folds come last among the labeled. Where only some rows are landmarks, one that
        is held out scores more erratically than new text does, and would spoil the calibration.
        """
        rows = random.permutation(self.rows_of(np.flatnonzero(~self.is_dev)))
        pairs = rows // self.rows_per_pair
        truth = self.truth[pairs]
        turn = np.empty(len(rows))
        for outcome in np.unique(truth):
            members = truth == outcome
            turn[members] = np.arange(members.sum()) / np.sqrt(members.sum())
        order = np.lexsort((turn, folds[pairs] < N_RESERVED_FOLDS, truth == UNKNOWN))
        return np.sort(rows[order[:count]])
