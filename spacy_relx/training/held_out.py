"""Scoring a pipeline's facts against a table."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.candidates import Pairs, get_candidates
from ..doc.sentences import sentence_starts
from ..labeling.alignment import Facts, Link, unordered
from ..labeling.names import Names
from ..labeling.table_names import index_of, unfound
from ..names.gazetteer import Gazetteer
from ..pipeline.joint import JointTagger
from ..pipeline.learner import PREDICT_PAIRS
from ..pipeline.lookup import components_of
from ..pipeline.ruler import RelationRuler
from ..pipeline.supervised import SupervisedComponent
from ..pipeline.writer import RelationWriter
from ..scoring.facts import FactScorer, Triple

# Below this, a relation is not even ranked.
MIN_SCORE = 0.001


@dataclass
class FactRanking:
    """Ranks every relation of every pair, whatever the threshold.

    hidden: the only pairs of names to score, if not all.
    """

    nlp: Language
    facts: Facts
    names: Names
    hidden: Collection[Link] | None = None
    scorer: FactScorer = field(default_factory=FactScorer)

    def add(self, docs: Sequence[Doc]) -> None:
        """docs: with their candidates, which a joint tagger replaces with its own."""
        for tagger in components_of(self.nlp, JointTagger):
            docs = list(tagger.pipe(docs))
        pairs = Pairs.of(docs).in_text_order()
        links = [self._link(*pairs.spans(row)) for row in range(len(pairs))]
        rows = [row for row, link in enumerate(links) if self._counts(link)]
        met = {*links, *(link for doc in docs for link in self._in_one_sentence(doc))}
        for link in {link[::way] for link in filter(self._counts, met) for way in (1, -1)}:
            said = self.facts.links.get((link[0], link[1]), {})
            self.scorer.gold |= {self._triple(link, name) for name in said if name and said[name]}
        for head, label, tail, score in self._scored(docs, pairs[np.array(rows, int)]):
            if self._counts(link := self._link(head, tail)):
                self.scorer.add(self._triple(link, label), score)

    def _scored(self, docs: Iterable[Doc], pairs: Pairs) -> Iterator[tuple[Span, str, Span, float]]:
        for ruler in components_of(self.nlp, RelationRuler):
            for head, tail, rule in (match for doc in docs for match in ruler.matches(doc)):
                yield head, rule.label, tail, rule.score
        for learner in components_of(self.nlp, SupervisedComponent):
            for batch in pairs.batches(PREDICT_PAIRS):
                yield from learner.all_scores(batch, MIN_SCORE)

    def _in_one_sentence(self, doc: Doc) -> Iterator[Link]:
        """Also names that the pipeline does not find or pair, whose facts are misses."""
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
        return {key: name for own in self.facts.roles.values() for key, name in own.items()}

    @cached_property
    def _index(self) -> Gazetteer:
        return index_of(self._known.values(), self.names)

    def _link(self, head: Span, tail: Span) -> Link:
        return self.names.key(head.text), self.names.key(tail.text)

    def _counts(self, link: Link) -> bool:
        return link[0] != link[1] and (self.hidden is None or unordered(link) in self.hidden)

    def _triple(self, link: Sequence[str], label: str) -> Triple:
        head, tail = sorted(link) if label.casefold() in self._symmetric else link
        return head, label.casefold(), tail

    @cached_property
    def _symmetric(self) -> set[str]:
        schema = components_of(self.nlp, RelationWriter)[0].candidates.schema
        return {name.casefold() for name in schema.symmetric}
