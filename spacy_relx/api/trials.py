"""Fitting many configs on a corpus that is parsed once."""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..config.components import CANDIDATES, FEATURIZER
from ..corpus.corpus import Corpus
from ..corpus.parsing import IN_PROCESS, Resources
from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..doc.storage import get_facts
from ..errors import ConfigError
from ..formats.sources import Reader, Source
from ..labeling.annotations import annotation_sources
from ..labeling.source import LabelSource, collect_labels
from ..pipeline.candidates import RelationCandidates
from ..pipeline.clusterer import SpectralClusterer
from ..pipeline.featurizer import RelationFeaturizer
from ..pipeline.learner import PairLearner
from ..pipeline.network import Network
from ..pipeline.supervised import SupervisedComponent
from ..scoring.clusters import ClusterScorer
from ..scoring.relations import score_docs
from ..training.loading import load_corpus, read_documents
from .building import Recipe, add_component
from .overrides import LEARNERS


@dataclass(frozen=True)
class Trials:
    """Holds a parsed corpus, on which learners are fitted and scored again and again.

    nlp: a pipeline up to its candidates, which has processed all the Docs.
    """

    nlp: Language
    labeled: Sequence[Doc]
    unlabeled: Sequence[Doc]
    test: Sequence[Doc]
    resources: Resources = IN_PROCESS

    @classmethod
    @contextmanager
    def on(
        cls,
        nlp: Language,
        labeled: Source,
        unlabeled: Source | None,
        test: Source | None,
        reader: Reader,
        resources: Resources = IN_PROCESS,
    ) -> Iterator["Trials"]:
        """Parse the documents. Their Docs are valid only inside the block."""
        candidates = RelationCandidates.of(nlp)
        documents = read_documents(candidates, reader, labeled, unlabeled, test)
        with load_corpus(candidates, documents, resources, needs_mentions=False) as corpus:
            yield cls(nlp, corpus.labeled_docs, corpus.unlabeled_docs, corpus.dev_docs, resources)

    def draw(self, count: int, seed: int) -> list[int]:
        """Return the positions of a random sample of the labeled Docs."""
        return sorted(random.Random(seed).sample(range(len(self.labeled)), count))

    def corpus(self, chosen: Sequence[int]) -> Corpus:
        """Return a corpus in which only the chosen Docs are labeled, and the others are text."""
        rest = sorted(set(range(len(self.labeled))) - set(chosen))
        docs = [*(self.labeled[index] for index in (*chosen, *rest)), *self.unlabeled]
        schema = RelationCandidates.of(self.nlp).schema
        return Corpus(docs, Pairs.of(docs), len(chosen), schema=schema, resources=self.resources)

    def fit(
        self, learner: PairLearner, chosen: Sequence[int], sources: Iterable[LabelSource] = ()
    ) -> None:
        """Fit a learner on the labels of the chosen Docs, and on those of any further sources."""
        has_facts = any(get_facts(self.labeled[index]) for index in chosen)
        if has_facts and isinstance(learner, SpectralClusterer):
            raise ConfigError('Clusters are named by "relations", and these labels are "facts".')
        self._pair(has_facts and isinstance(learner, SupervisedComponent) and learner.can_pool)
        corpus = self.corpus(chosen)
        learner.fit(corpus, collect_labels([*annotation_sources(), *sources], corpus))

    def _pair(self, is_document_level: bool) -> None:
        """Give the Docs the candidates that `train` would, across sentences or only within them."""
        candidates = RelationCandidates.of(self.nlp)
        if candidates.is_document_level != is_document_level:
            candidates.is_document_level = is_document_level
            for doc in (*self.labeled, *self.unlabeled, *self.test):
                candidates(doc)

    def score(self, learner: PairLearner, chosen: Sequence[int]) -> dict[str, Any]:
        """Score a fitted learner on the test Docs.

        A cluster takes the commonest label that the chosen Docs give its pairs.
        """
        with learner.encoding(self.resources.cache):
            found = learner.predict(self.test)
        if isinstance(learner, SpectralClusterer):
            names = score_clusters(
                learner, [self.labeled[index] for index in chosen], self.resources.cache
            ).majorities()
            found = [
                [_named(r, *names[r.label]) for r in each if r.label in names] for each in found
            ]
        return score_docs(self.test, self.test, found, learner.candidates.schema.symmetric)


def use(
    nlp: Language, recipe: Recipe, common: Recipe | None = None, choices: Sequence[str] = LEARNERS
) -> PairLearner:
    """Put a recipe's featurizer and learner in place of those that the pipeline has.

    common: the recipe that the pipeline was built with, if not the default.
    choices: the learners to pick from, of which the first is for a config that names none.
    """
    name = recipe.learner(choices)
    own, shared = (each.merged({"seed": each.seed}, name) for each in (recipe, common or Recipe()))
    blocks = own["components"]
    if blocks[CANDIDATES] != shared["components"][CANDIDATES] or any(
        own["paths"][key] != shared["paths"][key] for key in ("base", "schema", "terms")
    ):
        raise ConfigError(
            f"Configs are compared on the same pairs, so they cannot differ in {CANDIDATES}, base, "
            "schema or terms. Set those for all of them, with an option or a dotted override.",
            recipe.config,
        )
    kept = nlp.get_pipe(FEATURIZER) if FEATURIZER in nlp.component_names else None
    for old in {FEATURIZER, *LEARNERS} & set(nlp.component_names):
        nlp.remove_pipe(old)
    for new in (FEATURIZER, name):
        add_component(nlp, new, blocks[new])
    learner = nlp.get_pipe(name)
    assert isinstance(learner, PairLearner)
    learner.check_pipeline()
    if isinstance(learner, Network) and (learner.encoder or learner.settings.teacher):
        raise ConfigError(
            "Configs are compared on one base pipeline, so a network can neither train its "
            "encoder nor have a teacher. Use `train` and `evaluate`.",
            recipe.config,
        )
    if (
        isinstance(kept, RelationFeaturizer)
        and kept.encoder_settings == learner.featurizer.encoder_settings
    ):
        learner.featurizer.encoder = kept.encoder
    return learner


def score_clusters(
    clusterer: PairLearner, docs: Sequence[Doc], cache: bool = True
) -> ClusterScorer:
    """Compare the clusters of some labeled Docs' pairs with their labels."""
    scorer = ClusterScorer(clusterer.candidates.schema.symmetric)
    with clusterer.featurizer.encoding(cache):
        for doc, relations in zip(docs, clusterer.predict(docs), strict=True):
            scorer.add(doc, relations)
    return scorer


def _named(relation: Relation, label: str, is_forward: bool) -> Relation:
    head, tail = (relation.head, relation.tail)[:: 1 if is_forward else -1]
    return replace(relation, head=head, tail=tail, label=label)
