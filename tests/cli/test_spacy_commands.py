"""The plugin under spaCy's own commands, each in a process of its own."""

import json
import subprocess
import sys
import zipfile

import pytest
import spacy
import srsly
from spacy.tokens import DocBin

from spacy_relx.config.components import CONFIGS
from spacy_relx.formats.docs import record_to_doc
from spacy_relx.formats.sources import Reader
from tests.helpers import SAMPLE, record, triples

SENTENCE, FOUNDED = "John Smith founded Microsoft.", {("John Smith", "founded", "Microsoft")}


def python(*arguments, cwd=None):
    result = subprocess.run(
        [sys.executable, *map(str, arguments)], cwd=cwd, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_plugin_costs_other_pipelines_no_heavy_import():
    code = "import sys, spacy; spacy.blank('en'); import spacy_relx.cli; print(*sys.modules)"
    modules = set(python("-c", code).split())
    assert "spacy_relx.pipeline.factories" in modules
    assert not {"scipy", "sklearn"} & modules


def test_assemble(tmp_path):
    paths = {"labeled": "train.jsonl", "unlabeled": "articles", "schema": "schema.yml"}
    options = [f"--paths.{key}={SAMPLE / name}" for key, name in paths.items()]
    python("-m", "spacy", "assemble", CONFIGS / "default.cfg", tmp_path, *options)
    assert triples(spacy.load(tmp_path)(SENTENCE)) == FOUNDED


def test_a_model_predicts_without_the_imports_of_training(model_path):
    code = "import sys, spacy; assert spacy.load(sys.argv[1])(sys.argv[2])._.relations"
    modules = set(python("-c", f"{code}; print(*sys.modules)", model_path, SENTENCE).split())
    assert not {"scipy.optimize", "scipy.linalg", "scipy.special", "sklearn", "faiss"} & modules


def test_train(tmp_path, blank):
    for name in ("train", "test"):
        docs = [record_to_doc(blank, record) for record in Reader().read(SAMPLE / f"{name}.jsonl")]
        DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / f"{name}.spacy")
    options = ["--output=.", "--paths.train=train.spacy", "--paths.dev=test.spacy"]
    python("-m", "spacy", "train", CONFIGS / "default.cfg", *options, cwd=tmp_path)
    nlp = spacy.load(tmp_path / "model-best")
    assert nlp.meta["performance"]["rel_micro_f"] > 0.85
    assert triples(nlp(SENTENCE)) == FOUNDED


@pytest.mark.timeout(400)
def test_a_new_project_runs_and_its_wheel_loads_with_no_other_import(tmp_path):
    python("-m", "spacy", "relx", "init", project := tmp_path / "project")
    for workflow in ("all", "discover"):
        python("-m", "spacy", "project", "run", workflow, cwd=project)
    assert (
        json.loads((project / "output" / "scores.json").read_text())["given"]["micro"]["f1"] > 0.85
    )
    assert (project / "output" / "discovered" / "report.html").is_file()

    (wheel,) = project.glob("output/*/dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert (
            "Requires-Dist: spacy-relx"
            in archive.read("en_relations-0.1.0.dist-info/METADATA").decode()
        )
        archive.extractall(tmp_path / "site")
    code = f"import spacy; print(spacy.load('en_relations')({SENTENCE!r})._.relations[0].label)"
    assert python("-c", code, cwd=tmp_path / "site") == "founded\n"


def test_a_summary_survives_a_console_that_is_not_utf8(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    srsly.write_jsonl(tmp_path / "a.jsonl", [record("[Zoë|P] owns [Olé|O].", "0 possède 1")])
    output = python(
        "-m", "spacy", "relx", "train", "a.jsonl", "--output=m", "--base=blank:en", cwd=tmp_path
    )
    assert "poss\\xe8de" in output
