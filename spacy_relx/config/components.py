"""The names of the components' factories, and their default settings."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .settings.classifier import ClassifierSettings
from .settings.clusterer import ClustererSettings
from .settings.common import Settings
from .settings.featurizer import FeaturizerSettings
from .settings.judge import DescribedSettings, JudgeSettings, VerifierSettings
from .settings.mentions import CandidatesSettings, LinkerSettings
from .settings.networks import JointSettings, NeuralSettings
from .settings.propagation import PropagationSettings
from .settings.ruler import RulerSettings
from .settings.sources import SourcesSettings

CONFIGS = Path(__file__).parent.parent / "configs"
DEFAULT_BASE = "en_core_web_md"
ACCURATE_BASE = "en_core_web_trf"
CANDIDATES, FEATURIZER, RULER = "relation_candidates", "relation_featurizer", "relation_ruler"
CLEANER, RESTORER, LINKER = "text_cleaner", "text_restorer", "mention_linker"
#: It belongs to a base pipeline that has a transformer, and so takes no overrides.
TOKEN_VECTORS = "token_vectors"
PROPAGATION, CLASSIFIER, CLUSTERER = (
    "label_propagation_rel",
    "relation_classifier",
    "spectral_rel_clusterer",
)
NETWORKS = NEURAL, JOINT = "neural_rel", "joint_rel_tagger"
JUDGE, VERIFIER, DESCRIBED = "relation_judge", "relation_verifier", "described_ner"
QUALIFIER = "relation_qualifier"
#: The registered function that fits a learner, which imports the components and not the reverse.
INITIALIZER = "spacy_relx.Initializer.v1"

#: The class of each factory's settings, in the order in which a pipeline has the components.
SETTINGS: dict[str, type[Settings]] = {
    CLEANER: Settings,
    RESTORER: Settings,
    DESCRIBED: DescribedSettings,
    LINKER: LinkerSettings,
    CANDIDATES: CandidatesSettings,
    RULER: RulerSettings,
    FEATURIZER: FeaturizerSettings,
    PROPAGATION: PropagationSettings,
    CLASSIFIER: ClassifierSettings,
    CLUSTERER: ClustererSettings,
    NEURAL: NeuralSettings,
    JOINT: JointSettings,
    JUDGE: JudgeSettings,
    VERIFIER: VerifierSettings,
    QUALIFIER: Settings,
}


def defaults(factory: str) -> dict[str, Any]:
    """Return a factory's default settings, as a config block."""
    return asdict(SETTINGS[factory]())


def default_config() -> dict[str, Any]:
    """Return all that the commands can be configured with, at its defaults."""
    return {
        "paths": {"base": DEFAULT_BASE, "schema": None, "terms": None},
        "components": {name: {"factory": name, **defaults(name)} for name in SETTINGS},
        "sources": asdict(SourcesSettings()),
    }


def settings_in(block: Mapping[str, Any]) -> dict[str, Any]:
    """Return a component's config block without the name of its factory."""
    return {key: value for key, value in block.items() if key != "factory"}
