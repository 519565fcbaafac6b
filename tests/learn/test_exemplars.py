import numpy as np
import pytest

from spacy_relx.learn.exemplars import Exemplars


@pytest.fixture
def two_clusters():
    random = np.random.default_rng(0)
    sides = np.repeat([1.0, -1.0], 60)[:, None]
    return sides + 0.4 * random.standard_normal((120, 8)), sides, random


def test_equal_scores_stay_as_they_are(two_clusters):
    vectors, _, _ = two_clusters
    smoothed = Exemplars.fit(vectors, np.full((120, 1), -3.0)).scores
    assert smoothed == pytest.approx(-3, abs=0.1)


def test_neighbors_correct_noisy_scores_and_score_new_points(two_clusters):
    vectors, sides, random = two_clusters
    noisy = sides + 1.5 * random.standard_normal(sides.shape)
    exemplars = Exemplars.fit(vectors, noisy)
    assert (
        np.mean(np.sign(noisy) == sides) < 0.8 < 0.95 < np.mean(np.sign(exemplars.scores) == sides)
    )
    means, shares = exemplars.of_neighbors(np.array([[1.0] * 8, [-1.0] * 8]))
    assert np.sign(means).ravel().tolist() == [1, -1] and np.all((shares > 0.5) & (shares < 1))
