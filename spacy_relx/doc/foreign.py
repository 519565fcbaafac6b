"""Marks the sentences of a Doc that are in another language than its pipeline's."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from spacy.tokens import Doc, Span

from . import storage
from .language import has_own_stop_words, is_foreign
from .sentences import sentence_starts, sentences_around

FOREIGN = "sentences in another language than the pipeline's"
_KEY = "foreign"
_SAMPLE = 100


def mark_foreign(doc: Doc, mentions: Sequence[Span]) -> None:
    """Note on the Doc which of its sentences are foreign.

    Only a sentence with two mentions can give a relation, so the others are tested only once one
    of those has turned out to be foreign.
    """
    found = _find_foreign(doc, mentions) if len(mentions) > 1 else []
    if found or foreign_sentences(doc):  # an earlier run's result must not stay
        storage.set_state(doc, _KEY, found)


def _find_foreign(doc: Doc, mentions: Sequence[Span]) -> list[list[int]]:
    """Return the characters of the foreign sentences, if one of them has two mentions."""
    edges = [*sentence_starts(doc).tolist(), len(doc)]
    n_mentions = Counter(bisect_right(edges, mention.start) - 1 for mention in mentions)
    unclear = (~has_own_stop_words(doc, np.array(edges))).nonzero()[0].tolist()

    def foreign_among(numbers: Iterable[int]) -> list[list[int]]:
        sentences = (doc[edges[number] : edges[number + 1]] for number in numbers)
        return [[each.start_char, each.end_char] for each in sentences if each and is_foreign(each)]

    found = foreign_among(number for number in unclear if n_mentions[number] > 1)
    return found and sorted(found + foreign_among(n for n in unclear if n_mentions[n] <= 1))


def foreign_share(docs: Sequence[Doc]) -> float:
    """Estimate the share of foreign sentences, from the openings of some of the Docs."""
    sample = [doc for doc in docs[:: len(docs) // _SAMPLE + 1] if len(doc)]
    openings = (sentences_around(doc[:1], sentence_starts(doc)) for doc in sample)
    return sum(map(is_foreign, openings)) / max(len(sample), 1)


def foreign_sentences(doc: Doc) -> list[list[int]]:
    """Return the characters of each sentence that `mark_foreign` found."""
    return storage.get_state(doc, _KEY) or []


def is_native(spans: Sequence[Span]) -> list[bool]:
    """Return for each span of one Doc whether it is outside the foreign sentences."""
    foreign = foreign_sentences(spans[0].doc) if spans else []
    edges = [edge for sentence in foreign for edge in sentence]
    return [bisect_right(edges, span.start_char) % 2 == 0 for span in spans]
