"""The model that chooses the questions, and is fitted again after every answer.

It is the default learner without its step over the graph. All that does not depend on the labels
is computed once, and for a bounded pool of pairs, so that a fit takes a fraction of a second.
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
from ..learn.propagation import PropagationModel, fit_propagation
from ..learn.sampling import Placed, doubts, draw, representatives, worth_asking
from ..learn.vectors import Vectors
from ..pipeline.propagation import LabelPropagation
from .catalog import Catalog

POOL_PAIRS = 6000
MAX_LANDMARKS = 800
N_TYPICAL, N_CHOSEN = 60, 12
# Every so many questions, one is asked for being unfamiliar.
EXPLORING_TURN = 4

Why = Literal["typical", "doubtful", "unfamiliar", "described", "outdated", "chosen"]


@dataclass(frozen=True)
class Fit:
    """rows: the labeled pairs, in the catalog. labels: one for each."""

    rows: np.ndarray
    labels: Sequence[Label]
    names: Sequence[str]
    model: PropagationModel
    prior: Prior
    schema: Schema


class ActiveLearner:
    """pool: the rows that it chooses among, in a random order that favours close pairs."""

    def __init__(
        self, learner: LabelPropagation, catalog: Catalog, earlier: "ActiveLearner | None" = None
    ) -> None:
        self.learner, self.catalog = learner, catalog
        random = np.random.default_rng(learner.seed)
        order = draw(catalog.chances, random)
        self.drawn = order[catalog.is_listed[order]]
        self.pool = np.sort(self.drawn[:POOL_PAIRS])
        readings = catalog.pairs[self.pool].both_ways()
        self.space: FeatureSpace = (
            earlier.space
            if earlier
            else learner.featurizer.fit_space(readings, learner.weights, cheap=True)
        )
        self._roles = self.space.has_role("arguments"), self.space.has_role("wording")
        plain = learner.vectors(self.space, readings)
        weight = learner.settings.shared_weight
        self.view: Projection = (
            earlier.view if earlier else cca_projection(plain, self._roles[0], weight, random)
        )
        self._pool_vectors = self.view.extend(plain)
        self._known, self._position, self._lock = plain[:0], dict[int, int](), threading.Lock()

    @cached_property
    def typical(self) -> np.ndarray:
        """The rows to ask about while there is no relation to learn."""
        chances, seed = self.catalog.chances[self.pool], self.learner.seed
        return self.pool[representatives(self._pool_vectors[::2], chances, N_TYPICAL, seed)]

    def fit(self, labels: Sequence[Label], schema: Schema) -> Fit | None:
        """None unless there is a relation among the labels, whose `pair` is a catalog's row."""
        if not any(label.name for label in labels):
            return None
        rows, catalog = np.array([label.pair for label in labels]), self.catalog
        table = Labels([label._replace(pair=number) for number, label in enumerate(labels)])
        data, outcomes, prior = LabelMatrix.of(catalog.pairs[rows], table).as_arrays(
            self.vectors(rows), schema, catalog.distances[rows], self.space.is_parsed
        )
        settings = replace(self.learner.settings, n_landmarks=MAX_LANDMARKS)
        model, _ = fit_propagation(data, outcomes, *self._roles, settings, self.view)
        return Fit(rows, labels, table.names, model, prior, schema)

    def probabilities(self, fit: Fit, rows: np.ndarray | None = None) -> np.ndarray:
        """(pairs, outcomes), of these rows or else of the pool."""
        vectors = self._pool_vectors if rows is None else self.view.extend(self.vectors(rows))
        rows = self.pool if rows is None else rows
        pairs, distances = self.catalog.pairs[rows], self.catalog.distances[rows]
        log_prior = fit.prior(pairs, fit.model.outcomes, fit.schema, distances)
        return replace(fit.model, views=[]).predict_proba(vectors, log_prior)

    def choose(
        self, fit: Fit, closed: Sequence[int], clustered: Sequence[int], turn: int
    ) -> list[tuple[int, Why]]:
        """The rows that `suggest` would choose, the best first.

        Most unfamiliar pairs of running text are noise, so it asks only about those that would be
        reported, and those that stand for a cluster.

        closed: rows not to ask about. turn: how many were answered so far.
        """
        if not (is_open := ~np.isin(self.pool, closed)).any():
            return []
        counts, probabilities = Counter(each.name for each in fit.labels), self.probabilities(fit)
        n_labeled = np.array([counts[name] for name in fit.names])
        weights = doubts(probabilities, fit.model.outcomes, n_labeled)[is_open]
        reported = self.pool[probabilities[:, 1:].max(axis=1) >= fit.model.threshold]
        # The two kinds take turns.
        drawn = (
            reported
            if turn // EXPLORING_TURN % 2
            else np.intersect1d(clustered, self.pool).astype(int)
        )
        drawn = np.random.default_rng(turn).permutation(np.setdiff1d(drawn, closed))
        landmarks = fit.model.regression.landmarks

        def place(rows: np.ndarray) -> Placed:
            vectors = self._pool_vectors[2 * np.searchsorted(self.pool, rows)]
            return vectors.dense, vectors.similarity(landmarks).max(axis=1)

        pool = self.pool[is_open]
        doubtful, new = worth_asking(pool, weights, drawn, place, N_CHOSEN, self.learner.seed)
        chosen: list[tuple[int, Why]] = [(row, "doubtful") for row in doubtful.tolist()]
        for number, row in enumerate(new.tolist()):
            chosen.insert(
                (-1 - turn) % EXPLORING_TURN + number * EXPLORING_TURN, (row, "unfamiliar")
            )
        return chosen

    def likeness(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """(rows, others), whichever way round they are most alike."""
        one, other = (self.view.extend(self.vectors(each)) for each in (rows, others))
        return one[::2].similarity(other).reshape(len(rows), -1, 2).max(axis=2)

    def vectors(self, rows: np.ndarray) -> Vectors:
        """Both readings of each pair. They are kept, as each fit needs the same ones again."""
        with self._lock:
            if new := [row for row in dict.fromkeys(rows.tolist()) if row not in self._position]:
                more = self.learner.vectors(
                    self.space, self.catalog.pairs[np.array(new)].both_ways()
                )
                self._known = Vectors.concatenate([self._known, more])
                self._position.update({row: n for n, row in enumerate(new, len(self._position))})
            positions = np.array([self._position[row] for row in rows.tolist()])
            return self._known[(2 * positions[:, None] + [0, 1]).ravel()]
