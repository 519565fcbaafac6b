"""The settings of `relation_classifier`."""

from dataclasses import dataclass
from typing import Any

from .common import FeatureBasedSettings, PartBlock, default


@dataclass(frozen=True)
class ClassifierSettings(FeatureBasedSettings):
    """The settings of `relation_classifier`."""

    detect: bool = True
    """Whether to tell related pairs from unrelated ones first, and then choose the relation. If
    false, "unrelated" is one more class."""
    seen_types_only: bool = True
    """Whether a relation can hold only between the types that it was labeled with, or that the
    schema lists."""
    estimator: PartBlock = default({"name": "linear_svm"})
    """By `name`: `linear_svm`, `maxent` or `svm` (with the similarity as its kernel), each with
    `C`; `naive_bayes` with `smoothing`; or `decision_tree` with `min_leaf` and `criterion`."""
    bootstrap: dict[str, Any] = default({})
    """Self-training. In each of `rounds` (default 0), `projections` classifiers that each `keep` a
    share of the features vote, and the `batch` surest unlabeled pairs are adopted."""
    bags: PartBlock = default({"name": "each_mention"})
    """What to make of the mentions of a known fact, by `name`: `each_mention` takes them all as
    examples; `pooled` as one; `at_least_one` and `mimlre` choose among them in `rounds`; `multir`
    is a perceptron, with `epochs`."""
