"""What a project keeps, through new starts and changes to its corpus."""

import json
import sqlite3
from contextlib import closing

import pytest

import spacy_relx
from spacy_relx.errors import ConflictError, RelxError
from tests.helpers import SAMPLE, unlabeled
from tests.reviewing.corpora import JOINED, SUED, cluster_of, corpus, labels_of, pair_of

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")

MIRA = ("Mira Voss", "works_for", "Quillon Labs", 1)


def answer_mira(session):
    return session.teach.answer(pair_of(session, "Mira joined Quillon"), "works_for")


def test_answers_outlast_a_new_start_and_a_grown_corpus(session, reopen):
    answer_mira(session)
    assert labels_of(reopen()) == [MIRA]
    grown = reopen([*corpus("{P} left {F}."), *corpus()[::-1]])
    assert labels_of(grown) == [MIRA]
    assert (grown.status()["n_pairs"], grown.status()["n_unused"]) == (32, 0)


@pytest.mark.parametrize("edited", [[], [unlabeled("So [Mira Voss|PERSON] left [Quillon|ORG].")]])
def test_the_answer_about_an_edited_or_removed_document_still_counts(session, reopen, edited):
    answer_mira(session)
    later = reopen([*edited, *corpus()[1:]])
    assert labels_of(later) == [MIRA]
    assert later.status()["n_pairs"] == 23 + len(edited)
    assert later.explore.search("Mira joined Quillon")["total"] == 0


def test_answers_outlast_a_base_pipeline_that_finds_other_mentions(reopen):
    texts = ["John Smith joined Microsoft in Paris.", *corpus(SUED)]
    session = reopen(texts, base="en_core_web_md")
    (hit,) = session.explore.search("joined", ("PERSON", "ORG"))["hits"]
    session.teach.answer(hit["pair"], "works_for")
    assert labels_of(reopen(texts)) == [("John Smith", "works_for", "Microsoft", 1)]


def test_an_answer_about_part_of_a_token_outlasts_a_pipeline_that_reads_the_layout(reopen):
    data = unlabeled("- [Mira|PERSON]son joined the [Quil-\nlon|ORG]ites.[1]")
    session = reopen([data])
    session.teach.answer(pair_of(session, ""), "works_for")
    session = reopen([f"Staff\n\n{data['text']}"], base="en_core_web_md")
    assert (labels_of(session), session.lapsed()) == ([("Mira", "works_for", "Quil-\nlon", 1)], [])


def test_an_edited_cluster_outlasts_a_new_clustering_and_no_id_is_used_again(session, reopen):
    before, joined = {each["id"] for each in session.clusters.all()}, cluster_of(session, "joined")
    session.clusters.name(joined["id"], joined["version"], "works_for")
    rule = session.explore.add_rule("sued", "[ORG] sued [PERSON]")
    session.undo(rule["change"])
    named, *others = reopen([*corpus(), *corpus("{P} left {F}.")]).clusters.all()
    assert (named["id"], named["name"], named["size"]) == (joined["id"], "works_for", 8)
    assert others
    assert min(each["id"] for each in others) > max(*before, rule["id"])
    assert not any("joined" in phrase for each in others for phrase in each["phrases"])


def test_undo_restores_the_earlier_answer_for_good(session, reopen):
    first = answer_mira(session)["change"]
    pair = pair_of(session, "Mira joined Quillon")
    second = session.teach.answer(pair, None, version=first)["change"]
    with pytest.raises(ConflictError):
        session.undo(first)
    session.undo(second)
    with pytest.raises(ConflictError):
        session.undo(second)
    assert labels_of(session) == [MIRA]
    session = reopen()
    assert labels_of(session) == [MIRA]
    session.undo(first)
    assert labels_of(session) == session.status()["relations"] == []


def test_copies_of_a_text_are_asked_once_and_keep_their_own_mentions(reopen):
    one = unlabeled("😀 [Mira|PERSON] joined\r\n[Quillon|ORG] in Oslo.")
    other = unlabeled("😀 Mira joined\r\n[Quillon|ORG] in [Oslo|GPE].")
    session = reopen([one, one, other, {"text": ""}])
    (hit,) = session.explore.search("PERSON")["hits"]
    assert [text for text, role in hit["pieces"] if role] == ["Mira", "Quillon"]
    session.teach.answer(hit["pair"], "works_for")
    session = reopen([one, one, other])
    assert session.status()["n_pairs"] == 2
    assert labels_of(session) == [("Mira", "works_for", "Quillon", 1)]


def test_answers_that_a_later_schema_forbids_are_kept_and_counted(session, reopen):
    answer_mira(session)
    session.teach.answer(pair_of(session, "sued"), "sued")
    session.teach.answer(pair_of(session, "founded"), "founded", forward=False)
    session = reopen(schema=SAMPLE / "schema.yml")
    assert (session.status()["n_unused"], labels_of(session)) == (2, [MIRA])
    assert session.teach.question()
    assert len(labels_of(reopen())) == 3


def test_a_project_inside_its_corpus_is_not_read_as_text(tmp_path, reopen):
    (tmp_path / "texts.jsonl").write_text("\n".join(map(json.dumps, corpus(JOINED))))
    reopen(tmp_path).exports.write("answers.jsonl")
    assert reopen(tmp_path).status()["n_documents"] == 8


def test_a_project_is_open_once_at_a_time(session):
    with pytest.raises(RelxError, match="Another review has this project open"):
        spacy_relx.ReviewSession(corpus(), project=session.project, base="blank:en")
    assert answer_mira(session)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA user_version = 4", "format version 4.*upgrade"),
        ("DROP TABLE entries", "database cannot be used"),
        ("UPDATE entries SET value = '{'", "database cannot be used"),
        (None, "database cannot be used"),
    ],
)
def test_a_newer_or_damaged_database_is_refused_and_left_alone(session, reopen, statement, cause):
    session.close()
    path = session.project / "review.sqlite"
    if statement:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(statement)
    else:
        path.write_text("no database " * 100)
    before = path.read_bytes()
    with pytest.raises(RelxError, match=cause):
        reopen()
    assert path.read_bytes() == before


def test_an_empty_database_is_not_taken_for_a_new_review(session, reopen):
    session.close()
    (path := session.project / "review.sqlite").write_bytes(b"")
    with pytest.raises(RelxError, match=r"review\.sqlite.*empty.*Put back a copy"):
        reopen()
    assert path.read_bytes() == b""


def test_a_folder_with_other_files_is_no_project(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(RelxError, match="neither empty nor a review"):
        spacy_relx.ReviewSession(corpus(), project=tmp_path, base="blank:en")


@pytest.mark.parametrize(
    ("texts", "cause"), [([" "], "no text to review"), (["No names."], "--mentions chunks")]
)
def test_a_corpus_with_no_pairs_is_explained(reopen, texts, cause):
    with pytest.raises(RelxError, match=cause):
        reopen(texts)


def test_a_database_of_version_2_opens_whole(reopen, tmp_path):
    session = reopen()
    session.teach.answer(pair_of(session, "joined"), "works_for")
    before = labels_of(session)
    session.close()
    with closing(sqlite3.connect(tmp_path / "project" / "review.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    session = reopen()
    assert labels_of(session) == before
    session.close()
    with closing(sqlite3.connect(tmp_path / "project" / "review.sqlite")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (3,)
