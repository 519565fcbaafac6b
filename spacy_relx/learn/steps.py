"""Lists the steps by which the default learner is fitted.

A step is a function that changes a `Training`, and returns whether it found anything to do. To add
one, write that function and put it in `STEPS`, with the `Phase` of what it changes. The setting
`skip_steps` can then turn it off, and `python -m benchmarks.ablation NAME` measures it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..config.settings.propagation import PropagationSettings
from ..errors import ConfigError
from .calibration import Calibration, best_threshold
from .label_powerset import UNRELATED, LabelPowerset
from .models import OutOfFold
from .negatives import lacks_negatives, with_mined_negatives, with_synthetic_negatives
from .neighbors import pair_graph
from .projections import Projection, cca_projection, diffusion_projection
from .propagation_model import PropagationModel, prior_odds
from .regressors import GraphRegressor, LabelRegressor, Regressor
from .ridge import LandmarkBasis
from .training_pairs import N_FOLDS, N_RESERVED_FOLDS, UNKNOWN, TrainingPairs

# The number of related pairs at which the diffusion projection has half its weight.
HALF_DIFFUSION = 150
# The diffusion projection is left out if its weight would be no more than this.
MIN_DIFFUSION = 0.1
# For the prefilter, a training pair came near the threshold if it reached this share of it.
NEAR_THRESHOLD = 0.75
# The prefilter passes pairs whose prior log-odds are up to this far below those of such a pair.
ODDS_MARGIN = 0.25
# The prefilter is set only if it would skip at least this many training pairs.
MIN_SKIPPED = 200


@dataclass
class Training:
    """The state of one fit, which the steps change in turn.

    original: the pairs as they were handed over.
    data: the same with what the steps have added: further columns, labels, and pairs at the end.
    """

    original: TrainingPairs
    outcomes: LabelPowerset
    settings: PropagationSettings
    random: np.random.Generator
    cca: Projection | None = None
    projections: list[Projection] = field(default_factory=list)
    data: TrainingPairs = field(init=False)
    # These exist from `Phase.LABELS` on.
    folds: np.ndarray = field(init=False)
    landmarks: np.ndarray = field(init=False)
    basis: LandmarkBasis = field(init=False)
    regressor: Regressor = field(init=False)
    # These exist from `Phase.MODEL` on.
    coefficients: np.ndarray = field(init=False)
    model: PropagationModel = field(init=False)
    out_of_fold: OutOfFold = field(init=False)

    def __post_init__(self) -> None:
        self.data = self.original

    @property
    def is_unlabeled(self) -> np.ndarray:
        """Return whether each pair of `data` came with no label, even if a step gave it one."""
        n_added = len(self.data) - len(self.original)
        return np.r_[self.original.truth == UNKNOWN, np.zeros(n_added, bool)]

    @cached_property
    def graph(self) -> csr_array:
        """Return the normalised neighbour graph of the rows as they are when it is first needed."""
        return pair_graph(self.data.vectors, self.settings.n_neighbors)

    def add_projection(self, projection: Projection) -> None:
        """Add a projection's directions to the vectors, in training and in prediction."""
        self.projections.append(projection)
        self.data = replace(self.data, vectors=projection.extend(self.data.vectors))

    def scores(self, coefficients: np.ndarray) -> np.ndarray:
        """Return the regression's uncalibrated scores for `data`, (pairs, outcomes)."""
        return self.outcomes.decision_function(self.basis.outputs(coefficients))


def add_synthetic_negatives(training: Training) -> bool:
    """Add related pairs once more, without their context, as unrelated."""
    training.data = with_synthetic_negatives(training.data, training.random)
    return len(training.data) > len(training.original)


def add_cca_projection(training: Training) -> bool:
    """Add the directions in which the pairs' arguments and their contexts agree."""
    original, weight = training.original, training.settings.shared_weight
    training.add_projection(
        training.cca
        or cca_projection(original.vectors, original.is_argument, weight, training.random)
    )
    return True


def add_diffusion_projection(training: Training) -> bool:
    """Add directions that say where in the graph a pair lies, while the labels are few.

    Their weight is diffusion_weight * share / (1 + related pairs / HALF_DIFFUSION), where the share
    is that of the unlabeled pairs which the user listed. Other pairs do not count: in running text,
    neighbours mostly share their argument types and word order, and not their relation.
    """
    data = training.data
    share = float(np.mean(training.is_unlabeled & data.is_given))
    fading = 1 + int(data.is_related.sum()) / HALF_DIFFUSION
    if (weight := training.settings.diffusion_weight * share / fading) <= MIN_DIFFUSION:
        return False
    training.add_projection(
        diffusion_projection(data.vectors, training.graph, weight, training.random)
    )
    return True


def set_up_regression(training: Training) -> bool:
    """Choose the folds and the landmarks. No later step may change the vectors."""
    data, settings, random = training.data, training.settings, training.random
    training.folds = data.folds(random)
    training.landmarks = data.landmarks(settings.n_landmarks, training.folds, random)
    training.basis = LandmarkBasis(data.vectors, training.landmarks)
    training.regressor = LabelRegressor(training.basis, training.outcomes, settings.ridge)
    return True


def mine_negatives(training: Training) -> bool:
    """Label the least likely unlabeled pairs as unrelated, if the labels have few such pairs."""
    if not (lacks_negatives(training.original) and training.is_unlabeled.any()):
        return False
    training.data = with_mined_negatives(
        training.data, training.basis, training.folds, training.random
    )
    return True


