"""From weak evidence for each relation to labels, corrected by the graph."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from .graph import spread
from .outcomes import UNRELATED
from .propagation import mirrored_graph
from .training_pairs import UNKNOWN
from .vectors import Vectors

N_NEIGHBORS, ALPHA = 15, 0.9
SHARPNESS = 2.5
# The evidence says little of direction, so the likely head has a start of this many z-scores.
HEAD_START = 3.0
# Among all pairs of a sentence: the log-odds of a relation, and what evidence and distance add.
BIAS, EVIDENCE_WEIGHT, DISTANCE_WEIGHT = 2.3, 1.0, 1.2
# Z-scores put some pairs on top whatever the text. A linking word's cosine is an absolute check.
KEYWORD_WEIGHT, FITTING_KEYWORD = 5.0, 0.3
SURELY_RELATED, SURELY_UNRELATED = 0.55, 0.35


@dataclass(frozen=True)
class Clues:
    """evidence: kinds of it, each with a weight. Like `is_allowed`, each is (2 × pairs, relations).

    keywords: (pairs, relations), the cosine of the words that link the two; NaN if there are none.
    head_first: whether the earlier argument looks like the head.
    remoteness: -inf for a pair that was given, and so is taken to be related.
    """

    evidence: list[tuple[float, np.ndarray]]
    is_allowed: np.ndarray
    keywords: np.ndarray
    head_first: np.ndarray
    remoteness: np.ndarray


def standardized(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each column's z-scores, among the rows that have weight in it."""
    weights = np.broadcast_to(weights, scores.shape) + 1e-9
    centred = scores - np.average(scores, axis=0, weights=weights)
    return centred / np.sqrt(np.average(centred**2, axis=0, weights=weights) + 1e-9)


def seed_labels(vectors: Vectors, clues: Clues) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, which has two rows of `vectors`: a class or UNKNOWN, and how sure that is."""
    n_pairs, n_relations = clues.keywords.shape
    weights = clues.is_allowed * np.repeat(expit(BIAS - clues.remoteness), 2)[:, None]
    scores = np.sum(
        [weight * standardized(each, weights) for weight, each in clues.evidence], axis=0
    )
    graph = mirrored_graph(vectors, min(N_NEIGHBORS, round(n_pairs**0.5 / 2)))
    scores = spread(graph, scores * weights, ALPHA) / spread(graph, weights, ALPHA).clip(1e-9)
    scores = np.where(clues.is_allowed, standardized(scores, weights), -1e3).reshape(n_pairs, -1)

    starts = HEAD_START * np.repeat(np.c_[clues.head_first, ~clues.head_first], n_relations, axis=1)
    rows, best = np.arange(n_pairs), (scores + starts).argmax(axis=1)
    keyword = np.nan_to_num(clues.keywords[rows, best % n_relations] - FITTING_KEYWORD)
    odds = BIAS + EVIDENCE_WEIGHT * scores[rows, best] + KEYWORD_WEIGHT * keyword
    related = expit(odds - DISTANCE_WEIGHT * clues.remoteness) * (scores[rows, best] > -1e3)
    is_sure = [related >= SURELY_RELATED, related <= SURELY_UNRELATED]
    classes = np.select(is_sure, [1 + best, UNRELATED], UNKNOWN)
    choice = softmax(SHARPNESS * (scores + starts), axis=1).max(axis=1)
    return classes, np.where(classes == UNRELATED, 1 - related, related * choice)
