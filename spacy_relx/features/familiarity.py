"""Detects that a model knows nothing of the words that link a pair.

Argument types and layout alone make a pair look like the labeled ones: a person, three words of
nonsense and a firm resemble a person who works for a firm. Such a pair must get no relation.
"""

from functools import lru_cache

import numpy as np
from spacy.vocab import Vocab

from ..doc.candidates import Pairs
from ..util.arrays import is_among
from .batch import PairBatch
from .space import in_batches
from .token_table import Slots, TokenTable
from .vector_table import word_vectors

MAX_WORDS = 2000


def known_words(pairs: Pairs) -> np.ndarray | None:
    """Return the hashes of these pairs' commonest words, or None if there are no word vectors.

    Without vectors, a synonym that was never seen cannot be told from nonsense.
    """
    if not pairs.docs[0].vocab.vectors.size:
        return None
    found = [b["LOWER"][part.tokens] for b in in_batches(pairs) for part in _informative_words(b)]
    words, counts = np.unique(np.concatenate(found), return_counts=True)
    return np.sort(words[np.argsort(-counts, kind="stable")[:MAX_WORDS]])


def familiarity(pairs: Pairs, known: np.ndarray, table: TokenTable | None = None) -> np.ndarray:
    """Return for each pair how well its words are known, from 0 to 1.

    A word counts with its vector's cosine to the nearest known word. A pair has the mean of the
    content words between its arguments, or 1 if there is none. An argument that is a common noun
    is evidence too, as in "wine ... bottle", and counts instead if it is known better.
    """
    if not len(pairs):
        return np.empty(0)
    batch = PairBatch(pairs, table)
    between, nouns = _informative_words(batch)
    n_words = between.count(len(batch))
    total = np.bincount(between.rows, _nearest(batch, between, known), len(batch))
    scores = np.where(n_words, total / np.maximum(n_words, 1), 1.0)
    np.maximum.at(scores, nouns.rows, _nearest(batch, nouns, known))
    return scores


def _informative_words(batch: PairBatch) -> tuple[Slots, Slots]:
    """Return the content words between the arguments, and the arguments' common nouns."""
    last = Slots(np.arange(len(batch)).repeat(2), batch.ends.ravel() - 1)
    return (
        batch.between.where(batch.is_content[batch.between.tokens]),
        last.where(batch.has("POS", "NOUN")[last.tokens]),
    )


def _nearest(batch: PairBatch, slots: Slots, known: np.ndarray) -> np.ndarray:
    words = batch["LOWER"][slots.tokens]
    cosines, is_new = np.ones(len(words)), ~is_among(words, known)
    if distinct := sorted(set(words[is_new].tolist())):
        new = np.array(distinct, np.uint64)
        products = word_vectors(batch.vocab, new) @ _vectors_of(batch.vocab, known.tobytes()).T
        cosines[is_new] = products.max(axis=1, initial=0)[new.searchsorted(words[is_new])]
    return cosines


@lru_cache(maxsize=2)
def _vectors_of(vocab: Vocab, words: bytes) -> np.ndarray:
    """Look the known words up once, and not for every batch."""
    return word_vectors(vocab, np.frombuffer(words, np.uint64))