def spread_over_graph(training: Training) -> bool:
    """Let the regression learn from the unlabeled pairs too, through their neighbours."""
    if not training.is_unlabeled.any():
        return False
    training.regressor = GraphRegressor(
        training.regressor,
        training.basis,
        training.outcomes,
        training.graph,
        training.data,
        training.is_unlabeled,
        training.settings,
    )
    return True


def calibrate(training: Training) -> bool:
    """Fit the regression, and learn from held-out pairs what its scores mean."""
    data, n_original = training.data, len(training.original)
    training.coefficients = training.regressor(data, data.is_dev)
    is_scored, scores = _held_out_scores(training)
    # Synthetic negatives are too easy to calibrate on, unless there are no others.
    is_scored[n_original:] &= lacks_negatives(training.original)
    rows = np.flatnonzero(is_scored)
    truth, weights = data.truth[rows], data.natural_weights(rows)
    calibration = Calibration.fit(scores[rows], data.log_prior[rows], truth, weights)
    probabilities = np.exp(calibration.log_probabilities(scores[rows], data.log_prior[rows]))
    real = rows < n_original
    training.out_of_fold = OutOfFold(rows[real], probabilities[real], truth[real])
    training.model = PropagationModel(
        outcomes=training.outcomes,
        views=training.projections,  # their name in stored models
        regression=training.basis.model(training.coefficients),
        is_example=data.is_related[training.landmarks // 2],
        calibration=calibration,
        threshold=best_threshold(probabilities, not data.is_given[data.is_related].all()),
        min_similarity=0.0,
    )
    return True


def _held_out_scores(training: Training) -> tuple[np.ndarray, np.ndarray]:
    """Return which pairs were held out, and their scores: on dev pairs, or by cross-validation."""
    data, outcomes = training.data, training.outcomes
    if data.is_dev.any():
        return data.is_dev.copy(), training.scores(training.coefficients)
    are_all_landmarks = 2 * np.sum(data.truth != UNKNOWN) <= training.settings.n_landmarks
    n_folds = N_FOLDS if are_all_landmarks else N_RESERVED_FOLDS
    is_scored, scores = np.zeros(len(data), bool), np.zeros((len(data), len(outcomes)))
    for held_out, scored in data.held_out(training.folds, outcomes.mirror, n_folds):
        scores[scored] = training.scores(training.regressor(data, held_out))[scored]
        is_scored |= scored
    return is_scored, scores


def abstain(training: Training) -> bool:
    """Give no relation to a pair that is unlike every labeled one, or whose words are unknown."""
    training.model = replace(training.model, min_similarity=training.settings.min_similarity)
    return training.model.min_similarity > 0


def prefilter(training: Training) -> bool:
    """Save time in prediction, by skipping pairs whose types and distance leave them no chance."""
    original, model, real = training.original, training.model, slice(len(training.original))
    scores = training.scores(training.coefficients)[real]
    unrelated = np.exp(
        model.calibration.log_probabilities(scores, original.log_prior)[:, UNRELATED]
    )
    came_near = (1 - unrelated > NEAR_THRESHOLD * model.threshold) | original.is_related
    odds = prior_odds(original.log_prior)
    least = float(odds.min(where=came_near & np.isfinite(odds), initial=0)) - ODDS_MARGIN
    if np.sum(np.isfinite(odds) & (odds < least)) < MIN_SKIPPED:
        return False
    training.model = replace(model, least_odds=least)
    return True


class Phase(IntEnum):
    """What a step changes. Steps run phase by phase, since each phase builds on those before."""

    #: Adds pairs or columns to `data.vectors`.
    VECTORS = auto()
    #: Fixes the vectors as the regression's basis. Its step cannot be turned off.
    BASIS = auto()
    #: Changes the outcomes, weights or priors in `data`.
    LABELS = auto()
    #: Replaces or wraps `regressor`.
    REGRESSOR = auto()
    #: Makes `model`. Its step cannot be turned off.
    CALIBRATION = auto()
    #: Changes `model`, such as its threshold.
    MODEL = auto()
    #: Makes the finished model quicker. It comes last because it reads the threshold.
    SPEED = auto()


class Step(NamedTuple):
    """A named step of the learner."""

    name: str
    run: Callable[[Training], bool]
    phase: Phase


#: The steps. Within a phase, they run in this order.
STEPS = [
    Step("synthetic_negatives", add_synthetic_negatives, Phase.VECTORS),
    Step("cca", add_cca_projection, Phase.VECTORS),
    Step("diffusion", add_diffusion_projection, Phase.VECTORS),
    Step("regression", set_up_regression, Phase.BASIS),
    Step("mined_negatives", mine_negatives, Phase.LABELS),
    Step("graph", spread_over_graph, Phase.REGRESSOR),
    Step("calibration", calibrate, Phase.CALIBRATION),
    Step("abstention", abstain, Phase.MODEL),
    Step("prefilter", prefilter, Phase.SPEED),
]


def steps_without(skipped: list[str]) -> list[Step]:
    """Return the steps that are not skipped, in the order in which they run."""
    check_steps(skipped)
    return sorted((step for step in STEPS if step.name not in skipped), key=lambda step: step.phase)


def optional_steps() -> list[str]:
    """Return the names of the steps that can be turned off."""
    return [step.name for step in STEPS if step.phase not in (Phase.BASIS, Phase.CALIBRATION)]


def check_steps(names: list[str], where: object = None) -> None:
    """Raise unless all these are the names of steps that can be turned off."""
    if unknown := [name for name in names if name not in optional_steps()]:
        cause = f"`skip_steps` has {unknown[0]!r}, but takes only {optional_steps()}."
        raise ConfigError(cause, where)
