"""The tagger's chain agrees with an enumeration of all taggings, and its gradients are exact."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.special import softmax

from spacy_relx.learn import tagger as tagging
from spacy_relx.learn.bilou import OUTSIDE, count_tags, marginals, probable_spans, to_tags
from spacy_relx.learn.tagger import Batch, Tagged, Tokens, fit_tagger, gradients, initial_tagger

N_LABELS = 2
N_TAGS = count_tags(N_LABELS)


def span_sets(start, end):
    """Yield every set of labeled spans that do not overlap, between two positions."""
    if start == end:
        yield []
        return
    yield from span_sets(start + 1, end)
    for stop, label in product(range(start + 1, end + 1), range(N_LABELS)):
        yield from ([(start, stop, label), *rest] for rest in span_sets(stop, end))


def tags_of(spans, n_tokens):
    table = np.array(spans, int).reshape(-1, 3)
    return to_tags(table[:, :2], table[:, 2], n_tokens)


def taggings(n_tokens):
    """Return every well-formed run of tags. Its first and last spans may go on outside it."""
    runs = [tags_of(spans, n_tokens + 2)[1:-1] for spans in span_sets(0, n_tokens + 2)]
    return np.unique(runs, axis=0)


def probabilities_of(runs, scores):
    return softmax(scores[np.arange(len(scores)), runs].sum(axis=1))


def exact_marginals(scores):
    runs = taggings(len(scores))
    return np.einsum("r,rtk->tk", probabilities_of(runs, scores), np.eye(N_TAGS)[runs])


def tokens_of(words, vectors):
    """Each token has one feature, which is its word."""
    ones = np.ones(len(words), int)
    return Tokens(np.array(words, np.uint32), ones.astype("float32"), ones, vectors, 0 * ones)


@pytest.mark.parametrize("seed", range(3))
def test_marginals_are_those_of_all_well_formed_taggings(seed):
    scores = np.random.default_rng(seed).normal(0, 2, (4, N_TAGS))
    assert marginals(scores, reach=3) == pytest.approx(exact_marginals(scores))


@pytest.mark.parametrize("least", [1e-9, 0.05])
def test_a_span_is_as_probable_as_the_taggings_that_have_it(least):
    scores = np.random.default_rng(0).normal(0, 2, (5, N_TAGS))
    sets, expected = list(span_sets(0, 5)), {}
    runs = np.array([tags_of(spans, 5) for spans in sets])
    for spans, probability in zip(sets, probabilities_of(runs, scores), strict=True):
        for start, end, label in spans:
            expected.setdefault((start, end), np.zeros(N_LABELS))[label] += probability
    bounds, found = probable_spans(scores, least, reach=6)
    assert dict(zip(map(tuple, bounds.tolist()), found.tolist(), strict=True)) == {
        place: pytest.approx(each, abs=1e-8)
        for place, each in expected.items()
        if each.sum() >= least
    }


def test_extreme_scores_give_probabilities():
    scores = np.random.default_rng(0).normal(0, 1e4, (50, N_TAGS)).astype("float32")
    assert marginals(scores, reach=10).sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_gradients_agree_with_finite_differences(monkeypatch):
    for name in ("DROPOUT", "FEATURE_DROPOUT", "VECTOR_DROPOUT"):
        monkeypatch.setattr(tagging, name, 0.0)
    random = np.random.default_rng(0)
    tokens = tokens_of([5, 7, 5, 9], random.normal(size=(4, 3)))
    tags, runs = tags_of([(1, 3, 1)], 4), taggings(4)
    tagger = initial_tagger(tokens, N_TAGS, random)
    weights = [random.normal(0, 0.1, each.shape) for each in (tagger.embeddings, *tagger.layers)]

    def loss(embeddings, *layers):
        # The embeddings are read as float32, so a step must be well above that precision.
        scores = replace(tagger, embeddings=embeddings, layers=list(layers)).scores(tokens)
        scores[tags != OUTSIDE, OUTSIDE] += tagging.MISS_COST
        return -np.log(probabilities_of(runs, scores)[(runs == tags).all(axis=1)].item()) / 4

    batch = Batch(tagger.matrix(tokens), tokens.vectors, tokens.prior, tags, np.ones(4))
    first, others = gradients(replace(tagger, layers=weights[1:]), weights[0], batch, random)
    for index, gradient in enumerate([first, *others]):
        step = random.normal(0, 1e-5, gradient.shape)
        above, below = (
            loss(*weights[:index], weights[index] + sign * step, *weights[index + 1 :])
            for sign in (1, -1)
        )
        assert (gradient * step).sum() == pytest.approx((above - below) / 2, rel=0.01)


def test_it_learns_only_from_the_tags_that_are_known():
    """Word 2 is a span wherever its tag is known, and is marked as outside elsewhere.

    The tokens have no vectors, as with a base pipeline that has none.
    """
    words = np.random.default_rng(0).integers(1, 5, 2000)
    tokens, is_known = tokens_of(words, np.zeros((2000, 1))), np.arange(2000) < 300
    tags = tags_of([(i, i + 1, 1) for i in np.flatnonzero((words == 2) & is_known)], 2000)
    tagger = fit_tagger([Tagged(tokens, tags, is_known)], N_TAGS)
    bounds, probabilities = probable_spans(tagger.scores(tokens), 0.9, reach=4)
    assert bounds.tolist() == [[i, i + 1] for i in np.flatnonzero(words == 2)]
    assert (probabilities.argmax(axis=1) == 1).all()
