import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from spacy_relx.learn.stacking import GROUP_PENALTY, SHARED_PENALTY, Stacker


def test_it_is_a_logistic_regression_on_shared_features_and_a_copy_for_each_group():
    random = np.random.default_rng(0)
    features, groups = random.standard_normal((300, 2)), random.integers(3, size=300)
    is_right = random.random(300) < expit(features[:, 0] * groups)
    copies = [features * (groups == each)[:, None] / GROUP_PENALTY**0.5 for each in range(3)]
    design = np.hstack([features / SHARED_PENALTY**0.5, *copies])
    plain = LogisticRegression(fit_intercept=False, tol=1e-8).fit(design, is_right)
    stacker = Stacker.fit(features, groups, is_right, np.zeros(2), 3)
    expected = plain.predict_proba(design)[:, 1]
    assert stacker.predict_proba(features, groups) == pytest.approx(expected, abs=1e-3)


def test_with_no_instances_the_weights_are_the_expected_ones():
    nothing = np.zeros(0, int)
    stacker = Stacker.fit(np.zeros((0, 2)), nothing, nothing, np.array([1.0, -2.0]), 2)
    assert stacker.weights.tolist() == [[1, -2], [1, -2]]
