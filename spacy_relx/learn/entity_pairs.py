"""Pools all the mentions of a pair of entities into one vector (Hasegawa et al., 2004)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from .vectors import Vectors


@dataclass(frozen=True)
class EntityPairs:
    """Says which two entities each pair of mentions names.

    keys: (pairs,), a hash of the two names that ignores their order.
    orders: (pairs,), 1 or -1, for the order in which they stand.
    """

    keys: np.ndarray
    orders: np.ndarray

    def pool(self, vectors: Vectors) -> tuple[Vectors, np.ndarray, np.ndarray]:
        """Return each entity pair's unit vector and first row, and each row's entity pair.

        Rows in the entity pair's more frequent order are added, and the others are subtracted.
        """
        _, first, owner = np.unique(self.keys, return_index=True, return_inverse=True)
        usual = np.sign(np.bincount(owner, self.orders) + 0.5 * self.orders[first])
        signs = csr_array((self.orders * usual[owner], (owner, np.arange(len(owner)))))
        return vectors.mixed(signs).unit(), first, owner
