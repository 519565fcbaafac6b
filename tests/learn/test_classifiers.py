import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from spacy_relx.learn.calibration import observed_threshold
from spacy_relx.learn.clamped import Balance, Clamped, distance_between_classes
from spacy_relx.learn.estimators import ESTIMATORS
from spacy_relx.learn.graph import clamp
from spacy_relx.learn.self_training import Bootstrap
from spacy_relx.learn.training_pairs import UNKNOWN
from spacy_relx.learn.vectors import Vectors, unit_rows
from tests.helpers import dense_vectors


def problem(n_classes):
    random = np.random.default_rng(n_classes)
    classes = np.arange(150) % n_classes
    rows = (random.random((150, 12)) < random.random((n_classes, 12))[classes]).astype("f4")
    return rows, Vectors(rows[:, :4], csr_array(rows[:, 4:])), classes


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("linear_svm", LinearSVC(dual=True, tol=0.01, random_state=0)),
        ("svm", OneVsRestClassifier(SVC(C=3, kernel="linear"))),
        ("maxent", LogisticRegression(C=30, max_iter=200)),
        ("naive_bayes", MultinomialNB(alpha=0.3)),
        (
            "decision_tree",
            DecisionTreeClassifier(criterion="entropy", min_samples_leaf=3, random_state=0),
        ),
    ],
)
def test_the_kept_arrays_answer_as_scikit_learn_does(name, oracle, n_classes):
    rows, vectors, classes = problem(n_classes)
    train = ESTIMATORS[name]().trainer(vectors, seed=0)
    scores = train(np.arange(100), classes[:100], np.ones(100))(vectors[100:])
    oracle.fit(csr_array(rows[:100]), classes[:100])
    assert scores.argmax(axis=1).tolist() == oracle.predict(rows[100:]).tolist()
    if name == "naive_bayes":
        np.testing.assert_allclose(
            log_softmax(scores, 1), oracle.predict_log_proba(rows[100:]), atol=1e-4
        )
    elif name != "decision_tree":
        margins = scores if n_classes > 2 else scores[:, 1] - scores[:, 0]
        np.testing.assert_allclose(margins, oracle.decision_function(rows[100:]), atol=0.1)


@pytest.mark.parametrize("n_neighbors", [None, 6])
def test_clamping_reaches_the_closed_form(n_neighbors):
    vectors = dense_vectors(unit_rows(np.random.default_rng(0).random((40, 5))))
    graph = Clamped(n_neighbors).graph(vectors, sigma=0.2)
    weights = graph.toarray() if n_neighbors else graph
    linked = weights > 1e-20
    np.testing.assert_allclose(
        weights[linked], np.exp(-((1 - vectors.gram()) ** 2) / 0.04)[linked], rtol=1e-3
    )
    steps = weights / weights.sum(axis=0)
    steps /= steps.sum(axis=1, keepdims=True)
    seeds = np.eye(3)[np.arange(40) % 3]
    expected = np.linalg.solve(np.eye(34) - steps[6:, 6:], steps[6:, :6] @ seeds[:6])
    found = clamp(graph, seeds, np.arange(40) < 6)
    np.testing.assert_allclose(found, np.vstack([seeds[:6], expected]), atol=1e-3)


def test_nodes_that_no_label_reaches_get_none():
    graph = csr_array(np.diag([1.0, 0, 1, 0], 1) + np.diag([1.0, 0, 1, 0], -1))
    found = clamp(graph, np.ones((5, 1)), np.arange(5) == 0)
    np.testing.assert_allclose(found[:, 0], [1, 1, 0, 0, 0], atol=1e-6)


def test_sigma_is_the_mean_distance_between_classes():
    vectors = dense_vectors(np.array([[1, 0], [0.6, 0.8], [0, 1]]))
    assert distance_between_classes(vectors, np.array([0, 0, 1])) == pytest.approx((1 + 0.2) / 2)


def test_balancing_frees_nearly_flat_values_from_the_commonest_class():
    values = np.array([0.8, 0.2]) + np.linspace(-0.03, 0.03, 200)[:, None] * [1, -1]
    chosen = Balance.fit(values, np.array([0.6, 0.4]))(values).argmax(axis=1)
    assert chosen.mean() == pytest.approx(0.4, abs=0.06)
    assert chosen[0] == 1


def test_the_observed_threshold_parts_right_from_wrong():
    scores = np.array([0.1, 0.2, 0.4, 0.9])
    assert observed_threshold(np.column_stack([1 - scores, scores]), np.array([0, 0, 1, 1])) == 0.3


def test_bootstrapping_adopts_unanimous_votes_in_the_labels_mix():
    truth = np.r_[0, 0, 0, 1, np.full(60, UNKNOWN)]
    views = []

    def vote(view, truth, weights):
        views.append(view.dense[0] > 0)
        return np.r_[truth[:4], np.zeros(20), np.ones(20), np.full(20, len(views) % 2)].astype(int)

    grown, weights = Bootstrap(rounds=2, batch=8).grow(
        dense_vectors(np.ones((64, 100))),
        truth,
        (truth != UNKNOWN) * 1.0,
        vote,
        np.random.default_rng(0),
    )
    assert [(grown[4:24] == 0).sum(), (grown[24:44] == 1).sum(), weights[44:].sum()] == [12, 4, 0]
    assert len({view.tobytes() for view in views}) == 20
    assert np.mean(views) == pytest.approx(0.5, abs=0.05)
