"""`ask`, and how it reads its questions."""

import csv
import re
import shlex

import pytest
import srsly
from openpyxl import load_workbook
from spacy.cli import app
from typer.testing import CliRunner
from weasel.util import load_project_config

import spacy_relx
import spacy_relx.cli
from spacy_relx import RelxError, RelxWarning
from spacy_relx.doc.schema import QualifierType, RelationType
from spacy_relx.encoder.entailment import entailment_model
from spacy_relx.formats.settings import read_schema
from spacy_relx.labeling.claims import CONTEXT_TOKENS, case_of
from spacy_relx.labeling.questions import EVERYDAY_SCHEMA, read_questions, with_known_types
from tests.helpers import doc_of, linked_record, unlabeled

TEXT = "Janet Cole is a chemist. She founded Microsoft. Tom Keller visited Intel."
FOUNDED = "[PERSON] founded [ORG]"


def names_in(table):
    return {(fact.head.name, fact.relation, fact.tail.name) for fact in table}


@pytest.fixture
def ask(nlp, asked, monkeypatch):
    """`spacy_relx.ask` on the base pipeline that is already loaded."""
    monkeypatch.setattr("spacy_relx.api.asking.load_pipeline", lambda name: nlp)
    monkeypatch.setattr("spacy_relx.api.asking.ACCURATE_BASE", "en_core_web_md")
    monkeypatch.setattr("spacy_relx.api.asking.require", lambda *names: None)
    return spacy_relx.ask


@pytest.mark.parametrize(
    ("sentence", "name", "relation"),
    [
        ("acquired: [ORG] bought [ORG]", "acquired", ("ORG", "ORG", "{head} bought {tail}.")),
        ("[PERSON] works for [ORG].", "works_for", ("PERSON", "ORG", "{head} works for {tail}.")),
        ("led: [ORG|tail] has [*] as chief", "led", ("", "ORG", "{tail} has {head} as chief.")),
        ("[ORG,GPE] hired [head]", "hired", ("", "ORG GPE", "{tail} hired {head}.")),
    ],
)
def test_a_sentence_is_read_as_a_relation(sentence, name, relation):
    head, tail, claim = relation
    expected = RelationType(tuple(head.split()), tuple(tail.split()), claim=claim)
    assert dict(read_questions([sentence])) == {name: expected}


def test_a_qualifier_is_declared_and_left_out_of_the_claim():
    relation = read_questions(["[ORG] bought [ORG] for [MONEY|price]"])["bought"]
    assert relation.claim == "{head} bought {tail}."
    assert relation.qualifiers == {"price": QualifierType(("MONEY",), marker="for")}


@pytest.mark.parametrize(
    ("sentences", "cause"),
    [
        (["who bought whom"], "one slot for the head and one for the tail"),
        (["[ORG] is large"], "one slot for the head"),
        (["[ORG] sold [ORG] to [ORG]"], "Any further slot needs a role"),
        (["[ORG|head] owns [ORG|head]"], "one slot for the head"),
        (["[ORG] owns [ORG] and [more"], "one slot for the head"),
        (["[ORG] paid [ORG] [MONEY|fee] and [MONEY|fee]"], "The role 'fee' is declared twice"),
        (["[ORG] - [ORG]"], "no word that says how"),
        (["[ORG] owns [ORG]", "[PERSON] owns [ORG]"], "Two relations are called 'owns'"),
    ],
)
def test_an_unclear_sentence_is_refused(sentences, cause):
    with pytest.raises(RelxError, match=re.escape(cause)):
        read_questions(sentences)


def test_types_are_spelled_as_the_pipeline_spells_them(nlp):
    known = nlp.get_pipe("ner").labels
    schema = with_known_types(read_questions(["[person] founded [Org]"]), known)
    assert schema.mention_types == {"PERSON", "ORG"}
    assert len(with_known_types(read_schema(EVERYDAY_SCHEMA), known)) == 30


def test_a_case_has_full_names_and_only_the_arguments_sentences(nlp):
    marked = (
        "[Mira Voss|PERSON] is a chemist. It rained. "
        "[Her=Mira Voss|PERSON] firm is [{tail}|ORG].\n\nNothing follows."
    )
    doc = nlp(doc_of(nlp, linked_record(marked)))
    name, pronoun, firm = doc.spans["relx_given"]
    claim = "Mira Voss owns {tail}."
    assert case_of(pronoun, firm, "{head} owns {tail}.") == ("Mira Voss's firm is {tail}.", claim)
    both = "Mira Voss is a chemist. Her firm is {tail}."
    assert case_of(name, firm, "{head} owns {tail}.") == (both, claim)


