"""The pairs that a learner is fitted on, labeled or not, as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..util.progress import track
from .crowd import Crowd
from .label_powerset import UNRELATED
from .vectors import Vectors

UNKNOWN = -1
N_FOLDS = 5
# Where the labeled rows outnumber the landmarks, only this many folds are held out in turn.
N_SPARED_FOLDS = 2
# Calibration has few parameters, so this many held-out pairs are plenty.
ENOUGH_HELD_OUT = 1200


@dataclass(frozen=True)
class TrainingPairs:
    """vectors: `n_readings` rows a pair: in text order, then the other way. The rest have one.

    truth: an outcome, or UNKNOWN.
    weights: how much each known outcome counts; 0 where it is unknown.
    log_prior: (pairs, outcomes), added to the logits; -inf forbids an outcome.
    documents: pairs with one number are held out together.
    kinds: pairs of one kind have the same argument types.
    is_given: listed by the user, rather than one of all the pairs of a sentence.
    is_dev: known, but used only to calibrate.
    bags: see `Label.bag`; -1 where a label is true of the sentence itself.
    n_unopposed: how many related pairs are from a source that gives no unrelated ones.
    n_ruled: how many of these were chosen for their wording.
    unrelated_odds: where the unrelated pairs are guesses, how many the text has for a related one.
    crowd: further unlabeled pairs, which only the graph sees.
    """

    vectors: Vectors
    truth: np.ndarray
    weights: np.ndarray
    log_prior: np.ndarray
    documents: np.ndarray
    kinds: np.ndarray
    is_given: np.ndarray
    is_dev: np.ndarray
    bags: np.ndarray | None = None
    n_positive_only: int = 0
    n_ruled: int = 0
    unrelated_odds: float | None = None
    crowd: Crowd | None = None

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def n_readings(self) -> int:
        return len(self.vectors) // len(self)

    def rows_of(self, pairs: np.ndarray) -> np.ndarray:
        return (self.n_readings * pairs[:, None] + np.arange(self.n_readings)).ravel()

    @property
    def is_related(self) -> np.ndarray:
        return (self.truth > UNRELATED) & ~self.is_dev

    @property
    def is_unrelated(self) -> np.ndarray:
        return (self.truth == UNRELATED) & ~self.is_dev

    def natural_weights(self, rows: np.ndarray) -> np.ndarray:
        """For calibrating: with the unrelated pairs weighing as much as they do in the text."""
        weights, is_unrelated = self.weights[rows], self.truth[rows] == UNRELATED
        if self.unrelated_odds is None or self.is_dev.any() or len(set(is_unrelated)) < 2:
            return weights
        factor = self.unrelated_odds * weights[~is_unrelated].sum() / weights[is_unrelated].sum()
        return np.where(is_unrelated, factor * weights, weights)

    def folds(self, random: np.random.Generator) -> np.ndarray:
        """By document, or by runs of pairs where the labels are in a few long documents."""
        units = self.documents
        if len(np.unique(units[self.truth != UNKNOWN])) < N_FOLDS:
            units = np.arange(len(self)) // 4
        labeled = np.unique(units[self.truth != UNKNOWN])
        fold_of_unit = random.integers(N_FOLDS, size=units.max() + 1)
        fold_of_unit[random.permutation(labeled)] = np.arange(len(labeled)) % N_FOLDS
        return fold_of_unit[units]

    def held_out(
        self, folds: np.ndarray, mirror: np.ndarray, n_folds: int = N_FOLDS
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each fold, or once for the dev pairs: the pairs to hold out, and those to score.

        One that is alone of its outcome is not scored. `mirror` says which outcomes teach another.
        """
        is_known, n_scored = self.truth != UNKNOWN, 0
        parts = [self.is_dev] if self.is_dev.any() else [folds == fold for fold in range(n_folds)]
        for part in track(parts, "Calibrating", "folds"):
            taught = self.truth[is_known & ~part]
            fair = is_known & part & np.isin(self.truth, np.r_[taught, mirror[taught]])
            if fair.any() and taught.any() and n_scored < ENOUGH_HELD_OUT:
                n_scored += fair.sum()
                yield is_known & part, fair

    def landmarks(self, count: int, folds: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Labeled rows first, with more than their share for rare outcomes; then unlabeled ones.

        The spared folds come last among the labeled. Where only some rows are landmarks, one that
        is held out scores more erratically than new text does, and would spoil the calibration.
        """
        rows = random.permutation(self.rows_of(np.flatnonzero(~self.is_dev)))
        pairs = rows // self.n_readings
        truth = self.truth[pairs]
        turn = np.empty(len(rows))
        for outcome in np.unique(truth):
            members = truth == outcome
            turn[members] = np.arange(members.sum()) / np.sqrt(members.sum())
        return np.sort(
            rows[np.lexsort((turn, folds[pairs] < N_SPARED_FOLDS, truth == UNKNOWN))[:count]]
        )
