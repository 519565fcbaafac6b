"""Scores for the words that could name each cluster.

Each takes `counts`, (clusters, words): how many of a cluster's members have the word; and `sizes`.
"""

import numpy as np


def discriminative(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """DCM (Fung et al., 2002): common within the cluster, and rare across the others."""
    within = np.log2(counts + 1) / np.log2(sizes[:, None] + 1)
    if len(sizes) < 2:
        return within
    across = np.log(len(sizes) * within.max(axis=0) / within.sum(axis=0)) / np.log(len(sizes))
    return within**2 * across**2 / np.maximum(np.hypot(within, across), 1e-12)


def shared(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Hasegawa et al. (2004): the share of the pairs of members in which both have the word."""
    return counts * (counts - 1) / np.maximum(sizes * (sizes - 1), 1)[:, None]
