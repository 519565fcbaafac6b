import json
from pathlib import Path

import pytest
from spacy.cli import app
from typer.testing import CliRunner

import spacy_relx.cli  # noqa: F401
from tests.formats.samples import FILES, VALUES, saved


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def convert(arguments, fails=False):
    words = ["relx", "convert", *arguments.split()]
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == int(fails), result.output
    return result.output


def test_it_says_what_it_read_and_what_it_skipped():
    tasks = [VALUES["prodigy"], VALUES["prodigy"] | {"answer": "reject"}, {"text": 1}]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, tasks)))
    assert "a.jsonl, line 3" in convert("a.jsonl -o b.json", fails=True)
    assert not Path("b.json").exists()
    output = convert("a.jsonl -o b.json --skip-damaged")
    assert "Read 1 prodigy file: 1 document, 2 mentions, 1 relation" in output
    assert "Skipped rejected tasks: 1" in output and "Skipped damaged records: 1" in output
    assert "as label-studio" in output


def test_a_table_with_its_own_columns():
    Path("a.csv").write_text("url,body\nu1,Hello\n")
    convert("a.csv -o b.jsonl --text-column body --id-column url")
    assert json.loads(Path("b.jsonl").read_text()) == {"id": "u1", "text": "Hello"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in/a.ann -o out", "give --to one of"),
        ("in/a.ann -o out.json --to tacred", "read, but not written"),
        ("in/a.ann -o out.jsonl --to docbin", "could not be read again"),
        ("in/a.ann -o out.jsonl --format prodigy", "looks like brat"),
        ("in/a.ann -o in/a.txt --to records", "would overwrite"),
        ("in -o in/found.jsonl", "overwrite this input"),
        ("in/a.ann -o in --to brat", "may hold your edits"),
        ("in/empty.jsonl -o out.jsonl", "no document to write"),
    ],
)
def test_a_refusal_changes_nothing(arguments, cause, tmp_path):
    (tmp_path / "in").mkdir()
    found = json.dumps({"text": "It rained.", "relations": []})
    saved(tmp_path / "in", FILES["brat"] | {"found.jsonl": found, "empty.jsonl": ""})
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert cause in convert(arguments, fails=True)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before
