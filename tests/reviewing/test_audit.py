import pytest

from spacy_relx.reviewing.audit import Audit, Prediction, in_random_order
from spacy_relx.reviewing.pair_ids import PairClaim, PairId, digest_of
from spacy_relx.scoring.intervals import exact_interval, sample_size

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


def test_a_few_new_predictions_widen_the_interval_and_waste_no_verdict():
    verdicts = {each.claim: True for number, each in enumerate(ORDERED[:100]) if number % 25}
    estimate = (audit := Audit(ORDERED, verdicts)).estimate
    assert (estimate.n_checked, estimate.n_gaps) == (96, 4)
    assert (estimate.low, estimate.high) == (exact_interval(96, 100, 400)[0], 1)
    assert audit.cutoffs(0.9)[0].threshold == 0 and audit.advice(0.9) is None
    assert audit.advice(0.95) == (0, 4)


@pytest.mark.parametrize("seed", range(5))
def test_the_advice_leads_to_the_lowest_threshold_that_can_be_confirmed(seed):
    ordered, verdicts = in_random_order(PREDICTIONS, seed), {}
    while advice := Audit(ordered, verdicts).advice(0.9):
        for _ in range(advice[1]):
            each = Audit(ordered, verdicts).among(threshold=advice[0]).next
            verdicts[each.claim] = each.score >= 0.39
    # From 0.29 up, 86% are right, and from 0.39 up all are.
    assert Audit(ordered, verdicts).cutoffs(0.9)[0].threshold == 0.39


@pytest.mark.parametrize(("share", "population"), [(1, 400), (0.95, 400), (0.92, 60)])
def test_the_size_of_a_sample_is_the_least_that_confirms(share, population):
    size = sample_size(share, 0.9, population)
    lows = [exact_interval(int(share * n + 1e-9), n, population)[0] for n in range(1, size + 1)]
    assert max(lows[:-1]) < 0.9 <= lows[-1]
    assert sample_size(0.89, 0.9, population) is None
