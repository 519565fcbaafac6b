"""Classifies pairs in one or two stages, with any of the `estimators`."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from .bags import Bags, EachMention
from .calibration import observed_threshold
from .estimators import Estimator, Scorer, Trainer
from .label_powerset import UNRELATED, LabelPowerset
from .models import FitResult, OutOfFold, PairModel
from .negatives import lacks_negatives, with_negatives
from .self_training import Bootstrap
from .training_pairs import UNKNOWN, TrainingPairs
from .vectors import Vectors

N_INNER_FOLDS = 3


@dataclass(frozen=True)
class Stage:
    """One fitted classifier.

    classes: those that it was trained on. With only one, it needs no scorer.
    """

    classes: np.ndarray
    scorer: Scorer | None

    @classmethod
    def fit(cls, train: Trainer, classes: np.ndarray, weights: np.ndarray) -> "Stage":
        rows = np.flatnonzero(weights)
        seen = np.unique(classes[rows])
        return cls(seen, train(rows, classes[rows], weights[rows]) if len(seen) > 1 else None)

    def __call__(self, vectors: Vectors, n_classes: int) -> np.ndarray:
        scores = np.full((len(vectors), n_classes), -np.inf)
        scores[:, self.classes] = self.scorer(vectors) if self.scorer else 0
        return scores


@dataclass(frozen=True)
class Stages:
    """A detector of related pairs, and a classifier that chooses their relation.

    Without a detector, "unrelated" is one of the chooser's classes.
    """

    detector: Stage | None
    chooser: Stage

    @classmethod
    def fit(cls, train: Trainer, truth: np.ndarray, weights: np.ndarray, detect: bool) -> "Stages":
        if not detect:
            return cls(None, Stage.fit(train, truth, weights))
        is_related = (truth > UNRELATED).astype(int)
        return cls(
            Stage.fit(train, is_related, weights), Stage.fit(train, truth, weights * is_related)
        )

    def __call__(self, vectors: Vectors, is_allowed: np.ndarray) -> np.ndarray:
        """Return (pairs, outcomes): the margin of being related, then each relation's score."""
        scores = np.where(is_allowed, self.chooser(vectors, is_allowed.shape[1]), -np.inf)
        if self.detector:
            against, related = self.detector(vectors, 2).T
        else:
            against, related = scores[:, UNRELATED], scores[:, 1:].max(axis=1)
        is_possible = np.isfinite(scores[:, 1:]).any(axis=1)
        margins = np.subtract(
            related, against, out=np.full(len(scores), -np.inf), where=is_possible
        )
        return np.column_stack([margins, scores[:, 1:]])


