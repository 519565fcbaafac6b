"""Chooses the questions of a review with a quick model that is refitted after every answer.

The model is the default learner without its graph step. Whatever does not depend on the labels is
computed once, for a bounded pool of pairs, so that a fit takes a fraction of a second.
"""

import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ..doc.schema import Schema
from ..features.priors import Prior
from ..features.space import FeatureSpace
from ..labeling.label_matrix import LabelMatrix
from ..labeling.labels import Label, Labels
from ..learn.projections import Projection, cca_projection
from ..learn.propagation import PropagationClassifier
from ..learn.propagation_model import PropagationModel
from ..learn.sampling import Placed, draw, representatives, uncertainty, worth_asking
from ..learn.vectors import Vectors
from ..pipeline.propagation import LabelPropagation
from .catalog import Catalog

POOL_PAIRS = 6000
MAX_LANDMARKS = 800
N_TYPICAL, N_CHOSEN = 60, 12
# One question in this many is about an unfamiliar pair, and not an uncertain one.
EXPLORATION_PERIOD = 4

#: Why a pair is asked about. The page has a sentence for each but "chosen", the user's own pick.
Reason = Literal["typical", "doubtful", "unfamiliar", "described", "alike", "outdated", "chosen"]


@dataclass(frozen=True)
class FittedModel:
    """Holds one fit of the active learner, with the labels that it was fitted on.

    rows: the catalog row of each of the `labels`.
    names: the relations, in the order of the model's columns.
    """

    rows: np.ndarray
    labels: Sequence[Label]
    names: Sequence[str]
    model: PropagationModel
    prior: Prior
    schema: Schema


