"""The settings of `relation_featurizer`."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from ..ranges import Count, NonNegative, Share
from .common import Settings, Weights, default
from .judge import JUDGE_MODEL

GROUP_WEIGHTS = {
    "between_words": 0.3,
    "outer_words": 0.25,
    "argument_words": 1.1,
    "entity_types": 2.0,
    "pos_tags": 0.1,
    "chunks": 0.1,
    "recognized_types": 0.0,
    "wordnet_arguments": 1.4,
    "argument_syntax": 0.7,
    "path_arcs": 0.2,
    "path_words": 0.5,
    "path_steps": 0.75,
    "keywords": 0.0,
    "ancestor": 0.1,
    "order": 0.35,
    "layout": 0.4,
    "rivals": 0.25,
    "path_layout": 0.25,
    "first_vector": 0.5,
    "second_vector": 0.5,
    "between_vector": 0.3,
    "path_vector": 0.65,
    "keyword_vector": 0.0,
}
DOCUMENT_WEIGHTS = {
    "outer_words": 0.1,
    "argument_words": 0.7,
    "entity_types": 5.0,
    "chunks": 0.0,
    "wordnet_arguments": 0.0,
    "argument_syntax": 0.4,
    "path_arcs": 0.4,
    "path_words": 0.8,
    "path_steps": 0.3,
    "ancestor": 0.0,
    "order": 0.1,
    "layout": 0.1,
    "path_layout": 0.1,
    "second_vector": 0.7,
    "path_vector": 0.25,
    "salience": 1.6,
    "surroundings": 0.5,
    "argument_shapes": 0.5,
    "sentence_vector": 0.7,
    "opening_vector": 0.45,
    "description_vector": 0.4,
}


@dataclass(frozen=True)
class EncoderSettings:
    """The settings of the featurizer's frozen language model."""

    enabled: bool = False
    """Whether to use it. `--optimize accuracy` sets this."""
    model: str = "distilbert/distilroberta-base"
    """A masked language model: a name on the Hugging Face hub, or a folder."""
    sentence_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A sentence-embedding model, used only to learn from descriptions on given `pairs`."""
    entailment_model: str = JUDGE_MODEL
    """A model with the label `entailment`, which is the judge in learning from descriptions."""
    n_checks: Count = 1600
    """How many pairs it judges."""
    device: str = "auto"
    """`auto`; `onnx` for 8 bits on the CPU; or a PyTorch device, such as `cuda`."""
    share: Share = 0.35
    """The encoder's share of the similarity, among all the pairs of a sentence."""
    given_share: Share = 0.55
    """Its share among given `pairs`, where types and layout decide less."""
    min_chance: Share = 0.03
    """A pair is encoded only if a model without the encoder gives it this chance of a relation. The
    others are unrelated. 0 encodes all."""
    groups: Weights = default(
        {"encoded_mask": 2.0, "encoded_first": 1.0, "encoded_second": 1.0, "encoded_between": 1.5}
    )
    """How its share is divided among `encoded_mask`, `encoded_first`, `encoded_second` and
    `encoded_between`."""


@dataclass(frozen=True)
class Weighting:
    """The settings that say how features become a similarity. A fitted model stores them."""

    similarity: Literal["cosine", "jensen_shannon"] = "cosine"
    """How pairs are compared. Jensen-Shannon, between their sets of features, takes no vectors or
    kernels, and no weights but on and off."""
    normalize: Literal["groups", "whole"] = "groups"
    """`groups` scales each group to its weight. `whole` scales only the whole vector, so that every
    feature of a group has that weight."""
    idf_power: NonNegative = 0.5
    """0 for binary features, 1 for their inverse frequency. The default is its root: with few
    labels, common words are the ones that transfer."""
    min_count: Count = 1
    """Features on fewer pairs than this are dropped."""
    select: bool = False
    """Whether to keep only the features that entropy ranking chooses, if that separates clusters
    better."""


@dataclass(frozen=True)
class FeaturizerSettings(Weighting, Settings):
    """The settings of `relation_featurizer`."""

    noun_groups: list[str] = default(["wordnet_arguments"])
    """Groups that are left out in running text whose mentions are mostly names. There WordNet adds
    little, and makes pairs look related whatever their wording."""
    groups: Weights = default(GROUP_WEIGHTS)
    """The weight of each feature group; 0 turns one off. The similarity of two pairs is the
    weighted mean of their groups' cosines."""
    document_groups: Weights = default(DOCUMENT_WEIGHTS)
    """The weights that take the place of those in `groups`, or join them, for a learner that is
    given the `facts` of whole documents."""
    settings: dict[str, dict[str, Any]] = default({})
    """Keyword arguments by group, such as `{"outer_words": {"window": 3}}`."""
    encoder: EncoderSettings = EncoderSettings()
    """The frozen language model, which has settings of its own."""

    @property
    def weighting(self) -> Weighting:
        """Return the part of these settings that a fitted model stores."""
        return Weighting(*(getattr(self, each.name) for each in fields(Weighting)))
