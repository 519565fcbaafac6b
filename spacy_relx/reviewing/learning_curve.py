"""Shows whether more answers still help, by a learning curve over the answers in their order."""

from typing import Any

import numpy as np

from ..labeling.labels import Label
from ..learn.label_powerset import ClassColumns
from .active_learner import ActiveLearner, FittedModel
from .workspace import ANSWERED, Workspace

MIN_ANSWERS, N_POINTS, N_FOLDS = 20, 6, 5
# The curve counts as flat if F1 gains less than this from its middle to its end.
MIN_GAIN = 0.02


def learning_curve(workspace: Workspace) -> dict[str, Any]:
    """Return the active learner's cross-validated F1 for growing numbers of answers.

    Each point is trained on the first answers only, and tested on all. The questions are the hard
    cases, so the F1 is lower than on the text as a whole.
    """
    active_learner, schema = workspace.active_learner, workspace.schema
    labels = workspace.labels(active_learner.catalog)
    answers = [label for label in labels if label.source == ANSWERED]
    if len(answers) < MIN_ANSWERS or not any(label.name for label in answers):
        return {"points": [], "is_rising": None, "least_answers": MIN_ANSWERS}
    weak_labels, points = [label for label in labels if label.source != ANSWERED], []
    fold_of = np.random.default_rng(0).permutation(len(answers)) % N_FOLDS
    n_true = sum(label.name is not None for label in answers)
    for size in np.linspace(0, len(answers), N_POINTS + 1).round().astype(int)[1:].tolist():
        counts = np.zeros(2)
        for fold in range(N_FOLDS):
            training = [answers[i] for i in np.flatnonzero(fold_of[:size] != fold)]
            held_out = [answers[i] for i in np.flatnonzero(fold_of == fold)]
            if fit := active_learner.fit([*training, *weak_labels], schema):
                counts += _count_predictions(active_learner, fit, held_out)
        n_right, n_predicted = counts.tolist()
        points.append({"answers": size, "f1": round(2 * n_right / (n_predicted + n_true), 3)})
    middle = np.mean([point["f1"] for point in points[N_POINTS // 2 - 1 : -2]])
    is_rising = np.mean([point["f1"] for point in points[-2:]]) - middle >= MIN_GAIN
    return {"points": points, "is_rising": bool(is_rising), "least_answers": MIN_ANSWERS}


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
