"""Choosing the sources of labels for a fit. A new source is listed in `label_sources`."""

from collections.abc import Iterator, Sequence
from functools import partial

from spacy.language import Language

from ..config.checks import checked
from ..config.settings.judge import JudgeSettings
from ..config.settings.sources import SourcesSettings
from ..errors import ConfigError
from ..labeling.annotations import annotation_sources
from ..labeling.descriptions import Descriptions
from ..labeling.predictions import NamedClusters, Teacher
from ..labeling.rule_labels import Rules
from ..labeling.source import LabelSource
from ..labeling.table_labels import AbsentFacts, KnownFacts, SeedPatterns, Seeds
from ..labeling.tables import KB, SEEDS, TableIndex
from ..pipeline.feature_based import FeatureBasedComponent
from ..pipeline.learner import PairLearner
from ..pipeline.network import Network
from ..pipeline.ruler import RelationRuler
from ..pipeline.supervised import SupervisedComponent
from .inputs import Components, TrainingData
from .loading import Documents


def label_sources(
    components: Components, data: TrainingData, documents: Documents, tables: TableIndex | None
) -> list[LabelSource]:
    """Return every source of labels that applies. Their order is set by `LabelSource.trust`.

    The text is not parsed yet, so that a faulty setting or schema shows at once.
    """
    has_others = bool(documents.labeled or tables or data.sources)
    return [
        *(annotation_sources() if components.supervised else ()),
        *data.sources,
        *rule_sources(components.rulers, is_only_source=not has_others),
        *(table_sources(tables, components.nlp, components.seed) if tables else ()),
        *(NamedClusters(c.as_labels, c.name, c.named_types) for c in components.named_clusterers),
        *_description_sources(components, data, documents),
    ]


def rule_sources(rulers: Sequence[RelationRuler], is_only_source: bool) -> Iterator[LabelSource]:
    """Yield each ruler's matches."""
    for ruler in rulers:
        yield Rules(partial(getattr, ruler, "matcher"), is_only_source)


def table_sources(index: TableIndex, nlp: Language, seed: int) -> Iterator[LabelSource]:
    """Yield the sources that read the tables which were given."""
    settings = sources_settings(nlp)
    if SEEDS in index.facts:
        yield Seeds(index, settings)
        yield SeedPatterns(index, settings, nlp)
    if KB in index.facts:
        yield KnownFacts(index, settings)
        yield AbsentFacts(index, settings, seed)


def teacher_of(learner: PairLearner) -> Teacher | None:
    """Return the source that a network is distilled from, if any. It must be fitted by now."""
    if not isinstance(learner, Network) or (name := learner.settings.teacher) is None:
        return None
    teacher = dict(learner.nlp.components).get(name)
    if not isinstance(teacher, SupervisedComponent) or teacher is learner or teacher.state is None:
        cause = f"`teacher` must name a fitted learner before it, not {name!r}."
        raise ConfigError(cause, learner.name)
    return Teacher(teacher.as_labels)


def descriptions_for(
    learner: FeatureBasedComponent, trained_model: str | None = None
) -> Descriptions:
    """Return the source that teaches a learner from its schema, as its encoder's settings say."""
    encoder = learner.featurizer.encoder_settings
    # A first model would refuse too many of the clumsy claims that are made from names.
    judge = JudgeSettings(model=encoder.entailment_model, first_model=None)
    how = judge, encoder.n_checks, encoder.sentence_model, learner.seed
    return Descriptions(learner.candidates, *how, trained_model)


def sources_settings(nlp: Language) -> SourcesSettings:
    """Return the `[sources]` of a pipeline's config, with the default for what it lacks."""
    return checked(SourcesSettings, nlp.config.get("sources", {}), None, "sources")


def _description_sources(
    components: Components, data: TrainingData, documents: Documents
) -> Iterator[LabelSource]:
    """Yield the schema's descriptions, if a learner has the encoder that they need."""
    able = [
        learner
        for learner in components.supervised
        if isinstance(learner, FeatureBasedComponent) and learner.can_learn_from_schema
    ]
    # Labeled documents that turn out to have no labels are a fault to report, not to cover.
    if not able or (data.labeled and not documents.labeled):
        return
    learner = able[-1]
    trained_model = None if learner.state is None else learner.name
    descriptions = descriptions_for(learner, trained_model)
    if data.labeled is None:
        descriptions.check_schema()
    yield descriptions
