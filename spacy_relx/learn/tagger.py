"""A sequence tagger: a window network (Collobert et al., 2011) under the chain of `bilou`.

A token's embedding is the sum of its sparse features' embeddings and a projection of its dense
vector. One hidden layer reads it with its neighbours', and scores the token's tags.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..util.arrays import is_among, running_totals
from ..util.progress import track
from .bilou import OUTSIDE, marginals

WIDTH, N_HIDDEN, MAX_FEATURES = 128, 128, 50_000
#: The score that is added to the tag that a token has been given beforehand.
PRIOR = 1.0
#: How much more it costs in training to miss a span than to find a false one, in nats for each
#: token. This is the recall-oriented softmax margin of Mohit et al. (2012).
MISS_COST = 1.5
#: The standard deviation that each dimension of the dense vectors is scaled to.
VECTOR_SCALE = 0.3
DROPOUT, FEATURE_DROPOUT, VECTOR_DROPOUT = 0.3, 0.2, 0.4
LEARN_RATE, EMBEDDING_LEARN_RATE = 3e-3, 0.1
#: A batch has this many runs of so many tokens.
N_RUNS, RUN_LENGTH = 16, 32
#: A small corpus gets more epochs until it has had `ENOUGH_UPDATES`, and a large one gets fewer.
EPOCHS, MAX_EPOCHS, ENOUGH_UPDATES, MAX_UPDATES = 6, 40, 150, 3000
_TRAINING_REACH = 4


class Tokens(NamedTuple):
    """Holds what the tagger reads of a sequence.

    features, values: the hashes of all the tokens' sparse features, and their values.
    counts: (tokens,), how many of those each token has.
    vectors: (tokens, dimensions).
    prior: (tokens,), the tags that the tagger starts out from.
    """

    features: np.ndarray
    values: np.ndarray
    counts: np.ndarray
    vectors: np.ndarray
    prior: np.ndarray


class Tagged(NamedTuple):
    """Holds a sequence to learn from.

    weights: (tokens,), which are 1 where the tag was labeled, less where it was guessed, and 0
        where it is unknown.
    """

    tokens: Tokens
    tags: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class Tagger:
    """Holds the weights of a tagger.

    features: the sorted hashes of the features that have a row in `embeddings`.
    mean, scale: standardize the dense vectors.
    layers: the projection of those vectors, then the hidden and output layers' weights and biases.
    """

    features: np.ndarray
    embeddings: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    layers: list[np.ndarray]

    def scores(self, tokens: Tokens) -> np.ndarray:
        """Return the log-potential of each token's tags, with the shape (tokens, tags)."""
        used, features = _used_columns(self.matrix(tokens))
        embeddings = self.embeddings[used].astype(np.float32)
        embedded = features @ embeddings + self.standardized(tokens.vectors) @ self.layers[0]
        return self.tag_scores(self.hidden(_windows(embedded)), tokens.prior)

    def matrix(self, tokens: Tokens) -> csr_array:
        """Return the values of the features that it knows, with the shape (tokens, features)."""
        is_known = is_among(tokens.features, self.features)
        columns = self.features.searchsorted(tokens.features[is_known])
        offsets = running_totals(is_known)[running_totals(tokens.counts)]
        shape = len(tokens.counts), len(self.features)
        return csr_array((tokens.values[is_known], columns, offsets), shape)

    def standardized(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors.astype(np.float32) - self.mean) * self.scale

    def hidden(self, windows: np.ndarray) -> np.ndarray:
        return np.maximum(windows @ self.layers[1] + self.layers[2], 0)

    def tag_scores(self, hidden: np.ndarray, prior: np.ndarray) -> np.ndarray:
        scores = hidden @ self.layers[3] + self.layers[4]
        scores[np.arange(len(scores)), prior] += PRIOR
        return scores


