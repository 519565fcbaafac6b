"""Fits the default learner's regression: on the labels alone, or with the neighbour graph."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from scipy.sparse import csr_array

from ..config.settings.propagation import PropagationSettings
from .graph import spread
from .label_powerset import LabelPowerset
from .ridge import LandmarkBasis, Ridge
from .training_pairs import TrainingPairs

#: A function that fits on some pairs without the labels in a mask, and returns the coefficients
#: for a `LandmarkBasis`. It is called once for the model, and once for each held-out fold.
Regressor = Callable[[TrainingPairs, np.ndarray], np.ndarray]

# The inverse temperature that turns the first regression's scores into probabilities.
SHARPNESS = 12.0
# In the graph, a label counts as much as this many predictions.
LABEL_WEIGHT = 3.0
# This is added to each outcome's share of the graph, so that one all but absent is not blown up.
MASS_FLOOR = 1e-3


@dataclass(frozen=True)
class LabelRegressor:
    """Fits kernel ridge regression to the labels alone."""

    basis: LandmarkBasis
    outcomes: LabelPowerset
    penalty: float

    def __call__(self, data: TrainingPairs, held_out: np.ndarray) -> np.ndarray:
        ridge = Ridge(self.basis, np.repeat(data.weights * ~held_out, 2), self.penalty)
        return ridge.solve(self.outcomes.targets(data.one_hot(len(self.outcomes))))


class GraphRegressor:
    """Spreads a first regression's predictions over the graph, and fits a second to the result.

    Its coefficients are the mean of the two regressions', so prediction needs no graph.
    """

    def __init__(
        self,
        first: Regressor,
        basis: LandmarkBasis,
        outcomes: LabelPowerset,
        graph: csr_array,
        data: TrainingPairs,
        is_unlabeled: np.ndarray,
        settings: PropagationSettings,
    ) -> None:
        self.first, self.basis, self.outcomes, self.graph = first, basis, outcomes, graph
        self.is_unlabeled, self.alpha = is_unlabeled, settings.alpha
        # Every pair has a target in every fold, so one factorisation serves them all.
        weights = np.where(is_unlabeled, 1, data.weights) * ~data.is_dev
        self.ridge = Ridge(basis, np.repeat(weights, 2), settings.ridge)

    def __call__(self, data: TrainingPairs, held_out: np.ndarray) -> np.ndarray:
        outcomes, first = self.outcomes, self.first(data, held_out)
        known, weights = data.one_hot(len(outcomes)), (data.weights * ~held_out)[:, None]
        scores = outcomes.decision_function(self.basis.outputs(first))
        predicted = scipy.special.softmax(SHARPNESS * scores + data.log_prior, axis=1)
        seeds = np.where(weights > 0, LABEL_WEIGHT * weights * known, predicted)
        values = spread(self.graph, outcomes.both_ways(seeds), self.alpha)[0::2]
        sharpened = (values**2 / self._class_mass(values) + 1e-12) * np.isfinite(data.log_prior)
        sharpened /= sharpened.sum(axis=1, keepdims=True)
        targets = np.where(weights > 0, known, sharpened)
        return (first + self.ridge.solve(outcomes.targets(targets), steps=2)) / 2

    def _class_mass(self, values: np.ndarray) -> np.ndarray:
        """Return each outcome's share of the unlabeled pairs' values, which are (pairs, outcomes).

        Dividing by it is class mass normalization (after Zhu et al., 2003). Without it, "unrelated"
        and the common relations flow into every neighbourhood, and the second regression learns
        little that the first did not know.
        """
        mass = values[self.is_unlabeled].mean(axis=0)
        mass += mass[self.outcomes.mirror]
        return mass / mass.sum() + MASS_FLOOR
