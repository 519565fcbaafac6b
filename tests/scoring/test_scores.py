import pytest

from spacy_relx.scoring.clusters import ClusterScorer, b_cubed, one_to_one
from spacy_relx.scoring.relations import RelationScorer
from tests.helpers import doc_of, record

TEXT = "[A|X] , [B|X] and [C|X] met. Then [D|X] and [E|X] left."


@pytest.fixture
def score(blank):
    blank.add_pipe("relation_candidates")

    def score(gold, predicted, symmetric=()):
        scorer, doc = RelationScorer(symmetric), blank(doc_of(blank, predicted))
        scorer.add(doc_of(blank, gold), doc, doc._.relations)
        return scorer.scores()

    return score


def test_gold_pairs_that_were_never_proposed_are_misses(score):
    proposed = ["0 r 1", "0 r 2", "1 r 2", "3 r 4"]
    across = [f"{head} r {tail}" for head in range(3) for tail in (3, 4)]
    scores = score(record(TEXT, *proposed, *across), record(TEXT, *proposed))
    assert (scores["micro"]["precision"], scores["micro"]["recall"]) == (1, 0.4)
    assert scores["candidate_recall"] == 0.4


def test_each_miss_is_traced_and_a_wrong_mention_is_a_false_positive(score):
    predicted = record("[A|X] , [B|X] and [C|X] met. [Then D|X] and [E|X] left.", "1 r 0", "3 r 4")
    scores = score(record(TEXT, "0 r 1", "2 r 4", "3 r 4"), predicted)
    assert [(m["head"]["text"], m["lost_at"], m["predicted"]) for m in scores["missed"]] == [
        ("A", "decision", ["r (reversed)"]),
        ("C", "candidate", []),
        ("D", "mention", []),
    ]
    assert (scores["micro"]["predicted"], scores["micro"]["f1"]) == (2, 0)


def test_detection_and_classification_are_scored_apart(score):
    scores = score(record(TEXT, "0 r 1", "0 s 2", "3 s 4"), record(TEXT, "0 r 1", "0 r 2"))
    assert scores["detection"]["f1"] == pytest.approx(0.8)
    assert scores["classification_accuracy"] == 0.5
    assert scores["macro_f1"] == pytest.approx((2 / 3 + 0) / 2)


def test_symmetric_labels_ignore_order(score):
    assert score(record(TEXT, "0 r 1"), record(TEXT, "1 r 0"), ["r"])["micro"]["f1"] == 1


def test_a_partial_doc_judges_only_its_own_pairs(score):
    gold = record(TEXT, "0 r 1", "0 - 2", partial=True)
    assert score(gold, record(TEXT, "0 r 1", "0 r 2", "3 r 4"))["micro"]["precision"] == 0.5


def test_b_cubed_on_bagga_and_baldwins_example():
    scores = b_cubed("aaaaabbccccc", "xxxxxyyyyyyy")
    assert (scores["precision"], scores["recall"]) == (pytest.approx(16 / 21), 1)
    assert b_cubed("aa", [None, None])["recall"] == 0.5


def test_clusters_named_by_their_majority(blank):
    scorer = ClusterScorer()
    gold = doc_of(blank, record(TEXT, "1 r 0", "2 r 0", "3 s 4"))
    found = doc_of(blank, record(TEXT, "0 c1 1", "0 c1 2", "1 c1 2", "0 c2 3"))
    scorer.add(gold, found._.relations)
    assert scorer.scores()["majority_f1"] == pytest.approx(2 * 2 / (3 + 3))


def test_one_to_one_gives_each_class_at_most_one_cluster():
    scores = one_to_one(list("aaaabbc"), ["x", "x", "y", None, "x", "z", "z"])
    # a gets x; z goes to b or c, and the other gets nothing that it is in.
    assert scores["precision"] == pytest.approx((2 / 3 + 1 / 2) / 3)
    assert one_to_one(list("aab"), [None] * 3)["f1"] == 0
    assert one_to_one(list("aab"), list("yyx"))["f1"] == 1


def test_a_wrong_subtype_is_right_by_type(score):
    gold = record(TEXT, "0 ORG-AFF.Employment 1", "3 PHYS.Near 4")
    scores = score(gold, record(TEXT, "0 ORG-AFF.Founder 1", "3 PHYS.Near 4"))
    assert (scores["micro"]["f1"], scores["type_micro"]["f1"]) == (0.5, 1)
    assert list(scores["per_type"]) == ["ORG-AFF", "PHYS"]
    assert "per_type" not in score(record(TEXT, "0 r 1"), record(TEXT))
