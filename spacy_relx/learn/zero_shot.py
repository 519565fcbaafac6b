"""Zero-shot labels: weak scores for each relation are smoothed on the graph, and then checked.

A *cell* is one relation for one directed pair, so most arrays are (2 × pairs, relations). The
scores rank all cells, but only against each other, so they would give a relation that the text
lacks its nearest pairs. A *judge*, such as an entailment model, answers in absolute terms, but is
too slow to ask about more than a few cells. Gaussian process regression predicts its verdicts on
the rest.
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

# The graph on which the scores are smoothed, and the share that comes from the neighbours.
N_NEIGHBORS, ALPHA = 15, 0.9
# The distance penalty at which a pair counts half towards the z-scores.
HALF_WEIGHT_PENALTY = 2.3
# The judge is asked in so many rounds, each guided by the verdicts so far.
N_ROUNDS = 4
# A verdict runs from -1 to 1: it is the tanh of the judge's log-odds over this.
VERDICT_SCALE = 4.0
# The prior of a verdict's linear trend: its intercept, and its slopes in z-score and in distance.
PRIOR_MEAN, PRIOR_PRECISION = np.array([-0.2, 0.25, -0.2]), 20.0
NOISE_VARIANCE = 1.0
# How strongly the cells with a high expected verdict are preferred for asking.
SAMPLING_SHARPNESS = 3.0
# What a z-score and an expected verdict count for, in the softmax over a given pair's classes.
SCORE_WEIGHT, VERDICT_WEIGHT = 2.5, 20.0
# The scores say little of direction, so the given direction gains this many z-scores.
GIVEN_DIRECTION_BONUS = 6.0
# Below this expected verdict, a pair is unrelated even if the judge was not asked.
SURELY_UNRELATED = -0.6
# The value of a cell that the schema forbids.
_FORBIDDEN = -1e3

#: From rows of directed pairs, and a relation for each, to the log-odds that the relation holds.
Judge = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class ZeroShotEvidence:
    """Holds what is known of some pairs before the judge is asked.

    scores: each type of evidence with its weight, as a (2 × pairs, relations) array on any scale.
    is_allowed: boolean (2 × pairs, relations), whether the schema allows the cell.
    head_first: boolean (pairs,), whether a given pair's earlier mention was listed as the head.
    distance_penalty: (pairs,). It is -inf for a pair that was given, and so is taken to be related.
    """

    scores: list[tuple[float, np.ndarray]]
    is_allowed: np.ndarray
    head_first: np.ndarray
    distance_penalty: np.ndarray

    @property
    def is_given(self) -> np.ndarray:
        return np.isinf(self.distance_penalty)

    def by_pair(self, cells: np.ndarray) -> np.ndarray:
        """Reshape cells to (pairs, 2 × relations), where no forbidden cell can be the greatest."""
        return np.where(self.is_allowed, cells, _FORBIDDEN).reshape(len(self.head_first), -1)


def zero_shot_labels(
    vectors: Vectors,
    evidence: ZeroShotEvidence,
    judge: Judge,
    n_checks: int,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each pair's class column or UNKNOWN, and the probability of that. Both are (pairs,).

    vectors: two rows for each pair, the first with its earlier mention as the head.
    n_checks: how many cells the judge is asked about.
    """
    scores = _smoothed_scores(vectors, evidence)
    is_given = np.repeat(evidence.is_given, 2)[:, None]
    distances = np.where(is_given, 0, np.repeat(evidence.distance_penalty, 2)[:, None])
    covariates = np.stack(np.broadcast_arrays(1.0, scores, distances), axis=-1)

    verdicts, expected = np.full(scores.shape, np.nan), covariates @ PRIOR_MEAN
    for count in np.diff(np.linspace(0, n_checks, N_ROUNDS + 1, dtype=int)):
        if_given = _class_probabilities(evidence, scores, expected).reshape(scores.shape) ** 0.25
        chances = np.where(is_given, if_given, expit(SAMPLING_SHARPNESS * expected))
        cells = _sample_cells(chances, evidence.is_allowed & np.isnan(verdicts), count, random)
        if len(cells[0]):
            verdicts[cells] = np.tanh(judge(*cells) / VERDICT_SCALE)
            expected = _expected_verdicts(vectors, covariates, verdicts)
    return _decide(evidence, _class_probabilities(evidence, scores, expected), verdicts, expected)


