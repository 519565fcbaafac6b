"""What a learner takes as evidence: the words of a sentence, and not its layout or nonsense."""

import pytest

from tests.helpers import found_in


@pytest.mark.parametrize(
    "marked",
    [
        "[zzq|PERSON] wub flarn blib [qqx|ORG]",
        "[Mira Voss|PERSON] blorf snarg [Quillon Labs|ORG].",
        "[Mira Voss|PERSON] glorped the [Quillon Labs|ORG].",
        "[Mira Voss|PERSON] wub, flarn, blib [Quillon Labs|ORG].",
        "[Halden Bank|ORG] xyzzy frob [Oslo|GPE].",
    ],
)
def test_nonsense_gives_no_relation(model, marked):
    # A given pair is decided by the learner alone, with no check of its language before that.
    assert found_in(model, marked, pairs=[[0, 1]]) == set()


@pytest.mark.parametrize("verb", ["purchased", "has absorbed"])
def test_an_unseen_synonym_is_evidence(model, verb):
    found = found_in(model, f"[Halden Bank|ORG] {verb} [Quillon Labs|ORG].")
    assert found == {("Halden Bank", "acquired", "Quillon Labs")}


def test_line_breaks_tickers_and_citation_marks_change_no_score(model):
    def scores(text):
        return [round(relation.score, 4) for relation in model(text)._.relations]

    plain = scores("Halden Bank has agreed to buy Quillon Labs, which is based in Oslo.")
    assert len(plain) == 2
    marked = "Halden Bank (NYSE: HB) has agreed to\nbuy Quillon Labs,[1] which is based in Oslo."
    assert scores(marked) == plain
