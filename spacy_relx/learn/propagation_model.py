"""Holds the fitted model of the default learner, which is all that prediction needs."""

from dataclasses import dataclass

import numpy as np
import scipy

from .calibration import Calibration
from .label_powerset import UNRELATED, LabelPowerset
from .models import PairModel
from .projections import Projection
from .ridge import LandmarkModel
from .vectors import Vectors


@dataclass(frozen=True)
class PropagationModel(PairModel):
    """A calibrated kernel regression on two rows a pair, one for each direction.

    views: the projections whose directions are added to the vectors, in this order.
    is_example: (landmarks,), whether each landmark is a labeled, related pair.
    min_similarity: a pair that is less like every such landmark than this is unrelated.
    least_odds: a pair whose `prior_odds` are no higher is taken not to reach the threshold.
    """

    outcomes: LabelPowerset
    views: list[Projection]
    regression: LandmarkModel
    is_example: np.ndarray
    calibration: Calibration
    threshold: float
    min_similarity: float
    least_odds: float | None = None

    @property
    def min_familiarity(self) -> float:
        return self.min_similarity

    def may_reach(self, score: float, log_prior: np.ndarray) -> np.ndarray:
        if score < self.threshold:
            return super().may_reach(score, log_prior)
        return prior_odds(log_prior) > (-np.inf if self.least_odds is None else self.least_odds)

    def predict_proba(self, vectors: Vectors, log_prior: np.ndarray) -> np.ndarray:
        logs, nearness = self._log_probabilities(vectors, log_prior)
        probabilities = np.exp(logs)
        probabilities[nearness < self.min_similarity] = self.outcomes.all_unrelated(1)
        return probabilities

    def log_odds(self, vectors: Vectors, log_prior: np.ndarray, column: int) -> np.ndarray:
        log_prior = np.broadcast_to(log_prior.clip(-20), (len(vectors) // 2, len(self.outcomes)))
        logs, _ = self._log_probabilities(vectors, log_prior)
        holds, logsumexp = self.outcomes.members[:, column], scipy.special.logsumexp
        return logsumexp(logs[:, holds], axis=1) - logsumexp(logs[:, ~holds], axis=1)

    def similarities(self, vectors: Vectors) -> np.ndarray:
        return self._extended(vectors).similarity(self.regression.landmarks)

    def _extended(self, vectors: Vectors) -> Vectors:
        for view in self.views:
            vectors = view.extend(vectors)
        return vectors

    def _log_probabilities(
        self, vectors: Vectors, log_prior: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the log probabilities, and each pair's similarity to its nearest example."""
        outputs, nearness = self.regression.predict(self._extended(vectors), self.is_example)
        scores = self.outcomes.decision_function(outputs)
        logs = self.calibration.log_probabilities(scores, log_prior)
        return logs, nearness.reshape(-1, 2).max(axis=1)


def prior_odds(log_prior: np.ndarray) -> np.ndarray:
    """Return each pair's prior log-odds of its likeliest relation against none."""
    return log_prior[:, 1:].max(axis=1) - log_prior[:, UNRELATED].clip(-1e3)
