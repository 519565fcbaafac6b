"""Self-training by a committee whose members each see a random subset of the features."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from ..config.ranges import Count, CountOrZero, Fraction
from ..util.progress import track
from .training_pairs import UNKNOWN
from .vectors import Vectors

#: Trains on vectors, their known classes and their weights, and predicts a class for every row.
Voter = Callable[[Vectors, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Bootstrap:
    """Labels, in rounds, the pairs on which a committee agrees most (Zhang, 2004).

    rounds: 0 turns it off.
    batch: how many unlabeled pairs each round labels.
    projections: the number of classifiers in the committee.
    keep: the probability that a classifier sees a given feature.
    """

    rounds: CountOrZero = 0
    batch: Count = 100
    projections: Count = 10
    keep: Fraction = 0.5

    def grow(
        self,
        vectors: Vectors,
        truth: np.ndarray,
        weights: np.ndarray,
        vote: Voter,
        random: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the classes and the weights, (rows,) each, with the newly labeled rows added."""
        truth, weights = truth.copy(), weights.copy()
        shares = np.bincount(truth[truth != UNKNOWN])
        for _ in track(range(self.rounds), "Bootstrapping", "rounds") if self.rounds else ():
            if not len(pool := random.permutation(np.flatnonzero(truth == UNKNOWN))):
                break
            votes = np.zeros((len(pool), truth.max() + 1))
            for _ in range(self.projections):
                view = vectors.without(random.random(vectors.n_columns) >= self.keep)
                votes[np.arange(len(pool)), vote(view, truth, weights)[pool]] += 1
            entropy = scipy.special.entr(votes / self.projections).sum(axis=1).round(9)
            adopted = _by_agreement(votes.argmax(axis=1), entropy, shares)[: self.batch]
            truth[pool[adopted]], weights[pool[adopted]] = votes[adopted].argmax(axis=1), 1
        return truth, weights


def _by_agreement(classes: np.ndarray, entropy: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Order the rows by rising entropy. Ties alternate between classes, by their `shares`.

    Most votes are unanimous, so the most frequent class would otherwise take every place.
    """
    order, turn = np.argsort(entropy, kind="stable"), np.empty(len(classes))
    for each in np.unique(classes):
        members = order[classes[order] == each]
        turn[members] = (np.arange(len(members)) + 0.5) / max(shares[each], 1)
    return np.lexsort((turn, entropy))
