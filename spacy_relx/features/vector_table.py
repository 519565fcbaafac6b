"""Reads a pipeline's table of word vectors, and recognizes it after spaCy has added to it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np
from spacy.attrs import ORTH
from spacy.vocab import Vocab
from thinc.util import to_numpy

# How `Vocab.set_vector` enlarges a table that is full.
GROWTH, MIN_GROWN_ROWS = 1.3, 100
SAMPLE_ROWS = 64


def word_vectors(vocab: Vocab, words: np.ndarray) -> np.ndarray:
    """Return the static vectors of string ids, at unit length. A word that has none gets zeros."""
    table = vocab.vectors
    if table.mode == "default" and table.attr == ORTH:
        rows = np.array([table.key2row.get(key, -1) for key in words.tolist()], np.int64)
        vectors = to_numpy(table.data[rows]) * (rows >= 0)[:, None]
    else:
        found = [to_numpy(vocab.get_vector(key)) for key in words.tolist()]
        vectors = np.array(found, np.float32).reshape(len(words), vocab.vectors_length)
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-9)[:, None]


def vector_samples(vocab: Vocab) -> Iterator[bytes]:
    """Yield some rows of the table for each size that it may have grown from, the smallest first.

    Growth leaves the earlier rows alone. So the first sample stays the same however much the table
    grows, and a sample of the whole table, as release 0.1.0 took it, remains among the others.
    """
    table = vocab.vectors.data
    sizes = [len(table)]
    while sizes[-1] > MIN_GROWN_ROWS and (rows := _rows_before(sizes[-1])):
        sizes.append(rows)
    if sizes[-1] <= MIN_GROWN_ROWS:  # such a table may have begun with a single word
        sizes.append(1)
    for size in reversed(sizes):
        yield to_numpy(table[: size : max(size // SAMPLE_ROWS, 1)]).tobytes()


def _rows_before(size: int) -> int | None:
    """Return the size of a table that grows to this one, if there is such a size."""
    least = int(size / GROWTH)
    return next((rows for rows in (least, least + 1) if int(rows * GROWTH) == size), None)


def vector_digests(vocab: Vocab) -> Iterator[str]:
    """Yield a short hash of each of the `vector_samples`."""
    return (hashlib.sha256(sample).hexdigest()[:16] for sample in vector_samples(vocab))


@contextmanager
def forgetting_vectors(vocab: Vocab) -> Iterator[None]:
    """Remove the vectors added within the block, which would give away a corpus's names."""
    vectors = vocab.vectors
    shape, n_keys = vectors.shape, len(vectors.key2row)
    try:
        yield
    finally:
        if len(vectors.key2row) > n_keys:
            for key in list(islice(vectors.key2row, n_keys, None)):
                vectors.data[vectors.key2row.pop(key)] = 0
            vectors.resize(shape)
