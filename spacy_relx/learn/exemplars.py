"""Smooths noisy scores over a neighbour graph, and extends the result to new points.

Each point's score is the weighted mean of its own and of its neighbours' smoothed scores. For the
fitted points that is a linear system. A new point gets the same mean over its nearest fitted ones,
which is the induction formula of Delalleau, Bengio and Le Roux (2005).
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from .graph import neighbor_graph, spread
from .vectors import unit_rows

N_NEIGHBORS = 10
#: An edge weighs its cosine to this power, and a point's own score weighs `OWN_WEIGHT`.
POWER, OWN_WEIGHT = 2, 1.5


@dataclass(frozen=True)
class Exemplars:
    """Holds some points with their smoothed scores.

    mean, scale: (width,), which standardize a vector.
    vectors: (points, width), standardized and of unit length.
    scores: (points, classes).
    """

    mean: np.ndarray
    scale: np.ndarray
    vectors: np.ndarray
    scores: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, scores: np.ndarray) -> "Exemplars":
        """Smooth (points, classes) scores. There must be more points than `N_NEIGHBORS`."""
        mean, scale = vectors.mean(axis=0), 1 / vectors.std(axis=0).clip(1e-3)
        unit = unit_rows((vectors - mean) * scale)
        similarities = unit @ unit.T
        np.fill_diagonal(similarities, 0)
        graph = neighbor_graph(*_nearest(similarities), POWER)
        totals = graph.sum(axis=1) + OWN_WEIGHT
        alpha = 1 - OWN_WEIGHT / totals.max()
        steps = csr_array(diags_array(1 / (alpha * totals).clip(1e-9)) @ graph)
        smoothed = spread(steps, scores * (OWN_WEIGHT / (1 - alpha) / totals)[:, None], alpha)
        return cls(mean, scale, unit.astype(np.float16), smoothed.astype(np.float32))

    def of_neighbors(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean score of each point's neighbours, and their share of its smoothed score.

        The arrays are (points, classes) and (points, 1).
        """
        unit = unit_rows((vectors - self.mean) * self.scale)
        neighbors, similarities = _nearest(unit @ self.vectors.T.astype(np.float32))
        weights = similarities.clip(1e-3) ** POWER
        totals = weights.sum(axis=1, keepdims=True)
        means = np.einsum("pn,pnc->pc", weights, self.scores[neighbors]) / totals
        return means, totals / (totals + OWN_WEIGHT)


def _nearest(similarities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns of each row's `N_NEIGHBORS` greatest values, and those values."""
    columns = np.argpartition(-similarities, N_NEIGHBORS)[:, :N_NEIGHBORS]
    return columns, np.take_along_axis(similarities, columns, axis=1)
