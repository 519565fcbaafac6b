"""One vector for all the mentions of a pair of entities (Hasegawa et al., 2004)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from .vectors import Vectors


@dataclass(frozen=True)
class EntityPairs:
    """For each pair: a hash of its two names, in either order; and the order they stand in, ±1."""

    keys: np.ndarray
    orders: np.ndarray

    def pool(self, vectors: Vectors) -> tuple[Vectors, np.ndarray, np.ndarray]:
        """A unit vector for each entity pair, its first mention, and each mention's entity pair.

        Mentions in its commoner order are added, and those in the other order are subtracted.
        """
        _, first, owner = np.unique(self.keys, return_index=True, return_inverse=True)
        usual = np.sign(np.bincount(owner, self.orders) + 0.5 * self.orders[first])
        signs = csr_array((self.orders * usual[owner], (owner, np.arange(len(owner)))))
        return vectors.mixed(signs).unit(), first, owner
