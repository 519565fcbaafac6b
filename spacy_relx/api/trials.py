"""Fitting many configs on a corpus that is parsed once."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..config.components import CANDIDATES, FEATURIZER
from ..corpus.corpus import Corpus, load_corpus
from ..corpus.parsing import IN_PROCESS, Resources
from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..errors import ConfigError
from ..formats.sources import Reader, Source
from ..pipeline.candidates import RelationCandidates
from ..pipeline.clusterer import SpectralClusterer
from ..pipeline.featurizer import RelationFeaturizer
from ..pipeline.learner import PairLearner
from ..pipeline.network import Network
from ..scoring.clusters import ClusterScorer
from ..scoring.relations import RelationScorer
from .building import Recipe, add_component
from .overrides import LEARNERS


@dataclass(frozen=True)
class Trials:
    """nlp: a pipeline up to its candidates, which has processed all the Docs."""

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
        candidates = nlp.get_pipe(CANDIDATES)
        assert isinstance(candidates, RelationCandidates)
        with load_corpus(
            candidates,
            labeled,
            unlabeled,
            test,
            reader=reader,
            skip=nlp.disabled,
            resources=resources,
        ) as corpus:
            docs, end = corpus.docs, corpus.n_labeled + corpus.n_dev
            yield cls(
                nlp, docs[: corpus.n_labeled], docs[end:], docs[corpus.n_labeled : end], resources
            )

    def draw(self, count: int, seed: int) -> list[int]:
        return sorted(random.Random(seed).sample(range(len(self.labeled)), count))

    def fit(self, learner: PairLearner, chosen: Sequence[int]) -> None:
        """With the labels of the chosen Docs. The other labeled Docs are unlabeled text."""
        rest = sorted(set(range(len(self.labeled))) - set(chosen))
        docs = [*(self.labeled[index] for index in (*chosen, *rest)), *self.unlabeled]
        learner.fit(
            Corpus(docs, len(chosen), 0, Pairs.of(docs), "", Counter(), resources=self.resources)
        )

    def score(self, learner: PairLearner, chosen: Sequence[int]) -> dict[str, Any]:
        """On the test Docs. A cluster takes the commonest answer that the chosen Docs give it."""
        with learner.encoding(self.resources.cache):
            found = learner.predict(self.test)
        if isinstance(learner, SpectralClusterer):
            names = score_clusters(
                learner, [self.labeled[index] for index in chosen], self.resources.cache
            ).majorities()
            found = [
                [_named(r, *names[r.label]) for r in each if r.label in names] for each in found
            ]
        scorer = RelationScorer(learner.candidates.schema.symmetric)
        for doc, relations in zip(self.test, found, strict=True):
            scorer.add(doc, doc, relations)
        return scorer.scores()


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
    scorer = ClusterScorer(clusterer.candidates.schema.symmetric)
    with clusterer.featurizer.encoding(cache):
        for doc, relations in zip(docs, clusterer.predict(docs), strict=True):
            scorer.add(doc, relations)
    return scorer


def _named(relation: Relation, label: str, is_forward: bool) -> Relation:
    head, tail = (relation.head, relation.tail)[:: 1 if is_forward else -1]
    return replace(relation, head=head, tail=tail, label=label)
