import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from spacy_relx.learn.bags import AtLeastOne, Bags, MimlRe, MultiR, Pooled, cover
from spacy_relx.learn.label_powerset import LabelPowerset
from spacy_relx.scoring.facts import FactScorer
from tests.helpers import dense_vectors

# Classes: unrelated, a, b, a backwards, b backwards; and a with b.
OUTCOMES, (NONE, A, B, A_BACK, B_BACK, BOTH) = LabelPowerset.observe(
    np.vstack([np.eye(5), [0, 1, 1, 0, 0]]).astype(bool), np.zeros(2, bool)
)


def test_each_label_gets_its_best_free_row():
    scores = np.array([[5, 4, 3], [5, 0, 1], [5, 0, 0]], float)
    assert cover(scores, np.array([1, 2])).tolist() == [1, 2, 0]
    assert cover(scores, np.array([], int)).tolist() == [0, 0, 0]


def bags_that_say(*kinds):
    """Twenty of each kind: a bag's label, and what each of its mentions really says."""
    rows = [
        (2 * number + (says in (A_BACK, B_BACK)), label, says)
        for number, (label, mentions) in enumerate(kinds * 20)
        for says in mentions
    ]
    ids, labels, said = np.array(rows).T
    return Bags(ids, np.where(ids % 2, OUTCOMES.mirror[labels], labels), OUTCOMES), said


def test_a_mention_that_says_nothing_loses_the_label_unless_it_is_the_last():
    bags, said = bags_that_say((A, [A_BACK, NONE]), (B, [NONE]), (NONE, [A]))
    scores = 5 * np.eye(len(OUTCOMES))[said]
    assert AtLeastOne().classes(bags, lambda _: scores)[:4].tolist() == [A_BACK, NONE, B, NONE]


@pytest.mark.parametrize("method", [MultiR(), MimlRe()])
def test_overlapping_relations_go_to_their_own_mentions(method):
    bags, said = bags_that_say((BOTH, [B_BACK, NONE, A]), (A, [A]), (B, [B_BACK]), (NONE, [NONE]))
    scores = 5 * np.eye(len(OUTCOMES))[said]
    classes = method.classes(bags, lambda _: scores)
    if isinstance(method, MultiR):
        vectors = dense_vectors(scores / 5)
        scorer = method.trainer(bags, vectors, None, 0)(np.arange(len(said)), classes, None)
        classes = np.unique(classes)[scorer(vectors).argmax(axis=1)]
    assert classes.tolist() == said.tolist()


def test_pooling_makes_one_example_of_a_bag_in_one_order():
    bags = Bags(np.array([0, 0, 1, -1]), np.array([A, A, A_BACK, B]), OUTCOMES)
    vectors, weights = Pooled().pooled(bags, dense_vectors(np.eye(4)), np.ones(4))
    assert weights.tolist() == [1, 0, 1, 1]
    np.testing.assert_allclose(vectors.dense[0], [0.5**0.5, 0.5**0.5, 0, 0], rtol=1e-6)


def test_the_area_is_scikit_learns_average_precision():
    random, scorer = np.random.default_rng(0), FactScorer()
    scores = random.random(300).round(1)
    is_true = random.random(300) < scores
    for number, score in enumerate(scores):
        scorer.add(fact := (str(number), "r", "t"), score)
        scorer.add(fact, score / 2)
        scorer.gold |= {fact} if is_true[number] else set()
    found = scorer.scores()
    assert found["area"] == pytest.approx(average_precision_score(is_true, scores))
    assert found["precision_at"][300] == pytest.approx(is_true.mean())
    best = scores == scores.max()
    assert best.sum() > 10 and found["precision_at"][10] == pytest.approx(is_true[best].mean())
    scorer.gold |= {(str(number), "missed", "t") for number in range(is_true.sum())}
    assert scorer.scores()["area"] == pytest.approx(found["area"] / 2)
