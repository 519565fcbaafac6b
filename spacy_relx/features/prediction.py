"""Applies a fitted model to pairs: their prior, their vectors, and the check of their words."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..doc.candidates import Pairs
from ..doc.schema import Schema
from ..learn.label_powerset import UNRELATED
from ..learn.models import PairModel
from ..learn.vectors import Vectors
from .extractor import Extractor
from .familiarity import familiarity
from .pooling import Pools
from .priors import Prior
from .space import FeatureSpace
from .token_table import TokenTable

#: How many pairs are scored at once, which bounds the memory of a prediction.
PREDICT_PAIRS = 2048


@dataclass(frozen=True)
class Predictor:
    """A fitted model, with all that it needs to go from pairs in text order to probabilities.

    extractor_for: returns the space's feature groups, and raises if the pairs lack their input.
    both_ways: whether the model gets each pair in both directions, or only in text order.
    known_words: the hashes of the labeled pairs' words, if a pair needs a word like one of them.
    pools: if given, a pair is described by all the mentions of its two entities in these.
    """

    model: PairModel
    space: FeatureSpace
    prior: Prior
    schema: Schema
    extractor_for: Callable[[FeatureSpace, Pairs], Extractor]
    both_ways: bool
    known_words: np.ndarray | None = None
    pools: Pools | None = None

    def vectors(self, pairs: Pairs, table: TokenTable | None = None) -> Vectors:
        """Return the rows that the model takes for these pairs."""

        def describe(rows: Pairs) -> Vectors:
            return self.space.transform(self.extractor_for(self.space, rows), rows, None, table)

        if self.pools:
            return self.pools.vectors(pairs, describe)
        return describe(pairs.both_ways() if self.both_ways else pairs)

    def log_prior(self, pairs: Pairs, table: TokenTable | None = None) -> np.ndarray:
        """Return the log prior, (pairs, outcomes)."""
        return self.prior(pairs, self.model.outcomes, self.schema, table=table)

    def probabilities(
        self, pairs: Pairs, least: float = 0.0, where: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the probabilities, (pairs, outcomes).

        least: the lowest score that matters. A pair that cannot reach it may be given as unrelated.
        where: a mask of the pairs to score. The others are unrelated.
        """
        found = self.model.outcomes.all_unrelated(len(pairs))
        rows = np.arange(len(pairs)) if where is None else np.flatnonzero(where)
        for start in range(0, len(rows), PREDICT_PAIRS):
            batch = rows[start : start + PREDICT_PAIRS]
            found[batch] = self._of_batch(pairs[batch], least)
        return found

    def might_be_related(self, pairs: Pairs, min_chance: float) -> np.ndarray:
        """Return whether each pair was given by the user, or has this chance of a relation."""
        unrelated = self.probabilities(pairs, where=~pairs.given)[:, UNRELATED]
        return pairs.given | (1 - unrelated >= min_chance)

    def _of_batch(self, pairs: Pairs, least: float) -> np.ndarray:
        model, table = self.model, (self.pools and self.pools.table) or TokenTable(pairs)
        found, log_prior = model.outcomes.all_unrelated(len(pairs)), self.log_prior(pairs, table)
        if len(rows := np.flatnonzero(model.may_reach(least, log_prior))):
            found[rows] = model.predict_proba(self.vectors(pairs[rows], table), log_prior[rows])
        if self.known_words is not None:
            rows = rows[1 - found[rows, UNRELATED] >= least]
            is_unfamiliar = (
                familiarity(pairs[rows], self.known_words, table) < model.min_familiarity
            )
            found[rows[is_unfamiliar]] = model.outcomes.all_unrelated(1)
        return found
