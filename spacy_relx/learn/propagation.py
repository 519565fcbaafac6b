"""Holds the default learner, as an estimator that runs a list of named steps."""

from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np

from ..config.settings.propagation import PropagationSettings
from ..errors import ConfigError
from .label_powerset import LabelPowerset
from .models import FitResult
from .projections import Projection
from .steps import STEPS, Training, optional_steps
from .training_pairs import UNKNOWN, TrainingPairs
from .vectors import Vectors


class PropagationClassifier:
    """A semi-supervised classifier of pairs, with scikit-learn's interface.

    It fits a kernel ridge regression to the labels, spreads its predictions over a neighbour graph
    (Zhou et al., 2004), and fits the regression again. `steps.STEPS` lists all that it does.

    settings: its parameters, of which `skip_steps` turns steps off. In `get_params` and
        `set_params` they have names such as `settings__alpha`.
    random_state: the seed of every random choice.

    Fitting sets these attributes:

    model_: the `PropagationModel`, which is what a component stores.
    out_of_fold_: the probabilities of labeled pairs while they were held out.
    landmark_pairs_: (landmarks,), the pair that each landmark is a row of, or UNKNOWN.
    applied_steps_: the names of the steps that found something to do on this data.
    """

    def __init__(self, settings: PropagationSettings, *, random_state: int = 0) -> None:
        self.settings, self.random_state = settings, random_state

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name. With `deep`, each of the settings is listed too."""
        nested = {f"settings__{name}": value for name, value in asdict(self.settings).items()}
        return {"settings": self.settings, "random_state": self.random_state} | (
            nested if deep else {}
        )

    def set_params(self, **params: Any) -> Self:
        """Change parameters by the names that `get_params` gives them."""
        if unknown := sorted(params.keys() - self.get_params().keys()):
            raise ValueError(f"There is no parameter {unknown[0]!r}. See `get_params()`.")
        self.random_state = params.pop("random_state", self.random_state)
        settings = params.pop("settings", self.settings)
        changes = {name.removeprefix("settings__"): value for name, value in params.items()}
        self.settings = replace(settings, **changes)
        return self

    def fit(
        self, data: TrainingPairs, outcomes: LabelPowerset, cca: Projection | None = None
    ) -> Self:
        """Fit on labeled and unlabeled pairs, which have two rows each in `data.vectors`.

        cca: the CCA projection, if it was learned before from more pairs than these.
        """
        check_steps(self.settings.skip_steps)
        random = np.random.default_rng(self.random_state)
        training = Training(data, outcomes, self.settings, random, cca)
        steps = (step for step in STEPS if step.name not in self.settings.skip_steps)
        self.applied_steps_ = [step.name for step in steps if step.run(training)]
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
        """The learned attributes, in the form in which every method gives them to a component."""
        return FitResult(self.model_, self.landmark_pairs_, self.out_of_fold_)


def check_steps(names: list[str], where: object = None) -> None:
    """Raise unless all these are the names of steps that can be turned off."""
    if unknown := [name for name in names if name not in optional_steps()]:
        cause = f"`skip_steps` has {unknown[0]!r}, but takes only {optional_steps()}."
        raise ConfigError(cause, where)
