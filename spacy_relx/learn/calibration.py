"""From scores to probabilities that can be taken at their word, and a threshold for them."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..util.arrays import log_softmax
from .label_powerset import UNRELATED

# The parameters that corpora usually have, and how firmly a fit on few pairs is held to them.
PRIOR_MEAN = np.array([10.0, 3.5, 3.0, 1.0, 0.8, 0.8])
PRIOR_PRECISION = np.array([8.0, 4.0, 4.0, 4.0, 2.0, 1.5])
# Closeness is measured from its typical values, so that the slopes and the bias move apart.
TYPICAL_RELATED, TYPICAL_UNRELATED = -0.2, -0.1
THRESHOLD_RANGE = (0.15, 0.5)
THRESHOLD_SHARE, WARY_THRESHOLD_SHARE = 0.45, 0.55


@dataclass(frozen=True)
class Calibration:
    """One detector shared by all relations, and then a choice among them.

    sharpness: of the softmax that chooses among the related outcomes.
    The others are the detector's, whose log-odds are linear in the closeness and the log prior
    of the best related outcome and of the unrelated one.
    """

    sharpness: float
    for_related: float
    against_related: float
    prior_weight: float
    unrelated_prior_weight: float
    bias: float

    @classmethod
    def fit(
        cls, closeness: np.ndarray, log_prior: np.ndarray, truth: np.ndarray, weights: np.ndarray
    ) -> "Calibration":
        """The most probable parameters, given held-out pairs."""
        rows = np.flatnonzero(np.isfinite(log_prior[np.arange(len(truth)), truth]))
        closeness, log_prior = closeness[rows].astype(float), log_prior[rows].astype(float)

        def build(shift: np.ndarray) -> "Calibration":
            return cls(
                *np.r_[PRIOR_MEAN[:-1] * np.exp(shift[:-1]), PRIOR_MEAN[-1] + shift[-1]].tolist()
            )

        def loss(shift: np.ndarray) -> float:
            logs = build(shift).log_probabilities(closeness, log_prior)
            return (
                -weights[rows] @ logs[np.arange(len(rows)), truth[rows]]
                + PRIOR_PRECISION @ shift**2
            )

        start = np.zeros(len(PRIOR_MEAN))
        return build(scipy.optimize.minimize(loss, start, tol=1e-2).x if len(rows) else start)

    def log_probabilities(self, closeness: np.ndarray, log_prior: np.ndarray) -> np.ndarray:
        """Both arguments are (pairs, outcomes). An outcome with log prior -inf stays impossible."""
        allowed, floored = np.isfinite(log_prior), np.maximum(log_prior, -1e3)
        choice = log_softmax(self.sharpness * closeness[:, 1:] + floored[:, 1:])
        # Which is best must not depend on the parameters, or the loss would have jumps.
        best = (
            np.arange(len(choice)),
            1 + (PRIOR_MEAN[0] * closeness + floored)[:, 1:].argmax(axis=1),
        )
        detection = (
            self.for_related * (closeness[best] - TYPICAL_RELATED)
            - self.against_related * (closeness[:, UNRELATED] - TYPICAL_UNRELATED)
            + self.prior_weight * floored[best]
            + self.bias
        )
        logits = np.column_stack(
            [self.unrelated_prior_weight * floored[:, UNRELATED], choice + detection[:, None]]
        )
        return log_softmax(np.where(allowed, logits, -np.inf))


def best_threshold(probabilities: np.ndarray, wary: bool = False) -> float:
    """About half of the best expected F1, which is where that F1 lies (Lipton et al., 2014).

    wary: set it higher, for text that will have more unrelated pairs than the labeled text had.
    """
    if not len(probabilities):
        return THRESHOLD_RANGE[1]
    ranked = np.sort(probabilities[:, 1:].max(axis=1))[::-1]
    f1 = 2 * np.cumsum(ranked) / (np.arange(1, len(ranked) + 1) + probabilities[:, 1:].sum())
    share = WARY_THRESHOLD_SHARE if wary else THRESHOLD_SHARE
    return round(float(np.clip(share * f1.max(), *THRESHOLD_RANGE)), 2)


def observed_threshold(probabilities: np.ndarray, truth: np.ndarray, mined: bool = False) -> float:
    """Where held-out pairs have their best F1, for scores that are not calibrated.

    Of the thresholds that come within a point of the best it is the middle one, which is steadier.

    mined: the unrelated pairs are guesses. Some are related, and must not push it above even odds.
    """
    if not truth.any():
        return THRESHOLD_RANGE[1]
    scores, is_right = (
        probabilities[:, 1:].max(axis=1),
        1 + probabilities[:, 1:].argmax(axis=1) == truth,
    )
    thresholds = np.arange(1, 51 if mined else 100) / 100
    told = scores >= thresholds[:, None]
    f1 = 2 * (told & is_right).sum(axis=1) / (told.sum(axis=1) + np.count_nonzero(truth))
    good = thresholds[f1 >= f1.max() - 0.01]
    return float(good[(len(good) - 1) // 2])
