"""The settings of `neural_rel` and `joint_rel_tagger`."""

from dataclasses import dataclass
from typing import Any, Literal

from ..ranges import Count, Positive, Probability, Share
from .common import SupervisedSettings, default

_RELATION_MODEL = {
    "tokens": {
        "tok2vec": {
            "@architectures": "spacy_relx.WordEmbedding.v1",
            "attrs": ["NORM", "TAG", "DEP", "FIELD"],
            "rows": [8000, 300, 300, 300],
            "width": 48,
            "static_vectors": True,
        },
        "@architectures": "spacy_relx.TokenInput.v1",
        "position_width": 24,
        "max_position": 30,
        "type_width": 24,
        "path_width": 24,
    },
    "encoder": {"@architectures": "spacy_relx.Convolution.v1", "width": 200, "windows": [3]},
    "pooling": {"@architectures": "spacy_relx.Pooling.v1", "reduce": "max", "over": ["pieces"]},
    "bags": {"@architectures": "spacy_relx.Bags.v1", "method": "each_mention"},
    "@architectures": "spacy_relx.RelationModel.v1",
    "lexical": ["arguments"],
}
_JOINT_MODEL = {
    "tok2vec": {
        "@architectures": "spacy_relx.WordEmbedding.v1",
        "attrs": ["NORM", "SHAPE", "PREFIX", "SUFFIX", "TAG", "DEP", "ENT_TYPE", "ENT_IOB"],
        "rows": [4000, 500, 200, 1000, 300, 300, 100, 20],
        "width": 24,
        "static_vectors": True,
    },
    "encoder": {"@architectures": "spacy_relx.BiLSTM.v1", "width": 128},
    "head": {"@architectures": "spacy_relx.Pointer.v1", "width": 128},
    "@architectures": "spacy_relx.JointModel.v1",
}


@dataclass(frozen=True)
class Schedule:
    """How a network is trained. The learning rate falls linearly to nothing at the last epoch."""

    epochs: Count = 12
    """How often to go through the data. A small set gets at least 100 updates."""
    patience: Count = 6
    """After how many epochs with no gain on the dev data to stop."""
    batch_size: Count = 32
    """The passages in one update, most of which are one sentence."""
    learn_rate: Positive = 0.003
    """Adam's learning rate at the start."""
    dropout: Share = 0.4
    """The dropout rate."""


@dataclass(frozen=True)
class NetworkSettings(SupervisedSettings):
    """The settings that both networks have."""

    teacher: str | None = None
    """A learner before it, which labels the unlabeled pairs in `fit`. `--distill` sets it."""
    training: Schedule = Schedule()
    """The schedule of `fit` and `relx train`, which has settings of its own."""
    model: Any = default(_RELATION_MODEL)
    """The Thinc model, as a block that names its architecture."""


@dataclass(frozen=True)
class NeuralSettings(NetworkSettings):
    """The settings of `neural_rel`."""

    train_on: Literal["given", "predicted"] = "given"
    """With `predicted`, it trains on the mentions that the pipeline finds, and a wrongly found one
    is related to nothing."""


@dataclass(frozen=True)
class JointSettings(NetworkSettings):
    """The settings of `joint_rel_tagger`."""

    threshold: Probability | None = 0.5
    training: Schedule = Schedule(epochs=25, patience=10, batch_size=16, learn_rate=0.005)
    model: Any = default(_JOINT_MODEL)
