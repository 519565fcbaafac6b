"""The `relation_classifier` component."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from spacy.language import Language

from ..errors import ConfigError
from ..features.space import FeatureSpace
from ..learn.bootstrap import Bootstrap
from ..learn.classification import Classification
from ..learn.estimators import ESTIMATORS
from ..learn.negatives import FEW_NEGATIVES, MINED_PER_POSITIVE
from ..learn.outcomes import UNRELATED, Outcomes
from ..learn.training_pairs import TrainingPairs
from .checks import make, make_part, refuse_unused
from .factories import PROPAGATION
from .lesson import Lesson
from .limits import PairLimit
from .supervised import Model, SupervisedLearner


class RelationClassifier(SupervisedLearner):
    """Detects relations, then classifies them. The settings are in docs/components.md."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        threshold: float | None,
        weights: Mapping[str, float],
        estimator: Mapping[str, Any],
        detect: bool,
        seen_types_only: bool,
        bootstrap: Mapping[str, Any],
        max_unlabeled: int,
        seed: int,
    ) -> None:
        super().__init__(nlp, name, threshold, weights, max_unlabeled, seed)
        self.seen_types_only = seen_types_only
        self.method = Classification(
            make_part(name, "estimator", ESTIMATORS, estimator),
            detect,
            make(name, "`bootstrap`", Bootstrap, bootstrap),
        )
        if not self.method.bootstrap.rounds:
            settings = asdict(self.method.bootstrap)
            refuse_unused(name, "while `bootstrap.rounds` is 0", asdict(Bootstrap()), **settings)

    @property
    def limit(self) -> PairLimit | None:
        featurizer = self.featurizer
        has_kernel = (
            featurizer.has_kernel(self.weights) or featurizer.weighting.similarity != "cosine"
        )
        if self.method.estimator.is_quadratic:
            n_unlabeled = self.max_unlabeled if self.method.bootstrap.rounds else 0
            return PairLimit(self.name, PROPAGATION, n_unlabeled)
        if has_kernel:
            raise ConfigError(
                'Kernels and Jensen-Shannon need `estimator.name = "svm"`.', self.name
            )
        return None

    def uses_unlabeled(self, yes: np.ndarray) -> bool:
        """To bootstrap from, or to find unrelated pairs in."""
        lacks_negatives = yes[:, UNRELATED].sum() < FEW_NEGATIVES * yes[:, 1:].any(axis=1).sum()
        return bool(self.method.bootstrap.rounds or lacks_negatives)

    def n_compared(self, lesson: Lesson) -> int:
        n_mined = MINED_PER_POSITIVE * lesson.yes[:, 1:].any(axis=1).sum()
        n_trained = int(np.count_nonzero(lesson.weights) + n_mined)
        return (
            len(lesson.pairs) if self.method.bootstrap.rounds else min(len(lesson.pairs), n_trained)
        )

    def fit_model(
        self, data: TrainingPairs, outcomes: Outcomes, space: FeatureSpace
    ) -> tuple[Model, np.ndarray]:
        return self.method.fit(data, outcomes, self.seed), np.empty(0, int)
