"""The spaCy factories.

spaCy imports this module whenever anyone makes a pipeline, so it imports the components, and with
them SciPy and scikit-learn, only when one is added.
"""

from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from thinc.api import Config

CONFIGS = Path(__file__).parent.parent / "configs"
DEFAULTS = Config().from_disk(CONFIGS / "default.cfg")


def _defaults(factory: str) -> dict[str, Any]:
    block = DEFAULTS["components"][factory]
    return {key: value for key, value in block.items() if key != "factory"}


@Language.factory(
    "relation_candidates", default_config=_defaults("relation_candidates"), assigns=["doc.spans"]
)
def make_candidates(
    nlp: Language, name: str, mentions: str, sentence_window: int, max_distance: int
) -> Pipe:
    from .candidates import RelationCandidates

    return RelationCandidates(
        nlp, name, mentions=mentions, sentence_window=sentence_window, max_distance=max_distance
    )


@Language.factory("relation_featurizer", default_config=_defaults("relation_featurizer"))
def make_featurizer(
    nlp: Language, name: str, groups: dict[str, float], settings: dict[str, dict[str, Any]]
) -> Pipe:
    from .featurizer import RelationFeaturizer

    return RelationFeaturizer(name, groups=groups, settings=settings)


@Language.factory(
    "label_propagation_rel",
    default_config=_defaults("label_propagation_rel"),
    requires=["doc.spans"],
    assigns=["doc._.relations"],
    default_score_weights={
        "rel_micro_f": 1.0,
        "rel_micro_p": 0.0,
        "rel_micro_r": 0.0,
        "rel_per_type": None,
    },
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
    min_similarity: float,
    max_unlabeled: int,
    seed: int,
    weights: dict[str, float],
) -> Pipe:
    from ..learn.propagation import PropagationSettings
    from .propagation import LabelPropagation

    settings = PropagationSettings(
        n_neighbors, alpha, ridge, n_landmarks, shared_weight, min_similarity, seed
    )
    return LabelPropagation(
        nlp,
        name,
        threshold=threshold,
        weights=weights,
        max_unlabeled=max_unlabeled,
        settings=settings,
    )


@Language.factory(
    "spectral_rel_clusterer",
    default_config=_defaults("spectral_rel_clusterer"),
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
) -> Pipe:
    from ..features.reading import Syntax
    from ..learn.clustering import ClusteringSettings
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
    )
    return SpectralClusterer(
        nlp,
        name,
        weights=weights,
        given_weights=given_weights,
        max_pairs=max_pairs,
        syntax=Syntax(max_path_length, value_types, ignored_types),
        settings=settings,
    )
