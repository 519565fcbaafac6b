"""The sentences of a Doc that are in another language than its pipeline's."""

from collections.abc import Sequence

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
    if len(mentions) < 2:
        return
    starts = sentence_starts(doc)
    ends = np.append(starts[1:], len(doc))
    homes = np.searchsorted(starts, [mention.start for mention in mentions], side="right") - 1
    is_busy = np.bincount(homes, minlength=len(starts)) > 1
    is_doubtful = ~has_own_stop_words(doc, starts, ends)

    def foreign_among(is_tested: np.ndarray) -> list[list[int]]:
        edges = zip(starts[is_tested].tolist(), ends[is_tested].tolist(), strict=True)
        found = filter(is_foreign, (doc[start:end] for start, end in edges if start < end))
        return [[sentence.start_char, sentence.end_char] for sentence in found]

    if found := foreign_among(is_doubtful & is_busy):
        storage.set_state(doc, _KEY, sorted(found + foreign_among(is_doubtful & ~is_busy)))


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
    edges = np.ravel(foreign_sentences(spans[0].doc) if spans else [])
    places = np.searchsorted(edges, [span.start_char for span in spans], side="right")
    return (places % 2 == 0).tolist()
