"""`ask`, and the two components that put claims to an entailment model."""

import csv
import re

import pytest
import spacy
import srsly
from spacy.cli import app
from typer.testing import CliRunner

import spacy_relx
import spacy_relx.cli
from spacy_relx import Relation, RelxError, RelxWarning
from spacy_relx.doc.schema import RelationType
from spacy_relx.encoder import entailment
from spacy_relx.encoder.entailment import Entailment
from spacy_relx.formats.settings import read_schema
from spacy_relx.labeling.claims import CONTEXT_TOKENS, case_of
from spacy_relx.labeling.questions import EVERYDAY_SCHEMA, read_questions, with_known_types
from tests.helpers import doc_of, linked_record, triples, unlabeled

TEXT = "Janet Cole is a chemist. She founded Microsoft. Tom Keller visited Intel."
FOUNDED = "[PERSON] founded [ORG]"


@pytest.fixture
def asked(monkeypatch):
    """Replace the models with one that confirms a claim if the premise has it word for word.

    The list gets each model's name with each case that it is asked about.
    """
    cases = []

    def log_odds(self, batch):
        cases.extend((self.name, *case) for case in batch)
        return [8.0 if claim.rstrip(".") in premise else -8.0 for premise, claim in batch]

    monkeypatch.setattr(Entailment, "_log_odds", log_odds)
    monkeypatch.setattr(Entailment, "prepare", lambda self: None)
    monkeypatch.setattr(entailment, "find_revision", lambda name: "word for word")
    return cases


@pytest.fixture
def ask(nlp, asked, monkeypatch):
    """`spacy_relx.ask` on the base pipeline that is already loaded."""
    monkeypatch.setattr("spacy_relx.api.asking.load_pipeline", lambda name: nlp)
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


def test_a_qualifier_is_left_out_of_the_claim_with_a_warning():
    with pytest.warns(RelxWarning, match="no 'price'"):
        schema = read_questions(["[ORG] bought [ORG] for [MONEY|price]"])
    assert schema["bought"].claim == "{head} bought {tail}."


@pytest.mark.parametrize(
    ("sentences", "cause"),
    [
        (["who bought whom"], "one slot for the head and one for the tail"),
        (["[ORG] is large"], "one slot for the head"),
        (["[ORG] sold [ORG] to [ORG]"], "Any further slot needs a role"),
        (["[ORG|head] owns [ORG|head]"], "one slot for the head"),
        (["[ORG] owns [ORG] and [more"], "one slot for the head"),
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


def test_a_saved_pipeline_extracts_the_same_and_reuses_the_verdicts(ask, asked, tmp_path):
    ask([TEXT], output=tmp_path / "asked.jsonl", questions=FOUNDED, save=tmp_path / "model")
    asked.clear()
    spacy_relx.extract(tmp_path / "model", [TEXT], output=tmp_path / "again.jsonl", cache=True)
    (first,), (second,) = (srsly.read_jsonl(tmp_path / f"{n}.jsonl") for n in ("asked", "again"))
    assert len(first["relations"]) == 1 and first == second and not asked
    assert "transformers>=5" in srsly.read_json(tmp_path / "model" / "meta.json")["requirements"]


def test_a_type_that_nothing_finds_is_refused_before_any_work(ask, asked, tmp_path):
    with pytest.raises(RelxError, match=r"no mentions of the types \['drug'\].*--terms"):
        ask([TEXT], output=tmp_path / "facts.csv", questions="[drug] harms [PERSON]")
    assert not asked and not list(tmp_path.iterdir())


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
    assert re.search(r"founded +\{head\} founded \{tail\}\. +1", result.output)


@pytest.mark.parametrize(("n_passages", "n_found"), [(1, 0), (2, 1)])
def test_two_entities_are_judged_in_several_sentences(nlp, asked, n_passages, n_found):
    schema = read_questions(["[PERSON] once founded [ORG]"])
    nlp.add_pipe("relation_candidates").set_schema(schema)
    nlp.add_pipe("relation_judge", config={"n_passages": n_passages})
    doc = nlp("Janet Cole left Microsoft. Janet Cole once founded Microsoft.")
    assert len(doc._.relations) == n_found


def test_the_verifier_scores_predictions_again_and_leaves_annotations(blank, asked):
    verifier = blank.add_pipe("relation_verifier")
    doc = doc_of(blank, unlabeled("[Mira|PERSON] owns [Quillon|ORG]."))
    mira, quillon = doc.spans["relx_given"]
    blank.add_pipe("relation_candidates", first=True).set_schema(
        {name: {"claim": f"{{head}} {name} {{tail}}."} for name in ("owns", "sold")}
    )
    doc._.relations = [
        Relation(mira, quillon, "owns", 0.4, "learner", "former"),
        Relation(mira, quillon, "sold", 0.9, "learner"),
        Relation(mira, quillon, "likes"),
    ]
    likes, owns = sorted(verifier(doc)._.relations, key=lambda each: each.label)
    assert (owns.label, owns.source, owns.modality) == ("owns", "learner", "former")
    assert owns.score == pytest.approx(0.9526, abs=1e-4) and likes.score == 1


def test_the_verifier_drops_a_rules_wrong_fact(nlp):
    """With the default model, from the Hugging Face hub."""
    rules = [{"label": "works_for", "pattern": "[PERSON] ... [ORG]"}]
    nlp.add_pipe("relation_ruler").add_patterns(rules)
    texts = ["John Smith is an engineer at Microsoft.", "John Smith criticized Microsoft."]
    assert all(triples(doc) for doc in nlp.pipe(texts))
    nlp.add_pipe("relation_verifier")
    found = [triples(doc) for doc in nlp.pipe(texts)]
    assert found == [{("John Smith", "works_for", "Microsoft")}, set()]


def test_a_loaded_verifier_keeps_its_threshold(blank, tmp_path):
    blank.add_pipe("relation_verifier").threshold = 0.7
    blank.to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe("relation_verifier").threshold == 0.7
