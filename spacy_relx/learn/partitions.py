"""The clustering algorithms. Each can be given the number of clusters, or choose it."""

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
HIGH_STABILITY = 0.95


@dataclass(frozen=True)
class PartitionOptions:
    """The settings that every algorithm gets. Only `Markov` reads those of the graph and walk."""

    n_clusters: int | None
    max_clusters: int
    n_neighbors: int
    diffusion_time: float
    seed: int


@dataclass(frozen=True)
class Partition:
    """The base class of clustering algorithms. A subclass's fields are its own settings."""

    #: Whether it compares every pair with every other.
    is_quadratic: ClassVar[bool] = False

    @property
    def single_pair_cluster(self) -> int:
        """Return the cluster to give when there is only one pair."""
        return 0

    def __call__(self, nodes: Vectors, counts: np.ndarray, options: PartitionOptions) -> np.ndarray:
        """Return a cluster, or UNASSIGNED, for each node.

        counts: (nodes,), how many equal pairs each node stands for.
        """
        if counts.sum() < 2:
            return np.array([self.single_pair_cluster])
        repeated = nodes[np.repeat(np.arange(len(nodes)), counts)]
        return self.split(repeated, options)[np.cumsum(counts) - 1]

    def split(self, pairs: Vectors, options: PartitionOptions) -> np.ndarray:
        """Return a cluster, or UNASSIGNED, for each of two or more pairs, repeats included."""
        raise NotImplementedError


@dataclass(frozen=True)
class Markov(Partition):
    """Spectral clustering of the nearest-neighbor graph, by Markov stability: see `spectral.py`."""

    def __call__(self, nodes: Vectors, counts: np.ndarray, options: PartitionOptions) -> np.ndarray:
        # Among few nodes, many neighbours would reach across every boundary.
        n_neighbors = min(options.n_neighbors, max(round(len(nodes) ** 0.5), 2))
        graph = neighbor_graph(*nearest(nodes, np.arange(len(nodes)), n_neighbors))
        clusters = spectral_clusters(
            graph, options.n_clusters, options.max_clusters, options.diffusion_time, options.seed
        )
        return clusters if graph.nnz else np.zeros_like(clusters)


