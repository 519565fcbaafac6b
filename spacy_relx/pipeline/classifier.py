"""The `relation_classifier` component."""

from dataclasses import asdict

import numpy as np
from spacy.language import Language

from ..config.checks import checked, make_part, refuse_unused
from ..config.components import PROPAGATION
from ..config.settings.classifier import ClassifierSettings
from ..corpus.limits import PairLimit
from ..errors import ConfigError
from ..labeling.label_matrix import LabelMatrix
from ..learn.bags import BAG_METHODS, MimlRe, MultiR
from ..learn.classification import Classification
from ..learn.estimators import ESTIMATORS
from ..learn.label_powerset import UNRELATED, LabelPowerset
from ..learn.models import FitResult
from ..learn.negatives import MINED_PER_POSITIVE, are_too_few
from ..learn.self_training import Bootstrap
from ..learn.training_pairs import TrainingPairs
from .feature_based import FeatureBasedComponent


class RelationClassifier(FeatureBasedComponent):
    """Detects relations, then classifies them. The settings are in docs/components.md."""

    def __init__(self, nlp: Language, name: str, settings: ClassifierSettings) -> None:
        super().__init__(nlp, name, settings)
        estimator = make_part(ESTIMATORS, settings.estimator, name, "estimator")
        bootstrap = checked(Bootstrap, settings.bootstrap, name, "bootstrap")
        bags = make_part(BAG_METHODS, settings.bags, name, "bags")
        if not bootstrap.rounds:
            refuse_unused(bootstrap, list(asdict(bootstrap)), name, "while `bootstrap.rounds` is 0")
        elif settings.bags["name"] != "each_mention":
            raise ConfigError("`bags` and `bootstrap` both choose the labels. Use one.", name)
        if isinstance(bags, MultiR):
            if settings.detect:
                raise ConfigError("The bags' method 'multir' needs `detect = false`.", name)
            refuse_unused(settings, ["estimator"], name, "on 'multir', a perceptron")
        self.method = Classification(estimator, settings.detect, bootstrap, bags)
        self.seen_types_only = settings.seen_types_only
        self.splits_labels = isinstance(bags, MultiR | MimlRe)

    @property
    def limit(self) -> PairLimit | None:
        featurizer = self.featurizer
        has_kernel = (
            featurizer.has_kernel(self.weights) or featurizer.settings.similarity != "cosine"
        )
        if self.method.estimator.is_quadratic:
            n_unlabeled = self.max_unlabeled if self.method.bootstrap.rounds else 0
            return PairLimit(self.name, PROPAGATION, n_unlabeled)
        if has_kernel:
            raise ConfigError(
                'Kernels and Jensen-Shannon need `estimator.name = "svm"`.', self.name
            )
        return None

    def uses_unlabeled(self, matrix: LabelMatrix) -> bool:
        """Return whether it needs unlabeled pairs: for self-training, or to mine negatives."""
        yes = matrix.yes[~matrix.is_dev]
        counts = (
            yes[:, UNRELATED].sum(),
            yes[:, 1:].any(axis=1).sum(),
            matrix.is_positive_only.sum(),
        )
        return bool(self.method.bootstrap.rounds) or are_too_few(*counts)

    def n_compared(self, matrix: LabelMatrix) -> int:
        n_mined = MINED_PER_POSITIVE * matrix.yes[:, 1:].any(axis=1).sum()
        n_trained = int(np.count_nonzero(matrix.weights) + n_mined)
        return (
            len(matrix.pairs) if self.method.bootstrap.rounds else min(len(matrix.pairs), n_trained)
        )

    def fit_model(self, data: TrainingPairs, outcomes: LabelPowerset) -> FitResult:
        return self.method.fit(data, outcomes, self.seed)
