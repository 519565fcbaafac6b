"""Choosing the next pairs to label, with a fitted learner or with none."""

import numpy as np
from scipy.special import expit

from ..doc.candidates import Pairs
from ..features.extractor import are_parsed
from ..features.reading import remoteness
from ..learn.classification import ClassifierModel
from ..learn.sampling import SHORTLIST, diverse, doubts, representatives
from ..learn.views import shared_view
from .supervised import SupervisedLearner

# More pairs than this are sampled first, the close ones rather than the remote ones.
MAX_POOL = 12_000
# The remoteness at which a pair is as likely to be related as not.
EVEN_ODDS = 1.0
SHARED_WEIGHT = 0.25
EXPLORING_SHARE = 0.3


def choose(learner: SupervisedLearner, pairs: Pairs, count: int) -> np.ndarray:
    """The rows of the `count` pairs that are most worth a label, the best first."""
    pairs, random = pairs.in_text_order(), np.random.default_rng(learner.seed)
    is_parsed = are_parsed(pairs.docs)
    chances = np.where(pairs.given, 1, expit(EVEN_ODDS - remoteness(pairs, is_parsed)))
    drawn = np.argsort(random.exponential(size=len(pairs)) / chances)[: max(MAX_POOL, count)]
    pool = np.sort(drawn)
    if learner.state is None:
        space = learner.featurizer.fit_space(pairs[pool], learner.weights)
        vectors = learner.vectors(space, pairs[pool], "Describing pairs")
        view = shared_view(vectors, space.has_role("arguments"), SHARED_WEIGHT, random)
        return pool[representatives(view.extend(vectors), chances[pool], count, learner.seed)]
    probabilities, n_labeled = learner.probabilities(pairs[pool]), [*learner.label_counts.values()]
    weights = doubts(probabilities, learner.state.model.outcomes, np.array(n_labeled))
    # Relations that have no label yet, and wordings that are wrongly trusted, raise no doubt.
    found = drawn[~pairs.given[drawn]][: SHORTLIST * count]
    n_new = min(int(EXPLORING_SHARE * count), len(found))
    new = found[_varied(learner, pairs[found], None, n_new)]
    weights[np.isin(pool, new)] = -1
    doubtful = np.sort(
        np.argsort(-weights, kind="stable")[: min(SHORTLIST * count, len(pool) - n_new)]
    )
    return np.r_[
        pool[doubtful[_varied(learner, pairs[pool[doubtful]], weights[doubtful], count - n_new)]],
        new,
    ]


def _varied(
    learner: SupervisedLearner, pairs: Pairs, weights: np.ndarray | None, count: int
) -> np.ndarray:
    """Rows that have much weight and are unlike each other. By default, unfamiliar ones have it."""
    if not count or not len(pairs):
        return np.empty(0, int)
    state = learner.state
    vectors = learner.vectors(state.space, pairs)
    if weights is None:
        weights = np.ones(len(pairs))
        if not isinstance(state.model, ClassifierModel):
            is_labeled = np.array([example is not None for example in state.examples])
            nearness = state.model.similarities(vectors).max(axis=1, where=is_labeled, initial=0)
            weights = (1 - nearness).clip(0) ** 2
    points = vectors.dense if vectors.dense.size else vectors.similarity(vectors[:256])
    return diverse(points, weights, count, learner.seed)
