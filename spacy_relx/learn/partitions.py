"""The ways to split pairs into clusters. Each can choose the number of clusters, or be told it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from ..config.ranges import Count, Fraction, Positive, Share
from .clamped import gaussian
from .elongated import ray_clusters, spectrum, widest_gap
from .graph import neighbor_graph
from .kmeans import Points, is_one_cluster, k_means, principal_coordinates, separation, stability
from .neighbors import nearest
from .spectral import UNASSIGNED, spectral_clusters
from .vectors import Vectors, sample

# Choices that take many runs are made on this many points, in this many dimensions.
SAMPLE, DIMENSIONS = 1000, 64
# An eigenvalue that is at least twice the next, under a wide kernel, marks well-separated clusters.
CLEAR_GAP, GAP_WIDTHS = 0.5, (0.55, 0.7, 1.0)
SURE = 0.95


@dataclass(frozen=True)
class Request:
    """What every way is told. Only a walk on a graph reads `n_neighbors` and `diffusion_time`."""

    n_clusters: int | None
    max_clusters: int
    n_neighbors: int
    diffusion_time: float
    seed: int


@dataclass(frozen=True)
class Partition:
    is_quadratic: ClassVar[bool] = False

    @property
    def lone(self) -> int:
        """The cluster of a pair that is all there is."""
        return 0

    def __call__(self, nodes: Vectors, counts: np.ndarray, request: Request) -> np.ndarray:
        """A cluster or UNASSIGNED for each distinct node. `counts`: how many pairs each one is."""
        if counts.sum() < 2:
            return np.array([self.lone])
        repeated = nodes[np.repeat(np.arange(len(nodes)), counts)]
        return self.split(repeated, request)[np.cumsum(counts) - 1]

    def split(self, pairs: Vectors, request: Request) -> np.ndarray:
        raise NotImplementedError


@dataclass(frozen=True)
class Markov(Partition):
    """Over-split the neighbour graph, and merge for as long as Markov stability rises."""

    def __call__(self, nodes: Vectors, counts: np.ndarray, request: Request) -> np.ndarray:
        # Among few nodes, many neighbours would reach across every boundary.
        n_neighbors = min(request.n_neighbors, max(round(len(nodes) ** 0.5), 2))
        graph = neighbor_graph(*nearest(nodes, np.arange(len(nodes)), n_neighbors))
        clusters = spectral_clusters(
            graph, request.n_clusters, request.max_clusters, request.diffusion_time, request.seed
        )
        return clusters if graph.nnz else np.zeros_like(clusters)


@dataclass(frozen=True)
class KMeans(Partition):
    """The number of clusters is the one, up to `max_count`, that subsets reproduce best.

    Labels drawn at random keep a pair together with the chance 1 / k, which is taken off. So where
    several numbers are reproduced perfectly the largest would win, and each repeated wording would
    be a cluster. A number that stands at a clear gap, and is reproduced, therefore comes first.
    """

    resamples: Count = 20
    share: Share = 0.9
    max_count: Count = 12

    def split(self, pairs: Vectors, request: Request) -> np.ndarray:
        some = _some(pairs, request.seed)
        count = request.n_clusters or self._count(some.gram(), request)
        return k_means(_coordinates(pairs, some), count, request.seed, n_init=10)

    def _count(self, gram: np.ndarray, request: Request) -> int:
        points, seed = principal_coordinates(gram, DIMENSIONS), request.seed
        if is_one_cluster(points, float(gram.mean()), seed):
            return 1
        gap, count, _ = _widest_gap(gram, request)
        if (
            gap >= CLEAR_GAP
            and stability(points, count, self.resamples, self.share, SURE, seed) >= SURE
        ):
            return count
        n_distinct = len(np.unique(points.round(3), axis=0))
        best, best_merit = 1, -np.inf
        for k in range(
            min(self.max_count, request.max_clusters, n_distinct, len(gram) // 2), 1, -1
        ):
            merit = (
                stability(points, k, self.resamples, self.share, best_merit + 1 / k, seed) - 1 / k
            )
            best, best_merit = (k, merit) if merit > best_merit else (best, best_merit)
        return best


@dataclass(frozen=True)
class Elongated(Partition):
    """widths: the values of σ to try, as shares of the mean distance.

    Equally good clusters have equal eigenvalues, and any few of their eigenvectors can leave the
    origin empty by chance. So where the eigenvalues have a clear gap, that sets the number.
    """

    is_quadratic: ClassVar[bool] = True
    elongation: Fraction = 0.2
    widths: Annotated[Sequence[Positive], Field(min_length=1)] = (0.3, 0.35, 0.4, 0.5)

    def split(self, pairs: Vectors, request: Request) -> np.ndarray:
        some = _some(pairs, request.seed).gram()
        scale, wanted = _mean_distance(some), request.n_clusters
        if not wanted and is_one_cluster(principal_coordinates(some, 2), some.mean(), request.seed):
            return np.zeros(len(pairs), int)
        gap, count, width = _widest_gap(some, request)
        is_clear = gap >= CLEAR_GAP and wanted in (None, count)
        fewest, most = (count, count) if is_clear else (wanted or 2, wanted or request.max_clusters)

        def clusters(gram: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
            _, vectors = spectrum(gaussian(gram, width * scale, out=gram), most, request.seed)
            return ray_clusters(vectors, fewest, self.elongation)

        if not is_clear:
            width = max(self.widths, key=lambda w: separation(*clusters(some.copy(), w)))
        return clusters(pairs.gram(), width)[1]


@dataclass(frozen=True)
class Agglomerative(Partition):
    """Join clusters while their similarity is above `cut`, or until the number asked for is left.

    A cluster with under `min_size` members, or under `min_share` of them all, is pruned.
    """

    is_quadratic: ClassVar[bool] = True
    linkage: Literal["average", "complete", "single"] = "average"
    cut: Share = 0.3
    min_size: Count = 2
    min_share: Share = 0.0

    @property
    def lone(self) -> int:
        return 0 if self.min_size == 1 else UNASSIGNED

    def split(self, pairs: Vectors, request: Request) -> np.ndarray:
        distances = (1 - squareform(pairs.gram(), checks=False)).clip(0)
        merges = linkage(distances, self.linkage)
        least = max(self.min_size, self.min_share * len(pairs))
        n_merges = int(np.sum(merges[:, 2] < 1 - self.cut - 1e-6))
        if request.n_clusters:
            sizes = np.r_[np.ones(len(pairs)), merges[:, 3]] >= least
            gained = sizes[len(pairs) :] * 1 - sizes[merges[:, :2].astype(int)].sum(axis=1)
            counts = np.cumsum(np.r_[sizes[: len(pairs)].sum(), gained])
            n_merges = np.flatnonzero(counts == min(request.n_clusters, counts.max()))[-1]
            # Clusters with nothing in common are never joined. Only the largest are kept instead.
            n_merges = min(n_merges, int(np.sum(merges[:, 2] < 1 - 1e-6)))
        # Numbered in order, so that merges at one height can be told apart.
        merges[:, 2] = np.arange(1, len(pairs))
        clusters = fcluster(merges, n_merges, "distance")
        return np.where(np.bincount(clusters)[clusters] >= least, clusters, UNASSIGNED)


PARTITIONS: dict[str, type[Partition]] = {
    "markov": Markov,
    "kmeans": KMeans,
    "elongated": Elongated,
    "agglomerative": Agglomerative,
}


def _mean_distance(gram: np.ndarray) -> float:
    return max(float(1 - gram.mean()), 1e-3)


def _widest_gap(gram: np.ndarray, request: Request) -> tuple[float, int, float]:
    """The gap in the eigenvalues, how many come before it, and the kernel's width that shows it."""
    graphs = ((width, gaussian(gram, width * _mean_distance(gram))) for width in GAP_WIDTHS)
    count = (request.n_clusters or request.max_clusters) + 1
    return max((*widest_gap(spectrum(graph, count, request.seed)[0]), w) for w, graph in graphs)


def _some(pairs: Vectors, seed: int) -> Vectors:
    return pairs[sample(np.arange(len(pairs)), SAMPLE, np.random.default_rng(seed))]


def _coordinates(pairs: Vectors, landmarks: Vectors) -> Points:
    """The features themselves; or, where a kernel has none, their part in the landmarks' span."""
    if not pairs.kernels:
        return pairs.explicit()
    values, axes = np.linalg.eigh(landmarks.gram())
    axes = axes[:, values > 1e-3] / np.sqrt(values[values > 1e-3])
    return np.concatenate([block.similarity(landmarks) @ axes for block in pairs.blocks()])
