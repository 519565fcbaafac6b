"""The `label_propagation_rel` component."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from spacy.language import Language

from ..config.checks import check_ranges, make_part, refuse_unused
from ..config.components import PROPAGATION, defaults
from ..corpus.limits import PairLimit
from ..features.space import FeatureSpace
from ..learn.clamped import Clamped
from ..learn.label_powerset import LabelPowerset
from ..learn.propagation import PropagationSettings, fit_propagation
from ..learn.training_pairs import TrainingPairs
from .feature_based import FeatureBasedComponent, Model


@dataclass(frozen=True)
class Regression:
    """The default method, whose settings are the component's own."""


class LabelPropagation(FeatureBasedComponent):
    """Learns relations from labeled and unlabeled text. The settings are in docs/components.md."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        threshold: float | None,
        weights: Mapping[str, float],
        max_unlabeled: int,
        max_crowd: int,
        method: Mapping[str, Any],
        settings: PropagationSettings,
    ) -> None:
        super().__init__(nlp, name, threshold, weights, max_unlabeled, settings.seed)
        check_ranges(name, max_crowd=max_crowd, **asdict(settings))
        self.max_crowd = max_crowd
        part: object = make_part(
            name, "method", {"regression": Regression, "clamped": Clamped}, method
        )
        self.settings, self.clamped = settings, part if isinstance(part, Clamped) else None
        self.reads_both_ways = not self.clamped
        if self.clamped:
            self.seen_types_only = self.clamped.seen_types_only
            unused = {key: value for key, value in asdict(settings).items() if key != "seed"}
            reason = f"on the method 'clamped'. In `method` it has {list(asdict(self.clamped))}"
            refuse_unused(name, reason, defaults(PROPAGATION), max_crowd=max_crowd, **unused)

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
        has_sketch = featurizer.weighting.similarity == "cosine"
        return self.max_crowd if has_sketch and not (is_costly or self.clamped) else 0

    def fit_model(
        self, data: TrainingPairs, outcomes: LabelPowerset, space: FeatureSpace
    ) -> tuple[Model, np.ndarray]:
        if self.clamped:
            return self.clamped.fit(data, outcomes, self.seed)
        roles = space.has_role("arguments"), space.has_role("wording")
        return fit_propagation(data, outcomes, *roles, self.settings)
