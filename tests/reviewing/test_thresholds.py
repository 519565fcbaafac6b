"""Which threshold applies as the audit and the model change."""

from spacy_relx.reviewing.audit import Audit, Finding, in_random_order
from spacy_relx.reviewing.places import Claim, Place
from spacy_relx.reviewing.thresholds import choose

OWN, TARGET = 0.35, 0.9
FINDINGS = in_random_order(
    (Finding(Claim(Place("0" * 16, (0, 1), (n, n + 1)), "r"), n / 200) for n in range(70, 200)), 0
)


def audit(n_checked, right_from):
    return Audit(FINDINGS, {each.claim: each.score >= right_from for each in FINDINGS[:n_checked]})


def test_a_confirmed_threshold_stays_until_another_is_confirmed():
    first = choose(audit(130, 0.72), TARGET, OWN, None)
    assert first.stored == {"threshold": first.sure.threshold, "is_confirmed": True}
    assert first.threshold > 0.6
    # With no verdicts, with a few that suggest a lower one, and with many that refute it.
    for later in (audit(0, 0), audit(12, 0), audit(130, 2)):
        choice = choose(later, TARGET, OWN, first.stored)
        assert (choice.threshold, choice.is_kept) == (first.threshold, True)
        assert choice.stored == first.stored
    lower = choose(audit(130, 0), TARGET, OWN, first.stored)
    assert (lower.threshold, lower.is_kept, lower.stored["is_confirmed"]) == (OWN, False, True)


def test_a_likely_threshold_stays_until_another_is_likely():
    first = choose(audit(30, 0.72), TARGET, OWN, None)
    assert (first.sure, first.stored["is_confirmed"]) == (None, False)
    assert choose(audit(0, 0), TARGET, OWN, first.stored).threshold == first.threshold > OWN
    assert choose(audit(12, 0), TARGET, OWN, first.stored).threshold == OWN
