"""Which threshold applies as the audit and the model change."""

from spacy_relx.reviewing.audit import Audit, Prediction, choose_threshold, in_random_order
from spacy_relx.reviewing.pair_ids import PairClaim, PairId

OWN, TARGET = 0.35, 0.9
PREDICTIONS = in_random_order(
    (
        Prediction(PairClaim(PairId("0" * 16, (0, 1), (n, n + 1)), "r"), n / 200)
        for n in range(70, 200)
    ),
    0,
)


def audit(n_checked, right_from):
    return Audit(
        PREDICTIONS, {each.claim: each.score >= right_from for each in PREDICTIONS[:n_checked]}
    )


def test_a_confirmed_threshold_stays_until_another_is_confirmed():
    first = choose_threshold(audit(130, 0.72), TARGET, OWN, None)
    assert first.stored == {"threshold": first.confirmed.threshold, "is_confirmed": True}
    assert first.threshold > 0.6
    # With no verdicts, with a few that suggest a lower one, and with many that refute it.
    for later in (audit(0, 0), audit(12, 0), audit(130, 2)):
        choice = choose_threshold(later, TARGET, OWN, first.stored)
        assert (choice.threshold, choice.is_kept) == (first.threshold, True)
        assert choice.stored == first.stored
    lower = choose_threshold(audit(130, 0), TARGET, OWN, first.stored)
    assert (lower.threshold, lower.is_kept, lower.stored["is_confirmed"]) == (OWN, False, True)


def test_a_likely_threshold_stays_until_another_is_likely():
    first = choose_threshold(audit(30, 0.72), TARGET, OWN, None)
    assert (first.confirmed, first.stored["is_confirmed"]) == (None, False)
    assert (
        choose_threshold(audit(0, 0), TARGET, OWN, first.stored).threshold == first.threshold > OWN
    )
    assert choose_threshold(audit(12, 0), TARGET, OWN, first.stored).threshold == OWN
