import numpy as np
import pytest
from scipy.sparse import csr_array, random_array
from sklearn.cross_decomposition import CCA
from sklearn.kernel_ridge import KernelRidge

from spacy_relx.learn.calibration import Calibration, best_threshold
from spacy_relx.learn.label_powerset import LabelPowerset
from spacy_relx.learn.projections import cca_projection, diffusion_projection
from spacy_relx.learn.ridge import LandmarkBasis, Ridge, kernel
from spacy_relx.learn.vectors import Vectors, unit_rows
from tests.helpers import dense_vectors


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def vectors(random):
    rare = random_array((120, 60), density=0.1, rng=random).toarray()
    rows = unit_rows(np.hstack([random.standard_normal((120, 8)) / 3, rare])).astype(np.float32)
    return Vectors(rows[:, :8], csr_array(rows[:, 8:]))


def test_with_every_row_a_landmark_it_is_kernel_ridge(vectors, random):
    targets, weights = random.random((120, 3)), np.r_[random.random(80) + 0.5, np.zeros(40)]
    basis = LandmarkBasis(vectors, np.arange(120))
    model = basis.model(Ridge(basis, weights, 0.3).solve(targets))
    gram = kernel(vectors.similarity(vectors)).astype(float)
    oracle = KernelRidge(alpha=0.3, kernel="precomputed").fit(
        gram[:80, :80], targets[:80], weights[:80]
    )
    outputs, nearness = model.predict(vectors, np.ones(120, bool))
    np.testing.assert_allclose(outputs, oracle.predict(gram[:, :80]), atol=0.01)
    np.testing.assert_allclose(nearness, 1, atol=1e-5)


def test_with_few_landmarks_the_sparse_term_solves_the_joint_problem(vectors, random):
    targets, basis = random.random((120, 2)), LandmarkBasis(vectors, np.arange(30))
    design = np.hstack([basis.features, vectors.sparse.toarray()]).astype(float)
    penalties = np.r_[np.full(30, 0.3), np.full(60, 0.3 / (1 - 30 / 120))]
    exact = np.linalg.solve(design.T @ design + np.diag(penalties), design.T @ targets)
    found = Ridge(basis, np.ones(120), 0.3).solve(targets, steps=30)
    np.testing.assert_allclose(found, exact, atol=2e-3)


def test_the_shared_view_finds_scikit_learns_canonical_direction(random):
    rows = random.standard_normal((3000, 8))
    rows[:, [0, 5]] += 2 * random.standard_normal((3000, 1))
    view = cca_projection(dense_vectors(rows), np.arange(8) < 4, 0.5, random)
    expected = np.add(*CCA(1).fit_transform(rows[:, :4], rows[:, 4:]))[:, 0]
    assert abs(np.corrcoef(rows @ view.projection[:, 0], expected)[0, 1]) > 0.999


def test_the_diffusion_view_draws_the_parts_of_a_graph_together(random):
    parts = np.repeat([0, 1], 200)
    rows = np.c_[parts, random.standard_normal((400, 7))]
    same = parts[:, None] == parts
    view = diffusion_projection(
        dense_vectors(rows[::2]), csr_array(same[::2, ::2] / 100), 0.5, random
    )
    added = view.extend(dense_vectors(rows[1::2])).dense[:, 8:]
    np.testing.assert_allclose(added @ added.T / view.weight, 2 * same[::2, ::2] - 1, atol=0.02)


def test_outcomes_are_closed_under_swapping_and_decode_their_own_targets():
    # Classes: unrelated, a and b forwards, a and b backwards. b is symmetric.
    seen = np.array([[0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [0, 1, 1, 0, 0]], bool)
    outcomes, truth = LabelPowerset.observe(seen, np.array([False, True]))
    assert outcomes.members[0].tolist() == [1, 0, 0, 0, 0]
    assert outcomes.members[truth[1]].tolist() == [0, 0, 1, 0, 1]
    assert outcomes.members[outcomes.mirror[truth[0]]].tolist() == [0, 0, 0, 1, 0]
    certain = np.eye(len(outcomes))
    decoded = outcomes.decision_function(outcomes.targets(certain)).argmax(axis=1)
    assert decoded.tolist() == list(range(6))


def test_calibration_recovers_the_true_probabilities(random):
    closeness, prior = random.normal(-0.2, 0.3, (6000, 4)), np.zeros((6000, 4))
    true = np.exp(Calibration(6, 5, 2, 1, 1, -0.5).log_probabilities(closeness, prior))
    truth = (true.cumsum(axis=1) < random.random((6000, 1))).sum(axis=1)
    fitted = Calibration.fit(closeness, prior, truth, np.ones(6000))
    assert np.abs(np.exp(fitted.log_probabilities(closeness, prior)) - true).mean() < 0.01


def test_forbidden_outcomes_get_no_probability():
    prior = np.array([[0, -np.inf, 0], [0, -np.inf, -np.inf]])
    logs = Calibration(6, 5, 2, 0.01, 1, 0).log_probabilities(np.array([[-1.0, 1, 0]] * 2), prior)
    assert np.exp(logs[0, 1]) == 0
    np.testing.assert_allclose(np.exp(logs[1]), [1, 0, 0])


def test_a_surer_model_gets_a_higher_threshold():
    unsure, sure = (best_threshold(np.tile([1 - p, p], (50, 1))) for p in (0.3, 0.99))
    assert 0.15 <= unsure < sure <= 0.5