def test_a_long_sentence_is_cut_around_both_arguments(blank):
    doc = doc_of(blank, unlabeled(f"[Mira|PERSON] {'very ' * 500}owns [Quillon|ORG]"))
    words = case_of(*doc.spans["relx_given"], "{head} owns {tail}.")[0].split()
    assert (words[0], words[-1], len(words)) == ("Mira", "Quillon", 2 + 2 * CONTEXT_TOKENS)


def test_a_table_cites_the_sentences_and_leaves_no_other_file(ask, tmp_path):
    questions = [FOUNDED, "[PERSON] sued [ORG]"]
    answer = ask([TEXT], output=tmp_path / "facts.csv", questions=questions, cache=False)
    (row,) = csv.DictReader((tmp_path / "facts.csv").read_text().splitlines())
    assert (row["head"], row["relation"], row["tail"]) == ("Janet Cole", "founded", "Microsoft")
    assert row["sentence"] == "Janet Cole is a chemist. She founded Microsoft."
    assert answer.claims == {"founded": "{head} founded {tail}.", "sued": "{head} sued {tail}."}
    assert sorted(path.name for path in tmp_path.iterdir()) == [".facts.csv.relx", "facts.csv"]


def test_the_larger_model_gets_only_what_the_smaller_does_not_refuse(ask, asked, tmp_path):
    ask([TEXT], output=tmp_path / "found.jsonl", questions=FOUNDED, cache=False)
    larger = [claim for model, _, claim in asked if "base" in model]
    assert larger == ["Janet Cole founded Microsoft."] and len(asked) > 2


def many_texts():
    links = ("founded", "visited", "left", "sued")
    return [
        f"{person} {links[(i + j) % 4]} {firm} last year."
        for i, person in enumerate(("Janet Cole", "Tom Keller", "Mary Smith", "John Brown") * 3)
        for j, firm in enumerate(("Microsoft", "Intel", "Boeing", "Siemens", "Toyota", "Nokia"))
    ]


def test_a_saved_pipeline_has_a_learner_and_extracts_the_same(ask, tmp_path):
    texts, model = many_texts(), tmp_path / "model"
    ask(texts, output=tmp_path / "asked.jsonl", questions=FOUNDED, save=model)
    spacy_relx.extract(model, texts, output=tmp_path / "again.jsonl")
    first, second = (spacy_relx.facts(tmp_path / f"{n}.jsonl") for n in ("asked", "again"))
    assert len(first) > 3 and names_in(first) == names_in(second)
    meta = srsly.read_json(model / "meta.json")
    assert meta["pipeline"][-3:-1] == ["label_propagation_rel", "relation_verifier"]
    assert "transformers>=5" in meta["requirements"]


def test_a_large_corpus_is_judged_on_a_sample_and_then_only_checked(
    ask, asked, nlp, monkeypatch, tmp_path
):
    texts = [f"{text[:-1]}, in week {week}." for week in range(12) for text in many_texts()]
    monkeypatch.setattr("spacy_relx.api.asking.SAMPLE_CHARACTERS", 8000)
    answer = ask(texts, output=tmp_path / "found.jsonl", questions=FOUNDED, cache=False)
    assert "relation_judge" not in nlp.pipe_names
    assert answer.extraction.n_documents == len(texts)
    for record in srsly.read_jsonl(tmp_path / "found.jsonl"):
        assert len(record["relations"]) == ("founded" in record["text"])
    unrelated = {text for text in texts if "founded" not in text}
    assert len(unrelated & {premise for _, premise, _ in asked}) < len(unrelated) / 2


def test_a_relation_that_a_large_corpus_lacks_gives_no_rows(ask, monkeypatch, tmp_path):
    monkeypatch.setattr("spacy_relx.api.asking.SAMPLE_CHARACTERS", 1000)
    question = "[PERSON] ruined [ORG]"
    assert not len(ask(many_texts(), output=tmp_path / "facts.csv", questions=question).facts)


def test_a_second_question_reuses_the_verdicts(ask, asked, nlp, tmp_path):
    names = set(nlp.component_names)
    ask([TEXT], output=tmp_path / "facts.csv", questions=FOUNDED)
    for name in set(nlp.component_names) - names:
        nlp.remove_pipe(name)
    asked.clear()
    entailment_model.cache_clear()
    both = ask([TEXT], output=tmp_path / "facts.csv", questions=[FOUNDED, "[PERSON] visited [ORG]"])
    assert len(both.facts) == 2 and all("visited" in claim for _, _, claim in asked)


