"""The default learner: regress on the labels, spread over the graph, regress on the result.

The model that comes out is the mean of the two regressions. It needs neither the graph nor the
training data to label a new pair. See `outcomes` for how pairs, rows and outcomes relate.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax

from .calibration import Calibration, best_threshold
from .crowd import Crowd, Guesser
from .graph import spread
from .label_powerset import LabelPowerset
from .negatives import add_synthetic_negatives, lacks_negatives, with_mined_negatives
from .neighbors import Sketch, pair_graph
from .projections import Projection, cca_projection, diffusion_projection
from .ridge import LandmarkBasis, LandmarkModel, Ridge
from .training_pairs import N_FOLDS, N_SPARED_FOLDS, UNKNOWN, TrainingPairs
from .vectors import Vectors

GUESS_SHARPNESS = 12.0
# In the graph, a label counts as much as this many guesses.
LABEL_PULL = 3.0
# A few labels say little of how common each relation is, so each gets this many more.
PRIOR_SMOOTHING = 20.0
MAX_REBALANCE = 4.0
# The diffusion view has half its weight at this many related pairs, and is left out when light.
HALF_DIFFUSION, MIN_DIFFUSION = 150, 0.1
CLOSE_CALL, ODDS_MARGIN, MIN_HOPELESS = 0.75, 0.25, 200


@dataclass(frozen=True)
class PropagationSettings:
    n_neighbors: int
    alpha: float
    ridge: float
    n_landmarks: int
    shared_weight: float
    diffusion_weight: float
    min_similarity: float
    seed: int


@dataclass(frozen=True)
class PropagationModel:
    """is_example: for each landmark, whether it is a labeled, related pair.

    least_odds: a pair whose prior gives lower log-odds is taken not to reach the threshold.
    """

    outcomes: LabelPowerset
    views: list[Projection]
    regression: LandmarkModel
    is_example: np.ndarray
    calibration: Calibration
    threshold: float
    min_similarity: float
    least_odds: float | None = None

    def passes_prior(self, log_prior: np.ndarray) -> np.ndarray:
        """Whether a pair's features are worth computing."""
        least = -np.inf if self.least_odds is None else self.least_odds
        return _prior_odds(log_prior) > least

    def predict_proba(self, vectors: Vectors, log_prior: np.ndarray) -> np.ndarray:
        """(pairs, outcomes). A pair that is near no example is unrelated."""
        logs, nearness = self._log_probabilities(vectors, log_prior)
        probabilities = np.exp(logs)
        probabilities[nearness < self.min_similarity] = np.eye(1, len(self.outcomes))
        return probabilities

    def log_odds(self, vectors: Vectors, log_prior: np.ndarray, column: int) -> np.ndarray:
        """Of one class for each pair, with nothing forbidden and no abstaining."""
        log_prior = np.broadcast_to(log_prior.clip(-20), (len(vectors) // 2, len(self.outcomes)))
        logs, _ = self._log_probabilities(vectors, log_prior)
        holds = self.outcomes.members[:, column]
        return logsumexp(logs[:, holds], axis=1) - logsumexp(logs[:, ~holds], axis=1)

    def similarities(self, vectors: Vectors) -> np.ndarray:
        """Of each row to each of the rows that the model keeps."""
        return self._extended(vectors).similarity(self.regression.landmarks)

    def _extended(self, vectors: Vectors) -> Vectors:
        for view in self.views:
            vectors = view.extend(vectors)
        return vectors

    def _log_probabilities(
        self, vectors: Vectors, log_prior: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        outputs, nearness = self.regression.predict(self._extended(vectors), self.is_example)
        logs = self.calibration.log_probabilities(
            self.outcomes.decision_function(outputs), log_prior
        )
        return logs, nearness.reshape(-1, 2).max(axis=1)


def fit_propagation(
    given: TrainingPairs,
    outcomes: LabelPowerset,
    is_argument: np.ndarray,
    is_wording: np.ndarray,
    settings: PropagationSettings,
    shared: Projection | None = None,
) -> tuple[PropagationModel, np.ndarray]:
    """The model, and for each of its landmarks the given pair that it is a row of, or UNKNOWN.

    is_argument, is_wording: masks over the columns of the vectors.
    shared: the shared view, if it was learned before, from more pairs than these.
    """
    random = np.random.default_rng(settings.seed)
    views = [shared or cca_projection(given.vectors, is_argument, settings.shared_weight, random)]
    data = add_synthetic_negatives(given, is_wording, random)
    data = replace(data, vectors=views[0].extend(data.vectors))
    is_pool, is_real = data.truth == UNKNOWN, np.arange(len(data)) < len(given)
    graph = pair_graph(data.vectors, settings.n_neighbors) if is_pool.any() else None
    # Among all the pairs of a sentence, the graph's regions are little but types and layout.
    n_related, share = int(data.is_related.sum()), float(np.mean(is_pool & data.is_given))
    weight = settings.diffusion_weight * share / (1 + n_related / HALF_DIFFUSION)
    if graph is not None and weight > MIN_DIFFUSION:
        views.append(diffusion_projection(data.vectors, graph, weight, random))
        data = replace(data, vectors=views[1].extend(data.vectors))
    folds = data.folds(random)
    landmarks = data.landmarks(settings.n_landmarks, folds, random)
    basis = LandmarkBasis(data.vectors, landmarks)
    if made_up_negatives := lacks_negatives(given):
        data = with_mined_negatives(data, basis, folds, random)

    trainer = _Trainer(data, is_pool, views, outcomes, basis, graph, settings)
    coefficients = trainer.coefficients(held_out=data.is_dev, crowd=given.crowd)
    if data.is_dev.any():
        scored, closeness = data.is_dev, trainer.closeness(coefficients)
    else:
        scored, closeness = trainer.cross_validate(folds)
    scored = scored & (is_real | made_up_negatives)
    closeness, log_prior = closeness[scored], data.log_prior[scored]
    calibration = Calibration.fit(
        closeness, log_prior, data.truth[scored], data.natural_weights(scored)
    )
    probabilities = np.exp(calibration.log_probabilities(closeness, log_prior))
    threshold = best_threshold(probabilities, wary=not data.is_given[data.is_related].all())
    fitted = calibration.log_probabilities(trainer.closeness(coefficients), data.log_prior)
    is_close = (np.exp(fitted[:, 0]) < 1 - threshold * CLOSE_CALL) | data.is_related
    model = PropagationModel(
        outcomes=outcomes,
        views=views,
        regression=basis.model(coefficients),
        is_example=data.is_related[landmarks // 2],
        calibration=calibration,
        threshold=threshold,
        min_similarity=settings.min_similarity,
        least_odds=_least_odds(_prior_odds(data.log_prior)[is_real], is_close[is_real]),
    )
    return model, np.where(is_real[landmarks // 2], landmarks // 2, UNKNOWN)


def _prior_odds(log_prior: np.ndarray) -> np.ndarray:
    return log_prior[:, 1:].max(axis=1) - log_prior[:, 0].clip(-1e3)


def _least_odds(odds: np.ndarray, is_close: np.ndarray) -> float | None:
    """Below those of every pair that came close to the threshold, if many pairs bear that out."""
    least = float(odds.min(where=is_close & np.isfinite(odds), initial=0)) - ODDS_MARGIN
    return least if np.sum(np.isfinite(odds) & (odds < least)) >= MIN_HOPELESS else None


class _Trainer:
    """Fits on any subset of the labels, reusing the basis and the graph."""

    def __init__(
        self,
        data: TrainingPairs,
        is_pool: np.ndarray,
        views: list[Projection],
        outcomes: LabelPowerset,
        basis: LandmarkBasis,
        graph: csr_array | None,
        settings: PropagationSettings,
    ) -> None:
        self.data, self.is_pool, self.views, self.outcomes = data, is_pool, views, outcomes
        self.basis, self.graph, self.settings = basis, graph, settings
        if graph is not None:
            self.ridge_on_all = self._ridge(np.where(is_pool, 1, data.weights) * ~data.is_dev)

    def coefficients(self, held_out: np.ndarray, crowd: Crowd | None = None) -> np.ndarray:
        weights = self.data.weights * ~held_out
        known = np.eye(len(self.outcomes), dtype=np.float32)[self.data.truth]
        from_labels = self._ridge(weights).solve(self.outcomes.targets(known))
        if self.graph is None:
            return from_labels
        logits = GUESS_SHARPNESS * self.closeness(from_labels) + self.data.log_prior
        graph, is_pool = self.graph, self.is_pool
        if crowd:
            vectors, regression = self.data.vectors, self.basis.model(from_labels)
            guesser = Guesser(self.views, Sketch.fit(vectors), regression, self.outcomes)
            graph, more = crowd.join(vectors, guesser, self.settings.n_neighbors, GUESS_SHARPNESS)
            logits, is_pool = (
                np.vstack([logits, more], dtype=more.dtype),
                np.r_[is_pool, np.ones(len(more), bool)],
            )
        guesses = self._rebalanced(softmax(logits, axis=1), is_pool)
        propagated = self._propagate(graph, guesses, known, weights[:, None])
        from_graph = self.ridge_on_all.solve(self.outcomes.targets(propagated), steps=2)
        return (from_labels + from_graph) / 2

    def closeness(self, coefficients: np.ndarray) -> np.ndarray:
        return self.outcomes.decision_function(self.basis.outputs(coefficients))

    def cross_validate(self, folds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which pairs were held out, and their closeness."""
        n_known = np.sum(self.data.truth != UNKNOWN)
        n_folds = N_FOLDS if 2 * n_known <= self.settings.n_landmarks else N_SPARED_FOLDS
        scored, closeness = np.zeros(len(folds), bool), np.zeros((len(folds), len(self.outcomes)))
        for held_out, fair in self.data.held_out(folds, self.outcomes.mirror, n_folds):
            closeness[fair] = self.closeness(self.coefficients(held_out))[fair]
            scored |= fair
        return scored, closeness

    def _ridge(self, weights: np.ndarray) -> Ridge:
        return Ridge(self.basis, np.repeat(weights, 2), self.settings.ridge)

    def _propagate(
        self, graph: csr_array, seeds: np.ndarray, known: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """seeds: a guess for each pair of the graph. Those of `data` come first."""
        own = slice(len(known))
        seeds[own] = np.where(weights > 0, LABEL_PULL * weights * known, seeds[own])
        values = spread(graph, self.outcomes.both_ways(seeds), self.settings.alpha)[0::2][own]
        sharpened = (values**2 + 1e-12) * np.isfinite(self.data.log_prior)
        sharpened /= sharpened.sum(axis=1, keepdims=True)
        return np.where(weights > 0, known, self._rebalanced(sharpened, self.is_pool))

    def _rebalanced(self, probabilities: np.ndarray, is_pool: np.ndarray) -> np.ndarray:
        """Shift the pool's relations towards the labels' mix, so that none swallows the others.

        Each pair stays as related as it was: raw text has fewer relations than the sentences that
        people choose to label. The shift is bounded, as the pool may also differ in its mix.
        """
        data, mirror = self.data, self.outcomes.mirror[1:] - 1
        counts = np.bincount(
            data.truth[data.is_related] - 1, data.weights[data.is_related], len(mirror)
        )
        is_single_label = self.outcomes.shares[1:].sum(axis=1) == 1
        prior = counts + counts[mirror] + PRIOR_SMOOTHING * is_single_label
        shifted = related = probabilities[:, 1:] + 1e-12
        mass, factors = related.sum(axis=1, keepdims=True), np.ones(len(prior))
        for _ in range(8):
            shares = is_pool.astype(shifted.dtype) @ shifted
            shares = shares + shares[mirror]
            factors *= (prior / prior.sum()) / (shares / shares.sum())
            factors = factors.clip(1 / MAX_REBALANCE, MAX_REBALANCE)
            shifted = related * factors.astype(related.dtype)
            shifted *= mass / shifted.sum(axis=1, keepdims=True)
        return np.hstack([probabilities[:, :1], shifted]).astype(np.float32)
