"""Rules out the plainly unrelated pairs of entities before they are described in full.

In whole documents only a few pairs in a hundred are related. A learner that saw them all would
spend its landmarks and its time on the easy rest, so a cheap model goes first, as in the cascade of
Viola and Jones (2001).
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from ..config.settings.featurizer import Weighting
from ..doc.candidates import Pairs
from .extractor import Extractor
from .pooling import Pools
from .space import FeatureSpace

GROUPS = ("salience", "surroundings")
#: A pool passes if its chance of a relation is this share of the average pool's, or `MAX_CUTOFF`.
MIN_LIFT, MAX_CUTOFF = 0.5, 0.04
#: With fewer related or unrelated pairs than this to learn from, only the types are checked.
MIN_EXAMPLES = 50
PENALTY = 2.0
# These scale the features and the distance penalty to about the same range.
_FEATURE_SCALE, _TYPICAL_DISTANCE, _DISTANCE_SCALE = 3.0, 5.0, 3.0


@dataclass(frozen=True)
class Screen:
    """A logistic regression on the closest pair of mentions in each pool.

    Its common features have a weight of their own for each pair of types, besides a shared one.

    type_pairs: those with which a relation was seen, in both orders. No other pool passes.
    cutoff: the least log-odds that pass.
    """

    type_pairs: list[list[str]]
    space: FeatureSpace | None = None
    weights: np.ndarray | None = None
    cutoff: float = 0.0

    @classmethod
    def fit(cls, pools: Pools, is_related: np.ndarray, is_labeled: np.ndarray) -> "Screen":
        """Fit a screen, given two masks of the pools."""
        # A model that is only loaded should not wait for scikit-learn to be imported.
        from sklearn.linear_model import LogisticRegression

        types, index = pools.closest_pairs.type_pairs()
        seen = {types[number][::step] for number in set(index[is_related]) for step in (1, -1)}
        by_types = cls(sorted(map(list, seen)))
        rows = np.flatnonzero(is_labeled & by_types.passes(pools))
        share = is_related[rows].mean()
        if min(share, 1 - share) * len(rows) < MIN_EXAMPLES:
            return by_types
        weights, weighting = dict.fromkeys(GROUPS, 1.0), Weighting(min_count=2)
        space = FeatureSpace.fit(_extractor(), weights, weighting, pools.closest_pairs[rows])
        features = cls(by_types.type_pairs, space)._features(pools, rows)
        regression = LogisticRegression(C=1 / PENALTY, max_iter=300).fit(features, is_related[rows])
        chance = min(MIN_LIFT * share, MAX_CUTOFF)
        cutoff = np.log(chance / (1 - chance)) - regression.intercept_[0]
        return cls(by_types.type_pairs, space, regression.coef_[0].astype("f4"), float(cutoff))

    def passes(self, pools: Pools) -> np.ndarray:
        """Return whether each pool may be related. One that the user listed always may."""
        pairs = pools.closest_pairs
        passes = self._type_numbers(pairs) >= 0
        if self.weights is not None and len(rows := np.flatnonzero(passes)):
            passes[rows] = self._features(pools, rows) @ self.weights >= self.cutoff
        return passes | pairs.given

    def _type_numbers(self, pairs: Pairs) -> np.ndarray:
        """Return each pair's position in `type_pairs`, or -1."""
        numbers = {tuple(each): number for number, each in enumerate(self.type_pairs)}
        types, index = pairs.type_pairs()
        return np.array([numbers.get(each, -1) for each in types], int)[index]

    def _features(self, pools: Pools, rows: np.ndarray) -> csr_array:
        assert self.space is not None
        pairs = pools.closest_pairs[rows]
        vectors = self.space.transform(_extractor(), pairs, None, pools.table)
        vectors = vectors.scaled(_FEATURE_SCALE)
        distances = (pools.distances[pools.closest[rows]] - _TYPICAL_DISTANCE) / _DISTANCE_SCALE
        others = np.ones(len(rows)), distances, np.log(pools.sizes[rows])
        shared = csr_array(np.column_stack([vectors.dense, *others]), dtype=np.float32)
        width = shared.shape[1]
        columns = shared.indices + width * self._type_numbers(pairs).repeat(np.diff(shared.indptr))
        shape = len(rows), width * len(self.type_pairs)
        by_types = csr_array((shared.data, columns, shared.indptr), shape)
        return csr_array(hstack([shared, by_types, vectors.sparse], format="csr"))


def _extractor() -> Extractor:
    return Extractor.of(GROUPS, {})
