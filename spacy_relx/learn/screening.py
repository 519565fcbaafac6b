"""Rules out the pairs that are plainly unrelated, by a small regression before the main one.

In whole documents only a few pairs in a hundred are related. A regression on all of them spends its
landmarks and its time on the easy rest, so a cascade (Viola and Jones, 2001) is better and quicker.
"""

from dataclasses import dataclass

import numpy as np

from .label_powerset import UNRELATED, LabelPowerset
from .ridge import LandmarkBasis, LandmarkModel, Ridge
from .training_pairs import TrainingPairs
from .vectors import Vectors

N_LANDMARKS, PENALTY = 400, 2.0
# A related pair weighs as much as this many unrelated ones.
RELATED_WEIGHT = 4.0
#: The share of held-out related pairs that the screen may lose.
MAX_LOST = 0.04


@dataclass(frozen=True)
class Screen:
    """A regression with an output for each label, one of which must exceed `cutoff`."""

    regression: LandmarkModel
    cutoff: float

    def passes(self, vectors: Vectors) -> np.ndarray:
        """Return whether each pair may be related, given its two rows."""
        return _best(self.regression.predict(vectors)[0]) > self.cutoff


def fit_screen(
    data: TrainingPairs, outcomes: LabelPowerset, random: np.random.Generator
) -> tuple[Screen, np.ndarray]:
    """Return a screen, and whether each of the pairs passes it.

    It is the mean of two regressions, each on half of the labels. A pair is judged by the one that
    has not seen it, so that those which pass are like the ones that will pass in new text.
    """
    folds = data.folds(random)
    basis = LandmarkBasis(data.vectors, data.landmarks(N_LANDMARKS, folds, random))
    targets = outcomes.targets(data.one_hot(len(outcomes)))[:, UNRELATED + 1 :]
    weights = data.weights * np.where(data.is_related, RELATED_WEIGHT, 1) * ~data.is_dev
    scores, coefficients = np.empty(len(data)), []
    for half in (folds % 2 == 0, folds % 2 == 1):
        coefficients.append(Ridge(basis, (weights * ~half).repeat(2), PENALTY).solve(targets, 3))
        scores[half] = _best(basis.outputs(coefficients[-1]))[half]
    cutoff = float(np.quantile(scores[data.is_related], MAX_LOST))
    return Screen(basis.model(np.mean(coefficients, axis=0)), cutoff), scores > cutoff


def _best(outputs: np.ndarray) -> np.ndarray:
    """Return each pair's highest output in (2 * pairs, labels)."""
    return outputs.reshape(-1, 2 * outputs.shape[1]).max(axis=1)