def fit_tagger(sequences: Sequence[Tagged], n_tags: int, seed: int = 0) -> Tagger:
    """Fit a tagger by stochastic gradient descent on the likelihood of the known tags.

    The layers are updated by Adam. The embeddings start at zero and are updated by Adagrad, which
    needs to touch only the rows of a batch. Both rates fall to zero over the second half.
    """
    random, data = np.random.default_rng(seed), _joined(sequences)
    tagger = initial_tagger(data.tokens, n_tags, random)
    matrix, n_tokens = tagger.matrix(data.tokens), len(data.tags)
    per_epoch = ceil(n_tokens / (N_RUNS * RUN_LENGTH))
    n_updates = max(EPOCHS * per_epoch, min(MAX_EPOCHS * per_epoch, ENOUGH_UPDATES))
    n_updates = min(n_updates, MAX_UPDATES)
    moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in tagger.layers]
    squares = np.full(len(tagger.features), 1e-8, np.float32)
    batches = enumerate(islice(_batches(n_tokens, random), n_updates), 1)
    for step, (rows, is_inner) in track(batches, "Learning the mentions", "batches", n_updates):
        used, features = _used_columns(matrix[rows])
        vectors, prior = data.tokens.vectors[rows], data.tokens.prior[rows]
        batch = Batch(features, vectors, prior, data.tags[rows], data.weights[rows] * is_inner)
        d_embeddings, d_layers = gradients(tagger, tagger.embeddings[used], batch, random)
        decay = min(1, 2 * (1 - (step - 1) / n_updates))
        rate = LEARN_RATE * decay * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for layer, gradient, (first, second) in zip(tagger.layers, d_layers, moments, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            layer -= rate * first / (np.sqrt(second) + 1e-8)
        squares[used] += np.einsum("ij,ij->i", d_embeddings, d_embeddings) / WIDTH
        rates = EMBEDDING_LEARN_RATE * decay / np.sqrt(squares[used])
        tagger.embeddings[used] -= rates[:, None] * d_embeddings
    return replace(tagger, embeddings=tagger.embeddings.astype(np.float16))


def initial_tagger(tokens: Tokens, n_tags: int, random: np.random.Generator) -> Tagger:
    """Return an untrained tagger, which knows the commonest features of these tokens."""
    hashes, counts = np.unique(tokens.features, return_counts=True)
    features = np.sort(hashes[np.argsort(-counts, kind="stable")[:MAX_FEATURES]])
    sample = tokens.vectors[:: 1 + len(tokens.vectors) // 5000].astype(np.float32)
    # A dimension that hardly varies in a small corpus may vary in other text.
    spread = sample.std(axis=0)
    scale = VECTOR_SCALE / np.maximum(spread, max(spread.mean() / 2, 1e-3))
    layers = [
        random.normal(0, 0.02, (len(scale), WIDTH)),
        random.normal(0, (3 * WIDTH) ** -0.5, (3 * WIDTH, N_HIDDEN)),
        # Without vectors all inputs start at zero, where a unit with no bias has no gradient.
        np.full(N_HIDDEN, 0.01),
        random.normal(0, 0.03, (N_HIDDEN, n_tags)),
        np.zeros(n_tags),
    ]
    embeddings = np.zeros((len(features), WIDTH), np.float32)
    layers = [layer.astype(np.float32) for layer in layers]
    return Tagger(features, embeddings, sample.mean(axis=0), scale, layers)


class Batch(NamedTuple):
    """Holds the rows of one update. `features` has a column for each feature that they have."""

    features: csr_array
    vectors: np.ndarray
    prior: np.ndarray
    tags: np.ndarray
    weights: np.ndarray


def gradients(
    tagger: Tagger, embeddings: np.ndarray, batch: Batch, random: np.random.Generator
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return the gradients of a batch's mean loss, for its embeddings and for the layers."""

    def dropout(shape: tuple[int, ...], rate: float) -> np.ndarray:
        return (random.integers(0, 256, shape, np.uint8) >= 256 * rate) / np.float32(1 - rate)

    # A feature is also dropped from the whole batch, which makes its word stand for an unseen one.
    features, n_rows = batch.features.copy(), len(batch.tags)
    features.data *= dropout(features.data.shape, DROPOUT)
    features.data *= dropout((len(embeddings),), FEATURE_DROPOUT)[features.indices]
    vectors = tagger.standardized(batch.vectors) * dropout(batch.vectors.shape, VECTOR_DROPOUT)
    kept_inputs, kept_units = (dropout((n_rows, n), DROPOUT) for n in (WIDTH, N_HIDDEN))
    windows = _windows((features @ embeddings + vectors @ tagger.layers[0]) * kept_inputs)
    hidden = tagger.hidden(windows) * kept_units
    scores = tagger.tag_scores(hidden, batch.prior)
    # A guessed tag has had this margin already, and a second one would compound it.
    scores[(batch.tags != OUTSIDE) & (batch.weights == 1), OUTSIDE] += MISS_COST

    d_scores = marginals(scores, _TRAINING_REACH)
    d_scores[np.arange(n_rows), batch.tags] -= 1
    # Numbers that are too small to matter would become subnormal, and those are slow.
    d_scores *= batch.weights[:, None] * (np.abs(d_scores) > 1e-6) / n_rows
    d_hidden = (d_scores @ tagger.layers[3].T) * kept_units * (hidden > 0)
    d_before, d_inputs, d_after = np.hsplit(d_hidden @ tagger.layers[1].T, 3)
    d_inputs[:-1] += d_before[1:]
    d_inputs[1:] += d_after[:-1]
    d_inputs = d_inputs * kept_inputs
    return features.T @ d_inputs, [
        vectors.T @ d_inputs,
        *(windows.T @ d_hidden, d_hidden.sum(axis=0)),
        *(hidden.T @ d_scores, d_scores.sum(axis=0)),
    ]


def _windows(embedded: np.ndarray) -> np.ndarray:
    """Return each row between the one before it and the one after it."""
    blank = np.zeros((1, embedded.shape[1]), embedded.dtype)
    padded = np.concatenate([blank, embedded, blank])
    return np.hstack([padded[:-2], embedded, padded[2:]])


def _used_columns(matrix: csr_array) -> tuple[np.ndarray, csr_array]:
    """Return the columns that have an entry, and the matrix with those alone."""
    used, columns = np.unique(matrix.indices, return_inverse=True)
    return used, csr_array((matrix.data, columns, matrix.indptr), (matrix.shape[0], len(used)))


def _joined(sequences: Sequence[Tagged]) -> Tagged:
    tokens, tags, weights = zip(*sequences, strict=True)
    parts = map(np.concatenate, zip(*tokens, strict=True))
    return Tagged(Tokens(*parts), np.concatenate(tags), np.concatenate(weights, dtype=np.float32))


def _batches(n_tokens: int, random: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the rows of random runs of tokens, and whether each is more than a run's context."""
    offsets = np.arange(-1, RUN_LENGTH + 1)
    is_inner = (offsets >= 0) & (offsets < RUN_LENGTH)
    while True:
        runs = random.permutation(np.arange(0, n_tokens, RUN_LENGTH)) + random.integers(RUN_LENGTH)
        for starts in np.array_split(runs, ceil(len(runs) / N_RUNS)):
            yield (starts[:, None] + offsets).ravel() % n_tokens, np.tile(is_inner, len(starts))
