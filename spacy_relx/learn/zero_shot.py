"""From weak evidence for each relation to labels: corrected by the graph, and checked by a judge.

A *cell* is a relation in one reading of a pair. The evidence ranks all cells, but only against each
other, so it would give a relation that the text lacks its nearest pairs. The judge answers in
absolute terms, but is too slow to ask about more than a few.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.special import expit, softmax

from .graph import spread
from .label_powerset import UNRELATED
from .neighbors import pair_graph
from .ridge import kernel
from .training_pairs import UNKNOWN
from .vectors import Vectors

N_NEIGHBORS, ALPHA = 15, 0.9
SHARPNESS = 2.5
# The evidence says little of direction, so a given head has a start of this many z-scores.
HEAD_START = 6.0
# The remoteness at which a pair counts half towards the z-scores.
HALF_WEIGHT = 2.3
N_ROUNDS = 4
# A verdict runs from -1 to 1: it is the tanh of the judge's log-odds over this.
SCALE = 4.0
# The verdict to expect: in general, for each z-score, and for each unit of remoteness.
USUAL_TREND, PRIOR_PRECISION, NOISE = np.array([-0.2, 0.25, -0.2]), 20.0, 1.0
# How much a belief counts: in being asked about, and in the choice for a given pair.
FOCUS, BELIEF_WEIGHT = 3.0, 20.0
# Below this belief, a pair is unrelated even if the judge was not asked.
SURELY_UNRELATED = -0.6

#: From readings and relations to the log-odds that each relation holds.
Judge = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Clues:
    """evidence: kinds of it, each with a weight. Like `is_allowed`, each is (2 × pairs, relations).

    head_first: for a given pair, whether its earlier argument was listed first.
    remoteness: -inf for a pair that was given, and so is taken to be related.
    """

    evidence: list[tuple[float, np.ndarray]]
    is_allowed: np.ndarray
    head_first: np.ndarray
    distance_penalty: np.ndarray


def standardized(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each column's z-scores, among the rows that have weight in it."""
    weights = np.broadcast_to(weights, scores.shape) + 1e-9
    centred = scores - np.average(scores, axis=0, weights=weights)
    return centred / np.sqrt(np.average(centred**2, axis=0, weights=weights) + 1e-9)


def seed_labels(
    vectors: Vectors, clues: Clues, judge: Judge, n_checks: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, which has two rows of `vectors`: a class or UNKNOWN, and how sure that is."""
    hunches, is_given = _hunches(vectors, clues), np.isinf(clues.distance_penalty)
    given, distance = (np.repeat(each, 2)[:, None] for each in (is_given, clues.distance_penalty))
    trend = np.stack(np.broadcast_arrays(1.0, hunches, np.where(given, 0, distance)), axis=-1)
    is_as_given = np.c_[clues.head_first, ~clues.head_first].reshape(-1, 1)

    def by_pair(cells: np.ndarray) -> np.ndarray:
        return np.where(clues.is_allowed, cells, -1e3).reshape(len(is_given), -1)

    def choices(beliefs: np.ndarray) -> np.ndarray:
        """For pairs that have some relation, where it is no matter how strict each claim is."""
        usual = np.average(beliefs, axis=0, weights=clues.is_allowed * is_as_given + 1e-9)
        odds = SHARPNESS * (hunches + HEAD_START * is_as_given) + BELIEF_WEIGHT * (beliefs - usual)
        return softmax(by_pair(odds), axis=1)

    verdicts, beliefs = np.full(hunches.shape, np.nan), trend @ USUAL_TREND
    for count in np.diff(np.linspace(0, n_checks, N_ROUNDS + 1, dtype=int)):
        chances = np.where(
            given, choices(beliefs).reshape(beliefs.shape) ** 0.25, expit(FOCUS * beliefs)
        )
        if len((cells := _draw(chances, clues.is_allowed & np.isnan(verdicts), count, random))[0]):
            verdicts[cells] = np.tanh(judge(*cells) / SCALE)
            beliefs = _beliefs(vectors, trend, verdicts)

    chosen, rows = choices(beliefs), np.arange(len(is_given))
    is_checked = ~np.isnan(verdicts)
    beliefs = by_pair(np.where(is_checked, verdicts, beliefs))
    best = np.where(is_given, chosen.argmax(axis=1), beliefs.argmax(axis=1))
    belief, is_checked = beliefs[rows, best], is_checked.reshape(beliefs.shape)[rows, best]
    is_related = np.where(is_given, belief > -1e3, is_checked & (belief > 0))
    classes = np.select([is_related, belief < SURELY_UNRELATED], [1 + best, UNRELATED], UNKNOWN)
    return classes, np.where(is_given, chosen.max(axis=1), (1 + abs(belief).clip(max=1)) / 2)


def _hunches(vectors: Vectors, clues: Clues) -> np.ndarray:
    """For each cell, the z-score of all its evidence and that of its neighbours."""
    weights = clues.is_allowed * np.repeat(expit(HALF_WEIGHT - clues.distance_penalty), 2)[:, None]
    scores = np.sum(
        [weight * standardized(each, weights) for weight, each in clues.evidence], axis=0
    )
    graph = pair_graph(vectors, min(N_NEIGHBORS, round(len(clues.distance_penalty) ** 0.5 / 2)))
    scores = spread(graph, scores * weights, ALPHA) / spread(graph, weights, ALPHA).clip(1e-9)
    return standardized(scores, weights)


def _draw(
    chances: np.ndarray, is_open: np.ndarray, count: int, random: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """Open cells by their chances, with more than their share for the rare relations."""
    chances = chances * is_open + 1e-12
    turns = random.exponential(size=chances.shape) * np.sqrt(chances.sum(axis=0)) / chances
    order = np.argsort(np.where(is_open, turns, np.inf), axis=None)
    return np.unravel_index(order[: min(count, is_open.sum())], chances.shape)


def _beliefs(vectors: Vectors, trend: np.ndarray, verdicts: np.ndarray) -> np.ndarray:
    """The verdict to expect of every cell: a Gaussian process for each relation, about a trend."""
    is_asked = ~np.isnan(verdicts)
    seen = trend[is_asked]
    slopes = linalg.solve(
        seen.T @ seen + PRIOR_PRECISION * np.eye(3),
        seen.T @ verdicts[is_asked] + PRIOR_PRECISION * USUAL_TREND,
    )
    beliefs = trend @ slopes
    for relation, rows in enumerate(map(np.flatnonzero, is_asked.T)):
        if len(rows):
            asked = vectors[rows]
            covariances = np.concatenate([kernel(b.similarity(asked)) for b in vectors.blocks()])
            surprises = verdicts[rows, relation] - beliefs[rows, relation]
            gram = covariances[rows] + NOISE * np.eye(len(rows))
            beliefs[:, relation] += covariances @ linalg.solve(gram, surprises)
    return beliefs
