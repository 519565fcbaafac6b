import numpy as np
import pytest
from spacy.vectors import Vectors
from spacy.vocab import Vocab

from spacy_relx.features.vector_table import forgetting_vectors, vector_digests


def vocab_of(n_rows, seed=0):
    vocab = Vocab()
    data = np.random.default_rng(seed).standard_normal((n_rows, 4), "f4")
    vocab.vectors = Vectors(data=data, keys=[f"w{n}" for n in range(n_rows)])
    return vocab


def grow(vocab, n_words):
    for number in range(n_words):
        vocab.set_vector(f"merged {number}", np.ones(4, "f4"))


@pytest.mark.parametrize("n_rows", [3, 77, 90, 100, 101, 500, 777, 1000])
def test_a_grown_table_is_recognized_and_another_is_not(n_rows):
    digest = next(vector_digests(vocab := vocab_of(n_rows)))
    grow(vocab, 2 * n_rows)
    assert len(vocab.vectors) > n_rows
    assert digest in vector_digests(vocab)
    assert digest not in vector_digests(vocab_of(n_rows, seed=1))


@pytest.mark.parametrize("n_rows", [3, 77, 90, 100, 101, 500])
def test_added_vectors_are_forgotten(n_rows):
    vocab = vocab_of(n_rows)
    before = vocab.vectors.to_bytes(exclude=["strings"])
    with forgetting_vectors(vocab):
        grow(vocab, 2 * n_rows)
        digest = next(vector_digests(vocab))
    assert vocab.vectors.to_bytes(exclude=["strings"]) == before
    assert digest in vector_digests(vocab)
