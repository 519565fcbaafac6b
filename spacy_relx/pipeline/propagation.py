"""Holds the `label_propagation_rel` component."""

from dataclasses import asdict, dataclass, replace

from spacy.language import Language

from ..config.checks import make_part, refuse_unused
from ..config.components import PROPAGATION
from ..config.settings.common import FeatureBasedSettings
from ..config.settings.propagation import PropagationSettings
from ..corpus.limits import PairLimit
from ..learn.clamped import Clamped
from ..learn.label_powerset import LabelPowerset
from ..learn.models import FitResult
from ..learn.steps import check_steps
from ..learn.training_pairs import TrainingPairs
from .document_level import DocumentLevelComponent


@dataclass(frozen=True)
class Regression:
    """The default method, whose settings are the component's own."""


class LabelPropagation(DocumentLevelComponent):
    """Learns relations from labeled and unlabeled text. The settings are in docs/components.md."""

    settings: PropagationSettings

    def __init__(self, nlp: Language, name: str, settings: PropagationSettings) -> None:
        super().__init__(nlp, name, settings)
        check_steps(settings.skip_steps, name)
        methods = {"regression": Regression, "clamped": Clamped}
        part: object = make_part(methods, settings.method, name, "method")
        self.clamped = part if isinstance(part, Clamped) else None
        self.reads_both_ways = self.can_pool = not self.clamped
        if self.clamped:
            self.seen_types_only = self.clamped.seen_types_only
            used = {"method", *asdict(FeatureBasedSettings())}
            reason = f"on the method 'clamped'. In `method` it has {list(asdict(self.clamped))}"
            refuse_unused(
                settings, [key for key in vars(settings) if key not in used], name, reason
            )

    @property
    def limit(self) -> PairLimit | None:
        is_dense = self.clamped is not None and self.clamped.n_neighbors is None
        if self.featurizer.has_kernel(self.weights) or is_dense:
            return PairLimit(self.name, PROPAGATION, self.max_unlabeled)
        return None

    def fit_model(self, data: TrainingPairs, outcomes: LabelPowerset) -> FitResult:
        if self.clamped:
            return self.clamped.fit(data, outcomes, self.seed)
        # A model that is only loaded should not wait for scikit-learn to be imported.
        from ..learn.propagation import PropagationClassifier

        settings = self.settings
        if self.learns_facts:
            settings = replace(settings, ridge=settings.document_ridge)
        estimator = PropagationClassifier(settings, random_state=self.seed)
        return estimator.fit(data, outcomes).result_
