"""Small ordinary texts give their facts and no others, from the rules and from a trained model."""

from pathlib import Path

import pytest
import spacy
import srsly

import spacy_relx
from benchmarks.ordinary import LISTS, RELATIONS, outcome, plain_facts, triple
from spacy_relx.api.models import load_model
from spacy_relx.doc.relation import PLAIN
from spacy_relx.doc.storage import full_name
from tests.helpers import about_people, triples

HARD, WORDINGS = (
    srsly.read_yaml(Path(__file__).parent / "cases" / name) for name in ("hard.yml", "wordings.yml")
)


@pytest.fixture(scope="module")
def rules():
    return load_model("en_core_web_md", "builtin")


@pytest.fixture(params=["rules", "model"])
def route(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("name", HARD)
def test_a_file_gives_its_facts(route, name, request):
    if request.node.callspec.id == "model-idle.txt":
        request.applymarker(pytest.mark.xfail(reason='It takes "sells loans in" for based_in.'))
    found = outcome(route, name, HARD[name])
    assert (found.wrong, found.missed) == (set(), set())


@pytest.mark.parametrize("text", WORDINGS)
def test_a_text_gives_its_facts(route, text):
    found = {
        triple(full_name(relation.head), relation.label, full_name(relation.tail))
        for relation in route(text)._.relations
        if relation.modality in PLAIN and relation.label in RELATIONS
    }
    required, allowed = (
        {triple(*fact.removeprefix("? ").split(" | ")) for fact in WORDINGS[text] if keep(fact)}
        for keep in (lambda fact: not fact.startswith("?"), bool)
    )
    assert required <= found <= allowed


@pytest.mark.parametrize("name", LISTS)
def test_a_list_gives_the_facts_of_prose(rules, name, tmp_path):
    lines = ["Halden Bank bought Quillon Labs", "Tom Keller, the CEO of Norvik Systems, spoke"]
    LISTS[name](lines, tmp_path / name)
    expected = plain_facts(rules, [f"{'. '.join(lines)}."])
    assert len(expected) == 3
    assert plain_facts(rules, tmp_path / name) == expected


def test_the_table_and_the_facts_cite_the_same_sentence(rules, tmp_path):
    sentence = "Brantex Holdings Inc. (BHI) acquired Quillon\nLabs."
    text = f"Deals\n- It rained.[1] {sentence}[2] It grew."
    spacy_relx.extract(rules, [text], output=tmp_path / "rows.tsv")
    spacy_relx.extract(rules, [text], output=tmp_path / "records.jsonl")
    (fact,) = spacy_relx.facts(tmp_path / "records.jsonl")
    assert (fact.support, fact.citations[0].sentence) == (1, sentence)
    assert f"\t{' '.join(sentence.split())}\t" in (tmp_path / "rows.tsv").read_text()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Norway, Sweden in oil deal", set()),
        ("Storm hits Oslo, Norway", {("Oslo", "located_in", "Norway")}),
        ("It fined companies such as oil giant Exxon.", {("Exxon", "is_a", "companies")}),
        ("John Smith, Minister for National Development Planning, spoke.", set()),
    ],
)
def test_the_rules_take_no_scrap_for_a_name(rules, text, expected):
    assert triples(rules(text)) == expected


def test_a_rule_may_name_the_third_party(nlp):
    nlp.add_pipe("relation_ruler").add_patterns(
        [
            {"label": "spouse_at", "pattern": "[PERSON]'s wife works for [ORG]"},
            {"label": "works_for", "regex": r"(?P<head>Tom Keller).* works for (?P<tail>\w+)"},
        ]
    )
    found = triples(nlp("Tom Keller's wife works for Microsoft."))
    assert found == {("Tom Keller", "spouse_at", "Microsoft")}


def test_a_rule_teaches_only_the_pairs_that_are_meant(rules):
    doc = rules("John Smith and Mary Jones joined Siemens and Boeing, respectively.")
    matches = rules.get_pipe("relation_ruler").matches(doc)
    pairs = {(match.head.text, match.tail.text) for match in matches}
    assert pairs == {("John Smith", "Siemens"), ("Mary Jones", "Boeing")}


@pytest.mark.parametrize(
    ("setting", "text"),
    [
        ("check_parties", "Tom Keller's wife works for Halden Bank."),
        ("check_language", "Tom Keller arbeitet nicht bei der Halden Bank."),
    ],
)
def test_a_check_can_be_turned_off(nlp, setting, text):
    rule = {"label": "near", "regex": "(?P<head>Keller).*(?P<tail>Halden Bank)"}
    for is_on in (True, False):
        nlp.add_pipe("relation_candidates", config={"check_parties": False, setting: is_on})
        nlp.add_pipe("relation_ruler").add_patterns([rule])
        assert bool(nlp(text)._.relations) != is_on
        for name in ("relation_ruler", "relation_candidates"):
            nlp.remove_pipe(name)


def test_labels_overrule_a_check_also_after_saving(tmp_path):
    labeled = about_people("{P}'s son works for {F}.", "0 child_at 1")
    labeled += about_people("{P} read about {F}.")
    spacy_relx.train(labeled, output=tmp_path / "model")
    found = triples(spacy.load(tmp_path / "model")("John Smith's son works for Microsoft."))
    assert found == {("John Smith", "child_at", "Microsoft")}
