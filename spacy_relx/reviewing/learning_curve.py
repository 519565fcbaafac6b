"""Shows whether more answers still help, by a learning curve over the answers in their order."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..labeling.labels import Label
from ..learn.label_powerset import ClassColumns
from .active_learner import ActiveLearner, FittedModel
from .workspace import ANSWERED, Workspace

MIN_ANSWERS, N_POINTS, N_FOLDS = 20, 6, 5
# The curve counts as flat if F1 gains less than this from its middle to its end.
MIN_GAIN = 0.02


class LabeledItems(NamedTuple):
    """Holds a model's answers, the oldest first, and says how to test the model on some of them.

    n_true: how many relations the answers state.
    count_predictions: given the numbers of the answers to fit on and of those to predict, returns
        how many predictions are right, and how many there are.
    """

    n_answers: int
    n_true: int
    count_predictions: Callable[[np.ndarray, np.ndarray], tuple[int, int]]


def learning_curve(items: LabeledItems) -> dict[str, Any]:
    """Return a model's cross-validated F1 for growing numbers of answers.

    Each point is trained on the first answers only, and tested on all. The questions are the hard
    cases, so the F1 is lower than on the text as a whole.
    """
    n_answers, n_true, count = items
    if n_answers < MIN_ANSWERS or not n_true:
        return {"points": [], "is_rising": None, "least_answers": MIN_ANSWERS}
    fold_of, points = np.random.default_rng(0).permutation(n_answers) % N_FOLDS, []
    for size in np.linspace(0, n_answers, N_POINTS + 1).round().astype(int)[1:].tolist():
        counts = [
            count(np.flatnonzero(fold_of[:size] != fold), np.flatnonzero(fold_of == fold))
            for fold in range(N_FOLDS)
        ]
        n_right, n_predicted = np.sum(counts, axis=0).tolist()
        points.append({"answers": size, "f1": round(2 * n_right / (n_predicted + n_true), 3)})
    middle = np.mean([point["f1"] for point in points[N_POINTS // 2 - 1 : -2]])
    is_rising = np.mean([point["f1"] for point in points[-2:]]) - middle >= MIN_GAIN
    return {"points": points, "is_rising": bool(is_rising), "least_answers": MIN_ANSWERS}


def answered_pairs(workspace: Workspace) -> LabeledItems:
    """Return the answers as the active learner has them."""
    active_learner, schema = workspace.active_learner, workspace.schema
    labels = workspace.labels(active_learner.catalog)
    answers = [label for label in labels if label.source == ANSWERED]
    weak_labels = [label for label in labels if label.source != ANSWERED]

    def count(training: np.ndarray, held_out: np.ndarray) -> tuple[int, int]:
        fit = active_learner.fit([*(answers[n] for n in training), *weak_labels], schema)
        return (
            _count_predictions(active_learner, fit, [answers[n] for n in held_out])
            if fit
            else (0, 0)
        )

    return LabeledItems(len(answers), sum(label.name is not None for label in answers), count)


def _count_predictions(
    active_learner: ActiveLearner, fit: FittedModel, labels: list[Label]
) -> tuple[int, int]:
    """Return how many predictions on these labeled pairs are right, and how many there are."""
    rows = np.array([label.pair for label in labels])
    scores = active_learner.probabilities(fit, rows) @ fit.model.outcomes.reported
    n_right = n_predicted = 0
    for label, own in zip(labels, scores, strict=True):
        if own.max() < fit.model.threshold:
            continue
        name, forward = ClassColumns(fit.names).label(int(own.argmax()))
        is_reversed = forward != label.forward and label.name not in fit.schema.symmetric
        n_predicted += 1
        n_right += name == label.name and not is_reversed
    return n_right, n_predicted
