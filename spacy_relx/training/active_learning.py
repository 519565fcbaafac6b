"""Chooses the next pairs to label, with a fitted learner or with none."""

from functools import partial

import numpy as np
import scipy

from ..doc.candidates import Pairs
from ..features.extractor import are_parsed
from ..features.pair_syntax import distance_penalty
from ..learn.projections import cca_projection
from ..learn.sampling import Placed, draw, representatives, uncertainty, worth_asking
from ..pipeline.feature_based import FeatureBasedComponent

# More pairs than this are sampled first, the close ones rather than the remote ones.
MAX_POOL = 12_000
# The `distance_penalty` at which a pair is as likely to be related as not.
EVEN_ODDS = 1.0
CCA_WEIGHT = 0.25


def choose(learner: FeatureBasedComponent, pairs: Pairs, count: int) -> np.ndarray:
    """Return the rows of the `count` pairs that are most worth a label, the best first."""
    pairs, random = pairs.in_text_order(), np.random.default_rng(learner.seed)
    chances = chances_of(pairs, distance_penalty(pairs, are_parsed(pairs.docs)))
    drawn = draw(chances, random)[: max(MAX_POOL, count)]
    pool = np.sort(drawn)
    if learner.state is None:
        space = learner.featurizer.fit_space(pairs[pool], learner.weights)
        vectors = learner.vectors(space, pairs[pool], "Describing pairs")
        projection = cca_projection(vectors, space.has_role("arguments"), CCA_WEIGHT, random)
        return pool[representatives(projection.extend(vectors), chances[pool], count, learner.seed)]
    probabilities, n_labeled = learner.probabilities(pairs[pool]), [*learner.label_counts.values()]
    weights = uncertainty(probabilities, learner.state.model.outcomes, np.array(n_labeled))
    uncertain, new = worth_asking(
        pool,
        weights,
        drawn[~pairs.given[drawn]],
        partial(_placed, learner, pairs),
        count,
        learner.seed,
    )
    return np.r_[uncertain, new]


def chances_of(pairs: Pairs, distances: np.ndarray) -> np.ndarray:
    """Return each pair's chance of being related at all, going by its `distance_penalty`."""
    return np.where(pairs.given, 1, scipy.special.expit(EVEN_ODDS - distances))


def _placed(learner: FeatureBasedComponent, pairs: Pairs, rows: np.ndarray) -> Placed:
    state = learner.state
    vectors = learner.vectors(state.space, pairs[rows])
    is_labeled = np.array([example is not None for example in state.examples], bool)
    nearness = state.model.similarities(vectors).max(axis=1, where=is_labeled, initial=0)
    return vectors.dense if vectors.dense.size else vectors.similarity(vectors[:256]), nearness
