import numpy as np
import pytest
from scipy.sparse import block_diag, csr_array
from sklearn.metrics import adjusted_rand_score

from spacy_relx.learn import spectral
from spacy_relx.learn.graph import neighbor_graph, normalize
from spacy_relx.learn.neighbors import nearest
from spacy_relx.learn.spectral import UNASSIGNED, leading_eigenvectors, spectral_clusters
from spacy_relx.learn.vectors import unit_rows
from tests.helpers import dense_vectors


def blobs(sizes, noise=0.12):
    classes = np.repeat(np.arange(len(sizes)), sizes)
    rows = np.eye(40)[classes] + noise * np.random.default_rng(0).standard_normal(
        (len(classes), 40)
    )
    vectors = dense_vectors(unit_rows(rows))
    return neighbor_graph(*nearest(vectors, np.arange(len(rows)), 15)), classes


@pytest.mark.parametrize("sizes", [[60] * 2, [50] * 5, [80] * 12, [200, 100, 40, 30]], ids=str)
def test_the_number_of_clusters_is_found(sizes):
    graph, classes = blobs(sizes)
    assert adjusted_rand_score(classes, spectral_clusters(graph, None, 40, 2, 0)) == 1


def test_the_seed_hardly_matters():
    graph, _ = blobs([100] * 8, noise=0.25)
    first, second = (spectral_clusters(graph, None, 40, 2, seed) for seed in (0, 1))
    assert adjusted_rand_score(first, second) > 0.95


@pytest.mark.parametrize("n_clusters", [1, 3, 9])
def test_a_given_number_is_kept_and_clusters_come_largest_first(n_clusters):
    sizes = np.bincount(spectral_clusters(blobs([50] * 5)[0], n_clusters, 40, 2, 0))
    assert len(sizes) == n_clusters
    assert sizes.tolist() == sorted(sizes, reverse=True)


def test_small_islands_and_lone_nodes_do_not_spoil_the_rest():
    graph, classes = blobs([200] * 4, noise=0.18)
    with_islands = csr_array(block_diag([graph, *[1 - np.eye(2)] * 90, np.zeros((1, 1))]))
    clusters = spectral_clusters(with_islands, None, 40, 2, 0)
    assert adjusted_rand_score(classes, clusters[:800]) > 0.95
    assert clusters[-1] == UNASSIGNED


def test_eigenvalues_match_a_dense_solver():
    graph, _ = blobs([175] * 4, noise=0.3)
    values, _ = leading_eigenvectors(graph, 6, 0)
    np.testing.assert_allclose(
        values, np.linalg.eigvalsh(normalize(graph).toarray())[:-8:-1], atol=1e-3
    )


def test_the_filter_for_large_graphs_agrees_with_lanczos(monkeypatch):
    points = np.random.default_rng(0).standard_normal((2000, 4))
    graph = neighbor_graph(*nearest(dense_vectors(unit_rows(points)), np.arange(2000), 10))
    values, vectors = spectral.leading_eigenvectors(graph, 12, 0)
    monkeypatch.setattr(spectral, "LANCZOS_LIMIT", 0)
    near_values, near_vectors = spectral.leading_eigenvectors(graph, 12, 0)
    assert np.allclose(values, near_values, atol=1e-3)
    assert np.linalg.norm(near_vectors.T @ vectors[:, 1:5], axis=0).min() > 0.99
