import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from spacy_relx.inspection.cluster_description import common_word_scores, dcm_scores
from spacy_relx.learn import partitions
from spacy_relx.learn.elongated import elongated_distances, ray_clusters
from spacy_relx.learn.entity_pairs import EntityPairs
from spacy_relx.learn.feature_selection import entropy_without, select_features
from spacy_relx.learn.kmeans import kept_together, separation
from spacy_relx.learn.partitions import Agglomerative, Elongated, KMeans, PartitionOptions
from spacy_relx.learn.spectral import UNASSIGNED
from spacy_relx.learn.vectors import unit_rows
from tests.helpers import dense_vectors


def blobs(count, noise=0.05):
    random = np.random.default_rng(count)
    truth = np.repeat(np.arange(count), random.integers(15, 45, count))
    centres = unit_rows(random.standard_normal((count, 30)))
    return unit_rows(centres[truth] + noise * random.standard_normal((len(truth), 30))), truth


def split(partition, points, n_clusters=None):
    options = PartitionOptions(n_clusters, 16, n_neighbors=10, diffusion_time=1, seed=0)
    return partition(dense_vectors(points), np.ones(len(points), int), options)


@pytest.mark.parametrize("count", range(2, 13))
@pytest.mark.parametrize("partition", [KMeans(), Elongated()], ids=["stability", "elongated"])
def test_the_true_number_of_well_separated_clusters_is_found(partition, count):
    points, truth = blobs(count)
    assert adjusted_rand_score(truth, split(partition, points)) == 1


def test_stability_finds_it_with_no_help_from_a_gap(monkeypatch):
    monkeypatch.setattr(partitions, "HIGH_STABILITY", 2)
    points, truth = blobs(5)
    assert adjusted_rand_score(truth, split(KMeans(), points)) == 1


def test_one_cluster_is_left_whole():
    assert not split(KMeans(), blobs(1)[0]).any()


def test_eigenvectors_are_added_until_the_origin_is_empty():
    truth = np.arange(100) % 5
    rays = np.eye(8)[truth] * np.random.default_rng(0).uniform(0.6, 1, (100, 1))
    points, clusters = ray_clusters(rays, min_clusters=2, elongation=0.2)
    assert (points.shape[1], adjusted_rand_score(truth, clusters)) == (5, 1)


@pytest.mark.parametrize("partition", partitions.PARTITIONS.values())
def test_a_number_that_is_asked_for_is_made(partition):
    assert len(set(split(partition(), blobs(6, noise=0.15)[0], n_clusters=4))) == 4


def test_the_elongated_distance_is_its_quadratic_form():
    points, centre = np.random.default_rng(0).standard_normal((9, 3)), np.array([1.0, 2, -1])
    ray = np.outer(centre, centre) / (centre @ centre)
    form = (np.eye(3) - ray) / 0.2 + 0.2 * ray
    expected = [[(x - centre) @ form @ (x - centre), x @ x] for x in points]
    np.testing.assert_allclose(
        elongated_distances(points, np.array([centre, 0 * centre]), 0.2), expected
    )


@pytest.mark.parametrize("linkage", ["average", "complete"])
def test_agglomeration_is_scikit_learns(linkage):
    points, _ = blobs(4, noise=0.2)
    oracle = AgglomerativeClustering(None, metric="cosine", linkage=linkage, distance_threshold=0.6)
    found = split(Agglomerative(linkage, cut=0.4, min_size=1), points)
    assert adjusted_rand_score(oracle.fit_predict(points), found) == 1


def test_an_outlier_is_pruned_rather_than_counted_as_a_cluster():
    points, truth = blobs(3)
    found = split(Agglomerative(), np.vstack([points, -unit_rows(points.mean(axis=0)[None])]), 3)
    assert (adjusted_rand_score(truth, found[:-1]), found[-1]) == (1, UNASSIGNED)


def test_stability_and_separation_by_hand():
    assert kept_together(np.array([0, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 1])) == 2 / 4
    points, clusters = np.array([[-3.0], [-1], [1], [3]]), np.array([0, 0, 1, 1])
    assert separation(points, clusters) == pytest.approx(8 / 4, rel=0.01)


def test_entropy_ranking_is_its_definition():
    random = np.random.default_rng(0)
    rows = random.random((20, 6)) * (random.random((20, 6)) < 0.5)

    def entropy(points):
        distances = np.sqrt(2 * np.nan_to_num(pdist(points, "cosine"), nan=1))
        similar = (0.5 ** (distances / distances.mean())).clip(max=1 - 1e-12)
        return -2 * np.sum(similar * np.log(similar) + (1 - similar) * np.log(1 - similar))

    expected = [entropy(np.delete(rows, column, axis=1)) - entropy(rows) for column in range(6)]
    np.testing.assert_allclose(entropy_without(csr_array(rows)), expected, atol=0.02)


def test_selection_keeps_what_makes_clusters_and_drops_noise():
    random = np.random.default_rng(0)
    telling = np.eye(12)[np.arange(240) % 12]
    kept = select_features(
        csr_array(unit_rows(np.hstack([telling, random.random((240, 600)) < 0.004])))
    )
    assert kept[:12].all()
    assert kept[12:].mean() < 0.4


def test_names_by_hand():
    counts, sizes = np.array([[3, 3, 1], [0, 7, 0]]), np.array([3, 7])
    np.testing.assert_allclose(dcm_scores(counts, sizes)[0], [0.5**0.5, 0, 0.25 / 1.25**0.5])
    np.testing.assert_allclose(
        common_word_scores(counts, np.array([4, 7])), [[0.5, 0.5, 0], [0, 1, 0]]
    )


def test_pooling_subtracts_mentions_in_the_rarer_order():
    entities = EntityPairs(np.array([5, 5, 5, 2], np.uint64), np.array([-1, -1, 1, 1]))
    pooled, _, owner = entities.pool(dense_vectors(np.eye(2)[[0, 0, 1, 1]]))
    np.testing.assert_allclose(
        pooled.dense[owner[[0, 3]]], unit_rows(np.array([[2, -1], [0, 1]])), atol=1e-6
    )
