"""The spaCy factories.

spaCy imports this module whenever anyone makes a pipeline, so it imports the components, and with
them SciPy and scikit-learn, only when one is added.
"""

from typing import Any, Literal

from spacy.language import Language
from spacy.pipeline import Pipe
from thinc.api import Model

from ..config.components import (
    CANDIDATES,
    CLASSIFIER,
    CLEANER,
    CLUSTERER,
    FEATURIZER,
    JOINT,
    LINKER,
    NEURAL,
    PROPAGATION,
    RESTORER,
    RULER,
    defaults,
)
from ..neural import architectures  # noqa: F401 - the default configs name them

_SCORE_WEIGHTS = {"rel_micro_f": 1.0, "rel_micro_p": 0.0, "rel_micro_r": 0.0, "rel_per_type": None}


@Language.factory(CLEANER)
def make_cleaner(nlp: Language, name: str) -> Pipe:
    from .cleaner import TextCleaner

    return TextCleaner(nlp, name)


@Language.factory(RESTORER, retokenizes=True)
def make_restorer(nlp: Language, name: str) -> Pipe:
    from .cleaner import TextRestorer

    return TextRestorer(name)


@Language.factory(LINKER, default_config=defaults(LINKER), assigns=["doc.spans"])
def make_linker(
    nlp: Language,
    name: str,
    person_types: list[str],
    organization_types: list[str],
    pronouns: bool,
    min_confidence: float,
) -> Pipe:
    from .linker import MentionLinker

    return MentionLinker(
        nlp,
        name,
        person_types=person_types,
        organization_types=organization_types,
        pronouns=pronouns,
        min_confidence=min_confidence,
    )


@Language.factory(CANDIDATES, default_config=defaults(CANDIDATES), assigns=["doc.spans"])
def make_candidates(
    nlp: Language,
    name: str,
    mentions: str,
    sentence_window: int,
    max_distance: int,
    check_language: bool,
    check_parties: bool,
) -> Pipe:
    from .candidates import RelationCandidates

    return RelationCandidates(
        nlp,
        name,
        mentions=mentions,
        sentence_window=sentence_window,
        max_distance=max_distance,
        check_language=check_language,
        check_parties=check_parties,
    )


@Language.factory(
    RULER,
    default_config=defaults(RULER),
    assigns=["doc._.relations"],
    default_score_weights=_SCORE_WEIGHTS,
)
def make_ruler(nlp: Language, name: str, threshold: float | None) -> Pipe:
    from .ruler import RelationRuler

    return RelationRuler(nlp, name, threshold=threshold)


@Language.factory(FEATURIZER, default_config=defaults(FEATURIZER))
def make_featurizer(
    nlp: Language,
    name: str,
    groups: dict[str, float],
    settings: dict[str, dict[str, Any]],
    similarity: str,
    normalize: str,
    idf_power: float,
    min_count: int,
    select: bool,
    noun_groups: list[str],
    encoder: dict[str, Any],
) -> Pipe:
    from ..config.checks import make
    from ..features.encoding import EncoderSettings
    from ..features.space import Weighting
    from .featurizer import RelationFeaturizer

    scaling = {"normalize": normalize, "idf_power": idf_power, "min_count": min_count}
    weighting = make(name, name, Weighting, {"similarity": similarity, "select": select, **scaling})
    return RelationFeaturizer(
        name,
        groups=groups,
        settings=settings,
        weighting=weighting,
        noun_groups=noun_groups,
        encoder=make(name, "`encoder`", EncoderSettings, encoder),
    )


@Language.factory(
    PROPAGATION,
    default_config=defaults(PROPAGATION),
    requires=["doc.spans"],
    assigns=["doc._.relations"],
    default_score_weights=_SCORE_WEIGHTS,
)
def make_propagation(
    nlp: Language,
    name: str,
    threshold: float | None,
    n_neighbors: int,
    alpha: float,
    ridge: float,
    n_landmarks: int,
    shared_weight: float,
    diffusion_weight: float,
    min_similarity: float,
    max_unlabeled: int,
    max_crowd: int,
    seed: int,
    weights: dict[str, float],
    method: dict[str, Any],
) -> Pipe:
    from ..learn.propagation import PropagationSettings
    from .propagation import LabelPropagation

    settings = PropagationSettings(
        n_neighbors,
        alpha,
        ridge,
        n_landmarks,
        shared_weight,
        diffusion_weight,
        min_similarity,
        seed,
    )
    return LabelPropagation(
        nlp,
        name,
        threshold=threshold,
        weights=weights,
        max_unlabeled=max_unlabeled,
        max_crowd=max_crowd,
        method=method,
        settings=settings,
    )


