"""Discovers relation types: clusters the pairs, then fits a model that assigns any new pair."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from ..config.settings.clusterer import ClustererSettings
from .entity_pairs import EntityPairs
from .partitions import Markov, Partition, PartitionOptions
from .projections import Projection, cca_projection
from .ridge import LandmarkBasis, LandmarkModel, Ridge
from .spectral import UNASSIGNED
from .vectors import Vectors, sample

# The regression's penalty, and the inverse temperature of the softmax over its outputs.
RIDGE, SHARPNESS = 0.15, 6.0
# The model is fitted on a sample of the clustered nodes, as each takes 8 kB there.
MAX_REGRESSED = 30_000
# The rest are for `_by_context`. With fewer nodes than MIN_GRAPH, each starts as a group by itself.
MIN_GRAPH, FINE_NEIGHBORS, FINE_TIME = 24, 10, 0.25
MERGE_COSINE, MIN_MEAN_COSINE = 0.45, 0.15
MIN_SUPPORT, MIN_SUPPORT_SHARE, COMMON_SUPPORT = 3, 0.02, 6

Groups = list[np.ndarray]


@dataclass(frozen=True)
class ClusteringSettings(ClustererSettings):
    """The clusterer's settings, with the partition that its `partition` block chooses."""

    partitioner: Partition = field(default_factory=Markov)


@dataclass(frozen=True)
class ClusterModel:
    """Assigns pairs to clusters by kernel ridge regression.

    shared: the CCA projection that extends the features.
    regression: has an output for each cluster, and a last one for the pairs in none.
    min_similarity: a pair that is less similar than this to every landmark is in no cluster.
    entity_pairs, entity_clusters: the sorted keys of the pooled entity pairs, and their outputs.
    """

    shared: Projection
    regression: LandmarkModel
    min_similarity: float
    entity_pairs: np.ndarray
    entity_clusters: np.ndarray

    @property
    def n_clusters(self) -> int:
        return self.regression.dual.shape[1] - 1

    def predict_proba(self, vectors: Vectors, keys: np.ndarray | None = None) -> np.ndarray:
        """Return each pair's membership of each cluster, (pairs, clusters), or zeros if in none.

        keys: the pairs' entity keys. An entity pair that was pooled in training keeps its cluster.
        """
        anywhere = np.ones(len(self.regression.landmarks), bool)
        outputs, similarity = self.regression.predict(self.shared.extend(vectors), anywhere)
        if keys is not None:
            pooled = np.isin(keys, self.entity_pairs)
            known = self.entity_clusters[np.searchsorted(self.entity_pairs, keys[pooled])]
            outputs[pooled], similarity[pooled] = np.eye(self.n_clusters + 1)[known], 1
        belongs = (similarity >= self.min_similarity) & (outputs.argmax(axis=1) < self.n_clusters)
        return softmax(SHARPNESS * outputs, axis=1)[:, :-1] * belongs[:, None]


@dataclass(frozen=True)
class PairInfo:
    """What clustering knows about the pairs besides their features.

    type_pairs: (pairs,), an id for each pair's two argument types.
    support: (pairs,), its weight as evidence of a relation, or None if all pairs are known to be
        related.
    entities: needed only to pool the mentions of each pair of entities.
    """

    type_pairs: np.ndarray
    support: np.ndarray | None
    entities: EntityPairs | None = None


def fit_clusters(
    vectors: Vectors, is_argument: np.ndarray, info: PairInfo, settings: ClusteringSettings
) -> ClusterModel:
    """Cluster the pairs, and return the model that assigns pairs to those clusters.

    Equal rows form one node. With `info.entities`, the mentions of each pair of entities do.

    is_argument: (columns,), a mask of the features that describe the arguments, not their context.
    """
    random = np.random.default_rng(settings.seed)
    if info.entities:
        plain, first, node = info.entities.pool(vectors)
    else:
        first, node = vectors.distinct(info.type_pairs if settings.grouping == "types" else None)
        plain = vectors[first]
    shared = cca_projection(plain, is_argument, settings.shared_weight, random)
    nodes, groups, counts = shared.extend(plain), [], np.bincount(node)
    usable = np.flatnonzero((plain.lengths() > 1e-6) & (counts >= (settings.min_mentions or 1)))
    sizes = np.ones_like(counts) if info.entities else counts
    if settings.grouping == "types" and not settings.n_clusters:
        groups = _by_types(nodes, sizes, usable, info.type_pairs[first], settings)
    elif settings.grouping == "wording" and info.support is not None:
        support = np.bincount(node, info.support)
        contexts = plain.without(is_argument)
        groups = _by_context(nodes, contexts, usable, info.type_pairs[first], support, settings)
    if len(groups) < (settings.n_clusters or 1):
        groups = _partition(nodes, sizes, usable, settings)
    clusters = np.full(len(nodes), len(groups))
    for number, rows in enumerate(groups):
        clusters[rows] = number
    model = _fit_regression(nodes, counts, clusters, len(groups), settings.n_landmarks, random)
    keys = info.entities.keys[first] if info.entities else np.empty(0, np.uint64)
    return ClusterModel(shared, model, settings.min_similarity, keys, clusters[: len(keys)])


