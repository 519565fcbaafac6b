"""The commands, on records whose labels are facts between entities."""

import json

import pytest
import srsly
from spacy.cli import app
from spacy.training import Example
from typer.testing import CliRunner

import spacy_relx.cli
from tests.helpers import doc_of, record, unlabeled

MARKED = (
    "[John Smith|PERSON] founded [Microsoft|ORG]. [Smith|PERSON] lives in [Boston|GPE]. "
    "[Mary Jones|PERSON] did not found [Google|ORG]. The [zelurin|DRUG] was cheap."
)


def with_facts(*facts, **fields):
    data = unlabeled(MARKED, **fields)
    data["spans"][2]["entity"] = "John Smith"
    keys = "head", "label", "tail"
    return {**data, "facts": [dict(zip(keys, each.split(", "), strict=True)) for each in facts]}


GOLD = with_facts(
    "John Smith, founded, Microsoft", "John Smith, likes, Boston", "Mary Jones, sells, zelurin"
)


@pytest.fixture(scope="module")
def ruled(tmp_path_factory):
    path = tmp_path_factory.mktemp("ruled") / "model"
    rules = [{"label": "founded", "pattern": "[PERSON] founded [ORG]"}]
    return spacy_relx.train(output=path, rules=rules).nlp, path


def test_evaluate_prints_and_saves_where_facts_are_lost(ruled, tmp_path):
    srsly.write_jsonl(gold := tmp_path / "gold.jsonl", [GOLD])
    words = ["relx", "evaluate", str(ruled[1]), str(gold), "-o", str(tmp_path / "scores.json")]
    output = CliRunner().invoke(app, words, catch_exceptions=False).output
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert list(scores["predicted"]) == ["facts"]
    facts = scores["predicted"]["facts"]
    assert (facts["micro"]["precision"], facts["micro"]["f1"]) == (1, 0.5)
    assert facts["lost"] == {"name": 1, "type": 0, "pair": 0, "decision": 1}
    assert scores["given"]["facts"]["lost"]["name"] == 0
    assert "Lost at the name: 1\n      gold.jsonl:1: 'Mary Jones' sells 'zelurin'" in output


def test_relations_are_scored_by_mention_and_as_facts(ruled):
    twice = "[John Smith|PERSON] founded [Microsoft|ORG]. So [Smith|PERSON] made [Microsoft|ORG]."
    gold = [record(twice, "0 founded 1", "2 founded 3"), GOLD]
    scores = spacy_relx.evaluate(ruled[0], gold, mentions=["predicted"])["predicted"]
    assert (scores["micro"]["gold"], scores["micro"]["recall"]) == (2, 0.5)
    assert scores["facts"]["per_label"]["founded"]["gold"] == 2
    assert scores["facts"]["per_label"]["founded"]["f1"] == 1


def test_a_long_document_is_scored_whole(ruled, monkeypatch):
    monkeypatch.setattr("spacy_relx.formats.pieces.PIECE_CHARACTERS", 60)
    gold = with_facts("John Smith, founded, Microsoft", "Google, follows, Microsoft")
    facts = spacy_relx.evaluate(ruled[0], [gold], mentions=["predicted"])["predicted"]["facts"]
    assert (facts["micro"]["gold"], facts["micro"]["recall"], facts["lost"]["pair"]) == (2, 0.5, 1)


def test_spacy_scores_a_component_on_facts(model):
    gold = doc_of(model, with_facts("John Smith, founded, Microsoft"))
    scores = model.evaluate([Example(model.make_doc(gold.text), gold)])
    assert scores["rel_per_type"]["founded"]["r"] == 1


def test_extract_writes_only_its_own_findings(ruled, tmp_path):
    spacy_relx.extract(ruled[0], [GOLD], output=tmp_path / "found.jsonl")
    [written] = srsly.read_jsonl(tmp_path / "found.jsonl")
    assert "facts" not in written
    assert {each["label"] for each in written["relations"]} == {"founded"}


def test_check_counts_facts_and_finds_their_faults():
    schema = {"founded": {"head": ["PERSON"], "tail": ["ORG"]}, "in": {"head": ["DRUG"]}}
    facts = "John Smith, founded, Microsoft", "John Smith, founded, Boston", "zelurin, in, Google"
    labeled = [
        with_facts(*facts, "Microsoft, none, John Smith", pairs=[[0, 1]]),
        record(MARKED, "0 founded 1"),
    ]
    result = spacy_relx.check(labeled, test=[GOLD], schema=schema)
    assert result.train.labels == {"founded": 3, "in": 1}
    assert "Contradictions: one sentence with two answers" not in result.findings
    assert {
        "Contradictions: a pair is both related and not": "'John Smith' founded 'Microsoft'",
        "Facts between types that the schema forbids": "'John Smith' founded 'Boston'",
        "Facts whose entities are in no candidate pair": "'zelurin' in 'Google'",
        "Test facts whose names have that label in training": "john smith, founded, microsoft",
    }.items() <= {
        kind: cases[0].partition(": ")[2] for kind, cases in result.findings.items()
    }.items()


def test_a_table_of_labeled_facts_cites_the_nearest_mentions():
    with pytest.warns(spacy_relx.RelxWarning, match="nearest two mentions"):
        [fact] = spacy_relx.facts([with_facts("John Smith, lives_in, Boston")])
    assert (fact.head.name, fact.relation, fact.tail.name) == ("John Smith", "lives_in", "Boston")
    assert "Smith lives in Boston." in fact.citations[0].sentence