class ActiveLearner:
    """Fits a quick model on the answers, and picks the pairs whose labels would help it most.

    earlier: the active learner of the previous catalog, whose feature space is reused.

    Its attribute `drawn` holds all listed rows, in a random order that favours close pairs. `pool`
    holds the first `POOL_PAIRS` of them, sorted; the model chooses among those.
    """

    def __init__(
        self, learner: LabelPropagation, catalog: Catalog, earlier: "ActiveLearner | None" = None
    ) -> None:
        self.learner, self.catalog = learner, catalog
        random = np.random.default_rng(learner.seed)
        order = draw(catalog.chances, random)
        self.drawn = order[catalog.is_learnable[order]]
        self.pool = np.sort(self.drawn[:POOL_PAIRS])
        directed_pairs = catalog.pairs[self.pool].both_ways()
        self.space: FeatureSpace = (
            earlier.space
            if earlier
            else learner.featurizer.fit_space(directed_pairs, learner.weights, without_encoder=True)
        )
        is_argument = self.space.has_role("arguments")
        plain = learner.vectors(self.space, directed_pairs)
        weight = learner.settings.shared_weight
        self.view: Projection = (
            earlier.view if earlier else cca_projection(plain, is_argument, weight, random)
        )
        self._pool_vectors = self.view.extend(plain)
        self._computed, self._position, self._lock = plain[:0], dict[int, int](), threading.Lock()

    @cached_property
    def typical(self) -> np.ndarray:
        """Return representative rows, to ask about while no relation has a label."""
        chances, seed = self.catalog.chances[self.pool], self.learner.seed
        return self.pool[representatives(self._pool_vectors[::2], chances, N_TYPICAL, seed)]

    def fit(self, labels: Sequence[Label], schema: Schema) -> FittedModel | None:
        """Fit the model, or return None if no label names a relation.

        labels: each has a catalog row as its `pair`.
        """
        if not any(label.name for label in labels):
            return None
        rows, catalog = np.array([label.pair for label in labels]), self.catalog
        table = Labels([label._replace(pair=number) for number, label in enumerate(labels)])
        data, outcomes, prior = LabelMatrix.of(catalog.pairs[rows], table).as_arrays(
            self.vectors(rows), self.space, schema, catalog.distances[rows]
        )
        settings = replace(self.learner.settings, n_landmarks=MAX_LANDMARKS, skip_steps=[])
        estimator = PropagationClassifier(settings, random_state=settings.seed)
        model = estimator.fit(data, outcomes, self.view).model_
        return FittedModel(rows, labels, table.names, model, prior, schema)

    def probabilities(self, fit: FittedModel, rows: np.ndarray | None = None) -> np.ndarray:
        """Return the class probabilities of these rows, or of the pool: (n_pairs, n_classes)."""
        vectors = self._pool_vectors if rows is None else self.view.extend(self.vectors(rows))
        rows = self.pool if rows is None else rows
        pairs, distances = self.catalog.pairs[rows], self.catalog.distances[rows]
        log_prior = fit.prior(pairs, fit.model.outcomes, fit.schema, distances)
        return replace(fit.model, views=[]).predict_proba(vectors, log_prior)

    def choose(
        self, fit: FittedModel, excluded: Sequence[int], clustered: Sequence[int], n_answered: int
    ) -> list[tuple[int, Reason]]:
        """Choose rows to ask about as `suggest` would, the best first, each with its reason.

        Most unfamiliar pairs of running text are noise, so exploration is limited to pairs that the
        model would report and pairs that represent a cluster.

        excluded: rows not to ask about.
        clustered: rows that represent a cluster.
        n_answered: the number of answers so far, which says when it is time to explore.
        """
        if not (is_open := ~np.isin(self.pool, excluded)).any():
            return []
        counts, probabilities = Counter(each.name for each in fit.labels), self.probabilities(fit)
        n_labeled = np.array([counts[name] for name in fit.names])
        weights = uncertainty(probabilities, fit.model.outcomes, n_labeled)[is_open]
        reported = self.pool[probabilities[:, 1:].max(axis=1) >= fit.model.threshold]
        # Exploration alternates between the reported pairs and the clustered ones.
        is_odd_period = n_answered // EXPLORATION_PERIOD % 2
        explorable = reported if is_odd_period else np.intersect1d(clustered, self.pool).astype(int)
        drawn = np.random.default_rng(n_answered).permutation(np.setdiff1d(explorable, excluded))
        landmarks = fit.model.regression.landmarks

        def embed(rows: np.ndarray) -> Placed:
            vectors = self._pool_vectors[2 * np.searchsorted(self.pool, rows)]
            return vectors.dense, vectors.similarity(landmarks).max(axis=1)

        pool = self.pool[is_open]
        uncertain, unfamiliar = worth_asking(
            pool, weights, drawn, embed, N_CHOSEN, self.learner.seed
        )
        chosen: list[tuple[int, Reason]] = [(row, "doubtful") for row in uncertain.tolist()]
        next_exploration = (-1 - n_answered) % EXPLORATION_PERIOD
        for number, row in enumerate(unfamiliar.tolist()):
            chosen.insert(next_exploration + number * EXPLORATION_PERIOD, (row, "unfamiliar"))
        return chosen

    def similarity(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Return how similar two sets of pairs are, in their closer direction: (rows, others)."""
        one, other = (self.view.extend(self.vectors(each)) for each in (rows, others))
        return one[::2].similarity(other).reshape(len(rows), -1, 2).max(axis=2)

    def vectors(self, rows: np.ndarray) -> Vectors:
        """Return the feature vectors of each pair in both directions: two rows for a pair.

        They are cached, since every fit needs those of the labeled pairs again.
        """
        with self._lock:
            if new := [row for row in dict.fromkeys(rows.tolist()) if row not in self._position]:
                more = self.learner.vectors(
                    self.space, self.catalog.pairs[np.array(new)].both_ways()
                )
                self._computed = Vectors.concatenate([self._computed, more])
                self._position.update({row: n for n, row in enumerate(new, len(self._position))})
            positions = np.array([self._position[row] for row in rows.tolist()])
            return self._computed[(2 * positions[:, None] + [0, 1]).ravel()]
