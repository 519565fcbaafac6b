"""What rules find where news only implies it, and the built-in rules for deals, jobs and lives."""

import json

import pytest

from spacy_relx.api.building import add_text_cleaning

BOUGHT = {"label": "acquired", "pattern": "[ORG] bought [ORG]"}


@pytest.fixture
def ruler(nlp):
    add_text_cleaning(nlp)
    return nlp.add_pipe("relation_ruler")


def found(nlp, text):
    return {f"{r.head} {r.label} {r.tail}: {r.modality}" for r in nlp(text)._.relations}


@pytest.mark.parametrize(
    ("text", "modality"),
    [
        ("Microsoft agreed to buy Intel.", "uncertain"),
        ("Microsoft plans to buy Intel.", "uncertain"),
        ("Microsoft is in talks to buy Intel.", "uncertain"),
        ("Microsoft is considering buying Intel.", "uncertain"),
        ("Microsoft announced a deal to buy 26% of Intel.", "uncertain"),
        ("Microsoft made a $5bn bid for Intel.", "uncertain"),
        ("Microsoft's takeover of Intel was costly.", "asserted"),
        ("Intel's takeover by Microsoft was costly.", "asserted"),
        ("Microsoft offered advice for Intel.", None),
        ("Microsoft failed to buy Intel.", "negated"),
        ("Microsoft paid $250m to buy Intel.", "asserted"),
        ("Microsoft bought 67% of Intel.", "asserted"),
        ("Microsoft bought firms such as Intel.", "asserted"),
        ("Oracle sold Intel to Microsoft.", "asserted"),
        ("Intel was sold to Microsoft.", "asserted"),
        ("Oracle agreed to sell Intel to Microsoft.", "uncertain"),
        ("Oracle did not sell Intel to Microsoft.", "negated"),
        ("The European Commission approved a plan to buy Intel.", None),
        ("Microsoft hired Goldman Sachs to buy Intel.", None),
        ("Oracle sold chips to Microsoft.", None),
    ],
)
def test_one_rule_finds_a_deal_however_it_is_worded(nlp, ruler, text, modality):
    ruler.add_patterns([BOUGHT])
    assert found(nlp, text) == ({f"Microsoft acquired Intel: {modality}"} if modality else set())
    assert len(ruler.matches(ruler.candidates(nlp(text)))) == (modality == "asserted")


def test_rules_that_an_earlier_release_saved_match_as_they_did(nlp, ruler, tmp_path):
    ruler.add_patterns([BOUGHT])
    ruler.to_disk(tmp_path)
    (tmp_path / "ruler.json").write_text(json.dumps({"format_version": 1, "choices": {}}))
    ruler.from_bytes(ruler.from_disk(tmp_path).to_bytes())
    assert not found(nlp, "Microsoft agreed to buy Intel.") and found(
        nlp, "Microsoft bought Intel."
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Janet Cole is the chief executive of Intel.", "leads Intel, works_for Intel"),
        ("Janet Cole runs Intel.", "leads Intel, works_for Intel"),
        ("Janet Cole, head of oil firm Exxon, spoke.", "leads Exxon, works_for Exxon"),
        ("Janet Cole is the head of research at Intel.", "works_for Intel"),
        ("Intel finance chief Janet Cole spoke.", "works_for Intel"),
        ("Janet Cole (1901–1980) was a chemist.", "born_on 1901, died_on 1980"),
        ("Janet Cole died in Paris on 3 June 1980.", "died_in Paris, died_on 3 June 1980"),
        ("Janet Cole attended Harvard University.", "educated_at Harvard University"),
        ("Janet Cole received a degree from Yale University.", "educated_at Yale University"),
        ("Tom Park is the son of Janet Cole.", "parent_of Tom Park"),
        ("Tom Park, Janet Cole's son-in-law, spoke.", ""),
    ],
)
def test_the_built_in_rules_find_jobs_and_lives(nlp, ruler, text, expected):
    ruler.add_patterns("builtin")
    facts = filter(None, expected.split(", "))
    assert found(nlp, text) == {f"Janet Cole {fact}: asserted" for fact in facts}
