"""The default learner is an estimator whose steps can be skipped, and added to."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone

from benchmarks import ablation
from spacy_relx.config.settings.propagation import PropagationSettings
from spacy_relx.errors import ConfigError
from spacy_relx.learn import steps
from spacy_relx.learn.label_powerset import ClassColumns, LabelPowerset
from spacy_relx.learn.propagation import PropagationClassifier
from spacy_relx.learn.training_pairs import UNKNOWN, TrainingPairs
from spacy_relx.learn.vectors import unit_rows
from tests.helpers import dense_vectors

N_PAIRS, N_LABELED = 150, 30
CLASSES = np.arange(N_PAIRS) % 3  # unrelated, forwards, backwards
OUTCOMES, TRUTH = LabelPowerset.observe(np.eye(3, dtype=bool)[CLASSES], np.array([False]))


@pytest.fixture(scope="module")
def data():
    """Return given pairs in three clear clusters, of which the first few are labeled."""
    random = np.random.default_rng(0)
    rows = np.c_[CLASSES, np.array([0, 2, 1])[CLASSES]].ravel()
    points = np.tile(np.eye(3), 2)[rows] + random.normal(0, 0.2, (2 * N_PAIRS, 6))
    is_labeled, is_argument = np.arange(N_PAIRS) < N_LABELED, np.arange(6) < 3
    return TrainingPairs(
        vectors=dense_vectors(unit_rows(points)),
        is_argument=is_argument,
        is_context=~is_argument,
        truth=np.where(is_labeled, TRUTH, UNKNOWN),
        weights=is_labeled.astype(np.float32),
        log_prior=np.zeros((N_PAIRS, 3), np.float32),
        groups=np.arange(N_PAIRS),
        type_pairs=np.zeros(N_PAIRS, int),
        is_given=np.ones(N_PAIRS, bool),
        is_dev=np.zeros(N_PAIRS, bool),
    )


def fitted(data, *skipped):
    return PropagationClassifier(PropagationSettings(skip_steps=[*skipped])).fit(data, OUTCOMES)


@pytest.mark.parametrize("step", steps.optional_steps())
def test_it_learns_without_any_one_step(data, step):
    estimator = fitted(data, step)
    assert step not in estimator.applied_steps_
    assert np.mean(estimator.predict_proba(data.vectors, data.log_prior).argmax(1) == TRUTH) > 0.95


def test_it_reports_the_steps_that_had_something_to_do(data):
    always = ["cca", "regression", "calibration", "abstention"]
    assert {*fitted(data).applied_steps_} == {*always, "diffusion", "graph"}
    labeled = replace(data, truth=TRUTH, weights=np.ones(N_PAIRS, np.float32))
    assert fitted(labeled).applied_steps_ == always


def test_a_clone_fits_the_same_model(data):
    first = fitted(data)
    second = clone(first).fit(data, OUTCOMES)
    np.testing.assert_array_equal(first.model_.regression.dual, second.model_.regression.dual)


def test_out_of_fold_probabilities_do_not_know_their_own_label(data):
    truth = data.truth.copy()
    truth[0] = TRUTH[1]
    held = fitted(replace(data, truth=truth)).out_of_fold_
    assert held.pairs.tolist() == list(range(N_LABELED))
    assert held.truth.tolist() == truth[:N_LABELED].tolist()
    assert held.probabilities.argmax(axis=1).tolist() == TRUTH[:N_LABELED].tolist()


def test_a_new_step_is_run_can_be_skipped_and_is_ablated(data, monkeypatch):
    def be_strict(training):
        training.model = replace(training.model, threshold=0.99)
        return True

    # It is listed first, but its phase makes it wait for the model.
    strict = steps.Step("strict", be_strict, steps.Phase.MODEL)
    monkeypatch.setattr(steps, "STEPS", [strict, *steps.STEPS])
    assert fitted(data).model_.threshold == 0.99 > fitted(data, "strict").model_.threshold
    assert "strict" in ablation.mechanisms()


@pytest.mark.parametrize("name", ["grahp", "calibration"])
def test_only_an_optional_step_can_be_skipped(data, name):
    with pytest.raises(ConfigError, match=f"has '{name}', but takes only .*'graph'"):
        fitted(data, name)


def test_each_label_and_direction_has_a_column_of_its_own():
    columns = ClassColumns(["a", "b"])
    directed = [("a", True), ("b", True), ("a", False), ("b", False)]
    assert [columns.column(None), *(columns.column(*each) for each in directed)] == [0, 1, 2, 3, 4]
    assert [columns.label(column) for column in range(1, len(columns))] == directed
    assert columns.totals(np.eye(5, dtype=bool)[[0, 1, 3, 4]]) == {"a": 2, "b": 1}
