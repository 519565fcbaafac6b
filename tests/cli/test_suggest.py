from collections import Counter

import numpy as np
import pytest
import srsly
from spacy.cli import app
from typer.testing import CliRunner

import spacy_relx.cli
from spacy_relx import RelxError, RelxWarning
from spacy_relx.learn.label_powerset import LabelPowerset
from spacy_relx.learn.sampling import representatives, uncertainty
from spacy_relx.learn.vectors import unit_rows
from tests.helpers import SAMPLE, about_people, add_pipes, dense_vectors, record

GOLD = {data["text"]: data for data in srsly.read_jsonl(SAMPLE / "train.jsonl")}


def answered(question):
    (pair,) = question["pairs"]
    found = [r for r in GOLD[question["text"]]["relations"] if {r["head"], r["tail"]} == set(pair)]
    return {**question, "relations": found or [{"head": pair[0], "tail": pair[1], "label": None}]}


def test_rounds_of_suggestions_train_a_good_model(tmp_path):
    first = tmp_path / "first.jsonl"
    words = ["relx", "suggest", SAMPLE / "train.jsonl", "--n", 20, "-o", first]
    assert (
        "Chose 20 pairs that are typical" in CliRunner().invoke(app, list(map(str, words))).output
    )
    questions = list(srsly.read_jsonl(first))
    for question in questions:
        assert question["partial"] and "relations" not in question
        assert question["spans"] == GOLD[question["text"]]["spans"]
    srsly.write_jsonl(first, labels := list(map(answered, questions)))
    assert len({r["label"] for each in labels for r in each["relations"]}) >= 5
    with pytest.raises(RelxError, match="It has your edits"):
        spacy_relx.suggest(SAMPLE / "train.jsonl", n=5, output=first)

    more = spacy_relx.suggest(
        SAMPLE / "train.jsonl", n=20, labeled=first, output=tmp_path / "more.jsonl"
    )
    labels += map(answered, more.records)
    assert more.is_guided
    assert len({(each["text"], *each["pairs"][0]) for each in labels}) == 40
    nlp = spacy_relx.train(labels, unlabeled=SAMPLE / "train.jsonl", output=tmp_path / "model").nlp
    assert (
        spacy_relx.evaluate(nlp, SAMPLE / "test.jsonl", mentions=["given"])["given"]["micro"]["f1"]
        > 0.6
    )


def test_with_a_model_raw_text_gets_its_spans(model, tmp_path):
    texts = ["John Smith founded Microsoft.", "John Smith rejoined Microsoft.", "It rained."] * 2
    with pytest.warns(RelxWarning, match="Only 2 pairs are left"):
        result = spacy_relx.suggest(texts, n=3, model=model, output=tmp_path / "out.jsonl")
    assert [each["relx_question"] for each in result.records] == [
        "[John Smith|0] rejoined [Microsoft|1] .",
        "[John Smith|0] founded [Microsoft|1] .",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 0}, "must be 1 or more"),
        ({"output": "out.csv"}, "must end in .jsonl"),
        ({"model": "model"}, "Leave out base"),
        ({"labeled": [record("[Mira Voss|PERSON] left [Quillon Labs|ORG].")]}, "No pair is left"),
    ],
)
def test_faults_are_named(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RelxError, match=message):
        spacy_relx.suggest(
            about_people("{P} left {F}.", count=1),
            **{"n": 1, "output": "out.jsonl", "base": "blank:en", **options},
        )
    assert not list(tmp_path.iterdir())


def test_small_clusters_get_a_representative_too():
    truth = np.repeat(np.arange(4), [300, 40, 30, 20])
    points = unit_rows(np.eye(8)[truth] + 0.05 * np.random.default_rng(0).standard_normal((390, 8)))
    assert (
        len(Counter(truth[representatives(dense_vectors(points), np.ones(390), 10, seed=0)])) == 4
    )


def test_close_calls_and_rare_relations_come_first():
    outcomes, (common, rare) = LabelPowerset.observe(np.eye(5, dtype=bool)[1:3], np.zeros(2, bool))
    probabilities = np.zeros((3, len(outcomes)))
    probabilities[[0, 1, 2], [common, common, rare]] = 0.95, 0.5, 0.5
    probabilities[:, 0] = 1 - probabilities.sum(axis=1)
    assert uncertainty(probabilities, outcomes, np.array([50, 2])).argsort().tolist() == [0, 1, 2]


def test_relations_and_types_that_no_answer_has_yet_are_asked_about(tmp_path):
    answers = [
        {**data, "pairs": [[0, 1]], "partial": True}
        for template, answer in (("{P} founded {F}.", "0 founded 1"), ("{P} sued {F}.", "0 - 1"))
        for data in about_people(template, answer)
    ]
    texts = [
        f"{name} Smith {verb} Microsoft."
        for name in ("John", "Mary", "Paul")
        for verb in ("started", "left", "built", "joined")
    ]
    texts += ["John Smith was born in Paris.", "Mary Jones was born in London."]
    result = spacy_relx.suggest(texts, n=8, labeled=answers, output=tmp_path / "out.jsonl")
    assert result.n_pairs == 14
    assert any("born" in each["text"] for each in result.records)


def test_an_empty_answer_is_counted(nlp):
    add_pipes(nlp, "label_propagation_rel")
    empty = about_people("{P} sued {F}.", pairs=[[0, 1]], partial=True)
    with pytest.warns(RelxWarning, match="is no answer"):
        report = spacy_relx.fit(nlp, [*about_people("{P} founded {F}.", "0 founded 1"), *empty])
    assert list(report.skipped.values()) == [6]
