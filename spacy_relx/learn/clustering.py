"""Discovery: cluster the graph, then fit a bounded model that assigns any pair."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from .graph import nearest, neighbor_graph
from .ridge import LandmarkBasis, LandmarkModel, Ridge
from .shared_view import SharedView
from .spectral import spectral_clusters
from .vectors import Vectors

RIDGE = 0.15
SHARPNESS = 6.0
# For running text; see `_recurring`. Fewer nodes than MIN_GRAPH are too few for a graph.
MIN_GRAPH, FINE_NEIGHBORS, FINE_TIME = 24, 10, 0.25
SAME_WORDING, MIN_LIKENESS = 0.45, 0.15
MIN_SUPPORT, MIN_SUPPORT_SHARE, COMMON_SUPPORT = 3, 0.02, 6

Groups = list[np.ndarray]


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
    """The regression has an output for each cluster, and a last one for the pairs left out."""

    shared: SharedView
    regression: LandmarkModel
    min_similarity: float

    @property
    def n_clusters(self) -> int:
        return self.regression.dual.shape[1] - 1

    def predict_proba(self, vectors: Vectors) -> np.ndarray:
        """(pairs, clusters): how firmly each pair is in each. All zero if it is in none."""
        anywhere = np.ones(len(self.regression.landmarks), bool)
        outputs, nearness = self.regression.predict(self.shared.extend(vectors), anywhere)
        belongs = (nearness >= self.min_similarity) & (outputs.argmax(axis=1) < self.n_clusters)
        return softmax(SHARPNESS * outputs, axis=1)[:, :-1] * belongs[:, None]


@dataclass(frozen=True)
class Evidence:
    """For pairs from running text, of which many are no relation at all.

    kinds: pairs of one kind have the same argument types.
    support: how much each pair counts as evidence of a relation.
    """

    kinds: np.ndarray
    support: np.ndarray


def fit_clusters(
    vectors: Vectors,
    is_argument: np.ndarray,
    evidence: Evidence | None,
    settings: ClusteringSettings,
) -> ClusterModel:
    """Equal rows are one node of the graph. Without `evidence`, every node is put in a cluster.

    is_argument: a mask over the columns.
    """
    random = np.random.default_rng(settings.seed)
    first, node = vectors.distinct()
    plain = vectors[first]
    shared = SharedView.fit(plain, is_argument, settings.shared_weight, random)
    nodes, groups = shared.extend(plain), []
    if evidence is not None:
        merged = Evidence(evidence.kinds[first], np.bincount(node, evidence.support))
        groups = _recurring(nodes, plain.without(is_argument), merged, settings)
    if len(groups) < (settings.n_clusters or 1):
        groups = _partition(nodes, settings)
    targets = np.zeros((len(nodes), len(groups) + 1), np.float32)
    for number, rows in enumerate(groups):
        targets[rows, number] = 1
    targets[:, -1] = 1 - targets.sum(axis=1)
    # Clustered nodes are the first to be landmarks, or those left out would drown a small cluster.
    order = np.lexsort((random.random(len(nodes)), targets[:, -1]))
    basis = LandmarkBasis(nodes, np.sort(order[: settings.n_landmarks]))
    coefficients = Ridge(basis, np.sqrt(np.bincount(node)), RIDGE).solve(targets)
    return ClusterModel(shared, basis.model(coefficients), settings.min_similarity)


def _partition(nodes: Vectors, settings: ClusteringSettings) -> Groups:
    # Among few nodes, many neighbours would reach across every boundary.
    n_neighbors = min(settings.n_neighbors, max(round(len(nodes) ** 0.5), 2))
    graph = neighbor_graph(*nearest(nodes, np.arange(len(nodes)), n_neighbors))
    clusters = spectral_clusters(
        graph, settings.n_clusters, settings.max_clusters, settings.diffusion_time, settings.seed
    )
    groups = [np.flatnonzero(clusters == number) for number in range(clusters.max() + 1)]
    return groups or [np.arange(len(nodes))]


def _recurring(
    nodes: Vectors, contexts: Vectors, evidence: Evidence, settings: ClusteringSettings
) -> Groups:
    """The best groups of pairs that have the same argument types and are worded alike.

    Clustered all together, running text falls into little more than its pairs of types. So each
    is clustered alone, finely, and the stragglers and the loosest groups are left out.
    """
    support, ranked = evidence.support, []
    fine = replace(
        settings,
        n_clusters=None,
        n_neighbors=min(settings.n_neighbors, FINE_NEIGHBORS),
        diffusion_time=settings.diffusion_time * FINE_TIME,
    )
    least_support = min(MIN_SUPPORT, support.sum() * MIN_SUPPORT_SHARE)
    for kind in np.unique(evidence.kinds):
        rows = np.flatnonzero(evidence.kinds == kind)
        # One node can stand for a wording that is common enough to be a relation by itself.
        is_single = support[rows] >= COMMON_SUPPORT
        is_single |= np.sum(~is_single) < MIN_GRAPH
        parts, rest = list(rows[is_single, None]), rows[~is_single]
        parts += [rest[part] for part in _partition(nodes[rest], fine)] if len(rest) else []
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
    sums = Vectors.concatenate([vectors[rows].total(weights[rows]) for rows in groups])
    products, groups = sums.similarity(sums), list(groups)
    while len(groups) > fewest:
        lengths = np.sqrt(np.diag(products)) + 1e-9
        cosines = products / np.outer(lengths, lengths) - 3 * np.tri(len(groups))
        one, other = np.unravel_index(cosines.argmax(), cosines.shape)
        if cosines[one, other] < least_cosine:
            break
        groups[one] = np.r_[groups[one], groups.pop(other)]
        products[one] += products[other]
        products[:, one] += products[:, other]
        products = np.delete(np.delete(products, other, axis=0), other, axis=1)
    return groups


def _likeness_to_the_rest(rows: Vectors, support: np.ndarray) -> np.ndarray:
    """Each row's mean cosine with the others, among which are its own further occurrences."""
    lengths = rows.lengths() + 1e-9
    totals = rows.similarity(rows.total(support / lengths))[:, 0] / lengths
    own = support.clip(max=1)
    return (totals - own) / np.maximum(support.sum() - own, 1)