@dataclass(frozen=True)
class Scaling:
    """Turns margins into probabilities: a sigmoid detects, and a softmax chooses (Platt, 1999)."""

    slope: float = 2.0
    choice_slope: float = 0.0
    bias: float = 0.0
    sharpness: float = 2.0

    @classmethod
    def fit(cls, scores: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> "Scaling":
        """Find the most probable parameters, given held-out pairs."""
        rows = np.flatnonzero(np.isfinite(scores[np.arange(len(truth)), truth]))
        if len(rows) < 2 or not truth[rows].any():
            return cls()
        margins, choices = (
            max(float(np.sqrt(np.mean(np.nan_to_num(part, posinf=0, neginf=0) ** 2))), 0.25)
            for part in (scores[rows, 0], scores[rows, 1:].max(axis=1))
        )

        def build(shift: np.ndarray) -> "Scaling":
            slope, sharpness = 2 * np.exp(shift[:2]) / (margins, choices)
            return cls(float(slope), float(shift[2] / choices), float(shift[3]), float(sharpness))

        def loss(shift: np.ndarray) -> float:
            right = build(shift)(scores[rows])[np.arange(len(rows)), truth[rows]]
            return -weights[rows] @ np.log(right + 1e-9) + shift @ shift

        return build(scipy.optimize.minimize(loss, np.zeros(4), tol=1e-2).x)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        best = np.nan_to_num(scores[:, 1:].max(axis=1, keepdims=True), neginf=0)
        related = scipy.special.expit(
            self.slope * scores[:, :1] + self.choice_slope * best + self.bias
        )
        choice = np.exp(self.sharpness * (scores[:, 1:] - best))
        return np.hstack(
            [1 - related, related * choice / choice.sum(axis=1, keepdims=True).clip(1)]
        )


@dataclass(frozen=True)
class ClassifierModel(PairModel):
    """A fitted classifier with its calibration, on one row a pair."""

    outcomes: LabelPowerset
    stages: Stages
    scaling: Scaling
    threshold: float

    def predict_proba(self, vectors: Vectors, log_prior: np.ndarray) -> np.ndarray:
        """Return the probabilities. The prior only forbids outcomes, and adds nothing to others."""
        is_allowed = np.isfinite(log_prior)
        probabilities = self.outcomes.all_unrelated(len(vectors))
        if len(rows := np.flatnonzero(is_allowed[:, 1:].any(axis=1))):
            probabilities[rows] = self.scaling(self.stages(vectors[rows], is_allowed[rows]))
        return probabilities


@dataclass(frozen=True)
class Classification:
    """The method of `relation_classifier`.

    detect: whether to first tell related pairs from unrelated ones, and then choose a relation.
    """

    estimator: Estimator
    detect: bool
    bootstrap: Bootstrap
    bags: EachMention

    def fit(self, given: TrainingPairs, outcomes: LabelPowerset, seed: int) -> FitResult:
        """Fit the estimator, and calibrate it on held-out pairs."""
        random = np.random.default_rng(seed)
        folds = given.folds(random)
        data = with_negatives(given, folds, random)
        is_allowed = np.isfinite(data.log_prior)
        # Pairs whose types rule out every relation are of no use in training.
        is_open = (is_allowed[:, 1:].any(axis=1) | data.is_related) & ~data.is_dev
        data = replace(data, weights=data.weights * (is_open | data.is_dev))
        used = np.flatnonzero(is_open & ((data.truth != UNKNOWN) | bool(self.bootstrap.rounds)))
        ids = np.full(len(used), -1) if data.bags is None else data.bags[used]
        bags = Bags(ids, data.truth[used], outcomes)
        vectors, weights = self.bags.pooled(bags, data.vectors[used], data.weights[used])
        train = self.bags.trainer(bags, vectors, self.estimator.trainer(vectors, seed), seed)

        def cross_validated(classes: np.ndarray) -> np.ndarray:
            scores = np.zeros((len(used), len(outcomes)))
            for part in (folds[used] % N_INNER_FOLDS == number for number in range(N_INNER_FOLDS)):
                if part.any() and not part.all():
                    stage = Stage.fit(train, classes, weights * ~part)
                    scores[part] = stage(vectors[part], len(outcomes))
            return scores

        truth = self.bags.classes(bags, cross_validated)
        data = replace(data, truth=data.truth.copy())
        data.truth[used] = truth

        def vote(view: Vectors, truth: np.ndarray, weights: np.ndarray) -> np.ndarray:
            stage = Stage.fit(self.estimator.trainer(view, seed), truth, weights)
            return np.where(is_allowed[used], stage(view, len(outcomes)), -np.inf).argmax(axis=1)

        truth, weights = self.bootstrap.grow(vectors, truth, weights, vote, random)

        is_scored, scores = np.zeros(len(data), bool), np.zeros(is_allowed.shape)
        for held_out, scored in data.held_out(folds, np.arange(len(outcomes))):
            stages = Stages.fit(train, truth, weights * ~held_out[used], self.detect)
            scores[scored] = stages(data.vectors[scored], is_allowed[scored])
            is_scored |= scored
        rows = np.flatnonzero(is_scored)
        scaling = Scaling.fit(scores[rows], data.truth[rows], data.weights[rows])
        held = OutOfFold(rows, scaling(scores[rows]), data.truth[rows])
        threshold = observed_threshold(held.probabilities, held.truth, lacks_negatives(given))
        stages = Stages.fit(train, truth, weights, self.detect)
        model = ClassifierModel(outcomes, stages, scaling, threshold)
        return FitResult(model, np.empty(0, int), held)
