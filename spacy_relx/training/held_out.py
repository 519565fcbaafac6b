"""Scoring a pipeline's facts against a table."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..corpus.corpus import Corpus
from ..doc import storage
from ..doc.candidates import Pairs, get_candidates
from ..doc.sentences import sentence_starts
from ..features.prediction import PREDICT_PAIRS
from ..labeling.alignment import Facts, NamePair, both_ways, unordered
from ..labeling.names import Names
from ..labeling.table_names import index_of, unfound
from ..labeling.tables import KB, TableIndex
from ..names.gazetteer import Gazetteer
from ..pipeline.joint import JointTagger
from ..pipeline.lookup import components_of
from ..pipeline.ruler import RelationRuler
from ..pipeline.supervised import SupervisedComponent
from ..pipeline.writer import RelationWriter
from ..scoring.facts import FactScorer, Triple

# Below this, a relation is not even ranked.
MIN_SCORE = 0.001


@dataclass
class FactRanking:
    """Scores every relation of every pair against a table of facts, whatever the threshold.

    held_out: the only pairs of names to score, if not all.
    """

    nlp: Language
    facts: Facts
    names: Names
    held_out: Collection[NamePair] | None = None
    scorer: FactScorer = field(default_factory=FactScorer)

    def add(self, docs: Sequence[Doc]) -> None:
        """Add the facts and predictions of Docs that have their candidates."""
        for tagger in components_of(self.nlp, JointTagger):  # it finds candidates of its own
            docs = list(tagger.pipe(docs))
        pairs = Pairs.of(docs).in_text_order()
        keys = [self._keys(*pairs.spans(row)) for row in range(len(pairs))]
        met = {*keys, *(names for doc in docs for names in self._in_one_sentence(doc))}
        for names in {way for each in filter(self._is_scored, met) for way in both_ways(each)}:
            for label, holds in self.facts.relations.get(names, {}).items():
                if label and holds:
                    self.scorer.gold.add(self._triple(names, label))
        rows = np.array([row for row, names in enumerate(keys) if self._is_scored(names)], int)
        for head, label, tail, score in self._predict(docs, pairs[rows]):
            if self._is_scored(names := self._keys(head, tail)):
                self.scorer.add(self._triple(names, label), score)

    def _predict(
        self, docs: Iterable[Doc], pairs: Pairs
    ) -> Iterator[tuple[Span, str, Span, float]]:
        """Yield the head, label, tail and score of all that the rules and the learners find."""
        for ruler in components_of(self.nlp, RelationRuler):
            for head, tail, rule in (match for doc in docs for match in ruler.matches(doc)):
                yield head, rule.label, tail, rule.score
        for learner in components_of(self.nlp, SupervisedComponent):
            for batch in pairs.batches(PREDICT_PAIRS):
                yield from learner.all_scores(batch, MIN_SCORE)

    def _in_one_sentence(self, doc: Doc) -> Iterator[NamePair]:
        """Yield the table's names that share a sentence, even those that the pipeline misses."""
        if storage.GIVEN_MENTIONS in doc.spans:
            return
        mentions, starts = get_candidates(doc).mentions, sentence_starts(doc)
        sentences = defaultdict(set)
        for span in (*mentions, *unfound(self._index, doc, mentions)):
            sentences[np.searchsorted(starts, span.start, "right")].add(self.names.key(span.text))
        for keys in sentences.values():
            yield from combinations(keys & self._known.keys(), 2)

    @cached_property
    def _known(self) -> dict[str, str]:
        """Return the names of the table, by their keys."""
        return {key: name for own in self.facts.roles.values() for key, name in own.items()}

    @cached_property
    def _index(self) -> Gazetteer:
        return index_of(self._known.values(), self.names)

    def _keys(self, head: Span, tail: Span) -> NamePair:
        return self.names.key(head.text), self.names.key(tail.text)

    def _is_scored(self, names: NamePair) -> bool:
        return names[0] != names[1] and (self.held_out is None or unordered(names) in self.held_out)

    def _triple(self, names: Sequence[str], label: str) -> Triple:
        """Return a fact in a form that ignores letter case, and direction if it is symmetric."""
        head, tail = sorted(names) if label.casefold() in self._symmetric else names
        return head, label.casefold(), tail

    @cached_property
    def _symmetric(self) -> set[str]:
        schema = components_of(self.nlp, RelationWriter)[0].candidates.schema
        return {name.casefold() for name in schema.symmetric}


def score_held_out(nlp: Language, tables: TableIndex, corpus: Corpus) -> dict[str, Any] | None:
    """Score a fitted pipeline on the facts that were hidden from it, if any were."""
    if not tables.held_out:
        return None
    ranking = FactRanking(nlp, tables.facts[KB], tables.names, tables.held_out)
    ranking.add(corpus.unlabeled_docs)
    return ranking.scorer.scores()
