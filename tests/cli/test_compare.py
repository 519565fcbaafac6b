import csv
from xml.etree import ElementTree

import pytest
from spacy.cli import app
from typer.testing import CliRunner

import spacy_relx.cli
from tests.helpers import SAMPLE, about_people


def compare(*words):
    return CliRunner().invoke(app, ["relx", "compare", *map(str, words)], catch_exceptions=False)


def test_every_config_gets_a_curve(tmp_path):
    (own := tmp_path / "a<b>&.cfg").write_text("[components.relation_classifier]\ndetect = false\n")
    options = ["--configs", f"default,kmeans,{own}", "--shares", "0.3,1", "--draws", 2]
    options += ["--components.relation_classifier.estimator.C", 2]
    result = compare(SAMPLE / "train.jsonl", "-o", tmp_path / "out", *options)
    assert "Mean F1 on 26 test documents" in result.output
    with (tmp_path / "out" / "scores.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [(row["labeled"], row["draw"]) for row in rows] == [
        ("23", "0"),
        ("23", "1"),
        ("77", "0"),
    ] * 3
    assert float(rows[2]["f1"]) > max(float(rows[0]["f1"]), 0.7)
    chart = ElementTree.parse(tmp_path / "out" / "curves.svg")
    assert {"default", "kmeans", str(own)} < {text.text for text in chart.findall(".//{*}text")}


def test_test_text_is_kept_out_of_training_and_empty_draws_are_counted(tmp_path):
    founded = about_people("{P} founded {F}.", "0 founded 1", count=3)
    result = spacy_relx.compare(
        [*founded, *about_people("{P} passed {F}.", count=30)],
        test=founded[:2],
        unlabeled=[founded[0]["text"]],
        configs=["naive_bayes"],
        shares=[0.01, 1],
        output=tmp_path,
    )
    assert [run.labeled for run in result.runs] == [31]
    assert sorted(result.skipped.values()) == [3, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--shares", "10%"], "--shares takes numbers"),
        (["--shares", "2"], "at most 1"),
        (["--configs", "default,typo"], "typo: This is neither a file nor one of the configs"),
        (["--configs", "wide.cfg"], "cannot differ in relation_candidates"),
        (["--test", SAMPLE / "articles"], "No document with a relation is left to score on"),
    ],
)
def test_faults_are_named(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wide.cfg").write_text("[components.relation_candidates]\nsentence_window = 1\n")
    result = compare(SAMPLE / "train.jsonl", "-o", "out", "--base", "blank:en", *options)
    assert (result.exit_code, message in result.output, (tmp_path / "out").exists()) == (
        1,
        True,
        False,
    )
