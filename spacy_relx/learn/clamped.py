"""Propagates labels as Chen et al. (2006) did: with Gaussian weights, and labels held fixed."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..config.ranges import Count, Positive
from .calibration import observed_threshold
from .graph import clamp, neighbor_graph
from .label_powerset import UNRELATED, LabelPowerset
from .models import FitResult, OutOfFold, PairModel
from .negatives import lacks_negatives, with_negatives
from .neighbors import nearest
from .training_pairs import UNKNOWN, TrainingPairs
from .vectors import Vectors, sample

WIDTH_SAMPLE = 1500
DECISIVE, MAX_POWER = 0.7, 64


@dataclass(frozen=True)
class Balance:
    """Gives each class its share of the labels (after Zhu et al., 2003).

    Far from the labels all nodes have nearly the same values, and the commonest class would win
    everywhere. So they are first raised to a power that makes them decisive.
    """

    power: float
    factors: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, shares: np.ndarray) -> "Balance":
        """Find the power and the factors that give each class its share.

        values: (nodes, outcomes), of all nodes, so the factors stay near 1 if most are labeled.
        shares: (outcomes,), each outcome's share of the labels.
        """
        values, balance = values[values.any(axis=1)], cls(1.0, np.ones(len(shares)))
        while True:
            for _ in range(12):
                mass = (balanced := balance(values)).mean(axis=0)
                factors = balance.factors * (shares + 1e-9) / (mass + 1e-9)
                balance = cls(balance.power, factors / factors.max())
            if balanced.max(axis=1).mean() >= DECISIVE or balance.power >= MAX_POWER:
                return balance
            balance = cls(2 * balance.power, balance.factors**2)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        scaled = (values / values.max(axis=1, keepdims=True).clip(1e-30)).astype(float)
        scaled = scaled**self.power * self.factors
        return scaled / scaled.sum(axis=1, keepdims=True).clip(1e-300)


@dataclass(frozen=True)
class NeighborModel(PairModel):
    """Gives a new pair what it would get as one more node: the weighted mean of its neighbours.

    values: (nodes, outcomes). pull: how much each node counts, which is less for a hub.
    balance: None takes the likeliest outcome as it is.
    """

    outcomes: LabelPowerset
    nodes: Vectors
    values: np.ndarray
    pull: np.ndarray
    balance: Balance | None
    sigma: float
    n_neighbors: int | None
    threshold: float

    def similarities(self, vectors: Vectors) -> np.ndarray:
        return vectors.similarity(self.nodes)

    def predict_proba(self, vectors: Vectors, log_prior: np.ndarray) -> np.ndarray:
        means = np.concatenate([self._means(block) for block in vectors.blocks(256)])
        return _decided(means, self.balance, log_prior)

    def _means(self, vectors: Vectors) -> np.ndarray:
        similarities = self.similarities(vectors)
        # Rounded, so that ties are the same ties in any batch.
        similarities = similarities.round(5)
        weights = gaussian(similarities, self.sigma) * self.pull
        if self.n_neighbors and self.n_neighbors < len(self.nodes):
            least = np.partition(similarities, -self.n_neighbors)[:, -self.n_neighbors, None]
            weights *= (similarities >= least) & (similarities > 0)
        return weights @ self.values


@dataclass(frozen=True)
class Clamped:
    """The method `clamped` of `label_propagation_rel`, with its settings.

    n_neighbors: of each node; None joins all nodes, as the paper does.

    width: σ, as a multiple of the mean distance between labeled pairs of different classes.
    rebalance: give the classes the labels' shares, and learn a threshold. The paper does neither.
    seen_types_only: a relation can hold only between the types that it was seen with.
    """

    n_neighbors: Count | None = 10
    width: Positive = 1.0
    rebalance: bool = True
    seen_types_only: bool = True

    def fit(self, given: TrainingPairs, outcomes: LabelPowerset, seed: int) -> FitResult:
        """Propagate the labels over the graph of these pairs, which become the model's nodes."""
        random = np.random.default_rng(seed)
        folds = given.folds(random)
        data = with_negatives(given, folds, random)
        is_seed = (data.truth != UNKNOWN) & ~data.is_dev
        chosen = sample(np.flatnonzero(is_seed), WIDTH_SAMPLE, random)
        sigma = self.width * distance_between_classes(data.vectors[chosen], data.truth[chosen])
        graph = self.graph(data.vectors, sigma)
        known = data.one_hot(len(outcomes))

        def propagate(seeds: np.ndarray) -> tuple[np.ndarray, Balance | None]:
            values = clamp(graph, known, seeds).astype(np.float32)
            shares = np.average(known[seeds], axis=0, weights=data.weights[seeds])
            return values, Balance.fit(
                values * np.isfinite(data.log_prior), shares
            ) if self.rebalance else None

        is_scored, probabilities = np.zeros(len(data), bool), np.zeros(known.shape)
        splits = data.held_out(folds, np.arange(len(outcomes))) if self.rebalance else ()
        for held_out, scored in splits:
            decided = _decided(*propagate(is_seed & ~held_out), data.log_prior)
            probabilities[scored] = decided[scored]
            is_scored |= scored
        held = OutOfFold(np.flatnonzero(is_scored), probabilities[is_scored], data.truth[is_scored])
        threshold = observed_threshold(held.probabilities, held.truth, lacks_negatives(given))
        values, balance = propagate(is_seed)
        kept = np.flatnonzero(~data.is_dev)
        model = NeighborModel(
            outcomes=outcomes,
            nodes=data.vectors[kept],
            values=values[kept],
            pull=(1 / np.where((degrees := graph.sum(axis=0)) > 0, degrees, 1))[kept],
            balance=balance,
            sigma=sigma,
            n_neighbors=self.n_neighbors,
            threshold=threshold if self.rebalance else 0.0,
        )
        return FitResult(model, kept, held)

    def graph(self, vectors: Vectors, sigma: float) -> csr_array | np.ndarray:
        """Return the affinities of the rows: sparse, or dense if every pair of rows is joined."""
        if self.n_neighbors is None:
            return gaussian(gram := vectors.gram(), sigma, out=gram)
        neighbors, similarities = nearest(vectors, np.arange(len(vectors)), self.n_neighbors)
        return neighbor_graph(
            neighbors, gaussian(similarities, sigma) * (similarities > 0), power=1
        )


def gaussian(similarities: np.ndarray, sigma: float, out: np.ndarray | None = None) -> np.ndarray:
    """Return exp(-d²/σ²), where the distance d is 1 less the similarity."""
    values = np.subtract(1, similarities, out=out)
    values *= values
    values /= -(sigma**2)
    return np.exp(values.clip(-60, out=values), out=values)


def distance_between_classes(vectors: Vectors, classes: np.ndarray) -> float:
    """Return the mean distance between rows of different classes, or 1 if there is none."""
    distances = 1 - vectors.gram()[classes[:, None] != classes]
    return float(distances.mean()) if distances.sum() > 1e-3 else 1.0


def _decided(values: np.ndarray, balance: Balance | None, log_prior: np.ndarray) -> np.ndarray:
    """Turn propagated values into probabilities. A pair that no label reaches is unrelated."""
    values = values * np.isfinite(log_prior)
    values = balance(values) if balance else values
    is_unrelated = ~values.any(axis=1) if balance else values.argmax(axis=1) == UNRELATED
    values[is_unrelated] = np.eye(1, values.shape[1])
    return values / values.sum(axis=1, keepdims=True)
