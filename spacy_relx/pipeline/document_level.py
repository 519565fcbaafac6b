"""Holds the base of a learner that can decide on the pairs of entities of a whole document."""

from collections.abc import Iterable, Iterator

import numpy as np
from spacy.tokens import Doc

from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..features.extractor import are_parsed
from ..features.pooling import Pools
from ..features.screening import Screen
from ..features.token_table import TokenTable
from ..labeling.label_matrix import LabelMatrix
from ..learn.label_powerset import UNRELATED
from .feature_based import FeatureBasedComponent, HeldOut, Instances


class DocumentLevelComponent(FeatureBasedComponent):
    """Pools the mentions of two entities, once it has been given the facts of whole documents.

    The model decides on a pool, and the relation is written between those of its mentions that
    state it. Until it is given facts, this is a `FeatureBasedComponent` like any other.
    """

    @property
    def learns_facts(self) -> bool:
        """Return whether the next fit will be on pools.

        Prediction goes by the fitted state instead, which has a `screen` if it was fitted on pools.
        """
        return self.can_pool and self.candidates.is_document_level

    @property
    def weights(self) -> dict[str, float]:
        of_documents = self.featurizer.settings.document_groups if self.learns_facts else {}
        return of_documents | super().weights

    def instances(self, matrix: LabelMatrix) -> Instances:
        if not self.learns_facts:
            return super().instances(matrix)
        pools = Pools(matrix.pairs, are_parsed(matrix.pairs.docs))
        matrix = matrix.pooled(pools)
        screen = Screen.fit(pools, matrix.is_related, (matrix.weights > 0) & ~matrix.is_dev)
        return Instances(matrix[screen.passes(pools) | matrix.is_related], pools, screen)

    def pools_of(self, doc: Doc) -> Pools | None:
        if not self.is_pooled or not len(pairs := Pairs.of([doc]).in_text_order()):
            return None
        return Pools(pairs, self.state.prior.is_parsed)

    def of_all_mentions(self, held_out: HeldOut, pairs: Pairs) -> HeldOut:
        if not (self.is_pooled and len(held_out.pairs)):
            return held_out
        keys, places = np.unique(held_out.pairs.entity_pairs, return_index=True)
        pools = Pools(pairs := pairs[np.isin(pairs.entity_pairs, keys)], self.state.prior.is_parsed)
        rows, mirror = places[pools.pool_of], self.outcomes.mirror
        is_true = pools.aligned(held_out.truth[rows, None] == np.arange(len(mirror)), mirror)
        return HeldOut(
            pairs, pools.aligned(held_out.probabilities[rows], mirror), is_true.argmax(1)
        )

    def batches(self, pairs: Pairs) -> Iterable[Pairs]:
        if not self.is_pooled:
            return super().batches(pairs)
        return [pairs] if len(pairs) else []  # a pool must not be split

    def probabilities(self, pairs: Pairs, least: float = 0.0) -> np.ndarray:
        """Return the (pairs, outcomes) probabilities. The pairs of one pool share theirs."""
        if (screen := self.state.screen) is None or not len(pairs):
            return super().probabilities(pairs, least)
        pools = Pools(pairs, self.state.prior.is_parsed, TokenTable(pairs))
        found, passes = self.outcomes.all_unrelated(len(pools)), screen.passes(pools)
        found[passes] = self.gated_probabilities(pools.closest_pairs[passes], least, pools)
        return pools.aligned(found[pools.pool_of], self.outcomes.mirror)

    def relations(self, pairs: Pairs) -> Iterator[tuple[int, Relation]]:
        if not self.is_pooled:
            return super().relations(pairs)
        pooled = self.probabilities(pairs := pairs.in_text_order(), self.least_score)
        chances = 1 - pooled[:, UNRELATED]
        if len(rows := np.flatnonzero((chances > 0) & (chances >= self.least_score))):
            rows = rows[self._states_fact(pairs[rows], pooled[rows])]
        found = self.relations_from(pairs[rows], pooled[rows])
        return ((int(rows[row]), relation) for row, relation in found)

    def _states_fact(self, pairs: Pairs, pooled: np.ndarray) -> np.ndarray:
        """Return whether each pair of mentions is to be cited for what its pool was found to have.

        A pair within one sentence is cited if it reaches the threshold when it is scored alone.
        A pool with no such pair cites the pair that scores highest alone.

        pooled: (pairs, outcomes), the probabilities of each pair's pool.
        """
        state = self.state.gate or self.state  # this spares the encoder a second run
        table, support = TokenTable(pairs), np.ones(len(pairs))
        pools = Pools(pairs, state.prior.is_parsed, table)
        if (has_rival := pools.sizes[pools.pool_of] > 1).any():
            alone = self.predictor(state).probabilities(pairs[has_rival])
            together = pooled[has_rival] @ self.outcomes.members
            support[has_rival] = (alone @ state.model.outcomes.members * together)[:, 1:].max(1)
        first, second = table.sentences_of_mentions(pairs.ends).T
        is_stated = (first == second) & (support >= self.threshold_in_force)
        is_best = np.isin(np.arange(len(pairs)), pools.first_by(-support))
        return is_stated | (is_best & ~pools.maximum(is_stated)[pools.pool_of])
