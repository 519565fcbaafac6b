"""The `relation_classifier` component."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from spacy.language import Language

from ..errors import ConfigError
from ..features.space import FeatureSpace
from ..learn.bags import BAG_METHODS, MimlRe, MultiR
from ..learn.bootstrap import Bootstrap
from ..learn.classification import Classification
from ..learn.estimators import ESTIMATORS
from ..learn.negatives import MINED_PER_POSITIVE, are_too_few
from ..learn.outcomes import UNRELATED, Outcomes
from ..learn.training_pairs import TrainingPairs
from .common.checks import make, make_part, refuse_unused
from .factories import CLASSIFIER, PROPAGATION, defaults
from .learners.supervised import Model, SupervisedLearner
from .preparing.limits import PairLimit
from .supervision.lesson import Lesson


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
        bags: Mapping[str, Any],
        max_unlabeled: int,
        seed: int,
    ) -> None:
        super().__init__(nlp, name, threshold, weights, max_unlabeled, seed)
        self.seen_types_only = seen_types_only
        self.method = Classification(
            make_part(name, "estimator", ESTIMATORS, estimator),
            detect,
            make(name, "`bootstrap`", Bootstrap, bootstrap),
            make_part(name, "bags", BAG_METHODS, bags),
        )
        self.splits_labels = isinstance(self.method.bags, MultiR | MimlRe)
        if bags["name"] != "each_mention" and self.method.bootstrap.rounds:
            raise ConfigError("`bags` and `bootstrap` both choose the labels. Use one.", name)
        if isinstance(self.method.bags, MultiR):
            if detect:
                raise ConfigError("The bags' method 'multir' needs `detect = false`.", name)
            refuse_unused(
                name, "on 'multir', a perceptron", defaults(CLASSIFIER), estimator=estimator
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

    def uses_unlabeled(self, lesson: Lesson) -> bool:
        """To bootstrap from, or to find unrelated pairs in."""
        yes = lesson.yes[~lesson.is_dev]
        counts = yes[:, UNRELATED].sum(), yes[:, 1:].any(axis=1).sum(), lesson.is_unopposed.sum()
        return bool(self.method.bootstrap.rounds) or are_too_few(*counts)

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
