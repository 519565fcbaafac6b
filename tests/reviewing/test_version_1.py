"""A project as spacy-relx 0.1.0 left it, after a review of the sample articles.

It has every kind of decision. `shown.json` holds what that release showed for it. Its verdicts
follow the model's scores and not the truth, so that the audit raises the threshold.
"""

import csv
import json
import shutil
import sqlite3
import textwrap
from contextlib import closing
from pathlib import Path

import pytest

import spacy_relx
from spacy_relx.errors import OutputError
from spacy_relx.reviewing.store import Store
from spacy_relx.util.words import one_line
from tests.reviewing.corpora import labels_of, read_lines

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")

STORED = Path(__file__).with_name("version_1")
SHOWN = json.loads((STORED / "shown.json").read_bytes())
ARTICLES = [
    {"id": each["id"], "text": each["text"]} for each in read_lines(STORED / "answers.jsonl")
]
ANSWERS = {
    ("Harold Polk", "born_in", "Wichita"),
    ("Harold Polk", None, "1987"),
    ("Alderton Freight Group", "partner_of", "Brightwell Systems"),
    ("Kansas City", "home_of", "Alderton Freight Group"),
    ("Eileen Dunphy", "born_in", "Cork"),
    ("Gerald Thibault", None, "McGill"),
}


@pytest.fixture
def project(tmp_path):
    (model := tmp_path / "project" / ".models" / "0").mkdir(parents=True)
    for name in ("answers.jsonl", "result.json"):
        shutil.copy(STORED / name, model)
    with closing(sqlite3.connect(tmp_path / "project" / "review.sqlite")) as database:
        database.executescript((STORED / "review.sql").read_text(encoding="utf-8"))
    return tmp_path / "project"


def edited(article):
    paragraphs = ["Updated on Friday.", *article["text"].split("\n\n")]
    text = "\n\n".join(textwrap.fill(each, 60) for each in paragraphs)
    return {"id": f"old/{article['id']}", "text": text}


def answers_of(session):
    own = (each for each in labels_of(session) if each[3] == 1)
    return {(one_line(head), label, one_line(tail)) for head, label, tail, _ in own}


def dump(project):
    with closing(sqlite3.connect(project / "review.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone(), list(database.iterdump())


@pytest.mark.parametrize("change", [dict, edited], ids=["same articles", "edited articles"])
def test_every_decision_is_kept(project, reopen, change):
    session = reopen(list(map(change, ARTICLES)), base="en_core_web_md")
    status, clusters = session.status(), session.clusters.all()
    assert (status["n_lapsed"], status["n_audited"], status["n_skipped"]) == (0, 40, 1)
    assert answers_of(session) == ANSWERS
    assert [(r["key"], r["name"]) for r in status["relations"]] == [*enumerate(SHOWN["keys"], 1)]
    assert status["relations"][3]["symmetric"]
    named = {each["name"]: each for each in clusters if each["name"]}
    for name, shown in SHOWN["clusters"].items():
        assert list(named[name]["types"]) == shown["types"]
        assert named[name]["size"] + named[name]["n_absent"] == shown["size"]
        assert named[name]["size"] >= 0.9 * shown["size"]
    assert sum(each["is_discarded"] for each in clusters) == 1
    hits = session.explore.search("Monday")["hits"]
    assert hits and "Monday" not in [each["text"] for hit in hits for each in hit["mentions"]]
    # The relation born_in was renamed late, but is older than every rejection.
    assert session._workspace.identities["born_in"].since == 2
    kept = session._workspace.store.value("threshold", "0.8")
    assert kept == {"threshold": SHOWN["threshold"], "is_confirmed": True}
    if change is dict:
        return

    report = session.trust.report()
    # Unless another is confirmed, the kept threshold can only be raised, by one that is likely.
    unconfirmed = max(each["threshold"] for each in (kept, report["likely"] or kept))
    assert report["threshold"] == (report["sure"]["threshold"] if report["sure"] else unconfirmed)
    assert report["all"]["n_checked"] + report["n_waiting"] >= 30
    session.trust.set_target(None)
    with session.exports.write("facts.csv").open(encoding="utf-8-sig") as file:
        facts = {(row["head"], row["relation"], row["tail"]) for row in csv.DictReader(file)}
    assert {tuple(claim) for *claim, is_right in SHOWN["verdicts"] if is_right} <= facts
    assert ["Carmen Belmonte", "born_in", "Seville", False] in SHOWN["verdicts"]
    assert ("Carmen Belmonte", "born_in", "Seville") not in facts


def test_a_failed_upgrade_changes_nothing_and_the_next_one_works(project, monkeypatch):
    def fail(_):
        raise sqlite3.OperationalError("database or disk is full")

    def open_and_close():
        text = "Mira joined Quillon."
        spans = [{"start": 0, "end": 4}, {"start": 12, "end": 19}]
        source = [{"text": text, "spans": spans}]
        with spacy_relx.ReviewSession(source, project=project, base="blank:en") as session:
            return session.lapsed()

    before = dump(project)
    with monkeypatch.context() as patch, pytest.raises(OutputError, match="cannot be used"):
        patch.setattr(Store, "mark_as_upgraded", fail)
        open_and_close()
    assert dump(project) == before

    shutil.rmtree(project / ".models")
    kinds = [each["kind"] for each in open_and_close()]
    assert [kinds.count(kind) for kind in ("answer", "verdict", "fix", "cluster")] == [6, 40, 2, 7]
    version, statements = dump(project)
    assert version == (3,)
    assert set(before[1]) - set(statements) == {
        s for s in before[1] if s.startswith('INSERT INTO "sqlite_seq')
    }
