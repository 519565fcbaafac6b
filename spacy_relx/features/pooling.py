"""Pools the mentions of two entities in a document into one instance for the learner.

A document states a fact somewhere, perhaps in parts, and its labels do not say where. So a pair of
entities is described by the weighted mean of its mention pairs' vectors, which is the set kernel of
multi-instance learning (Gärtner et al., 2002).
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from ..doc.candidates import Pairs
from ..learn.vectors import Vectors
from ..util.arrays import running_totals, starts_of_runs
from .pair_syntax import distance_penalty
from .token_table import Slots, TokenTable

# A mention pair's weight in the mean is exp(-DECAY * its distance penalty).
DECAY = 0.3
# Only this many of the closest mention pairs describe two entities, which bounds their cost.
MAX_POOLED = 12


class Pools:
    """Groups pairs of mentions, which are in text order, by the two entities that they name.

    The closest pair of a pool stands for it wherever one pair is needed, as for its types.

    table: the tokens of the pairs' Docs, if they have been read already.
    pool_of: (pairs,), the number of each pair's pool.
    closest: (pools,), the row of each pool's closest pair.
    sizes: (pools,), how many pairs each has.
    distances: (pairs,), each pair's `distance_penalty`.
    """

    def __init__(self, pairs: Pairs, is_parsed: bool, table: TokenTable | None = None) -> None:
        self.pairs, self.table = pairs, table
        self.distances, keys = distance_penalty(pairs, is_parsed, table), pairs.entity_pairs
        self._order = np.lexsort((self.distances, keys))
        self.closest = self._order[starts_of_runs(keys[self._order])]
        self.closest_pairs, self._keys = pairs[self.closest], keys[self.closest]
        self.pool_of = self._keys.searchsorted(keys)
        self.sizes = np.bincount(self.pool_of)
        self._edges, firsts = running_totals(self.sizes), pairs.entities[pairs.ends[:, 0]]
        self._is_flipped = firsts != firsts[self.closest[self.pool_of]]

    def __len__(self) -> int:
        return len(self.closest)

    def aligned(self, values: np.ndarray, mirror: np.ndarray) -> np.ndarray:
        """Convert (pairs, columns) between each pair's own direction and its closest pair's.

        mirror: the column that each column becomes when the arguments are swapped.
        """
        aligned = values.copy()
        aligned[self._is_flipped] = values[self._is_flipped][:, mirror]
        return aligned

    def vectors(self, pairs: Pairs, describe: Callable[[Pairs], Vectors]) -> Vectors:
        """Return two rows for each of some pairs: its pool's mean, in its own order and reversed.

        describe: returns a vector for each row of mention pairs.
        """
        pools = self._keys.searchsorted(pairs.entity_pairs)
        starts = self._edges[pools]
        slots = Slots.ranges(starts, np.minimum(self._edges[pools + 1], starts + MAX_POOLED))
        rows = self._order[slots.tokens]
        members, entities = self.pairs[rows], pairs.entities
        is_flipped = entities[members.ends[:, 0]] != entities[pairs.ends[slots.rows, 0]]
        targets = 2 * slots.rows[:, None] + (is_flipped[:, None] ^ np.arange(2))
        weights = np.exp(-DECAY * self.distances[rows]).repeat(2)
        mixture = csr_array((weights, (targets.ravel(), np.arange(len(weights)))))
        return describe(members.both_ways()).mixed(mixture).unit()

    def in_distinct_sentences(self, number: int) -> np.ndarray:
        """Return a mask of each pool's closest pair, and of the closest in its other sentences.

        number: how many pairs a pool may have. All but the first must lie within one sentence.
        """
        table = self.table or TokenTable(self.pairs)
        first, second = table.sentences_of_mentions(self.pairs.ends).T
        rows = self._order[(first == second)[self._order] | np.isin(self._order, self.closest)]
        places = np.column_stack([self.pool_of, first, second])[rows]
        rows = rows[np.sort(np.unique(places, axis=0, return_index=True)[1])]
        ranks = np.arange(len(rows)) - self.pool_of[rows].searchsorted(self.pool_of[rows])
        return np.isin(np.arange(len(self.pairs)), rows[ranks < number])

    def first_by(self, values: np.ndarray) -> np.ndarray:
        """Return the row of each pool's pair with the lowest value; the closest, among equals."""
        return np.lexsort((self.distances, values, self.pool_of))[self._edges[:-1]]

    def maximum(self, values: np.ndarray) -> np.ndarray:
        """Return the largest of the values in each pool, along their first axis."""
        return np.maximum.reduceat(values[self._order], self._edges[:-1])
