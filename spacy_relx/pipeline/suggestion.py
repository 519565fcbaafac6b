"""Choosing the next pairs to label, with a fitted learner or with none."""

import numpy as np
from scipy.special import expit

from ..doc.candidates import Pairs
from ..features.extractor import provided_by
from ..features.reading import remoteness
from ..learn.sampling import SHORTLIST, diverse, doubts, representatives
from ..learn.shared_view import SharedView
from .supervised import SupervisedLearner

# More pairs than this are sampled first, the close ones rather than the remote ones.
MAX_POOL = 12_000
# The remoteness at which a pair is as likely to be related as not.
EVEN_ODDS = 1.0
SHARED_WEIGHT = 0.25


def choose(learner: SupervisedLearner, pairs: Pairs, count: int) -> np.ndarray:
    """The rows of the `count` pairs that are most worth a label, the best first."""
    pairs, random = pairs.in_text_order(), np.random.default_rng(learner.seed)
    is_parsed = bool(provided_by([doc for doc in pairs.docs if len(doc) > 1], ["parser"]))
    chances = np.where(pairs.given, 1, expit(EVEN_ODDS - remoteness(pairs, is_parsed)))
    pool = np.sort(
        np.argsort(random.exponential(size=len(pairs)) / chances)[: max(MAX_POOL, count)]
    )
    if learner.state is None:
        space = learner.featurizer.fit_space(pairs[pool], learner.weights)
        vectors = learner.vectors(space, pairs[pool], "Describing pairs")
        view = SharedView.fit(vectors, space.has_role("arguments"), SHARED_WEIGHT, random)
        return pool[representatives(view.extend(vectors), chances[pool], count, learner.seed)]
    n_labeled = np.array(list(learner.label_counts.values()))
    weights = doubts(learner.probabilities(pairs[pool]), learner.state.model.outcomes, n_labeled)
    best = np.sort(np.argsort(-weights, kind="stable")[: SHORTLIST * count])
    vectors = learner.vectors(learner.state.space, pairs[pool[best]])
    points = vectors.dense if vectors.dense.size else vectors.similarity(vectors[:256])
    return pool[best[diverse(points, weights[best], count, learner.seed)]]
