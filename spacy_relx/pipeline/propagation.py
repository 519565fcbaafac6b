"""The `label_propagation_rel` component."""

from dataclasses import asdict, dataclass

import numpy as np
from spacy.language import Language

from ..config.checks import make_part, refuse_unused
from ..config.components import PROPAGATION
from ..config.settings.common import FeatureBasedSettings
from ..config.settings.propagation import PropagationSettings
from ..corpus.limits import PairLimit
from ..features.space import FeatureSpace
from ..learn.clamped import Clamped
from ..learn.label_powerset import LabelPowerset
from ..learn.propagation import fit_propagation
from ..learn.training_pairs import TrainingPairs
from .feature_based import FeatureBasedComponent, Model


@dataclass(frozen=True)
class Regression:
    """The default method, whose settings are the component's own."""


class LabelPropagation(FeatureBasedComponent):
    """Learns relations from labeled and unlabeled text. The settings are in docs/components.md."""

    settings: PropagationSettings

    def __init__(self, nlp: Language, name: str, settings: PropagationSettings) -> None:
        super().__init__(nlp, name, settings)
        methods = {"regression": Regression, "clamped": Clamped}
        part: object = make_part(methods, settings.method, name, "method")
        self.clamped = part if isinstance(part, Clamped) else None
        self.reads_both_ways = not self.clamped
        if self.clamped:
            self.seen_types_only = self.clamped.seen_types_only
            used = {"method", *asdict(FeatureBasedSettings())}
            reason = f"on the method 'clamped'. In `method` it has {list(asdict(self.clamped))}"
            refuse_unused(
                settings, [key for key in asdict(settings) if key not in used], name, reason
            )

    @property
    def limit(self) -> PairLimit | None:
        is_dense = self.clamped is not None and self.clamped.n_neighbors is None
        if self.featurizer.has_kernel(self.weights) or is_dense:
            return PairLimit(self.name, PROPAGATION, self.max_unlabeled)
        return None

    @property
    def crowd_size(self) -> int:
        """A kernel has no sketch, and an encoder would take hours over so many."""
        featurizer = self.featurizer
        is_costly = featurizer.has_kernel(self.weights) or featurizer.encoder_settings.enabled
        has_sketch = featurizer.settings.similarity == "cosine"
        return self.settings.max_crowd if has_sketch and not (is_costly or self.clamped) else 0

    def fit_model(
        self, data: TrainingPairs, outcomes: LabelPowerset, space: FeatureSpace
    ) -> tuple[Model, np.ndarray]:
        if self.clamped:
            return self.clamped.fit(data, outcomes, self.seed)
        roles = space.has_role("arguments"), space.has_role("wording")
        return fit_propagation(data, outcomes, *roles, self.settings)
