"""Discovery: cluster the graph, then fit a bounded model that assigns any pair."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from ..config.settings.clusterer import ClustererSettings
from .partitions import Markov, Partition, Request
from .pooling import EntityPairs
from .projections import Projection, cca_projection
from .ridge import LandmarkBasis, LandmarkModel, Ridge
from .spectral import UNASSIGNED
from .vectors import Vectors, sample

RIDGE = 0.15
SHARPNESS = 6.0
# The model is fitted on a sample of the clustered nodes, as each takes 8 kB there.
MAX_REGRESSED = 30_000
# For running text; see `_recurring`. Fewer nodes than MIN_GRAPH are too few for a graph.
MIN_GRAPH, FINE_NEIGHBORS, FINE_TIME = 24, 10, 0.25
SAME_WORDING, MIN_LIKENESS = 0.45, 0.15
MIN_SUPPORT, MIN_SUPPORT_SHARE, COMMON_SUPPORT = 3, 0.02, 6

Groups = list[np.ndarray]


@dataclass(frozen=True)
class ClusteringSettings(ClustererSettings):
    """The clusterer's settings, with the partition that its `partition` block chooses."""

    partitioner: Partition = field(default_factory=Markov)


@dataclass(frozen=True)
class ClusterModel:
    """The regression has an output for each cluster, and a last one for the pairs left out.

    entity_pairs, entity_clusters: the sorted keys of those that were pooled, and their outputs.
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
        """(pairs, clusters): how firmly each pair is in each. All zero if it is in none."""
        anywhere = np.ones(len(self.regression.landmarks), bool)
        outputs, nearness = self.regression.predict(self.shared.extend(vectors), anywhere)
        if keys is not None:
            pooled = np.isin(keys, self.entity_pairs)
            known = self.entity_clusters[np.searchsorted(self.entity_pairs, keys[pooled])]
            outputs[pooled], nearness[pooled] = np.eye(self.n_clusters + 1)[known], 1
        belongs = (nearness >= self.min_similarity) & (outputs.argmax(axis=1) < self.n_clusters)
        return softmax(SHARPNESS * outputs, axis=1)[:, :-1] * belongs[:, None]


@dataclass(frozen=True)
class Evidence:
    """What is known of the pairs beside their features.

    kinds: pairs of one kind have the same argument types.
    support: how much each counts as evidence of a relation; None if all are given as relations.
    entities: needed only to pool the mentions of each pair of entities.
    """

    kinds: np.ndarray
    support: np.ndarray | None
    entities: EntityPairs | None = None


def fit_clusters(
    vectors: Vectors, is_argument: np.ndarray, evidence: Evidence, settings: ClusteringSettings
) -> ClusterModel:
    """Equal rows are one node; or, pooled, each pair of entities is.

    is_argument: a mask over the columns.
    """
    random = np.random.default_rng(settings.seed)
    if evidence.entities:
        plain, first, node = evidence.entities.pool(vectors)
    else:
        first, node = vectors.distinct(evidence.kinds if settings.grouping == "types" else None)
        plain = vectors[first]
    shared = cca_projection(plain, is_argument, settings.shared_weight, random)
    nodes, groups, counts = shared.extend(plain), [], np.bincount(node)
    usable = np.flatnonzero((plain.lengths() > 1e-6) & (counts >= (settings.min_mentions or 1)))
    sizes = np.ones_like(counts) if evidence.entities else counts
    if settings.grouping == "types" and not settings.n_clusters:
        groups = _by_types(nodes, sizes, usable, evidence.kinds[first], settings)
    elif settings.grouping == "wording" and evidence.support is not None:
        support = np.bincount(node, evidence.support)
        contexts = plain.without(is_argument)
        groups = _recurring(nodes, contexts, usable, evidence.kinds[first], support, settings)
    if len(groups) < (settings.n_clusters or 1):
        groups = _partition(nodes, sizes, usable, settings)
    clusters = np.full(len(nodes), len(groups))
    for number, rows in enumerate(groups):
        clusters[rows] = number
    # Clustered nodes are the first to be landmarks, or those left out would drown a small cluster.
    order = np.lexsort((random.random(len(nodes)), clusters == len(groups)))
    landmarks = np.sort(order[: settings.n_landmarks])
    rows = np.union1d(landmarks, sample(np.arange(len(nodes)), MAX_REGRESSED, random))
    basis = LandmarkBasis(nodes[rows], np.searchsorted(rows, landmarks))
    targets = np.eye(len(groups) + 1)[clusters[rows]]
    coefficients = Ridge(basis, np.sqrt(counts[rows]), RIDGE).solve(targets)
    keys = evidence.entities.keys[first] if evidence.entities else np.empty(0, np.uint64)
    model = basis.model(coefficients)
    return ClusterModel(shared, model, settings.min_similarity, keys, clusters[: len(keys)])


def _partition(
    nodes: Vectors, sizes: np.ndarray, rows: np.ndarray, settings: ClusteringSettings
) -> Groups:
    """These rows in groups, the largest first."""
    if not len(rows):
        return []
    request = Request(
        settings.n_clusters,
        settings.max_clusters,
        settings.n_neighbors,
        settings.diffusion_time,
        settings.seed,
    )
    clusters = settings.partitioner(nodes[rows], sizes[rows], request)
    groups = [rows[clusters == number] for number in np.unique(clusters[clusters != UNASSIGNED])]
    return sorted(groups, key=len, reverse=True)[: settings.n_clusters or settings.max_clusters]


def _by_types(
    nodes: Vectors,
    sizes: np.ndarray,
    rows: np.ndarray,
    kinds: np.ndarray,
    settings: ClusteringSettings,
) -> Groups:
    """Each pair of argument types is clustered alone. The largest groups are kept."""
    parts = (rows[kinds[rows] == kind] for kind in np.unique(kinds[rows]))
    groups = [group for part in parts for group in _partition(nodes, sizes, part, settings)]
    return sorted(groups, key=lambda group: -sizes[group].sum())[: settings.max_clusters]


def _recurring(
    nodes: Vectors,
    contexts: Vectors,
    usable: np.ndarray,
    kinds: np.ndarray,
    support: np.ndarray,
    settings: ClusteringSettings,
) -> Groups:
    """The best groups of pairs that have the same argument types and are worded alike.

    Clustered all together, running text falls into little more than its pairs of types. So each
    is clustered alone, finely, and the stragglers and the loosest groups are left out.
    """
    ranked, sizes = [], np.ones(len(nodes), int)
    fine = replace(
        settings,
        n_clusters=None,
        n_neighbors=min(settings.n_neighbors, FINE_NEIGHBORS),
        diffusion_time=settings.diffusion_time * FINE_TIME,
    )
    least_support = min(MIN_SUPPORT, support.sum() * MIN_SUPPORT_SHARE)
    for kind in np.unique(kinds[usable]):
        rows = usable[kinds[usable] == kind]
        # One node can stand for a wording that is common enough to be a relation by itself.
        is_single = support[rows] >= COMMON_SUPPORT
        is_single |= np.sum(~is_single) < MIN_GRAPH
        parts, rest = list(rows[is_single, None]), rows[~is_single]
        parts += _partition(nodes, sizes, rest, fine)
        for part in _agglomerate(parts, contexts, support, 1, SAME_WORDING):
            fit = _likeness_to_the_rest(contexts[part], support[part])
            core = (fit >= MIN_LIKENESS) | (len(part) == 1)
            if core.any() and support[part][core].sum() >= least_support:
                ranked.append((support[part][core] @ fit[core] ** 2, part[core]))
    ranked.sort(key=lambda item: -item[0])
    kept = [rows for _, rows in ranked[: max(settings.max_clusters, settings.n_clusters or 0)]]
    if settings.n_clusters:
        kept = _agglomerate(kept, nodes, support, settings.n_clusters, -np.inf)
    return sorted(kept, key=lambda rows: -support[rows].sum())


def _agglomerate(
    groups: Groups, vectors: Vectors, weights: np.ndarray, fewest: int, least_cosine: float
) -> Groups:
    """Join the two groups with the most alike centres, for as long as both limits allow."""
    if len(groups) <= fewest:
        return groups
    rows = np.concatenate(groups)
    owners = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    sums = vectors.mixed(csr_array((weights[rows], (owners, rows)), (len(groups), len(vectors))))
    products, left = sums.similarity(sums), dict(enumerate(groups))
    lengths = np.sqrt(np.diag(products)) + 1e-9
    cosines = products / np.outer(lengths, lengths)
    np.fill_diagonal(cosines, -np.inf)
    while len(left) > fewest:
        one, other = sorted(divmod(int(cosines.argmax()), len(cosines)))
        if cosines[one, other] < least_cosine:
            break
        left[one] = np.r_[left[one], left.pop(other)]
        products[one] += products[other]
        products[:, one] += products[:, other]
        lengths[one] = np.sqrt(products[one, one]) + 1e-9
        cosines[other] = cosines[:, other] = -np.inf
        updated = np.where(np.isinf(cosines[one]), -np.inf, products[one] / lengths / lengths[one])
        cosines[one] = cosines[:, one] = updated
    return list(left.values())


def _likeness_to_the_rest(rows: Vectors, support: np.ndarray) -> np.ndarray:
    """Each row's mean cosine with the others, among which are its own further occurrences."""
    lengths = rows.lengths() + 1e-9
    totals = rows.similarity(rows.total(support / lengths))[:, 0] / lengths
    own = support.clip(max=1)
    return (totals - own) / np.maximum(support.sum() - own, 1)
