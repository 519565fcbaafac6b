"""The feature groups that a frozen masked language model gives."""

from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from ..doc.candidates import Pairs
from ..doc.sentences import sentence_starts, sentences_around
from ..encoder.prompts import BACKWARD, BETWEEN, FIRST, FORWARD, SECOND, PairInContext
from .batch import PairBatch
from .registry import feature_group

# Words of a sentence beyond this many from the pair would be windowed away anyway.
MAX_CONTEXT = 160

_encodings: WeakKeyDictionary[PairBatch, np.ndarray] = WeakKeyDictionary()


@feature_group("encoded_mask", needs=["encoder"], role="wording", dimensions=128)
def encoded_mask(batch: PairBatch) -> np.ndarray:
    """What the model would put in "first [MASK] second", after the sentence."""
    return _vector(batch, FORWARD, BACKWARD)


@feature_group("encoded_first", needs=["encoder"], role="arguments")
def encoded_first(batch: PairBatch) -> np.ndarray:
    """The first argument, in its sentence."""
    return _vector(batch, FIRST, SECOND)


@feature_group("encoded_second", needs=["encoder"], role="arguments")
def encoded_second(batch: PairBatch) -> np.ndarray:
    """The second argument, in its sentence."""
    return _vector(batch, SECOND, FIRST)


@feature_group("encoded_between", needs=["encoder"], role="wording")
def encoded_between(batch: PairBatch) -> np.ndarray:
    """The words between the arguments, in their sentence."""
    return _vector(batch, BETWEEN, BETWEEN)


def questions(pairs: Pairs) -> list[PairInContext]:
    """Each pair in text order, with the sentences that it stands in."""
    starts, found = cache(sentence_starts), []
    text_of = cache(lambda doc, start, end: doc[start:end].text)
    pairs = pairs.in_text_order()
    for first, second in map(pairs.spans, range(len(pairs))):
        doc, end = first.doc, max(first.end, second.end)
        whole = sentences_around(doc[first.start : end], starts(doc))
        start = max(whole.start, first.start - MAX_CONTEXT)
        text, offset = text_of(doc, start, min(whole.end, end + MAX_CONTEXT)), doc[start].idx
        one, other = (
            (span.start_char - offset, span.end_char - offset) for span in (first, second)
        )
        found.append(PairInContext(text, one, other))
    return found


def _vector(batch: PairBatch, in_text_order: int, reversed: int) -> np.ndarray:
    if batch not in _encodings:
        _encodings[batch] = batch.encoder(questions(batch.pairs))
    return _encodings[batch][
        np.arange(len(batch)), np.where(batch.reversed, reversed, in_text_order)
    ]
