"""The names of the components' factories, and their default settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from thinc.api import Config

CONFIGS = Path(__file__).parent.parent / "configs"
DEFAULTS = Config().from_disk(CONFIGS / "default.cfg")
CANDIDATES, FEATURIZER, RULER = "relation_candidates", "relation_featurizer", "relation_ruler"
CLEANER, RESTORER, LINKER = "text_cleaner", "text_restorer", "mention_linker"
PROPAGATION, CLASSIFIER, CLUSTERER = (
    "label_propagation_rel",
    "relation_classifier",
    "spectral_rel_clusterer",
)
NETWORKS = NEURAL, JOINT = "neural_rel", "joint_rel_tagger"
#: The registered function that fits a learner, which imports the components and not the reverse.
INITIALIZER = "spacy_relx.Initializer.v1"


def defaults(factory: str) -> dict[str, Any]:
    return settings_in(DEFAULTS["components"][factory])


def settings_in(block: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in block.items() if key != "factory"}
