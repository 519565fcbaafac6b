"""Fitting a pipeline's relation components: what `fit`, `train` and `initialize` all come to."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from spacy.language import Language

from ..corpus.corpus import Corpus, load_corpus
from ..corpus.parsing import Resources
from ..doc.schema import read_example
from ..doc.storage import get_relations
from ..errors import ConfigError, warn
from ..formats.sources import Reader, Source
from ..labeling.bootstrapping import LearnedRule
from ..labeling.claims import claim_of
from ..labeling.descriptions import from_descriptions
from ..labeling.labels import KB
from ..labeling.rule_labels import from_rules, from_same_names
from ..labeling.tables import Tables, sources_of
from ..mentions.finder import MENTION_ADVICE
from ..mentions.spans import UNTYPED
from ..mentions.type_mapping import Coverage
from ..neural.training_loop import BestEpoch
from ..pipeline.candidates import RelationCandidates
from ..pipeline.clusterer import SpectralClusterer
from ..pipeline.feature_based import FeatureBasedComponent
from ..pipeline.learner import PairLearner
from ..pipeline.network import Network
from ..pipeline.ruler import RelationRuler
from ..pipeline.supervised import SupervisedComponent
from .held_out import FactRanking
from .reporting import independent_coverage, sizes_of, taught_relations, warn_of_unlearned

LOW_COVERAGE = 0.5


@dataclass(frozen=True)
class FitReport:
    """What a pipeline was fitted on.

    relations: the number of pairs with each label.
    coverage: how many of the labeled mentions the pipeline finds by itself.
    n_own_mentions: those that are left out of `coverage`, as the pipeline itself proposed them.
    type_map: the mention types that stand for another.
    skipped: what was left out, by cause.
    sources: for each source of labels, how many pairs it gave each relation, and how many None.
    learned_rules: the patterns of the seeds, by the round in which they were found.
    held_out: the scores on the facts that were held out, if any were.
    best_epoch: where a network was stopped, if it had dev data or enough to spare some.
    """

    n_documents: int
    n_labeled: int
    n_mentions: int
    n_pairs: int
    relations: dict[str, int]
    threshold: float
    coverage: Coverage
    type_map: dict[str, str]
    skipped: Counter[str]
    sources: dict[str, Counter[str | None]]
    learned_rules: Sequence[LearnedRule] = ()
    held_out: dict[str, Any] | None = None
    best_epoch: BestEpoch | None = None
    n_own_mentions: int = 0

    @classmethod
    def of(cls, corpus: Corpus, learner: PairLearner) -> "FitReport":
        types = learner.candidates.finder.type_mapping.types
        coverage, n_own_mentions = independent_coverage(corpus, learner.candidates)
        return cls(
            **sizes_of(corpus)._asdict(),
            relations=learner.label_counts,
            threshold=learner.threshold_in_force,
            coverage=coverage,
            n_own_mentions=n_own_mentions,
            type_map={base: own for base, own in types.items() if base != own},
            skipped=+corpus.skipped,
            sources=corpus.sources,
            best_epoch=learner.best_epoch if isinstance(learner, Network) else None,
        )


def fit_pipeline(
    nlp: Language,
    labeled: Source | None,
    unlabeled: Source | None,
    dev: Source | None = None,
    *,
    reader: Reader,
    skip: Collection[str],
    resources: Resources,
    only: PairLearner | None = None,
    tables: Tables | None = None,
) -> FitReport:
    """skip: the components that are turned off. only: the one learner to fit, if not all."""
    learners = _learners(nlp, skip)
    clusterers = [learner for learner in learners if isinstance(learner, SpectralClusterer)]
    students = [learner for learner in learners if isinstance(learner, SupervisedComponent)]
    teachers = [c for c in clusterers if students and c is not only and c.named_types]
    candidates = (only or learners[0]).candidates
    keep_types = {name for teacher in teachers for name in teacher.named_types}
    fitted = [learner for learner in ([only] if only else learners) if learner not in teachers]
    describing = [
        each
        for each in fitted
        if isinstance(each, FeatureBasedComponent) and each.can_learn_from_schema
    ]
    for name, relation in candidates.schema.items() if describing and labeled is None else ():
        list(map(read_example, relation.examples))  # these raise now, rather than after the parse
        claim_of(name, relation, nlp)
    rulers = _rulers(nlp, skip) if students else []
    with (
        _undoing_on_failure([candidates, *learners], rulers),
        (only or learners[-1]).encoding(resources.cache),
        corpus_for(
            fitted, labeled, unlabeled, dev, reader, skip, resources, tables, keep_types
        ) as corpus,
    ):
        corpus.weak_labels += [teacher.as_labels(corpus.pairs) for teacher in teachers]
        # Labeled documents that turn out to have no labels are a fault to report, not to cover.
        if describing and (corpus.n_labeled or not labeled):
            corpus.weak_labels += from_descriptions(describing[-1], corpus)
        only_discovers = bool(clusterers) and not corpus.weak_labels and not corpus.n_labeled
        for learner in fitted:
            if only_discovers and learner in students:
                warn(f"{learner.name} was not fitted: give labels or name clusters, and fit again.")
            else:
                learner.fit(corpus)
        if students and candidates.schema and not only_discovers:
            ruled = {label for ruler in rulers for label in ruler.labels}
            known = taught_relations(corpus, candidates.schema) | ruled
            warn_of_unlearned(candidates.schema, known)
        report = FitReport.of(corpus, only or (students or learners)[-bool(students)])
        if labeler := corpus.tables:
            report = replace(report, learned_rules=labeler.learned)
        if labeler and labeler.hidden:
            ranking = FactRanking(nlp, labeler.facts[KB], labeler.names, labeler.hidden)
            ranking.add(corpus.docs[corpus.n_labeled + corpus.n_dev :])
            report = replace(report, held_out=ranking.scorer.scores())
        relations = [r for doc in corpus.docs[: corpus.n_labeled] for r in get_relations(doc)]
        needed = {span.label_ for r in relations if r.label for span in (r.head, r.tail)}
    # The vocabulary has forgotten the corpus, but a recognizer that was trained needs its types.
    for name in (UNTYPED, *candidates.finder.type_mapping.types.values()):
        nlp.vocab.strings.add(name)
    if missing := [name for name in report.coverage.types_below(LOW_COVERAGE) if name in needed]:
        warn(
            f"In raw text the pipeline finds under {LOW_COVERAGE:.0%} of the labeled mentions of "
            f"type {', '.join(map(repr, missing))}, and will miss their relations. {MENTION_ADVICE}"
        )
    return report


@contextmanager
def corpus_for(
    learners: Sequence[PairLearner],
    labeled: Source | None,
    unlabeled: Source | None,
    dev: Source | None,
    reader: Reader,
    skip: Collection[str],
    resources: Resources,
    tables: Tables | None,
    keep_types: Collection[str] = (),
) -> Iterator[Corpus]:
    """As `load_corpus`, within the learners' limits, and with the labels of rules and tables."""
    nlp, candidates = learners[0].nlp, learners[0].candidates
    students = [learner for learner in learners if isinstance(learner, SupervisedComponent)]
    networks = [learner for learner in learners if isinstance(learner, Network)]
    with load_corpus(
        candidates,
        labeled,
        unlabeled,
        dev,
        reader=reader,
        skip={*skip, *(pipe.name for network in networks for pipe in network.recognizers)},
        resources=resources,
        keep_types=keep_types,
        limits=[limit for learner in learners if (limit := learner.limit)],
        tables=tables,
    ) as corpus:
        if any(student.finds_mentions for student in students):
            candidates.finder.coverage = Coverage()
        rulers, seed = (_rulers(nlp, skip), students[-1].seed) if students else ([], 0)
        yield with_weak_labels(corpus, rulers, seed)