@dataclass(frozen=True)
class KMeans(Partition):
    """Runs k-means, with the k up to `max_count` that subsets reproduce best (Chen et al., 2005).

    Random labels keep two points together with the probability 1 / k, which is subtracted. So where
    several k are reproduced perfectly the largest would win, and each repeated phrase would be a
    cluster. A k that stands at a clear eigengap, and is reproduced, therefore comes first.

    resamples, share: the number of subsets, and the fraction of the pairs in each.
    """

    resamples: Count = 20
    share: Share = 0.9
    max_count: Count = 12

    def split(self, pairs: Vectors, options: PartitionOptions) -> np.ndarray:
        subset = _sample(pairs, options.seed)
        count = options.n_clusters or self._count(subset.gram(), options)
        return k_means(_coordinates(pairs, subset), count, options.seed, n_init=10)

    def _count(self, gram: np.ndarray, options: PartitionOptions) -> int:
        points, seed = principal_coordinates(gram, DIMENSIONS), options.seed
        if is_one_cluster(points, float(gram.mean()), seed):
            return 1

        def stability_of(k: int, minimum: float) -> float:
            return stability(points, k, self.resamples, self.share, minimum, seed)

        gap, count, _ = _widest_gap(gram, options)
        if gap >= CLEAR_GAP and stability_of(count, HIGH_STABILITY) >= HIGH_STABILITY:
            return count
        n_distinct = len(np.unique(points.round(3), axis=0))
        largest = min(self.max_count, options.max_clusters, n_distinct, len(gram) // 2)
        best, best_score = 1, -np.inf
        for k in range(largest, 1, -1):
            if (score := stability_of(k, best_score + 1 / k) - 1 / k) > best_score:
                best, best_score = k, score
        return best


@dataclass(frozen=True)
class Elongated(Partition):
    """Spectral clustering with elongated k-means: see `elongated.py`.

    Equally good clusters have equal eigenvalues, and any few of their eigenvectors can leave the
    origin empty by chance. So where the eigenvalues have a clear gap, that sets the number.

    widths: the values of the Gaussian kernel's σ to try, as fractions of the mean distance.
    """

    is_quadratic: ClassVar[bool] = True
    elongation: Fraction = 0.2
    widths: Annotated[Sequence[Positive], Field(min_length=1)] = (0.3, 0.35, 0.4, 0.5)

    def split(self, pairs: Vectors, options: PartitionOptions) -> np.ndarray:
        subset = _sample(pairs, options.seed).gram()
        scale, n_clusters = _mean_distance(subset), options.n_clusters
        if not n_clusters and is_one_cluster(
            principal_coordinates(subset, 2), subset.mean(), options.seed
        ):
            return np.zeros(len(pairs), int)
        gap, count, width = _widest_gap(subset, options)
        is_clear = gap >= CLEAR_GAP and n_clusters in (None, count)
        min_clusters = count if is_clear else n_clusters or 2
        max_clusters = count if is_clear else n_clusters or options.max_clusters

        def clusters(gram: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
            affinities = gaussian(gram, width * scale, out=gram)
            _, vectors = spectrum(affinities, max_clusters, options.seed)
            return ray_clusters(vectors, min_clusters, self.elongation)

        if not is_clear:
            width = max(self.widths, key=lambda w: separation(*clusters(subset.copy(), w)))
        return clusters(pairs.gram(), width)[1]


@dataclass(frozen=True)
class Agglomerative(Partition):
    """Merges clusters while their similarity is above `cut`, or until the wanted number is left.

    A cluster with fewer than `min_size` members, or less than `min_share` of all, is dropped.
    """

    is_quadratic: ClassVar[bool] = True
    linkage: Literal["average", "complete", "single"] = "average"
    cut: Share = 0.3
    min_size: Count = 2
    min_share: Share = 0.0

    @property
    def single_pair_cluster(self) -> int:
        return 0 if self.min_size == 1 else UNASSIGNED

    def split(self, pairs: Vectors, options: PartitionOptions) -> np.ndarray:
        distances = (1 - squareform(pairs.gram(), checks=False)).clip(0)
        merges = linkage(distances, self.linkage)
        min_size = max(self.min_size, self.min_share * len(pairs))
        n_merges = int(np.sum(merges[:, 2] < 1 - self.cut - 1e-6))
        if options.n_clusters:
            # Count the clusters that are large enough after each merge.
            is_large = np.r_[np.ones(len(pairs)), merges[:, 3]] >= min_size
            gained = is_large[len(pairs) :] * 1 - is_large[merges[:, :2].astype(int)].sum(axis=1)
            counts = np.cumsum(np.r_[is_large[: len(pairs)].sum(), gained])
            n_merges = np.flatnonzero(counts == min(options.n_clusters, counts.max()))[-1]
            # Clusters with nothing in common are never joined. Only the largest are kept instead.
            n_merges = min(n_merges, int(np.sum(merges[:, 2] < 1 - 1e-6)))
        # Numbered in order, so that merges at one height can be told apart.
        merges[:, 2] = np.arange(1, len(pairs))
        clusters = fcluster(merges, n_merges, "distance")
        return np.where(np.bincount(clusters)[clusters] >= min_size, clusters, UNASSIGNED)


PARTITIONS: dict[str, type[Partition]] = {
    "markov": Markov,
    "kmeans": KMeans,
    "elongated": Elongated,
    "agglomerative": Agglomerative,
}


def _mean_distance(gram: np.ndarray) -> float:
    return max(float(1 - gram.mean()), 1e-3)


def _widest_gap(gram: np.ndarray, options: PartitionOptions) -> tuple[float, int, float]:
    """Return the widest eigengap, how many eigenvalues precede it, and its kernel width."""
    graphs = ((width, gaussian(gram, width * _mean_distance(gram))) for width in GAP_WIDTHS)
    count = (options.n_clusters or options.max_clusters) + 1
    return max((*widest_gap(spectrum(graph, count, options.seed)[0]), w) for w, graph in graphs)


def _sample(pairs: Vectors, seed: int) -> Vectors:
    return pairs[sample(np.arange(len(pairs)), SAMPLE, np.random.default_rng(seed))]


def _coordinates(pairs: Vectors, landmarks: Vectors) -> Points:
    """Return explicit features, or for a kernel its Nyström features on the landmarks."""
    if not pairs.kernels:
        return pairs.explicit()
    values, axes = np.linalg.eigh(landmarks.gram())
    axes = axes[:, values > 1e-3] / np.sqrt(values[values > 1e-3])
    return np.concatenate([block.similarity(landmarks) @ axes for block in pairs.blocks()])
