"""Pairs whose mentions stand sentences apart, pronouns, and input that comes with facts."""

import pytest

import spacy_relx
from spacy_relx.reviewing.audit import Prediction
from spacy_relx.reviewing.pair_ids import PairClaim, PairId
from spacy_relx.reviewing.records import reviewed_records
from spacy_relx.reviewing.store import Store
from tests.helpers import linked_record
from tests.reviewing.corpora import corpus, labels_of, pair_of, read_lines

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")

FACTS = [{"head": "Blues", "label": "made_in", "tail": "Oslo"}]


def album(between="It sold well.", place="Taped in [Oslo|GPE], it won.", id="album"):
    data = linked_record(f"[Blues|WORK] is an album. {between} {place}", id=id, pairs=[[0, 1]])
    return data | {"relations": None}


def shown(card):
    return "".join(f"<{text}|{role}>" if role else text for text, role in card["pieces"])


def test_a_card_shows_the_cited_sentences_and_no_others(reopen):
    marked = "[Ada Voss|PERSON] sang. It rained. [She=Ada Voss|PERSON] left [Quillon|ORG]."
    session = reopen([album("It sold well. " * 200), linked_record(marked)])
    [far], [pronoun] = (session.explore.search(word)["hits"] for word in ("taped", "left"))
    assert shown(far) == "<Blues|head> is an album. […] Taped in <Oslo|tail>, it won."
    assert shown(pronoun) == "<Ada Voss|head> sang. […] <She|head> left <Quillon|tail>."
    tokens = session.teach.about(far["pair"])["tokens"]
    assert " ".join(text for text, *_, passage in tokens if not passage) == "Blues is an album ."
    assert len(tokens) == 12


def test_search_reads_the_two_sentences_and_none_between(reopen):
    search = reopen([album()]).explore.search
    totals = {query: search(query)["total"] for query in ("Blues won", "sold", "album")}
    assert totals == {"Blues won": 1, "sold": 0, "album": 1}


def test_an_answer_outlasts_an_edit_between_its_two_sentences(reopen):
    session = reopen([album()])
    session.teach.answer(pair_of(session, "taped"), "made_in")
    session = reopen([album("It sold badly. Nobody minded.")])
    assert (labels_of(session), session.lapsed()) == ([("Blues", "made_in", "Oslo", 1)], [])
    [fact] = spacy_relx.facts(list(reviewed_records(session._workspace, [])))
    assert fact.citations[0].text == "Blues is an album. […] Taped in Oslo, it won."
    [lapsed] = reopen([album(place="Never taped in [Oslo|GPE], it won.")]).lapsed()
    assert shown(lapsed) == "<Blues|head> is an album. […] Taped in <Oslo|tail>, it won."


def test_a_rejected_statement_stays_out_whatever_stands_between(reopen):
    session = reopen([album(), album("It flopped.", id="copy")])
    first, second = (hit["pair"] for hit in session.explore.search("taped")["hits"])
    predictions = [Prediction(PairClaim(PairId.parse(second), "made_in"), 0.9)]
    assert len(list(reviewed_records(session._workspace, predictions))) == 1
    session.teach.answer(first, None)
    assert not list(reviewed_records(session._workspace, predictions))


def test_facts_of_the_input_are_counted_and_kept_but_are_no_labels(reopen):
    data = album() | {"facts": FACTS}
    data["spans"][1]["kb_id"] = "Q585"
    session = reopen([data])
    session.teach.answer(pair_of(session, "taped"), "sold_in")
    [exported] = read_lines(session.exports.write("answers.jsonl"))
    assert exported["relx_input_facts"] == FACTS and "facts" not in exported
    assert exported["spans"] == data["spans"]
    assert +session.skipped == {"relations that came with the input": 1}


def test_facts_in_an_older_database_are_no_labels_either(reopen, monkeypatch):
    session = reopen([album()])
    session.teach.answer(pair_of(session, "taped"), "made_in")
    stored, older = Store.documents, {"facts": [{"head": "A", "label": "r", "tail": "B"}]}
    monkeypatch.setattr(Store, "documents", lambda s: {d: r | older for d, r in stored(s).items()})
    assert labels_of(reopen(corpus())) == [("Blues", "made_in", "Oslo", 1)]
