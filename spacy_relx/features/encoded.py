"""Defines the feature groups that come from a frozen masked language model."""

from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from ..doc.candidates import Pairs
from ..doc.sentences import sentence_starts, sentences_around
from ..encoder.prompts import BACKWARD, BETWEEN, FIRST, FORWARD, SECOND, PairInContext
from .batch import PairBatch
from .registry import feature_group

# The encoder's window would cut off any words further from the pair than this.
MAX_CONTEXT = 160

_encodings: WeakKeyDictionary[PairBatch, np.ndarray] = WeakKeyDictionary()


@feature_group("encoded_mask", needs=["encoder"], role="wording", dimensions=128)
def encoded_mask(batch: PairBatch) -> np.ndarray:
    """Return the vector of the mask in "first [MASK] second", which follows the sentence."""
    return _select_vectors(batch, FORWARD, BACKWARD)


@feature_group("encoded_first", needs=["encoder"], role="arguments")
def encoded_first(batch: PairBatch) -> np.ndarray:
    """Return the contextual vector of the first argument."""
    return _select_vectors(batch, FIRST, SECOND)


@feature_group("encoded_second", needs=["encoder"], role="arguments")
def encoded_second(batch: PairBatch) -> np.ndarray:
    """Return the contextual vector of the second argument."""
    return _select_vectors(batch, SECOND, FIRST)


@feature_group("encoded_between", needs=["encoder"], role="wording")
def encoded_between(batch: PairBatch) -> np.ndarray:
    """Return the contextual vector of the words between the arguments."""
    return _select_vectors(batch, BETWEEN, BETWEEN)


def pairs_in_context(pairs: Pairs) -> list[PairInContext]:
    """Return each pair as the encoder takes it: in text order, with the sentences around it."""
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


def _select_vectors(batch: PairBatch, if_in_order: int, if_reversed: int) -> np.ndarray:
    """Return one of the encoder's vectors for each pair: (n_pairs, width).

    The encoder runs once for a batch, and sees each pair in text order. Which of its vectors is
    wanted therefore depends on whether the pair's first argument is the later one.
    """
    if batch not in _encodings:
        _encodings[batch] = batch.encoder(pairs_in_context(batch.pairs))
    wanted = np.where(batch.reversed, if_reversed, if_in_order)
    return _encodings[batch][np.arange(len(batch)), wanted]
