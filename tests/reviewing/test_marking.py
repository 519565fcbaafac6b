"""Marking names and facts anywhere in a document, merging entities, and importing answers."""

import csv

import pytest
import spacy

import spacy_relx
from spacy_relx import RelxError
from spacy_relx.errors import ConflictError
from spacy_relx.reviewing.duplicates import likely_duplicates
from spacy_relx.reviewing.pair_ids import digest_of
from spacy_relx.reviewing.records import reviewed_records
from tests.helpers import linked_record, record
from tests.reviewing.corpora import cluster_of, corpus, labels_of, mentions_found, pair_of

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")

TEXT = "[Ada Voss|PERSON] sang. It rained. Then zelco hired her, and zelco grew."


def unlabeled(marked):
    return {key: value for key, value in linked_record(marked).items() if key != "relations"}


def place(data, words):
    return (start := data["text"].index(words)), start + len(words)


def table(session):
    return {
        (f.head.name, f.relation, f.tail.name) for f in session.trust.facts(session.trust.model, 2)
    }


def test_any_two_runs_of_words_make_a_fact_that_lasts_and_can_be_undone(reopen):
    session, id = reopen([data := unlabeled(TEXT), *corpus()]), digest_of(data["text"])
    arguments = id, place(data, "zelco"), place(data, "Ada Voss"), "hired"
    with pytest.raises(RelxError, match="“zelco” is no name yet"):
        session.documents.add_fact(*arguments)
    done = session.documents.add_fact(*arguments, types=["ORG", None])
    with pytest.raises(ConflictError):
        session.documents.add_fact(*arguments)
    session = reopen([data, *corpus()])
    assert labels_of(session) == [("zelco", "hired", "Ada Voss", 1)]
    [fact] = spacy_relx.facts(list(reviewed_records(session._workspace, [])))
    assert fact.citations[0].text == "Ada Voss sang. […] Then zelco hired her, and zelco grew."
    assert [each["state"] for each in session.documents.one(id)["facts"]] == ["answered"]
    session.undo(done["change"])
    assert [each["text"] for each in session.documents.one(id)["mentions"]] == ["Ada Voss"]


@pytest.mark.parametrize("bounds", [(0, 2), (-1, 3), (5, 5), (0, 9999)])
def test_only_whole_words_can_be_marked(reopen, bounds):
    session = reopen([data := unlabeled(TEXT), *corpus()])
    with pytest.raises(RelxError, match="must begin and end with a word"):
        session.mentions.mark(digest_of(data["text"]), bounds, "ORG")


def test_a_fix_is_counted_applies_everywhere_and_teaches_the_pipeline(reopen):
    texts = [
        f"{name} joined Microsoft, and then zelco, in May." for name in ("Mary Brown", "John Smith")
    ]
    session, id = reopen(texts, base="en_core_web_md"), digest_of(texts[0])
    zelco, may = (place({"text": texts[0]}, words) for words in ("zelco", "May"))
    assert session.mentions.count(id, zelco) == {"n_mentions": 2, "n_documents": 2}
    assert session.mentions.mark(id, zelco, "organization", everywhere=True)["n_mentions"] == 2
    assert session.mentions.mark(id, may, None, everywhere=True)["n_mentions"] == 2
    expected = [("John Smith", "PERSON"), ("Microsoft", "ORG"), ("zelco", "ORG")]
    mentions = session.documents.one(digest_of(texts[1]))["mentions"]
    assert [(each["text"], each["label"]) for each in mentions] == expected

    session.teach.answer(pair_of(session, "Mary Brown Microsoft"), "works_for")
    nlp = spacy.load(session.exports.write("pipeline"))
    assert [(each["text"], each["label"]) for each in mentions_found(nlp, texts[1])] == expected
    assert session.exports.command().endswith("--terms terms.csv")
    session.exports.write("answers.jsonl")
    assert "May,NOT_A_NAME" in (session.exports.folder / "terms.csv").read_text()


