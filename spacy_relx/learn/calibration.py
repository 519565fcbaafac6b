"""Turns scores into calibrated probabilities, and chooses a threshold for them."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..util.arrays import log_softmax
from .label_powerset import UNRELATED

# The parameters that corpora usually have, and how firmly a fit on few pairs is held to them.
PRIOR_MEAN = np.array([10.0, 3.5, 3.0, 1.0, 0.8, 0.8])
PRIOR_PRECISION = np.array([8.0, 4.0, 4.0, 4.0, 2.0, 1.5])
# Scores are measured from their typical values, so that the slopes and the bias move apart.
TYPICAL_RELATED, TYPICAL_UNRELATED = -0.2, -0.1
THRESHOLD_RANGE = (0.15, 0.5)
# The threshold as a share of the expected F1, on given pairs and in running text.
GIVEN_PAIRS_SHARE, RUNNING_TEXT_SHARE = 0.4, 0.55


@dataclass(frozen=True)
class Calibration:
    """Turns scores into probabilities, by one detector for all relations and a choice among them.

    sharpness: the inverse temperature of the softmax that chooses among the related outcomes.

    The other fields are the detector's coefficients. Its log-odds are linear in the score and the
    log prior of the best related outcome, and in those of the unrelated one (after Platt, 1999).
    """

    sharpness: float
    for_related: float
    against_related: float
    prior_weight: float
    unrelated_prior_weight: float
    bias: float

    @classmethod
    def fit(
        cls, scores: np.ndarray, log_prior: np.ndarray, truth: np.ndarray, weights: np.ndarray
    ) -> "Calibration":
        """Find the most probable parameters, given held-out pairs.

        scores, log_prior: (pairs, outcomes).
        truth, weights: (pairs,).
        """
        rows = np.flatnonzero(np.isfinite(log_prior[np.arange(len(truth)), truth]))
        scores, log_prior = scores[rows].astype(float), log_prior[rows].astype(float)

        def build(shift: np.ndarray) -> "Calibration":
            return cls(
                *np.r_[PRIOR_MEAN[:-1] * np.exp(shift[:-1]), PRIOR_MEAN[-1] + shift[-1]].tolist()
            )

        def loss(shift: np.ndarray) -> float:
            logs = build(shift).log_probabilities(scores, log_prior)
            return (
                -weights[rows] @ logs[np.arange(len(rows)), truth[rows]]
                + PRIOR_PRECISION @ shift**2
            )

        start = np.zeros(len(PRIOR_MEAN))
        return build(scipy.optimize.minimize(loss, start, tol=1e-2).x if len(rows) else start)

    def log_probabilities(self, scores: np.ndarray, log_prior: np.ndarray) -> np.ndarray:
        """Return the log probabilities. All three arrays are (pairs, outcomes).

        An outcome whose log prior is -inf stays impossible.
        """
        allowed, floored = np.isfinite(log_prior), np.maximum(log_prior, -1e3)
        choice = log_softmax(self.sharpness * scores[:, 1:] + floored[:, 1:])
        # Which is best must not depend on the parameters, or the loss would have jumps.
        best = (
            np.arange(len(choice)),
            1 + (PRIOR_MEAN[0] * scores + floored)[:, 1:].argmax(axis=1),
        )
        detection = (
            self.for_related * (scores[best] - TYPICAL_RELATED)
            - self.against_related * (scores[:, UNRELATED] - TYPICAL_UNRELATED)
            + self.prior_weight * floored[best]
            + self.bias
        )
        logits = np.column_stack(
            [self.unrelated_prior_weight * floored[:, UNRELATED], choice + detection[:, None]]
        )
        return log_softmax(np.where(allowed, logits, -np.inf))


def best_threshold(probabilities: np.ndarray, is_running_text: bool = False) -> float:
    """Return a share of the best F1 that calibrated (pairs, outcomes) probabilities promise.

    In theory the best threshold is half of the best F1 (Lipton et al., 2014).

    is_running_text: whether the pairs are all those of their sentences, and not a list of given
        ones. New text then has more unrelated pairs than the sentences that people label, so the
        threshold is set higher.
    """
    if not len(probabilities):
        return THRESHOLD_RANGE[1]
    ranked = np.sort(probabilities[:, 1:].max(axis=1))[::-1]
    f1 = 2 * np.cumsum(ranked) / (np.arange(1, len(ranked) + 1) + probabilities[:, 1:].sum())
    share = RUNNING_TEXT_SHARE if is_running_text else GIVEN_PAIRS_SHARE
    return round(float(np.clip(share * f1.max(), *THRESHOLD_RANGE)), 2)


def observed_threshold(probabilities: np.ndarray, truth: np.ndarray, mined: bool = False) -> float:
    """Return the threshold at which held-out pairs have their best F1.

    It suits scores that are not well calibrated. Of the thresholds that come within a point of the
    best, it is the middle one, which is steadier.

    mined: whether the unrelated pairs were mined. Some of those are related, and must not push the
        threshold above even odds.
    """
    if not truth.any():
        return THRESHOLD_RANGE[1]
    scores, is_right = (
        probabilities[:, 1:].max(axis=1),
        1 + probabilities[:, 1:].argmax(axis=1) == truth,
    )
    thresholds = np.arange(1, 51 if mined else 100) / 100
    accepted = scores >= thresholds[:, None]
    f1 = 2 * (accepted & is_right).sum(axis=1) / (accepted.sum(axis=1) + np.count_nonzero(truth))
    good = thresholds[f1 >= f1.max() - 0.01]
    return float(good[(len(good) - 1) // 2])
