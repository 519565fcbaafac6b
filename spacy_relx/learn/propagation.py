"""Holds the default learner, as an estimator that runs a list of named steps."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from ..config.settings.propagation import PropagationSettings
from .label_powerset import LabelPowerset
from .models import FitResult
from .projections import Projection
from .steps import Training, steps_without
from .training_pairs import UNKNOWN, TrainingPairs
from .vectors import Vectors


class PropagationClassifier(BaseEstimator):
    """A semi-supervised classifier of pairs, in scikit-learn's manner.

    It fits a kernel ridge regression to the labels, spreads its predictions over a neighbour graph
    (Zhou et al., 2004), and fits the regression again. `steps.STEPS` lists all that it does.

    settings: its parameters, of which `skip_steps` turns steps off.
    random_state: the seed of every random choice.

    Fitting sets these attributes:

    model_: the `PropagationModel`, which is what a component stores.
    out_of_fold_: the probabilities of labeled pairs while they were held out.
    landmark_pairs_: (landmarks,), the pair that each landmark is a row of, or UNKNOWN.
    applied_steps_: the names of the steps that found something to do on this data.
    """

    def __init__(self, settings: PropagationSettings, *, random_state: int = 0) -> None:
        self.settings, self.random_state = settings, random_state

    def fit(
        self, data: TrainingPairs, outcomes: LabelPowerset, cca: Projection | None = None
    ) -> Self:
        """Fit on labeled and unlabeled pairs, which have two rows each in `data.vectors`.

        cca: the CCA projection, if it was learned before from more pairs than these.
        """
        random = np.random.default_rng(self.random_state)
        training = Training(data, outcomes, self.settings, random, cca)
        chosen = steps_without(self.settings.skip_steps)
        self.applied_steps_ = [step.name for step in chosen if step.run(training)]
        self.model_, self.out_of_fold_ = training.model, training.out_of_fold
        pairs = training.landmarks // 2
        self.landmark_pairs_ = np.where(pairs < len(data), pairs, UNKNOWN)
        return self

    def predict_proba(self, vectors: Vectors, log_prior: np.ndarray) -> np.ndarray:
        """Return the probabilities, (pairs, outcomes).

        vectors: (2 * pairs) rows, each pair in text order and then the other way round.
        log_prior: (pairs, outcomes), with -inf for an outcome that is forbidden.
        """
        return self.model_.predict_proba(vectors, log_prior)

    @property
    def result_(self) -> FitResult:
        """Return the learned attributes, in the form that a component takes from every method."""
        return FitResult(self.model_, self.landmark_pairs_, self.out_of_fold_)
