"""What an earlier release stored still opens, and gives the results that it gave then.

Each release has a folder here, written by `make.py` with that release's code. Modality is left out
of the comparisons: it is read from the sentence when a model runs, and no model stores it.

The `recognizer` model of 0.1.0 has the spaCy recognizer that `--train-ner` trained then, on a base
with a tiny one.
"""

import csv
import json
import zipfile
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import DocBin

import spacy_relx
from spacy_relx.formats.sources import Reader
from tests.helpers import doc_of

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/inputs.jsonl"))
MODELS = sorted(HERE.glob("*/*.zip"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def unpacked(archive, base, folder):
    """Return a stored model's folder, made whole with links to the base pipeline's files."""
    with zipfile.ZipFile(archive) as zipped:
        zipped.extractall(folder)
    for name in (*base.meta["components"], "tokenizer", "vocab"):
        if (base.path / name).exists() and not (folder / name).exists():
            (folder / name).symlink_to(base.path / name)
    return folder


def predictions(nlp, release):
    inputs = srsly.read_jsonl(release / "inputs.jsonl")
    docs = nlp.pipe(doc_of(nlp, data) if "spans" in data else data["text"] for data in inputs)
    return [doc._.relx_json for doc in docs]


def assert_same(found, expected):
    """Scores may differ a little, since 8-bit products differ between processors."""
    assert any(expected)
    assert [[{**r, "modality": None} for r in relations] for relations in found] == [
        [{**r, "modality": None, "score": pytest.approx(r["score"], abs=0.01)} for r in relations]
        for relations in expected
    ]


def links(path):
    """Return each record's relations, with the offsets of their arguments."""
    return [
        [
            (r["label"], *((spans[r[k]]["start"], spans[r[k]]["end"]) for k in ("head", "tail")))
            for r in data.get("relations", ())
        ]
        for data in srsly.read_jsonl(path)
        for spans in [data.get("spans")]
    ]


@pytest.mark.parametrize("archive", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_model_predicts_as_it_did(archive, base, tmp_path):
    folder = unpacked(archive, base, tmp_path)
    # Reading the vocabulary and the tokenizer's rules would take most of the time.
    nlp = spacy.load(folder, vocab=base.vocab, exclude=["vocab", "tokenizer"])
    expected = json.loads((folder / "predictions.json").read_text())
    assert_same(predictions(nlp, archive.parent), expected)


@each_release
def test_a_stored_model_stays_the_same_when_it_is_saved_again(release, base, tmp_path):
    folder = unpacked(release / "propagation.zip", base, tmp_path / "old")
    spacy.load(folder).to_disk(tmp_path / "new")
    nlp = spacy.load(tmp_path / "new")
    assert_same(predictions(nlp, release), json.loads((folder / "predictions.json").read_text()))
    spacy_relx.extract(nlp, release / "inputs.jsonl", output=tmp_path / "records.jsonl")
    assert links(tmp_path / "records.jsonl") == links(release / "records.jsonl")


@each_release
def test_a_stored_rule_file_finds_what_it_found(release, nlp, tmp_path):
    """A bare file has no version, so its rules also match the paraphrases that are read today."""
    nlp.add_pipe("mention_linker")
    nlp.add_pipe("relation_ruler").from_disk(release / "rules.jsonl")
    spacy_relx.extract(nlp, release / "inputs.jsonl", output=tmp_path / "ruled.jsonl")
    assert any(links(release / "ruled.jsonl"))
    now, then = links(tmp_path / "ruled.jsonl"), links(release / "ruled.jsonl")
    assert now[6] == [("acquired", (0, 23), (54, 67))]  # "has completed its takeover of"
    assert now[:6] + now[7:] == then[:6] + then[7:]


@each_release
def test_stored_records_are_read_whole(release):
    stored = list(map(json.loads, (release / "records.jsonl").read_text().splitlines()))
    assert [record.data for record in Reader().read(release / "records.jsonl")] == stored


@each_release
def test_a_stored_docbin_holds_its_records(release, tmp_path):
    spacy_relx.convert(release / "records.spacy", output=tmp_path / "records.jsonl")
    assert links(tmp_path / "records.jsonl") == links(release / "records.jsonl")


@each_release
def test_stored_docs_keep_their_relations_and_candidates(release, blank):
    docs = list(DocBin().from_disk(release / "docs.spacy").get_docs(blank.vocab))
    with zipfile.ZipFile(release / "propagation.zip") as zipped:
        assert [doc._.relx_json for doc in docs] == json.loads(zipped.read("predictions.json"))
    for doc in docs:
        pairs = {frozenset(span.text for span in pair) for pair in doc._.relx_candidates}
        assert pairs >= {frozenset((r.head.text, r.tail.text)) for r in doc._.relations}


@each_release
def test_stored_records_give_the_facts_that_they_gave(release, tmp_path):
    def facts(path):
        rows = csv.DictReader(path.read_text("utf-8-sig").splitlines(keepends=True))
        return {(row["head"], row["relation"], row["tail"], row["modality"]) for row in rows}

    spacy_relx.facts(release / "records.jsonl", output=tmp_path / "facts.csv")
    assert facts(tmp_path / "facts.csv") == facts(release / "facts.csv") != set()
