"""The default learner: regress on the labels, spread over the graph, regress on the result.

The model that comes out is the mean of the two regressions. It needs neither the graph nor the
training data to label a new pair. See `outcomes` for how pairs, rows and outcomes relate.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax

from ..progress import track
from .calibration import Calibration, best_threshold
from .graph import nearest, neighbor_graph, normalize, spread
from .negatives import mine_negatives
from .outcomes import UNRELATED, Outcomes
from .ridge import LandmarkBasis, LandmarkModel, Ridge
from .shared_view import SharedView
from .vectors import Vectors, sample

UNKNOWN = -1
N_FOLDS = 5
# Calibration has two parameters, so this many held-out pairs are plenty.
ENOUGH_HELD_OUT = 1200
MAX_CONTRASTS = 200
CONTRAST_WEIGHT = 0.3
MIN_RELATED = 3
FEW_NEGATIVES = 0.08
MAX_MINED = 5
MINED_WEIGHT = 0.3
LABEL_PULL = 3.0
PRIOR_SMOOTHING = 10.0
MAX_REBALANCE = 4.0
GUESS_SHARPNESS = 12.0
SEMI = 0.5
MAX_BOOST = 1


@dataclass(frozen=True)
class PropagationSettings:
    n_neighbors: int
    alpha: float
    ridge: float
    n_landmarks: int
    shared_weight: float
    min_similarity: float
    seed: int


@dataclass(frozen=True)
class TrainingPairs:
    """vectors: two rows a pair. The other arrays have one.

    truth: an outcome, or UNKNOWN.
    weights: how much each known outcome counts.
    log_prior: (pairs, outcomes), added to the logits; -inf forbids an outcome.
    documents: pairs of one document are held out together.
    kinds: pairs of one kind have the same argument types.
    is_dev: known, but used only to calibrate.
    """

    vectors: Vectors
    truth: np.ndarray
    weights: np.ndarray
    log_prior: np.ndarray
    documents: np.ndarray
    kinds: np.ndarray
    is_dev: np.ndarray


@dataclass(frozen=True)
class PropagationModel:
    """is_example: for each landmark, whether it is a labeled, related pair."""

    outcomes: Outcomes
    shared: SharedView
    regression: LandmarkModel
    is_example: np.ndarray
    calibration: Calibration
    threshold: float
    min_similarity: float

    def predict_proba(self, vectors: Vectors, log_prior: np.ndarray) -> np.ndarray:
        """(pairs, outcomes). A pair that is near no example is unrelated."""
        outputs, nearness = self.regression.predict(self.shared.extend(vectors), self.is_example)
        probabilities = np.exp(self.calibration.log_probabilities(self.outcomes.closeness(outputs), log_prior))
        far = nearness.reshape(-1, 2).max(axis=1) < self.min_similarity
        probabilities[far] = np.eye(1, len(self.outcomes))
        return probabilities

    def log_odds(self, vectors: Vectors, log_prior: np.ndarray, column: int) -> np.ndarray:
        """Of one class for each pair, with nothing forbidden and no abstaining."""
        outputs, _ = self.regression.predict(self.shared.extend(vectors), self.is_example)
        logits = self.calibration.log_probabilities(self.outcomes.closeness(outputs), log_prior.clip(-20))
        holds = self.outcomes.members[:, column]
        return logsumexp(logits[:, holds], axis=1) - logsumexp(logits[:, ~holds], axis=1)


def fit_propagation(
    data: TrainingPairs,
    outcomes: Outcomes,
    is_argument: np.ndarray,
    is_wording: np.ndarray,
    settings: PropagationSettings,
) -> tuple[PropagationModel, np.ndarray]:
    """The model, and for each of its landmarks the row of `data.vectors`, or UNKNOWN.

    is_argument, is_wording: masks over the columns of the vectors.
    """
    random = np.random.default_rng(settings.seed)
    n_real = len(data.truth)
    taught = data.truth[~data.is_dev]
    lacks_negatives = np.sum(taught == UNRELATED) < FEW_NEGATIVES * np.sum(taught > UNRELATED)
    shared = SharedView.fit(data.vectors, is_argument, settings.shared_weight, random)
    data = _with_contrasts(data, is_wording, random)
    data = replace(data, vectors=shared.extend(data.vectors))
    landmarks = _choose_landmarks(data, settings.n_landmarks, random)
    trainer = _Trainer(data, outcomes, LandmarkBasis(data.vectors, landmarks), settings, random)
    if lacks_negatives and trainer.pool.any():
        trainer.add_mined_negatives(random)
    coefficients = trainer.coefficients(held_out=data.is_dev)
    calibration, threshold = trainer.calibrate(coefficients, len(data.truth) if lacks_negatives else n_real)
    model = PropagationModel(
        outcomes=outcomes,
        shared=shared,
        regression=trainer.basis.model(coefficients),
        is_example=data.truth[landmarks // 2] > UNRELATED,
        calibration=calibration,
        threshold=threshold,
        min_similarity=settings.min_similarity,
    )
    return model, np.where(landmarks < 2 * n_real, landmarks, UNKNOWN)


def rows_of(pairs: np.ndarray) -> np.ndarray:
    return (2 * pairs[:, None] + [0, 1]).ravel()


def _with_contrasts(
    data: TrainingPairs, is_wording: np.ndarray, random: np.random.Generator
) -> TrainingPairs:
    """Add related pairs once more, without their wording, as unrelated.

    They teach that the right types in the right places are not enough. Real unrelated pairs teach
    it better, so this is done only for argument types that have next to none.
    """
    related, unrelated = (data.truth > UNRELATED) & ~data.is_dev, (data.truth == UNRELATED) & ~data.is_dev
    n_related = np.bincount(data.kinds, related)
    is_needed = np.bincount(data.kinds, unrelated) < FEW_NEGATIVES * n_related
    if unrelated.any():
        is_needed &= n_related >= MIN_RELATED
    chosen = np.flatnonzero(related & is_needed[data.kinds] & is_wording.any())
    chosen = sample(chosen, MAX_CONTRASTS, random)
    again = np.r_[np.arange(len(data.truth)), chosen]
    return TrainingPairs(
        Vectors.concatenate([data.vectors, data.vectors[rows_of(chosen)].without(is_wording)]),
        np.r_[data.truth, np.full(len(chosen), UNRELATED)],
        np.r_[data.weights, data.weights[chosen] * CONTRAST_WEIGHT],
        data.log_prior[again],
        data.documents[again],
        data.kinds[again],
        data.is_dev[again],
    )


def _choose_landmarks(data: TrainingPairs, count: int, random: np.random.Generator) -> np.ndarray:
    """Rows drawn from each outcome in turn, so that rare ones are kept, and then from the pool."""
    rows = random.permutation(rows_of(np.flatnonzero(~data.is_dev)))
    truth = data.truth[rows // 2]
    turn = np.empty(len(rows))
    for outcome in np.unique(truth):
        members = truth == outcome
        turn[members] = np.arange(members.sum()) / np.sqrt(members.sum())
    return np.sort(rows[np.lexsort((turn, truth == UNKNOWN))[:count]])


class _Trainer:
    """Fits on any subset of the labels, reusing the basis and the graph."""

    def __init__(
        self,
        data: TrainingPairs,
        outcomes: Outcomes,
        basis: LandmarkBasis,
        settings: PropagationSettings,
        random: np.random.Generator,
    ) -> None:
        self.data, self.outcomes, self.basis, self.settings = data, outcomes, basis, settings
        self.folds = _folds(data, random)
        self.pool = data.truth == UNKNOWN
        self.truth, self.weights = data.truth.copy(), np.where(self.pool, 0, data.weights)
        if self.pool.any():
            self.graph = self._graph()
            everything = np.where(self.pool, 1, self.weights) * ~data.is_dev
            self.ridge_on_all = Ridge(basis, np.repeat(everything, 2), settings.ridge)

    def coefficients(self, held_out: np.ndarray) -> np.ndarray:
        weights = self.weights * ~held_out
        known = np.eye(len(self.outcomes), dtype=np.float32)[self.truth] * (weights > 0)[:, None]
        ridge = Ridge(self.basis, np.repeat(weights, 2), self.settings.ridge)
        from_labels = ridge.solve(self.outcomes.targets(known))
        if not self.pool.any():
            return from_labels
        guesses = softmax(GUESS_SHARPNESS * self._closeness(from_labels) + self.data.log_prior, axis=1)
        propagated = self._propagate(guesses, known, weights)
        return (1 - SEMI) * from_labels + SEMI * self.ridge_on_all.solve(self.outcomes.targets(propagated))

    def calibrate(self, coefficients: np.ndarray, n_real: int) -> tuple[Calibration, float]:
        """On the dev pairs if there are any, or else by cross-validation."""
        scored, closeness = self.data.is_dev.copy(), self._closeness(coefficients)
        for fold in track(range(0 if scored.any() else N_FOLDS), "Calibrating", "folds"):
            held_out = (self.folds == fold) & (self.weights > 0)
            taught = self.truth[(self.weights > 0) & ~held_out]
            fair = held_out & np.isin(self.truth, np.r_[taught, self.outcomes.mirror[taught]])
            if fair.any() and scored.sum() < ENOUGH_HELD_OUT:
                closeness[fair] = self._closeness(self.coefficients(held_out))[fair]
                scored |= fair
        scored[n_real:] = False
        closeness, log_prior = closeness[scored], self.data.log_prior[scored]
        calibration = Calibration.fit(closeness, log_prior, self.truth[scored], self.weights[scored])
        return calibration, best_threshold(np.exp(calibration.log_probabilities(closeness, log_prior)))

    def _closeness(self, coefficients: np.ndarray) -> np.ndarray:
        return self.outcomes.closeness(self.basis.outputs(coefficients))

    def add_mined_negatives(self, random: np.random.Generator) -> None:
        positives = np.flatnonzero((self.truth > UNRELATED) & ~self.data.is_dev)
        pool = np.flatnonzero(self.pool)
        mined = mine_negatives(self.basis, positives, pool, self.folds, self.settings.ridge)
        mined = sample(mined, MAX_MINED * len(positives), random)
        self.truth[mined], self.weights[mined] = UNRELATED, MINED_WEIGHT

    def _graph(self) -> csr_array:
        """Neighbours are searched for each pair's first row, and mirrored for its second."""
        vectors = self.data.vectors
        neighbors, similarities = nearest(
            vectors, np.arange(0, len(vectors), 2), self.settings.n_neighbors
        )
        neighbors = np.stack([neighbors, neighbors ^ 1], axis=1).reshape(len(vectors), -1)
        return normalize(neighbor_graph(neighbors, np.repeat(similarities, 2, axis=0)))

    def _propagate(self, guesses: np.ndarray, known: np.ndarray, weights: np.ndarray) -> np.ndarray:
        labeled = (weights > 0)[:, None]
        counts = np.bincount(self.truth[self.weights > 0], self.weights[self.weights > 0], len(self.outcomes))
        prior = (counts + counts[self.outcomes.mirror])[1:]
        self.related_share = 1 - counts[0] / counts.sum()
        prior = prior + 2 * PRIOR_SMOOTHING * (prior > 0) * (self.outcomes.shares[1:].sum(axis=1) == 1)
        seeds = np.where(labeled, LABEL_PULL * weights[:, None] * known, self._rebalanced(guesses, prior))
        values = spread(self.graph, self.outcomes.both_ways(seeds), self.settings.alpha)[0::2]
        values = (values**2 + 1e-12) * np.isfinite(self.data.log_prior)
        values = self._rebalanced(values / values.sum(axis=1, keepdims=True), prior)
        return np.where(labeled, known, values)

    def _rebalanced(self, probabilities: np.ndarray, prior: np.ndarray) -> np.ndarray:
        """Shift the pool's relations towards the prior, so that no label swallows the others.

        Each pair stays as related as it was: raw text has fewer relations than the sentences that
        people choose to label. The shift is bounded, as the pool may also differ in its mix.
        """
        boost = 1.0
        for _ in range(8 if MAX_BOOST > 1 else 0):
            p = probabilities[self.pool, 1:].sum(axis=1)
            share = np.mean(boost * p / (boost * p + 1 - p))
            boost = np.clip(boost * self.related_share / share * (1 - share) / (1 - self.related_share), 1 / MAX_BOOST, MAX_BOOST)
        probabilities = probabilities * np.r_[1, np.full(len(prior), boost)]
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        related = probabilities[:, 1:] + 1e-12
        mass = related.sum(axis=1, keepdims=True)
        factors, mirror = np.ones(len(prior)), self.outcomes.mirror[1:] - 1
        shifted = related
        for _ in range(8):
            shares = shifted[self.pool].sum(axis=0)
            shares = shares + shares[mirror]
            factors *= (prior / max(prior.sum(), 1e-12)) / (shares / shares.sum())
            factors = factors.clip(1 / MAX_REBALANCE, MAX_REBALANCE)
            shifted = related * factors
            shifted *= mass / shifted.sum(axis=1, keepdims=True)
        return np.hstack([probabilities[:, :1], shifted]).astype(np.float32)


def _folds(data: TrainingPairs, random: np.random.Generator) -> np.ndarray:
    """By document, or by runs of pairs where the labels are in a few long documents."""
    units = data.documents
    labeled = np.unique(units[data.truth != UNKNOWN])
    if len(labeled) < N_FOLDS:
        units = np.arange(len(units)) // 4
        labeled = np.unique(units[data.truth != UNKNOWN])
    fold_of_unit = random.integers(N_FOLDS, size=units.max() + 1)
    fold_of_unit[random.permutation(labeled)] = np.arange(len(labeled)) % N_FOLDS
    return fold_of_unit[units]
