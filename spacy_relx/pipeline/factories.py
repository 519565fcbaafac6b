"""The spaCy factories of the components.

spaCy imports this module whenever anyone makes a pipeline, so it imports the components, and with
them SciPy and scikit-learn, only when one is added.
"""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.util import registry

from ..config import components
from ..config.checks import checked
from ..config.settings.classifier import ClassifierSettings
from ..config.settings.clusterer import ClustererSettings
from ..config.settings.common import Settings
from ..config.settings.featurizer import FeaturizerSettings
from ..config.settings.judge import DescribedSettings, JudgeSettings, VerifierSettings
from ..config.settings.mentions import CandidatesSettings, LinkerSettings
from ..config.settings.networks import JointSettings, NeuralSettings
from ..config.settings.propagation import PropagationSettings
from ..config.settings.ruler import RulerSettings
from ..linking.resolver import Resolver
from ..mentions import sources  # noqa: F401 - a config may name them
from ..neural import architectures  # noqa: F401 - the default configs name them

Maker = Callable[..., Pipe]

_SCORE_WEIGHTS = {"rel_micro_f": 1.0, "rel_micro_p": 0.0, "rel_micro_r": 0.0, "rel_per_type": None}
_WRITER = {"assigns": ["doc._.relations"], "default_score_weights": _SCORE_WEIGHTS}


def _factory(factory: str, **meta: Any) -> Callable[[Maker], Maker]:
    """Register a function of a pipeline, a name and checked settings as a spaCy factory.

    spaCy reads a factory's settings from its signature, so that is made from the class of settings.
    It includes the retired ones, since a stored config must still load: see `Stored`.
    """
    kind, defaults = components.SETTINGS[factory], components.defaults(factory)

    def register(make: Maker) -> Maker:
        @wraps(make, assigned=("__module__", "__name__", "__qualname__"))
        def make_from_block(nlp: Language, name: str, **block: Any) -> Pipe:
            return make(nlp, name, checked(kind, {key: block[key] for key in defaults}, name))

        required = [Parameter(key, Parameter.KEYWORD_ONLY) for key in defaults]
        retired = [Parameter(key, Parameter.KEYWORD_ONLY, default=None) for key in kind.retired]
        first = [Parameter(key, Parameter.POSITIONAL_OR_KEYWORD) for key in ("nlp", "name")]
        make_from_block.__signature__ = Signature([*first, *required, *retired])  # type: ignore[attr-defined]
        return Language.factory(factory, default_config=defaults, **meta)(make_from_block)

    return register


@_factory(components.CLEANER)
def make_cleaner(nlp: Language, name: str, settings: Settings) -> Pipe:
    from .cleaner import TextCleaner

    return TextCleaner(nlp, name)


@_factory(components.RESTORER, retokenizes=True)
def make_restorer(nlp: Language, name: str, settings: Settings) -> Pipe:
    from .cleaner import TextRestorer

    return TextRestorer(name)


@Language.factory(
    components.TOKEN_VECTORS, default_config={"quantize": True}, assigns=["doc.tensor"]
)
def make_token_vectors(nlp: Language, name: str, quantize: bool) -> Pipe:
    from .token_vectors import TokenVectors

    return TokenVectors(nlp, name, quantize)


@registry.misc("spacy_relx.RuleResolver.v1")
def make_rule_resolver() -> Resolver:
    from ..linking.rule_resolver import RuleResolver

    return RuleResolver()


@_factory(components.LINKER, assigns=["doc.spans"])
def make_linker(nlp: Language, name: str, settings: LinkerSettings) -> Pipe:
    from .linker import MentionLinker

    return MentionLinker(nlp, name, settings)


@_factory(components.CANDIDATES, assigns=["doc.spans"])
def make_candidates(nlp: Language, name: str, settings: CandidatesSettings) -> Pipe:
    from .candidates import RelationCandidates

    return RelationCandidates(nlp, name, settings)


@_factory(components.RULER, **_WRITER)
def make_ruler(nlp: Language, name: str, settings: RulerSettings) -> Pipe:
    from .ruler import RelationRuler

    return RelationRuler(nlp, name, settings)


@_factory(components.FEATURIZER)
def make_featurizer(nlp: Language, name: str, settings: FeaturizerSettings) -> Pipe:
    from .featurizer import RelationFeaturizer

    return RelationFeaturizer(name, settings)


@_factory(components.PROPAGATION, requires=["doc.spans"], **_WRITER)
def make_propagation(nlp: Language, name: str, settings: PropagationSettings) -> Pipe:
    from .propagation import LabelPropagation

    return LabelPropagation(nlp, name, settings)


@_factory(components.CLASSIFIER, requires=["doc.spans"], **_WRITER)
def make_classifier(nlp: Language, name: str, settings: ClassifierSettings) -> Pipe:
    from .classifier import RelationClassifier

    return RelationClassifier(nlp, name, settings)


@_factory(components.CLUSTERER, requires=["doc.spans"], assigns=["doc._.relations"])
def make_clusterer(nlp: Language, name: str, settings: ClustererSettings) -> Pipe:
    from .clusterer import SpectralClusterer

    return SpectralClusterer(nlp, name, settings)


@_factory(components.NEURAL, requires=["doc.spans"], **_WRITER)
def make_neural(nlp: Language, name: str, settings: NeuralSettings) -> Pipe:
    from .neural import NeuralRelations

    return NeuralRelations(nlp, name, settings)


@_factory(
    components.JOINT,
    assigns=["doc.spans", "doc._.relations"],
    default_score_weights=_SCORE_WEIGHTS,
)
def make_joint(nlp: Language, name: str, settings: JointSettings) -> Pipe:
    from .joint import JointTagger

    return JointTagger(nlp, name, settings)


@_factory(components.DESCRIBED, assigns=["doc.ents"])
def make_described(nlp: Language, name: str, settings: DescribedSettings) -> Pipe:
    from .described import DescribedNER

    return DescribedNER(nlp, name, settings)


@_factory(components.JUDGE, requires=["doc.spans"], assigns=["doc._.relations"])
def make_judge(nlp: Language, name: str, settings: JudgeSettings) -> Pipe:
    from .judging import RelationJudge

    return RelationJudge(nlp, name, settings)


@_factory(components.VERIFIER, assigns=["doc._.relations"])
def make_verifier(nlp: Language, name: str, settings: VerifierSettings) -> Pipe:
    from .verifier import RelationVerifier

    return RelationVerifier(nlp, name, settings)


@_factory(components.QUALIFIER, assigns=["doc._.relations"])
def make_qualifier(nlp: Language, name: str, settings: Settings) -> Pipe:
    from .qualifier import RelationQualifier

    return RelationQualifier(nlp, name, settings)