def _smoothed_scores(vectors: Vectors, evidence: ZeroShotEvidence) -> np.ndarray:
    """Return for each cell the z-score of all its evidence and that of its neighbours."""
    closeness = expit(HALF_WEIGHT_PENALTY - evidence.distance_penalty)
    weights = evidence.is_allowed * np.repeat(closeness, 2)[:, None]
    scores = np.sum([weight * _z_scores(own, weights) for weight, own in evidence.scores], axis=0)
    graph = pair_graph(vectors, min(N_NEIGHBORS, round(len(closeness) ** 0.5 / 2)))
    scores = spread(graph, scores * weights, ALPHA) / spread(graph, weights, ALPHA).clip(1e-9)
    return _z_scores(scores, weights)


def _z_scores(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Standardize each column by its weighted mean and variance."""
    weights = np.broadcast_to(weights, scores.shape) + 1e-9
    centred = scores - np.average(scores, axis=0, weights=weights)
    return centred / np.sqrt(np.average(centred**2, axis=0, weights=weights) + 1e-9)


def _class_probabilities(
    evidence: ZeroShotEvidence, scores: np.ndarray, expected: np.ndarray
) -> np.ndarray:
    """Return (pairs, 2 × relations) probabilities, supposing that each pair has some relation.

    Each relation's verdicts are centred, so that it does not matter how strict its claim is.
    """
    is_as_given = np.c_[evidence.head_first, ~evidence.head_first].reshape(-1, 1)
    mean = np.average(expected, axis=0, weights=evidence.is_allowed * is_as_given + 1e-9)
    logits = SCORE_WEIGHT * (scores + GIVEN_DIRECTION_BONUS * is_as_given)
    return softmax(evidence.by_pair(logits + VERDICT_WEIGHT * (expected - mean)), axis=1)


def _sample_cells(
    chances: np.ndarray, is_open: np.ndarray, count: int, random: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """Return the rows and columns of open cells, drawn by their chances without replacement.

    A rare relation gets more than its share of them.
    """
    chances = chances * is_open + 1e-12
    turns = random.exponential(size=chances.shape) * np.sqrt(chances.sum(axis=0)) / chances
    order = np.argsort(np.where(is_open, turns, np.inf), axis=None)
    return np.unravel_index(order[: min(count, is_open.sum())], chances.shape)


def _expected_verdicts(
    vectors: Vectors, covariates: np.ndarray, verdicts: np.ndarray
) -> np.ndarray:
    """Predict every cell's verdict: a linear trend, plus a Gaussian process for each relation.

    covariates: (2 × pairs, relations, 3), the inputs of the trend.
    verdicts: (2 × pairs, relations), NaN where the judge has not been asked.
    """
    is_asked = ~np.isnan(verdicts)
    seen = covariates[is_asked]
    slopes = linalg.solve(
        seen.T @ seen + PRIOR_PRECISION * np.eye(3),
        seen.T @ verdicts[is_asked] + PRIOR_PRECISION * PRIOR_MEAN,
    )
    expected = covariates @ slopes
    for relation, rows in enumerate(map(np.flatnonzero, is_asked.T)):
        if len(rows):
            asked = vectors[rows]
            covariances = np.concatenate([kernel(b.similarity(asked)) for b in vectors.blocks()])
            residuals = verdicts[rows, relation] - expected[rows, relation]
            gram = covariances[rows] + NOISE_VARIANCE * np.eye(len(rows))
            expected[:, relation] += covariances @ linalg.solve(gram, residuals)
    return expected


def _decide(
    evidence: ZeroShotEvidence, if_related: np.ndarray, verdicts: np.ndarray, expected: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give a given pair its likeliest class, and any other only one that the judge confirmed."""
    is_given, is_asked = evidence.is_given, ~np.isnan(verdicts)
    values = evidence.by_pair(np.where(is_asked, verdicts, expected))
    best = np.where(is_given, if_related.argmax(axis=1), values.argmax(axis=1))
    rows = np.arange(len(best))
    value, was_asked = values[rows, best], is_asked.reshape(values.shape)[rows, best]
    is_related = np.where(is_given, value > _FORBIDDEN, was_asked & (value > 0))
    classes = np.select([is_related, value < SURELY_UNRELATED], [1 + best, UNRELATED], UNKNOWN)
    return classes, np.where(is_given, if_related.max(axis=1), (1 + abs(value).clip(max=1)) / 2)
