"""Scoring a pipeline's facts against a table."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..doc.candidates import Pairs
from ..labeling.alignment import Facts, Link
from ..labeling.names import Names
from ..scoring.facts import FactScorer, Triple
from .checks import components_of
from .learner import PREDICT_PAIRS
from .ruler import RelationRuler
from .supervised import SupervisedLearner
from .writer import RelationWriter

# Below this, a relation is not even ranked.
MIN_SCORE = 0.001


def is_held_out(link: Link, share: float, seed: int) -> bool:
    """The same for all mentions of two names, in either order."""
    return zlib.crc32(repr((seed, sorted(link))).encode()) < share * 2**32


@dataclass
class FactRanking:
    """Ranks every relation of every pair, whatever the threshold.

    share, seed: only the pairs of names that these hold out are scored.
    """

    nlp: Language
    facts: Facts
    names: Names
    share: float = 1.0
    seed: int = 0
    scorer: FactScorer = field(default_factory=FactScorer)

    def add(self, docs: Sequence[Doc]) -> None:
        """docs: with their candidates."""
        pairs = Pairs.of(docs).in_text_order()
        links = [self._link(*pairs.spans(row)) for row in range(len(pairs))]
        rows = [row for row, link in enumerate(links) if self._counts(link)]
        for link in {link[::way] for link in map(links.__getitem__, rows) for way in (1, -1)}:
            said = self.facts.links.get((link[0], link[1]), {})
            self.scorer.gold |= {self._triple(link, name) for name in said if name and said[name]}
        for head, label, tail, score in self._scored(docs, pairs[np.array(rows, int)]):
            if self._counts(link := self._link(head, tail)):
                self.scorer.add(self._triple(link, label), score)

    def _scored(self, docs: Iterable[Doc], pairs: Pairs) -> Iterator[tuple[Span, str, Span, float]]:
        for ruler in components_of(self.nlp, RelationRuler):
            for head, tail, rule in (match for doc in docs for match in ruler.matches(doc)):
                yield head, rule.label, tail, rule.score
        for learner in components_of(self.nlp, SupervisedLearner):
            for batch in pairs.batches(PREDICT_PAIRS):
                yield from learner.all_scores(batch, MIN_SCORE)

    def _link(self, head: Span, tail: Span) -> Link:
        return self.names.key(head.text), self.names.key(tail.text)

    def _counts(self, link: Link) -> bool:
        return link[0] != link[1] and is_held_out(link, self.share, self.seed)

    def _triple(self, link: Sequence[str], label: str) -> Triple:
        head, tail = sorted(link) if label.casefold() in self._symmetric else link
        return head, label.casefold(), tail

    @cached_property
    def _symmetric(self) -> set[str]:
        schema = components_of(self.nlp, RelationWriter)[0].candidates.schema
        return {name.casefold() for name in schema.symmetric}