def _rulers(nlp: Language, skip: Collection[str]) -> list[RelationRuler]:
    pipes = (pipe for name, pipe in nlp.components if name not in skip)
    return [pipe for pipe in pipes if isinstance(pipe, RelationRuler) and len(pipe)]


def with_weak_labels(corpus: Corpus, rulers: Sequence[RelationRuler], seed: int) -> Corpus:
    """Those of the rules and the tables, from the most trusted to the least."""
    corpus = corpus.tables.without_held_out(corpus, seed) if corpus.tables else corpus
    ruled = [from_rules(ruler, corpus) for ruler in rulers]
    found = [*ruled, *(corpus.tables.labels(corpus, seed) if corpus.tables else ())]
    if rulers:
        found.append(from_same_names(ruled, corpus, sources_of(rulers[0].nlp)[KB]["doubt"]))
    return replace(corpus, weak_labels=found)


def _learners(nlp: Language, skip: Collection[str]) -> list[PairLearner]:
    """Checked before anything is parsed, and told their pipeline, as they may have been sourced."""
    learners = []
    for name, component in nlp.components:
        if isinstance(component, RelationCandidates | PairLearner | RelationRuler):
            component.nlp = nlp
        if isinstance(component, PairLearner) and name not in skip:
            component.check_pipeline()
            learners.append(component)
    if not learners:
        raise ConfigError(
            "The pipeline has nothing to fit. Add `relation_candidates`, `relation_featurizer`, "
            "and a learner, such as `label_propagation_rel` or `spectral_rel_clusterer`."
        )
    return learners


@contextmanager
def _undoing_on_failure(
    components: Sequence[RelationCandidates | PairLearner], rulers: Sequence[RelationRuler]
) -> Iterator[None]:
    states, rules = [each.state for each in components], [each.rules for each in rulers]
    try:
        yield
    except BaseException:
        for component, state in zip(components, states, strict=True):
            component.state = state
        for ruler, own in zip(rulers, rules, strict=True):
            ruler.rules = own
        raise