def test_a_type_that_matches_nothing_gets_advice_and_no_rows(ask, tmp_path):
    with pytest.warns(RelxWarning, match=r"of the type 'drug'.*--terms"):
        answer = ask([TEXT], output=tmp_path / "facts.csv", questions="[drug] harms [PERSON]")
    assert not len(answer.facts)


def test_terms_give_the_types_that_the_base_lacks(ask, tmp_path):
    (terms := tmp_path / "terms.csv").write_text("term,label\nzelurin,drug\nnausea,symptom\n")
    question, texts = "[drug] causes [symptom]", ["We saw that zelurin causes nausea."]
    (fact,) = ask(texts, output=tmp_path / "facts.csv", questions=question, terms=terms).facts
    assert (fact.head.name, fact.relation, fact.tail.name) == ("zelurin", "causes", "nausea")


def test_an_earlier_page_in_the_input_folder_is_not_read(ask, nlp, tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    names = list(nlp.component_names)
    for _ in range(2):
        found = ask(tmp_path, output=tmp_path / "facts.html", questions=FOUNDED).extraction
        assert found.n_documents == 1
        assert "photo.png" in str(found.skipped.places) and "asked" not in str(found.skipped.places)
        for name in set(nlp.component_names) - set(names):
            nlp.remove_pipe(name)


def test_a_missing_input_leaves_nothing_behind(ask, tmp_path):
    with pytest.raises(RelxError, match="absent"):
        ask(tmp_path / "absent", output=tmp_path / "facts.csv", questions=FOUNDED)
    assert not list(tmp_path.iterdir())


def test_a_users_file_is_not_overwritten(ask, tmp_path):
    (output := tmp_path / "facts.csv").write_text("my notes")
    with pytest.raises(RelxError, match="may hold your work"):
        ask([TEXT], output=output, questions=FOUNDED)
    assert output.read_text() == "my notes"


def test_the_command_prints_each_claim_with_its_count(ask, tmp_path):
    (source := tmp_path / "text.txt").write_text(TEXT)
    words = ["relx", "ask", str(source), "-o", str(tmp_path / "facts.html"), "--for", FOUNDED]
    result = CliRunner().invoke(app, [*words, "--components.relation_judge.n_passages", "1"])
    assert result.exit_code == 0, result.output
    assert re.search(r"founded +\{head\} founded \{tail\}\. +1 +1\n", result.output)


def test_the_sample_project_asks_for_deals(ask, stand_in_judge, tmp_path, monkeypatch):
    stand_in_judge(lambda premise, claim: claim.startswith("Alderton Freight Group bought Polk"))
    monkeypatch.chdir(project := spacy_relx.init(tmp_path))
    commands = load_project_config(project)["commands"]
    (line,) = next(command["script"] for command in commands if command["name"] == "ask")
    result = CliRunner().invoke(app, shlex.split(line.removeprefix("python -m spacy")))
    assert result.exit_code == 0, result.output
    header, first = load_workbook("output/facts.xlsx").active.iter_rows(max_row=2, values_only=True)
    row = dict(zip(header, first, strict=True))
    assert (row["head"], row["price_amount"]) == ("Alderton Freight Group", 210_000_000)
    assert (project / "output" / "asked" / "config.cfg").is_file()


def test_a_deal_is_found_as_a_plan_and_not_in_a_state(ask, stand_in_judge, tmp_path):
    def entails(premise, claim):  # as a real model does, it takes owning for buying
        return claim.startswith("Microsoft") and ("wants to buy" in claim) == ("bid" in premise)

    stand_in_judge(entails)
    texts = [
        "Microsoft bought Intel for $5m in 2004.",
        "Microsoft made a bid for Nokia.",
        "Microsoft owns Boeing.",
    ]
    question = "[ORG] bought [ORG] for [MONEY|price] from [ORG|seller]"
    table = ask(texts, output=tmp_path / "deals.csv", questions=question, threshold=0.85).facts
    assert {(fact.tail.name, fact.modality, *fact.qualifiers.values()) for fact in table} == {
        ("Intel", "asserted", "5000000 USD", "2004"),
        ("Nokia", "uncertain"),
    }
    assert "seller" in table.columns
