"""Discovery: cluster the graph, then fit a bounded model that assigns any pair."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from .graph import nearest, neighbor_graph
from .ridge import LandmarkBasis, LandmarkModel, Ridge
from .shared_view import SharedView
from .spectral import UNASSIGNED, spectral_clusters
from .vectors import Vectors, sample

RIDGE = 0.15
SHARPNESS = 6.0


@dataclass(frozen=True)
class ClusteringSettings:
    n_clusters: int | None
    max_clusters: int
    diffusion_time: float
    n_neighbors: int
    n_landmarks: int
    shared_weight: float
    min_similarity: float
    seed: int


@dataclass(frozen=True)
class ClusterModel:
    shared: SharedView
    regression: LandmarkModel
    min_similarity: float

    def predict_proba(self, vectors: Vectors) -> np.ndarray:
        """(pairs, clusters): how firmly each pair is in each. All zero if nothing is near it."""
        anywhere = np.ones(len(self.regression.landmarks), bool)
        outputs, nearness = self.regression.predict(self.shared.extend(vectors), anywhere)
        return softmax(SHARPNESS * outputs, axis=1) * (nearness >= self.min_similarity)[:, None]


def fit_clusters(
    vectors: Vectors, is_argument: np.ndarray, settings: ClusteringSettings
) -> ClusterModel:
    """is_argument: a mask over the columns. Equal rows count once."""
    random = np.random.default_rng(settings.seed)
    vectors = vectors[vectors.distinct()]
    shared = SharedView.fit(vectors, is_argument, settings.shared_weight, random)
    vectors = shared.extend(vectors)
    # In a small corpus, many neighbours would reach across every boundary.
    n_neighbors = min(settings.n_neighbors, max(round(len(vectors) ** 0.5), 2))
    graph = neighbor_graph(*nearest(vectors, np.arange(len(vectors)), n_neighbors))
    clusters = spectral_clusters(
        graph, settings.n_clusters, settings.max_clusters, settings.diffusion_time, settings.seed
    )
    if (clusters == UNASSIGNED).all():
        clusters = np.zeros_like(clusters)
    assigned = clusters != UNASSIGNED
    basis = LandmarkBasis(vectors, sample(np.flatnonzero(assigned), settings.n_landmarks, random))
    targets = clusters[:, None] == np.arange(clusters.max() + 1)
    coefficients = Ridge(basis, assigned.astype(np.float32), RIDGE).solve(targets)
    return ClusterModel(shared, basis.model(coefficients), settings.min_similarity)
