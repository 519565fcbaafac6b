"""Whether more answers still help: a learning curve over the answers, in the order they came."""

from typing import Any

import numpy as np

from ..labeling.labels import Label
from ..learn.label_powerset import ClassColumns
from .active_learner import ActiveLearner, Fit
from .workspace import ANSWERED, Workspace

LEAST_ANSWERS, N_POINTS, N_FOLDS = 20, 6, 5
# A gain in F1 of less than this, from half of the answers to all, is none.
LEAST_GAIN = 0.02


def learning_curve(workspace: Workspace) -> dict[str, Any]:
    """Each point is the cross-validated F1, on all the answers, of a guide that had only the first.

    The questions are the hard cases, so this is lower than on the text as a whole.
    """
    guide, schema = workspace.guide, workspace.schema
    labels = workspace.labels(guide.catalog)
    answers = [label for label in labels if label.source == ANSWERED]
    if len(answers) < LEAST_ANSWERS or not any(label.name for label in answers):
        return {"points": [], "is_rising": None, "least_answers": LEAST_ANSWERS}
    guesses, points = [label for label in labels if label.source != ANSWERED], []
    fold_of = np.random.default_rng(0).permutation(len(answers)) % N_FOLDS
    n_true = sum(label.name is not None for label in answers)
    for size in np.linspace(0, len(answers), N_POINTS + 1).round().astype(int)[1:].tolist():
        counts = np.zeros(2)
        for fold in range(N_FOLDS):
            taught = [answers[i] for i in np.flatnonzero(fold_of[:size] != fold)]
            held_out = [answers[i] for i in np.flatnonzero(fold_of == fold)]
            if fit := guide.fit([*taught, *guesses], schema):
                counts += _right_and_found(guide, fit, held_out)
        n_right, n_found = counts.tolist()
        points.append({"answers": size, "f1": round(2 * n_right / (n_found + n_true), 3)})
    middle = np.mean([point["f1"] for point in points[N_POINTS // 2 - 1 : -2]])
    is_rising = np.mean([point["f1"] for point in points[-2:]]) - middle >= LEAST_GAIN
    return {"points": points, "is_rising": bool(is_rising), "least_answers": LEAST_ANSWERS}


def _right_and_found(guide: ActiveLearner, fit: Fit, labels: list[Label]) -> tuple[int, int]:
    rows = np.array([label.pair for label in labels])
    scores = guide.probabilities(fit, rows) @ fit.model.outcomes.reported
    n_right = n_found = 0
    for label, own in zip(labels, scores, strict=True):
        if own.max() < fit.model.threshold:
            continue
        name, forward = ClassColumns(fit.names).label(int(own.argmax()))
        is_turned = forward != label.forward and label.name not in fit.schema.symmetric
        n_found += 1
        n_right += name == label.name and not is_turned
    return n_right, n_found
