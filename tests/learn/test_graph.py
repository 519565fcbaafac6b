import numpy as np
import pytest
from scipy.sparse import block_diag, csr_array, random_array
from sklearn.neighbors import NearestNeighbors
from sklearn.semi_supervised import LabelSpreading

from spacy_relx.learn import graph, neighbors
from spacy_relx.learn.vectors import Vectors, unit_rows


@pytest.fixture
def rows():
    random = np.random.default_rng(0)
    rare = random_array((300, 40), density=0.1, rng=random).toarray()
    return unit_rows(np.hstack([random.standard_normal((300, 5)), rare])).astype(np.float32)


@pytest.fixture
def vectors(rows):
    return Vectors(rows[:, :5], csr_array(rows[:, 5:]))


def test_neighbours_match_scikit_learn(rows, vectors):
    expected = NearestNeighbors(n_neighbors=7, metric="cosine").fit(rows).kneighbors()[1]
    found, _ = neighbors.nearest(vectors, np.arange(300), 7)
    np.testing.assert_array_equal(np.sort(found), np.sort(expected))


def test_the_search_never_holds_all_similarities(vectors, monkeypatch):
    sizes, similarity = [], Vectors.similarity
    monkeypatch.setattr(neighbors, "BLOCK_CELLS", 1000)
    monkeypatch.setattr(
        Vectors, "similarity", lambda a, b: sizes.append(len(a)) or similarity(a, b)
    )
    affinity = graph.neighbor_graph(*neighbors.nearest(vectors, np.arange(300), 7))
    assert max(sizes) == 128
    assert affinity.nnz <= 2 * 7 * 300
    assert (affinity != affinity.T).nnz == 0


def test_spreading_matches_the_closed_form_and_scikit_learn(rows, vectors):
    affinity = graph.neighbor_graph(*neighbors.nearest(vectors, np.arange(300), 7)).astype(float)
    classes = np.r_[np.arange(30) % 3, np.full(270, -1)]
    seeds = (classes[:, None] == np.arange(3)).astype(float)
    normalized = graph.normalize(affinity)
    values = graph.spread(normalized, seeds, 0.8)
    exact = 0.2 * np.linalg.solve(np.eye(300) - 0.8 * normalized.toarray(), seeds)
    np.testing.assert_allclose(values, exact, atol=1e-3)
    oracle = LabelSpreading(lambda *_: affinity.toarray(), alpha=0.8, max_iter=500, tol=1e-9)
    expected = oracle.fit(rows, classes).label_distributions_
    np.testing.assert_allclose(values / values.sum(axis=1, keepdims=True), expected, atol=0.02)


def test_nodes_that_no_label_reaches_stay_at_zero():
    islands = csr_array(block_diag([1 - np.eye(2), 1 - np.eye(2), np.zeros((1, 1))]))
    values = graph.spread(graph.normalize(islands), np.eye(5, 2) * [1, 0], 0.8)
    assert values[1, 0] > 0
    assert not values[2:].any()


def test_equal_rows_are_collapsed(vectors):
    first, index = vectors[np.array([4, 2, 4, 9, 2])].distinct()
    assert (first.tolist(), index.tolist()) == ([0, 1, 3], [0, 1, 0, 2, 1])


def test_the_index_finds_nearly_the_exact_neighbours(monkeypatch):
    random = np.random.default_rng(0)
    centres = random.standard_normal((60, 200))[random.integers(60, size=3000)]
    dense = unit_rows(centres + random.standard_normal(centres.shape)).astype("f") * 0.9
    rare = csr_array((np.full(3000, 0.4, "f"), (np.arange(3000), random.integers(500, size=3000))))
    vectors, rows = Vectors(dense, rare), np.arange(0, 3000, 2)
    _, exact = neighbors.nearest(vectors, rows, 10)
    monkeypatch.setattr(neighbors, "MAX_EXACT_CELLS", 0)
    found, similarities = neighbors.nearest(vectors, rows, 10)
    true = np.take_along_axis(vectors[rows].similarity(vectors), found, axis=1)
    assert np.allclose(similarities, true, atol=1e-5) and not (found == rows[:, None]).any()
    assert np.mean(similarities >= exact.min(axis=1, keepdims=True) - 1e-5) > 0.95
