"""The settings of `label_propagation_rel`."""

from dataclasses import dataclass
from typing import ClassVar

from ..ranges import Count, Positive, Share
from .common import FeatureBasedSettings, PartBlock, Retired, default


@dataclass(frozen=True)
class PropagationSettings(FeatureBasedSettings):
    """The settings of `label_propagation_rel`."""

    retired: ClassVar[dict[str, Retired]] = {
        "max_crowd": Retired(3_000_000, "To learn from more pairs, raise `max_unlabeled`."),
    }

    n_neighbors: Count = 10
    """How many neighbours each pair has in the graph."""
    alpha: Share = 0.5
    """The share of a pair's label that comes from its neighbours."""
    ridge: Positive = 0.15
    """The penalty of the ridge regression."""
    document_ridge: Positive = 0.05
    """Its penalty in learning from the `facts` of whole documents."""
    n_landmarks: Count = 2000
    """How many pairs the model keeps. Its size and its time for each pair follow this."""
    shared_weight: Share = 0.25
    """The share of the similarity that comes from the CCA projection."""
    diffusion_weight: Share = 0.55
    """The most that the diffusion projection gets of the similarity. It needs given `pairs` with no
    label, and fades as labels grow."""
    min_similarity: Share = 0.25
    """A pair is unrelated if it is less like every labeled relation than this. With word vectors,
    so is a pair whose linking words are on average less like the labeled pairs' words than this."""
    skip_steps: list[str] = default([])
    """The names of [steps](how-it-works.md#the-learner) to leave out of training."""
    method: PartBlock = default({"name": "regression"})
    """By `name`: `regression`; or `clamped`, which has settings of its own, and of these uses only
    `threshold`, `weights`, `max_unlabeled` and `seed`."""