def test_merges_and_splits_reach_the_facts_and_the_table_of_aliases(reopen):
    marked = [
        "[Ada Voss|PERSON] joined [Quillon|ORG].",
        "[Tom Park|PERSON] joined [Quillon Systems|ORG].",
        "[Brantex Bank|ORG] fell. [Lea Roth|PERSON] joined [Brantex=Brantex Bank|ORG].",
    ]
    session = reopen([*map(unlabeled, marked), *corpus("{F} sued {P} today.", count=2)])
    for name in ("Ada Voss", "Tom Park", "Lea Roth"):
        session.teach.answer(pair_of(session, f"{name} joined"), "works_for")
    proposed = [(e["entity"]["name"], e["into"]["name"]) for e in session.entities.duplicates()]
    assert ("Quillon", "Quillon Systems") in proposed
    merged = session.entities.merge(("Quillon", "ORG"), ("Quillon Systems", "ORG"))
    with pytest.raises(ConflictError):
        session.entities.merge(("Quillon", "ORG"), ("Brantex Bank", "ORG"))
    assert {tail for *_, tail in table(session)} == {"Quillon Systems", "Brantex Bank"}
    with session.exports.write("aliases.csv").open(encoding="utf-8-sig") as file:
        assert ["Quillon", "Quillon Systems"] in list(csv.reader(file))

    session.entities.split(("Brantex Bank", "ORG"), "Brantex")
    session.undo(merged["change"])
    session.entities.keep_apart(("Quillon", "ORG"), ("Quillon Systems", "ORG"))
    assert {tail for *_, tail in table(session)} == {"Quillon", "Quillon Systems", "Brantex"}
    proposed = {(e["entity"]["name"], e["into"]["name"]) for e in session.entities.duplicates()}
    assert not proposed & {("Quillon", "Quillon Systems"), ("Brantex", "Brantex Bank")}


@pytest.mark.parametrize(
    ("one", "other", "is_proposed"),
    [
        ("Verizon", "Verizon Communications", True),
        ("LSE", "the London Stock Exchange", True),
        ("Yugansk", "Yuganskneftegas", True),
        ("Matsushita Electric", "Matshushita Electric", True),
        ("Bank of England", "Bank of Japan", False),
        ("Intel", "Intelsat", False),
    ],
)
def test_which_names_are_proposed_as_one(one, other, is_proposed):
    crowd = [(f"{one[:3]}{letter}{letter}x", "ORG") for letter in "abcdefghijklmnopqrstuvwxyz"]
    found = likely_duplicates([(one, "ORG"), (other, "ORG"), *crowd])
    assert ({0, 1} in [{a, b} for a, b, _ in found]) == is_proposed


def test_imported_relations_are_answers_once(reopen):
    whole = record("[Ada Voss|PERSON] left [Quillon|ORG] for [Brantex|ORG].", "0 joined 2")
    far = record("[Tom Park|PERSON] sang. [Norvik|ORG] took him on.", "0 joined 1", partial=True)
    far["relations"] += [{"head": 1, "tail": 0, "label": "hired"}]
    session = reopen([whole, far], import_answers=True)
    expected = {
        ("Ada Voss", "joined", "Brantex", 1),
        ("Ada Voss", None, "Quillon", 1),
        ("Quillon", None, "Brantex", 1),
        ("Tom Park", "joined", "Norvik", 1),
    }
    assert set(labels_of(session)) == expected
    assert +session.skipped == {"further relations of a pair, which takes one answer": 1}
    session.relations.rename("joined", "works_for")
    session = reopen([whole, far], import_answers=True)
    assert [each["name"] for each in session.status()["relations"]] == ["works_for"]


@pytest.mark.parametrize("origin", ["hit", "rule", "description"])
def test_a_relation_that_is_added_late_is_asked_about_at_once(reopen, origin):
    session = reopen(corpus("{P} joined {F}.", "{F} sued {P} today.", "{P} founded {F}.", count=16))
    joined = cluster_of(session, "joined")
    session.clusters.name(joined["id"], joined["version"], "works_for")
    for hit in session.explore.search("joined")["hits"][:12]:
        session.teach.answer(hit["pair"], "works_for")
    if origin == "hit":
        session.teach.answer(pair_of(session, "founded"), "started")
    elif origin == "description":
        session.relations.add("started", "founded")
    else:
        session.explore.add_rule("started", "[person] founded [organization]")
    for _ in range(5):
        question = session.teach.question()
        assert question["guess"] == "started" and "founded" in str(question["pieces"])
        session.teach.answer(question["pair"], "started")
        session.teach.wait()
    assert session.teach.question(about="works_for")["guess"] == "works_for"
    session.relations.add("poisoned", "gave arsenic to")
    assert session.teach.question(about="poisoned") is None