def _fit_regression(
    nodes: Vectors,
    counts: np.ndarray,
    clusters: np.ndarray,
    n_clusters: int,
    n_landmarks: int,
    random: np.random.Generator,
) -> LandmarkModel:
    """Regress the one-hot clusters on the nodes. The id `n_clusters` stands for no cluster."""
    # Clustered nodes are the first to be landmarks, or those left out would drown a small cluster.
    order = np.lexsort((random.random(len(nodes)), clusters == n_clusters))
    landmarks = np.sort(order[:n_landmarks])
    rows = np.union1d(landmarks, sample(np.arange(len(nodes)), MAX_REGRESSED, random))
    basis = LandmarkBasis(nodes[rows], np.searchsorted(rows, landmarks))
    targets = np.eye(n_clusters + 1)[clusters[rows]]
    return basis.model(Ridge(basis, np.sqrt(counts[rows]), RIDGE).solve(targets))


def _partition(
    nodes: Vectors, sizes: np.ndarray, rows: np.ndarray, settings: ClusteringSettings
) -> Groups:
    """Split these rows with the configured method, and return the groups, the largest first."""
    if not len(rows):
        return []
    options = PartitionOptions(
        settings.n_clusters,
        settings.max_clusters,
        settings.n_neighbors,
        settings.diffusion_time,
        settings.seed,
    )
    clusters = settings.partitioner(nodes[rows], sizes[rows], options)
    groups = [rows[clusters == number] for number in np.unique(clusters[clusters != UNASSIGNED])]
    return sorted(groups, key=len, reverse=True)[: settings.n_clusters or settings.max_clusters]


def _by_types(
    nodes: Vectors,
    sizes: np.ndarray,
    rows: np.ndarray,
    type_pairs: np.ndarray,
    settings: ClusteringSettings,
) -> Groups:
    """Cluster the rows of each pair of argument types separately, and keep the largest groups."""
    parts = (rows[type_pairs[rows] == type_pair] for type_pair in np.unique(type_pairs[rows]))
    groups = [group for part in parts for group in _partition(nodes, sizes, part, settings)]
    return sorted(groups, key=lambda group: -sizes[group].sum())[: settings.max_clusters]


def _by_context(
    nodes: Vectors,
    contexts: Vectors,
    usable: np.ndarray,
    type_pairs: np.ndarray,
    support: np.ndarray,
    settings: ClusteringSettings,
) -> Groups:
    """Find the most coherent groups of pairs with the same argument types and similar contexts.

    Clustered all at once, running text splits into little more than its pairs of types. So each
    pair of types is clustered alone and finely, and outliers and the loosest groups are left out.

    contexts: the nodes without the features of their arguments.
    """
    ranked, sizes = [], np.ones(len(nodes), int)
    fine = replace(
        settings,
        n_clusters=None,
        n_neighbors=min(settings.n_neighbors, FINE_NEIGHBORS),
        diffusion_time=settings.diffusion_time * FINE_TIME,
    )
    min_support = min(MIN_SUPPORT, support.sum() * MIN_SUPPORT_SHARE)
    for type_pair in np.unique(type_pairs[usable]):
        rows = usable[type_pairs[usable] == type_pair]
        # One node can stand for a phrase that is common enough to be a relation by itself.
        is_single = support[rows] >= COMMON_SUPPORT
        is_single |= np.sum(~is_single) < MIN_GRAPH
        parts, rest = list(rows[is_single, None]), rows[~is_single]
        parts += _partition(nodes, sizes, rest, fine)
        for part in _agglomerate(parts, contexts, support, 1, MERGE_COSINE):
            cosines = _mean_cosine_to_others(contexts[part], support[part])
            core = (cosines >= MIN_MEAN_COSINE) | (len(part) == 1)
            if core.any() and support[part][core].sum() >= min_support:
                ranked.append((support[part][core] @ cosines[core] ** 2, part[core]))
    ranked.sort(key=lambda item: -item[0])
    kept = [rows for _, rows in ranked[: max(settings.max_clusters, settings.n_clusters or 0)]]
    if settings.n_clusters:
        kept = _agglomerate(kept, nodes, support, settings.n_clusters, -np.inf)
    return sorted(kept, key=lambda rows: -support[rows].sum())


def _agglomerate(
    groups: Groups, vectors: Vectors, weights: np.ndarray, min_groups: int, min_cosine: float
) -> Groups:
    """Merge the two groups whose weighted centroids are most similar, again and again.

    Merging stops when `min_groups` are left, or when no cosine reaches `min_cosine`.
    """
    if len(groups) <= min_groups:
        return groups
    rows = np.concatenate(groups)
    owners = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    sums = vectors.mixed(csr_array((weights[rows], (owners, rows)), (len(groups), len(vectors))))
    products, left = sums.similarity(sums), dict(enumerate(groups))
    lengths = np.sqrt(np.diag(products)) + 1e-9
    cosines = products / np.outer(lengths, lengths)
    np.fill_diagonal(cosines, -np.inf)
    while len(left) > min_groups:
        one, other = sorted(divmod(int(cosines.argmax()), len(cosines)))
        if cosines[one, other] < min_cosine:
            break
        left[one] = np.r_[left[one], left.pop(other)]
        products[one] += products[other]
        products[:, one] += products[:, other]
        lengths[one] = np.sqrt(products[one, one]) + 1e-9
        cosines[other] = cosines[:, other] = -np.inf
        updated = np.where(np.isinf(cosines[one]), -np.inf, products[one] / lengths / lengths[one])
        cosines[one] = cosines[:, one] = updated
    return list(left.values())


def _mean_cosine_to_others(rows: Vectors, support: np.ndarray) -> np.ndarray:
    """Return each row's mean cosine with the other rows, its own repeats included."""
    lengths = rows.lengths() + 1e-9
    totals = rows.similarity(rows.total(support / lengths))[:, 0] / lengths
    own = support.clip(max=1)
    return (totals - own) / np.maximum(support.sum() - own, 1)
