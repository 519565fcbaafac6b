"""`extract` when it is interrupted, spread over workers, or given awkward documents."""

import errno
import os
import signal
import subprocess
import sys
import time

import pytest
import spacy
import srsly
from distributed import LocalCluster
from spacy.language import Language

import spacy_relx
from spacy_relx import RelxError
from spacy_relx.api.extract import extraction
from spacy_relx.formats.journal import Journal, journaling
from spacy_relx.formats.outputs import Output
from spacy_relx.util import workers
from tests.helpers import SAMPLE, about_people

RULE = {"label": "met", "regex": r"(?P<head>\w+) met (?P<tail>\w+)"}
RECORDS = [{"id": n, "text": f"Ada met Eve{n}. It rained all day."} for n in range(300)]


@pytest.fixture(autouse=True)
def small_shards(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(extraction, "SHARD_CHARACTERS", 1000)


@pytest.fixture
def ruler(blank):
    blank.add_pipe("relation_ruler").add_patterns([RULE])
    return blank


def extracted(nlp, source, name="whole.jsonl", **options):
    spacy_relx.extract(nlp, source, output=name, **options)
    with open(name, "rb") as file:  # noqa: PTH123
        return file.read()


def after_shards(monkeypatch, count, act):
    append, appended = Journal.append, []

    def counting(journal, *arguments):
        append(journal, *arguments)
        appended.append(journal)
        if len(appended) == count:
            act(journal)

    monkeypatch.setattr(Journal, "append", counting)


def interrupt(monkeypatch, nlp, name, error, expected):
    def fail(journal):
        journal._file.write(b"half a sha")
        raise error

    with monkeypatch.context() as patch, pytest.raises(expected):
        after_shards(patch, 5, fail)
        spacy_relx.extract(nlp, RECORDS, output=name)


@pytest.mark.parametrize(
    ("name", "error", "expected"),
    [
        ("out.jsonl", KeyboardInterrupt(), KeyboardInterrupt),
        ("out.csv", OSError(errno.ENOSPC, "No space left"), RelxError),
    ],
)
def test_the_same_call_goes_on_to_the_same_result(
    ruler, monkeypatch, tmp_path, name, error, expected
):
    interrupt(monkeypatch, ruler, name, error, expected)
    assert not (tmp_path / name).exists()
    result = spacy_relx.extract(ruler, RECORDS, output=name)
    assert 0 < result.n_resumed < result.n_documents == result.relations["met"] == len(RECORDS)
    assert sorted(os.listdir()) == [f".{name}.relx", name]  # noqa: PTH208
    assert (tmp_path / name).read_bytes() == extracted(ruler, RECORDS, f"whole-{name}")


@pytest.mark.parametrize("change", ["text", "length", "rules", "tokenizer"])
def test_nothing_stale_is_kept(ruler, monkeypatch, change):
    interrupt(monkeypatch, ruler, "out.jsonl", KeyboardInterrupt(), KeyboardInterrupt)
    records = {
        "text": [*RECORDS[:50], {"text": "Tom met Eve."}, *RECORDS[51:]],
        "length": RECORDS[:40],
    }
    if change == "rules":
        ruler.get_pipe("relation_ruler").add_patterns([{**RULE, "label": "saw"}])
    if change == "tokenizer":
        ruler.tokenizer.add_special_case("Eve1.", [{"ORTH": "Eve1."}])
    source = records.get(change, RECORDS)
    assert extracted(ruler, source, "out.jsonl") == extracted(ruler, source)


DAMAGE = {
    "garbage": lambda content: b"\xff\x00 garbage" * 500,
    "cut": lambda content: content[: len(content) // 2],
    "one byte": lambda content: content[:-200] + content[-200:].replace(b"1", b"2", 1),
    "other JSON": lambda content: b'["a", 1, 2]\n',
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("file", ["journal", "shards", "lock"])
def test_what_is_damaged_is_made_again(ruler, monkeypatch, tmp_path, file, damage):
    interrupt(monkeypatch, ruler, "out.jsonl", KeyboardInterrupt(), KeyboardInterrupt)
    path = tmp_path / ".out.jsonl.unfinished" / file
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert extracted(ruler, RECORDS, "out.jsonl") == extracted(ruler, RECORDS)
    assert not path.parent.exists()


def test_it_goes_on_after_being_killed(ruler, monkeypatch, tmp_path):
    monkeypatch.undo()
    ruler.to_disk(model := tmp_path / "model")
    srsly.write_jsonl(
        source := tmp_path / "in.jsonl", ({**r, "id": n} for n, r in enumerate(RECORDS * 40))
    )
    command = ["-m", "spacy", "relx", "extract", model, source, "-o", tmp_path / "out.csv"]
    run, shards = (
        subprocess.Popen([sys.executable, *command]),
        tmp_path / ".out.csv.unfinished/shards",
    )
    while run.poll() is None and not (shards.exists() and shards.stat().st_size > 200_000):
        time.sleep(0.01)
    run.kill()
    run.wait()
    result = spacy_relx.extract(model, source, output=tmp_path / "out.csv")
    ids = [line.split(",")[8] for line in (tmp_path / "out.csv").read_text().splitlines()[1:]]
    assert result.n_resumed and ids == list(map(str, range(12_000)))


def test_two_runs_do_not_write_one_file(ruler, tmp_path):
    with journaling(Output("out.csv", "extract")), pytest.raises(RelxError, match="Another run"):
        spacy_relx.extract(ruler, RECORDS, output="out.csv")


@Language.component("fussy")
def fussy(doc):
    if "Eve7." in doc.text:
        raise KeyError("no")
    return doc


def test_one_bad_document_is_named_and_the_rest_go_on(ruler):
    ruler.add_pipe("fussy", first=True)
    result = spacy_relx.extract(ruler, RECORDS, output="out.jsonl")
    assert result.skipped.places == {extraction.FAILED: ["item 7: KeyError('no')"]}
    written = list(srsly.read_jsonl("out.jsonl"))
    assert [len(each.get("relations", ())) for each in written] == [1] * 7 + [0] + [1] * 292
    assert written[7] == {**RECORDS[7], "relx_error": "KeyError('no')"}
    with pytest.raises(RelxError, match="item 0: KeyError"):
        spacy_relx.extract(ruler, RECORDS[7:8], output="none.jsonl")


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_text_that_is_too_long_gives_the_same_offsets(ruler, name):
    text = {"text": "\n\n".join(each["text"] for each in RECORDS), "page_starts": [0, 5000]}
    whole = extracted(ruler, [text], name)
    ruler.max_length = 500
    assert extracted(ruler, [text], name) == whole


def test_training_takes_such_a_text_too(blank):
    for name in ("relation_candidates", "relation_featurizer", "label_propagation_rel"):
        blank.add_pipe(name)
    blank.max_length = 100
    report = spacy_relx.fit(
        blank, about_people("{P} joined {F}.", "0 r 1"), ["It rained.\n\n" * 20]
    )
    assert report.n_documents == 6 + 1


def test_fast_finds_the_same_with_less_parsing(model, monkeypatch):
    text = "Mira Voss is a chemist. She joined Microsoft. It rained all day. Intel acquired Google."
    sources, parsed = (
        [text, "", "Nothing here.", "Oslo is like Bergen.", *about_people("{P} joined {F}.")],
        [],
    )
    whole = extracted(model, sources, "out.csv")
    lemmatize = type(model.get_pipe("lemmatizer")).__call__
    monkeypatch.setattr(
        type(model.get_pipe("lemmatizer")),
        "__call__",
        lambda s, d: parsed.append(d.text) or lemmatize(s, d),
    )
    fast = extracted(model, sources, "out.csv", fast=True)
    assert [row.split(b",")[:3] for row in fast.splitlines()] == [
        row.split(b",")[:3] for row in whole.splitlines()
    ]
    assert b"Mira Voss,Microsoft" in fast and "rained" not in " ".join(parsed)
    assert model.get_pipe("ner").model.ops.use_blis, "the caller's pipeline is left as it was"


def test_fast_is_refused_if_a_pipe_may_need_the_tags(nlp):
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": [{"LEMMA": "acme"}]}])
    nlp.add_pipe("relation_ruler").add_patterns([RULE])
    with pytest.raises(RelxError, match="before any tags"):
        spacy_relx.extract(nlp, ["It rained."], output="out.csv", fast=True)
    nlp.add_pipe("fussy", before="relation_ruler")
    with pytest.raises(RelxError, match="whether fussy needs"):
        spacy_relx.extract(nlp, ["It rained."], output="out.csv", fast=True)


def test_fast_is_refused_where_mentions_need_the_parse(nlp):
    nlp.add_pipe("relation_candidates", config={"mentions": "chunks"})
    nlp.add_pipe("relation_ruler").add_patterns([RULE])
    with pytest.raises(RelxError, match="not noun chunks"):
        spacy_relx.extract(nlp, ["It rained."], output="out.csv", fast=True)


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster:
        yield cluster


def test_a_cluster_gives_the_same_result_though_a_worker_is_killed(ruler, cluster, monkeypatch):
    whole, victim = extracted(ruler, RECORDS), cluster.workers[0].pid
    after_shards(monkeypatch, 3, lambda _: os.kill(victim, signal.SIGKILL))
    assert extracted(ruler, RECORDS, scheduler=cluster.scheduler_address) == whole
    assert cluster.workers[0].pid != victim or cluster.workers[0].status.name != "running"


def test_losing_the_last_worker_is_an_error_and_the_run_can_go_on(ruler, monkeypatch):
    monkeypatch.setattr(workers, "RESTART_SECONDS", 0.5)
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as lone, monkeypatch.context() as patch:
        after_shards(patch, 2, lambda _: lone.sync(lone.workers[0].close))
        with pytest.raises(RelxError, match=r"lost its last worker.*same command goes on"):
            spacy_relx.extract(ruler, RECORDS, output="out.csv", scheduler=lone.scheduler_address)
    assert spacy_relx.extract(ruler, RECORDS, output="out.csv").n_resumed


def test_a_cluster_parses_for_training(cluster, tmp_path):
    base = spacy.blank("en")
    names = [{"label": "ORG", "pattern": [{"IS_TITLE": True}, {"IS_TITLE": True}]}]
    base.add_pipe("entity_ruler").add_patterns(names)
    base.to_disk(tmp_path / "base")
    texts = [path.read_text() for path in (SAMPLE / "articles").iterdir()] * 2
    models = [
        spacy_relx.train(
            SAMPLE / "test.jsonl",
            unlabeled=texts,
            output=tmp_path / "model",
            base=tmp_path / "base",
            cache=False,
            scheduler=address,
        ).nlp.get_pipe("label_propagation_rel")
        for address in (None, cluster.scheduler_address)
    ]
    here, there = (each.state.model.regression.dual for each in models)
    assert there == pytest.approx(here, abs=1e-3)
