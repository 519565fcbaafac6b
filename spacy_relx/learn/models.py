"""Declares what a component needs from a fitted model, whichever method made it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import scipy

from .label_powerset import LabelPowerset
from .vectors import Vectors


class PairModel(Protocol):
    """A fitted model that gives each pair a probability for each outcome.

    A model is a frozen dataclass of arrays, so that it can be stored without pickle. It inherits
    from this class, and needs to add only `outcomes`, `threshold` and `predict_proba`.

    In every method, `vectors` has the rows of some pairs as the model was trained on them, and
    `log_prior` is (pairs, outcomes), with -inf for an outcome that is forbidden.
    """

    outcomes: LabelPowerset
    threshold: float

    def predict_proba(self, vectors: Vectors, log_prior: np.ndarray) -> np.ndarray:
        """Return the probabilities, (pairs, outcomes)."""

    @property
    def min_familiarity(self) -> float:
        """Return how well a pair's words must be known for it to get a relation. 0 is no check."""
        return 0.0

    def may_reach(self, score: float, log_prior: np.ndarray) -> np.ndarray:
        """Return whether each pair might reach a score, so that its features are worth making."""
        return np.ones(len(log_prior), bool)

    def log_odds(self, vectors: Vectors, log_prior: np.ndarray, column: int) -> np.ndarray:
        """Return one class's log-odds for variants of a pair, with no outcome forbidden."""
        probabilities = self.predict_proba(vectors, np.zeros((len(vectors), len(self.outcomes))))
        chances = probabilities @ self.outcomes.members[:, column]
        return scipy.special.logit(chances.clip(1e-6, 1 - 1e-6))

    def similarities(self, vectors: Vectors) -> np.ndarray:
        """Return the similarity of each row to each training row that the model keeps."""
        return np.empty((len(vectors), 0))


@dataclass(frozen=True)
class OutOfFold:
    """The predictions for labeled pairs by models that were fitted without them.

    If there are dev pairs, these are the dev pairs.

    pairs: (n,), positions among the training pairs.
    probabilities: (n, outcomes).
    truth: (n,), the true outcomes. Unrelated pairs may have been mined from unlabeled text.
    """

    pairs: np.ndarray
    probabilities: np.ndarray
    truth: np.ndarray


@dataclass(frozen=True)
class FitResult:
    """A fitted model, and what its training found out beside it.

    kept_pairs: for each row that the model keeps, its training pair, or UNKNOWN if it is made up.
    """

    model: PairModel
    kept_pairs: np.ndarray
    out_of_fold: OutOfFold
