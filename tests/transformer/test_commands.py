"""The commands work on a base that has a transformer."""

from pathlib import Path

import pytest
import spacy
from spacy.cli.package import package
from spacy.language import Language

import spacy_relx
from spacy_relx.api import building
from spacy_relx.api.extract import extraction
from spacy_relx.corpus import parsing
from spacy_relx.formats.journal import Journal
from tests.helpers import about_people, triples

SECRET = "zyxwvut"
LABELED = [
    *about_people("{P} joined {F}.", "0 works_for 1"),
    *about_people("{P} sued {F}.", "0 sued 1"),
    *about_people(f"{{P}} never heard of {SECRET} or {{F}}."),
]
TEXTS = [data["text"] for data in LABELED]


@pytest.fixture(autouse=True)
def own_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RELX_CACHE", str(tmp_path))
    monkeypatch.setattr(extraction, "TRANSFORMER_SHARD_CHARACTERS", 200)


@pytest.fixture(scope="module")
def base_path(tiny_path, tmp_path_factory):
    """The tiny pipeline without its parser, whose random trees would decide what is found."""
    spacy.load(tiny_path, exclude=["parser"]).to_disk(path := tmp_path_factory.mktemp("base"))
    return path


@pytest.fixture(scope="module")
def trained_path(base_path, tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "model"
    spacy_relx.train(LABELED, base=base_path, output=path)
    return path


@pytest.fixture(scope="module")
def trained(trained_path):
    return spacy.load(trained_path)


def extracted(nlp, **options):
    result = spacy_relx.extract(nlp, [*TEXTS, " ", ""], output="found.jsonl", **options)
    assert result.relations and not result.skipped[extraction.FAILED]
    return Path("found.jsonl").read_bytes()


def test_a_trained_model_is_saved_whole_and_without_its_corpus(trained, trained_path):
    assert trained.pipe_names[2:4] == ["transformer", "token_vectors"]
    assert trained.vocab.has_vector("joined")
    assert triples(trained("Ada Brandt joined Quillon Labs.")) == {
        ("Ada Brandt", "works_for", "Quillon Labs")
    }
    files = (path for path in trained_path.rglob("*") if path.is_file())
    assert not [path for path in files if SECRET.encode() in path.read_bytes()]


def test_its_package_requires_the_plugin(trained_path):
    package(trained_path, Path(), create_sdist=False)
    meta = spacy.util.load_meta("en_relations-0.1.0/meta.json")
    names = [requirement.split(">")[0].replace("_", "-") for requirement in meta["requirements"]]
    assert {"spacy-curated-transformers", "spacy-relx", "torch"} <= set(names)


def test_extract_gives_the_same_by_every_route(trained, monkeypatch):
    plain = extracted(trained)
    with pytest.warns(match="--fast is ignored"):
        assert extracted(trained, fast=True) == plain
    assert extracted(trained, n_process=2, cache=True) == plain
    monkeypatch.setattr(parsing, "_annotate", None)
    assert extracted(trained, cache=True) == plain


def test_extract_resumes_with_a_model_that_is_loaded_anew(trained, trained_path, monkeypatch):
    def append_one(journal, *shard, append=Journal.append):
        append(journal, *shard)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Journal, "append", append_one)
        extracted(trained)
    assert spacy_relx.extract(trained_path, TEXTS, output="found.jsonl").n_resumed


def test_evaluate_scores_it(trained):
    scores = spacy_relx.evaluate(trained, LABELED)
    assert scores["given"]["micro"]["f1"] == scores["predicted"]["micro"]["f1"] == 1


def test_a_trained_model_can_be_the_base(trained_path, trained):
    nlp = spacy_relx.build(base=trained_path)
    assert nlp.pipe_names == trained.pipe_names
    spacy_relx.fit(nlp, LABELED)
    assert triples(nlp(TEXTS[0])) == triples(trained(TEXTS[0]))


def test_discover_works_without_word_vectors_and_says_where_to_get_them(base_path, monkeypatch):
    monkeypatch.setattr(building, "is_package", lambda name: False)
    with pytest.warns(match="Install en_core_web_md"):
        spacy_relx.discover(TEXTS[:12], base=base_path, output="found", n_clusters=2)
    nlp = spacy.load("found/model")
    joined, sued = (
        {r.cluster for doc in nlp.pipe(texts) for r in doc._.relations}
        for texts in (TEXTS[:6], TEXTS[6:12])
    )
    assert len(joined) == len(sued) == 1 and joined != sued


def test_a_missing_plugin_or_model_is_explained(tiny_path, monkeypatch):
    with pytest.raises(spacy_relx.RelxError, match=r"spacy download xx_none_trf.*\[trf\]"):
        spacy_relx.build(base="xx_none_trf")
    has_factory = Language.has_factory
    monkeypatch.setattr(Language, "has_factory", lambda _, n: "curated" not in n and has_factory(n))
    with pytest.raises(spacy_relx.RelxError, match=r"has a transformer.*\[trf\]"):
        spacy_relx.build(base=tiny_path)
