"""Fitting a pipeline's relation components, which `fit`, `train` and `initialize` all come to."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from spacy.language import Language

from ..corpus.corpus import Corpus
from ..corpus.parsing import Resources
from ..encoder.entailment import keeping_verdicts
from ..errors import warn
from ..labeling.source import Supervision, collect_labels
from ..labeling.table_labels import SeedPatterns
from ..labeling.tables import TableIndex, Tables
from ..mentions.spans import UNTYPED
from ..mentions.type_mapping import Coverage
from ..pipeline.clusterer import SpectralClusterer
from ..pipeline.feature_based import FeatureBasedComponent
from ..pipeline.learner import PairLearner
from ..pipeline.network import Network
from ..pipeline.supervised import SupervisedComponent
from .held_out import score_held_out
from .inputs import Components, TrainingData
from .loading import Documents, load_corpus, read_documents
from .reporting import (
    FitReport,
    check_schema,
    count_dev_only,
    warn_of_low_coverage,
    warn_of_two_spellings,
)
from .sources import label_sources, teacher_of


@dataclass(frozen=True)
class LabeledCorpus:
    """Holds a corpus with the labels of all its sources, and the tables that were matched to it."""

    corpus: Corpus
    supervision: Supervision
    tables: TableIndex | None


def fit_pipeline(
    nlp: Language,
    data: TrainingData,
    resources: Resources,
    *,
    skip: Collection[str] | None = None,
    only: PairLearner | None = None,
) -> FitReport:
    """Fit the learners of a pipeline in place. If that fails, they stay as they were.

    skip: the components that are turned off. By default, those that are disabled.
    only: the one learner to fit, if not all.
    """
    components = Components.of(nlp, nlp.disabled if skip is None else skip, only)
    with components.restored_on_failure(), labeled_corpus(components, data, resources) as labeled:
        supervision = _fit_learners(components, labeled.corpus, labeled.supervision)
        for qualifier in components.qualifiers:
            qualifier.fit(labeled.corpus.labeled_docs)
        report = _report(components, replace(labeled, supervision=supervision))
    # The vocabulary has forgotten the corpus, but the learned mentions need their types.
    for name in (UNTYPED, *components.candidates.finder.type_mapping.types.values()):
        nlp.vocab.strings.add(name)
    return report


@contextmanager
def labeled_corpus(
    components: Components, data: TrainingData, resources: Resources
) -> Iterator[LabeledCorpus]:
    """Read, parse and pair the documents, and ask every source for its labels.

    The Docs are valid only inside the block.
    """
    candidates, learners = components.candidates, components.learners
    documents = read_documents(candidates, data.reader, data.labeled, data.unlabeled, data.dev)
    tables = _read_tables(components, data.tables, documents)
    sources = label_sources(components, data, documents, tables)
    # A recognizer that is trained along with a network cannot run yet.
    untrained = [p.name for each in learners if isinstance(each, Network) for p in each.recognizers]
    has_joint_model = any(learner.finds_mentions for learner in components.supervised)
    with (
        learners[-1].encoding(resources.cache),
        keeping_verdicts(resources.cache),
        load_corpus(
            candidates,
            documents,
            resources,
            skip={*components.skip, *untrained},
            limits=[limit for learner in learners if (limit := learner.limit)],
            sources=sources,
            needs_mentions=not has_joint_model,
            can_pool=all(learner.can_pool for learner in components.supervised),
        ) as corpus,
    ):
        if has_joint_model:
            candidates.finder.coverage = Coverage()  # the base pipeline's mentions do not matter
        if tables:
            corpus = tables.hold_out(corpus, components.seed)
        yield LabeledCorpus(corpus, collect_labels(sources, corpus), tables)


def with_teacher(learner: PairLearner, corpus: Corpus, supervision: Supervision) -> Supervision:
    """Add the answers of the learner's teacher, if it is a network that has one."""
    if (teacher := teacher_of(learner)) is None:
        return supervision
    supervision = collect_labels([teacher], corpus, supervision)
    if teacher.name not in supervision.counts:
        warn(f"The teacher of {learner.name} had no unlabeled pair to label. Give --unlabeled.")
    return supervision


def _read_tables(components: Components, tables: Tables, documents: Documents) -> TableIndex | None:
    """Read the tables, if there are any. Their names will replace those of an earlier fit."""
    if not tables:
        return None
    candidates, items = components.candidates, [*documents.labeled, *documents.unlabeled]
    candidates.finder.set_table_names(())
    return TableIndex(
        tables,
        texts=(item.text for item in items),
        schema=candidates.schema,
        relations=(label for each in (*components.rulers, *items) for label in each.labels),
        skipped=documents.skipped,
    )


def _fit_learners(components: Components, corpus: Corpus, supervision: Supervision) -> Supervision:
    """Fit each learner in turn, and return the labels that the last supervised one was given."""
    has_labels = corpus.n_labeled or supervision.relations
    has_clusterer = any(isinstance(p, SpectralClusterer) for p in components.enabled)
    used = Supervision(corpus.is_dev)
    for learner in components.learners:
        if not isinstance(learner, SupervisedComponent):
            learner.fit(corpus, supervision)
        elif has_clusterer and not has_labels:  # it waits for the new clusters to be named
            warn(f"{learner.name} was not fitted: give labels or name clusters, and fit again.")
        else:
            used = with_teacher(learner, corpus, supervision)
            if (verifier := components.verifier) and learner is components.main_learner:
                assert isinstance(learner, FeatureBasedComponent)
                learner.fit(corpus, used, partial(verifier.fit, learner, corpus))
            else:
                learner.fit(corpus, used)
    return used


def _report(components: Components, labeled: LabeledCorpus) -> FitReport:
    """Describe the fit, and warn of what the pipeline will miss."""
    corpus, supervision, tables = labeled.corpus, labeled.supervision, labeled.tables
    if supervision.relations:
        count_dev_only(corpus, supervision)
        warn_of_two_spellings(supervision.relations)
        others = [*components.rulers, *filter(None, [components.verifier])]
        check_schema(corpus, supervision, {label for each in others for label in each.labels})
    patterns = [source for source, _ in supervision.by_source if isinstance(source, SeedPatterns)]
    report = replace(
        FitReport.of(corpus, components.main_learner),
        threshold=(components.verifier or components.main_learner).threshold_in_force,
        sources=supervision.counts,
        learned_rules=[rule for source in patterns for rule in source.learned_rules],
        held_out=score_held_out(components.nlp, tables, corpus) if tables else None,
    )
    warn_of_low_coverage(corpus, report.coverage, bool(components.candidates.finder.tagger))
    return report