@Language.factory(
    CLASSIFIER,
    default_config=defaults(CLASSIFIER),
    requires=["doc.spans"],
    assigns=["doc._.relations"],
    default_score_weights=_SCORE_WEIGHTS,
)
def make_classifier(
    nlp: Language,
    name: str,
    threshold: float | None,
    detect: bool,
    seen_types_only: bool,
    max_unlabeled: int,
    seed: int,
    weights: dict[str, float],
    estimator: dict[str, Any],
    bootstrap: dict[str, Any],
    bags: dict[str, Any],
) -> Pipe:
    from .classifier import RelationClassifier

    return RelationClassifier(
        nlp,
        name,
        threshold=threshold,
        weights=weights,
        estimator=estimator,
        detect=detect,
        seen_types_only=seen_types_only,
        bootstrap=bootstrap,
        bags=bags,
        max_unlabeled=max_unlabeled,
        seed=seed,
    )


@Language.factory(
    CLUSTERER,
    default_config=defaults(CLUSTERER),
    requires=["doc.spans"],
    assigns=["doc._.relations"],
)
def make_clusterer(
    nlp: Language,
    name: str,
    n_clusters: int | None,
    max_clusters: int,
    diffusion_time: float,
    n_neighbors: int,
    n_landmarks: int,
    shared_weight: float,
    min_similarity: float,
    max_path_length: int,
    value_types: list[str],
    ignored_types: list[str],
    max_pairs: int,
    seed: int,
    weights: dict[str, float],
    given_weights: dict[str, float],
    partition: dict[str, Any],
    grouping: Literal["wording", "types", "none"],
    min_mentions: int | None,
    naming: Literal["phrases", "dcm", "shared_words", "root_word"],
) -> Pipe:
    from ..config.checks import make_part
    from ..features.reading import Syntax
    from ..learn.clustering import ClusteringSettings
    from ..learn.partitions import PARTITIONS
    from .clusterer import SpectralClusterer

    settings = ClusteringSettings(
        n_clusters=n_clusters,
        max_clusters=max_clusters,
        diffusion_time=diffusion_time,
        n_neighbors=n_neighbors,
        n_landmarks=n_landmarks,
        shared_weight=shared_weight,
        min_similarity=min_similarity,
        seed=seed,
        partition=make_part(name, "partition", PARTITIONS, partition),
        grouping=grouping,
        min_mentions=min_mentions,
    )
    return SpectralClusterer(
        nlp,
        name,
        weights=weights,
        given_weights=given_weights,
        max_pairs=max_pairs,
        syntax=Syntax(max_path_length, value_types, ignored_types),
        naming=naming,
        settings=settings,
    )


@Language.factory(
    NEURAL,
    default_config=defaults(NEURAL),
    requires=["doc.spans"],
    assigns=["doc._.relations"],
    default_score_weights=_SCORE_WEIGHTS,
)
def make_neural(
    nlp: Language,
    name: str,
    model: Model,
    threshold: float | None,
    train_on: Literal["given", "predicted"],
    teacher: str | None,
    training: dict[str, Any],
    seed: int,
) -> Pipe:
    from .neural import NeuralRelations

    return NeuralRelations(
        nlp,
        name,
        model,
        threshold=threshold,
        train_on=train_on,
        teacher=teacher,
        training=training,
        seed=seed,
    )


@Language.factory(
    JOINT,
    default_config=defaults(JOINT),
    assigns=["doc.spans", "doc._.relations"],
    default_score_weights=_SCORE_WEIGHTS,
)
def make_joint(
    nlp: Language,
    name: str,
    model: Model,
    threshold: float | None,
    teacher: str | None,
    training: dict[str, Any],
    seed: int,
) -> Pipe:
    from .joint import JointTagger

    return JointTagger(
        nlp, name, model, threshold=threshold, teacher=teacher, training=training, seed=seed
    )
