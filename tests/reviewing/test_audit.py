import pytest

from spacy_relx.reviewing.audit import Audit, Prediction, in_random_order
from spacy_relx.reviewing.pair_ids import PairClaim, PairId, digest_of

PREDICTIONS = [
    Prediction(PairClaim(PairId(digest_of(str(n)), (0, 1), (2, 3)), "ab"[n % 2]), n / 400)
    for n in range(400)
]
ORDERED = in_random_order(PREDICTIONS, seed=0)


def test_the_order_is_the_same_for_any_part_of_the_findings():
    part = PREDICTIONS[::-3]
    assert in_random_order(part, seed=0) == [each for each in ORDERED if each in part]
    assert in_random_order(PREDICTIONS, seed=1) != ORDERED


def test_verdicts_on_one_relation_do_not_bias_the_whole():
    first = ORDERED[0].claim.label
    audit = Audit(ORDERED, {each.claim: True for each in ORDERED if each.claim.label != first})
    assert (audit.estimate.n_checked, audit.next) == (0, ORDERED[0])
    assert audit.among("ab".replace(first, "")).estimate.low == 1


@pytest.mark.parametrize(("n_checked", "is_sure"), [(40, False), (400, True)])
def test_a_threshold_is_sure_only_with_enough_verdicts(n_checked, is_sure):
    audit = Audit(ORDERED, {each.claim: each.score >= 0.49 for each in ORDERED[:n_checked]})
    sure, likely = audit.cutoffs(0.95)
    assert likely.threshold == 0.49
    assert sure == (likely if is_sure else None)
