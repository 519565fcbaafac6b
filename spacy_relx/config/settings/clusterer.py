"""The settings of `spectral_rel_clusterer`."""

from dataclasses import dataclass
from typing import Literal

from ..ranges import Count, Positive, Seed, Share
from .common import PartBlock, Settings, Weights, default
from .featurizer import GROUP_WEIGHTS

Naming = Literal["phrases", "dcm", "shared_words", "root_word"]

_ALL_OFF = dict.fromkeys(GROUP_WEIGHTS, 0.0)
_RUNNING_TEXT_WEIGHTS = _ALL_OFF | {
    "between_words": 0.3,
    "entity_types": 2.5,
    "path_arcs": 0.2,
    "path_words": 0.4,
    "path_steps": 0.6,
    "keywords": 1.2,
    "between_vector": 0.2,
    "path_vector": 0.3,
    "keyword_vector": 1.2,
}
_GIVEN_PAIRS_WEIGHTS = _ALL_OFF | {
    "between_words": 0.4,
    "argument_words": 0.8,
    "entity_types": 1.0,
    "recognized_types": 1.0,
    "wordnet_arguments": 1.3,
    "argument_syntax": 0.6,
    "path_arcs": 0.3,
    "path_words": 0.5,
    "path_steps": 0.7,
    "order": 0.2,
    "layout": 0.2,
    "first_vector": 0.7,
    "second_vector": 1.0,
    "between_vector": 0.3,
    "path_vector": 0.65,
}


@dataclass(frozen=True)
class ClustererSettings(Settings):
    """The settings of `spectral_rel_clusterer`."""

    n_clusters: Count | None = None
    """How many clusters to make. Null leaves that to the partition."""
    max_clusters: Count = 40
    """The most clusters that the partition may choose."""
    diffusion_time: Positive = 4.0
    """The length of the random walk. Higher gives fewer, broader clusters."""
    n_neighbors: Count = 40
    """How many neighbours each pair has in the graph."""
    n_landmarks: Count = 2000
    """How many pairs the model keeps. Its size and its time for each pair follow this."""
    shared_weight: Share = 0.3
    """The share of the similarity that comes from the CCA projection."""
    min_similarity: Share = 0.25
    """A pair is in no cluster if it is less like every clustered pair than this."""
    max_path_length: Count = 5
    """Pairs that are further apart in the parse are left out."""
    value_types: list[str] = default(
        ["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"]
    )
    """The mention types that can only be tails."""
    ignored_types: list[str] = default(["CARDINAL", "ORDINAL"])
    """The mention types that are left out."""
    max_pairs: Count = 200_000
    """The size of the random sample that is clustered."""
    grouping: Literal["wording", "types", "none"] = "wording"
    """`wording` keeps the recurring wordings of running text; `types` clusters each pair of types
    alone, unless `n_clusters` is given; `none` clusters everything together."""
    min_mentions: Count | None = None
    """If not null, all mentions of two names are pooled into one vector and get one cluster. Names
    that occur together less often than this are left out."""
    naming: Naming = "phrases"
    """Where labels come from: `phrases`; the words between, by `dcm` or `shared_words`; or the
    `root_word` of the subtree."""
    seed: Seed = 0
    """The random seed."""
    partition: PartBlock = default({"name": "markov"})
    """The `name` of a way to cluster, and its settings."""
    weights: Weights = default(_RUNNING_TEXT_WEIGHTS)
    """Weights of feature groups for running text, where the linking words count."""
    given_weights: Weights = default(_GIVEN_PAIRS_WEIGHTS)
    """Weights of feature groups for given `pairs`, where the arguments count too."""
