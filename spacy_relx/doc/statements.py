"""Finds where a Doc's labels may be stated, since a fact does not say that itself."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from spacy.tokens import Doc, Span

from . import storage
from .relation import Relation
from .sentences import sentence_starts


def statements(doc: Doc) -> Iterator[tuple[Relation, list[tuple[Span, Span]]]]:
    """Yield each relation with its own arguments, and each fact with those that may state it.

    These are the given mentions of the fact's two entities that share a sentence, if any do.
    """
    for relation in storage.get_relations(doc):
        yield relation, [(relation.head, relation.tail)]
    if not (facts := storage.get_facts(doc)):
        return
    starts = sentence_starts(doc)
    by_sentence = defaultdict[str, defaultdict[int, list[Span]]](lambda: defaultdict(list))
    for mention in doc.spans.get(storage.GIVEN_MENTIONS, ()):
        sentence = int(starts.searchsorted(mention.start, side="right"))
        by_sentence[storage.full_name(mention)][sentence].append(mention)
    for fact in facts:
        heads, tails = (by_sentence[storage.full_name(span)] for span in (fact.head, fact.tail))
        yield fact, [pair for n in heads if n in tails for pair in product(heads[n], tails[n])]
