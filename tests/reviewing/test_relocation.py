"""Decisions follow their sentences through changes to the documents, or are counted."""

import pytest

from spacy_relx.reviewing.audit import Prediction, in_random_order
from spacy_relx.reviewing.pair_ids import PairClaim, PairId
from spacy_relx.reviewing.records import reviewed_records
from spacy_relx.reviewing.store import DRAW
from tests.helpers import unlabeled
from tests.reviewing.corpora import JOINED, SUED, cluster_of, corpus, labels_of, pair_of

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")

ANSWERED = "[Ivo Lind|PERSON] joined [Arden Mills|ORG]."
RIGHT = "[Eva Roth|PERSON] runs [Belmar|ORG]."
WRONG = "[Max Orff|PERSON] visited [Corda|ORG]."
FIXED = "[Una|PERSON] Berg left [Dorn|ORG]."
ALL = (ANSWERED, RIGHT, WRONG, FIXED)
IVO = ("Ivo Lind", "works_for", "Arden Mills", 1)


def document(*sentences, id="a.txt", between=" "):
    return unlabeled(between.join(sentences), id=id)


def facts(session):
    """Those of a model that takes every pair for works_for."""
    catalog = session._workspace.catalog
    pair_ids = {catalog.pair_id(row) for row in range(len(catalog))}
    pair_ids -= {claim.pair_id for claim in session._workspace.answers()}
    predictions = [Prediction(PairClaim(pair_id, "works_for"), 0.5) for pair_id in pair_ids]
    found = {}
    for record in reviewed_records(session._workspace, predictions):
        for each in record.items("relations"):
            head = record.items("spans")[each["head"]]
            found[" ".join(record.text[head["start"] : head["end"]].split())] = each["score"]
    return found


@pytest.fixture
def decided(reopen):
    session = reopen([document(*ALL)])
    session.teach.answer(pair_of(session, "joined"), "works_for")
    session.trust.judge(pair_of(session, "runs"), "works_for", True, True)
    session.trust.judge(pair_of(session, "visited"), "works_for", True, False)
    start = document(*ALL)["text"].index("Una")
    session.mentions.fix(pair_of(session, "left"), 0, "PERSON", (start, start + 8))
    return session


FACTS = {"Ivo Lind": 1, "Eva Roth": 1, "Una Berg": 0.5}
EDITS = {
    "a newline": [document("\n", *ALL)],
    "wrapped": [document(*(each.replace(" ", "\n") for each in ALL))],
    "reordered and renamed": [document("News.", *ALL[::-1], id="b.txt", between="\n\n")],
    "split in two": [document(*ALL[:2], id="b.txt"), document(*ALL[2:], id="c.txt")],
    "a numbered list": [document(*(f"{n}) {each}" for n, each in enumerate(ALL, 1)), between="\n")],
    "bullets": [document(*(f"▪ {each}" for each in ALL), between="\n")],
    "long": [document("It rained all day.\n\n" * 2600, *ALL)],
}


@pytest.mark.parametrize("edited", EDITS.values(), ids=EDITS)
def test_decisions_follow_their_sentences_there_and_back(decided, reopen, edited):
    for source in (edited, [document(*ALL)]):
        session = reopen(source)
        assert (facts(session), session.lapsed()) == (FACTS, [])
        assert len(labels_of(session)) == session.status()["n_answers"] == 1
        assert session.explore.search(show="answered")["total"] == 1


def test_decisions_on_changed_sentences_are_listed_and_return_with_them(decided, reopen):
    denied = [each.replace("] ", "] never ", 1) for each in ALL]
    session = reopen([document(*denied)])
    assert set(facts(session).values()) == {0.5}
    assert [(each["kind"], each["decision"]) for each in session.lapsed()] == [
        ("answer", "works_for"),
        ("verdict", "works_for is right"),
        ("verdict", "works_for is wrong"),
        ("fix", "a name of the type PERSON"),
    ]
    assert ("Eva Roth", "head") in session.lapsed()[1]["pieces"]
    assert session.status()["n_lapsed"] == 4 == session.skipped.total()
    assert labels_of(session) == [IVO]
    session = reopen([document("Back again.", *ALL)])
    assert (facts(session), session.lapsed()) == (FACTS, [])


def test_decisions_wait_for_a_missing_document_and_do_not_move_to_another(reopen):
    first, second = document(ANSWERED), document("Other.", ANSWERED, id="b.txt")
    session = reopen([first, second])
    session.teach.answer(pair := session.explore.search()["hits"][0]["pair"], "works_for")
    assert reopen([second]).status()["n_lapsed"] == 1
    session = reopen([first, second])
    assert [hit["pair"] for hit in session.explore.search(show="answered")["hits"]] == [pair]


def test_a_fact_judged_wrong_does_not_return_through_an_edited_copy(decided, reopen):
    copy = document("A copy.", *ALL, id="copy.txt")
    assert "Max Orff" not in facts(reopen([document(*ALL), copy]))
    assert "Max Orff" not in facts(reopen([copy]))


def test_a_fact_judged_wrong_stays_out_when_only_another_document_has_its_sentence(reopen):
    other = document("News.", WRONG, id="b.txt")
    session = reopen([document(WRONG), other])
    session.trust.judge(str(session._workspace.catalog.pair_id(0)), "works_for", True, False)
    assert facts(reopen([other])) == {}


def test_a_verdict_on_a_symmetric_relation_holds_both_ways(reopen):
    session = reopen([document(WRONG, RIGHT)])
    session.relations.add("works_for", symmetric=True)
    session.trust.judge(pair_of(session, "visited"), "works_for", False, False)
    assert facts(session) == {"Eva Roth": 0.5}


def test_a_verdict_brings_back_names_that_are_no_longer_found(decided, reopen):
    session = reopen([{"text": f"\n{document(*ALL)['text']}"}])
    assert facts(session) == {"Ivo Lind": 1, "Eva Roth": 1}


def test_a_verdict_outlasts_a_sentence_break_between_its_names(reopen):
    source = [document("[Eva Roth|PERSON] runs it. That is [Belmar|ORG].", ANSWERED)]
    session = reopen(source, overrides={"components.relation_candidates.sentence_window": 1})
    session.trust.judge(pair_of(session, "runs"), "works_for", True, True)
    assert facts(reopen(source))["Eva Roth"] == 1


def test_a_moved_answer_can_be_changed_and_undone(reopen):
    session = reopen([document(ANSWERED)])
    first = session.teach.answer(pair_of(session, ""), "works_for")["change"]
    session = reopen([document("One.", ANSWERED)])
    second = session.teach.answer(pair_of(session, ""), None, version=first)["change"]
    session = reopen([document("Two.", ANSWERED)])
    assert [each[1] for each in labels_of(session)] == [None]
    session.undo(second)
    assert labels_of(session) == [IVO]


def test_of_decisions_on_two_versions_of_a_pair_the_later_stands(reopen):
    old, new = document(ANSWERED, WRONG), document("News.", ANSWERED, WRONG)
    session = reopen([old, new])
    for word, decide in (("joined", session.teach.answer), ("visited", session.trust.judge)):
        first, second = (hit["pair"] for hit in session.explore.search(word)["hits"])
        verdict = (False,) * (word == "visited")
        decide(first, "works_for", True, *verdict)
        decide(second, "other", True, *verdict)
    session._workspace.write({("setting", "texts"): None})  # as in a database of version 1
    session = reopen([new])
    assert ([each[1] for each in labels_of(session)], session.lapsed()) == (["other"], [])
    assert facts(session) == {"Ivo Lind": 1}


def test_a_name_that_is_removed_everywhere_stays_so_when_a_line_breaks_in_it(reopen):
    session = reopen([document(ANSWERED, RIGHT)])
    session.mentions.fix(pair_of(session, "joined"), 1, None, everywhere=True)
    wrapped = document("[Ada|PERSON] sued [Ar-\nden\nMills|ORG].", id="b.txt")
    assert reopen([document(ANSWERED, RIGHT), wrapped]).status()["n_pairs"] == 1


def test_edited_clusters_follow_and_an_emptied_one_is_listed(session, reopen):
    joined, sued = cluster_of(session, "joined"), cluster_of(session, "sued")
    named = session.clusters.name(joined["id"], joined["version"], "employs")
    session.clusters.flip(joined["id"], named["change"])
    session.clusters.discard(sued["id"], sued["version"])
    before = labels_of(session)
    session = reopen(corpus(f"News. {JOINED}", f"{SUED}\n"))
    assert labels_of(session) == before
    found = [(c["id"], c["size"], c["is_discarded"]) for c in session.clusters.all()]
    assert found == [(joined["id"], 8, False), (sued["id"], 8, True)]
    (lapse,) = reopen(corpus(SUED)).lapsed()
    assert (lapse["kind"], lapse["decision"]) == ("cluster", "employs")


def test_pairs_keep_their_order_in_the_audit(session, reopen):
    def order(session):
        hits = {PairId.parse(hit["pair"]): hit for hit in session.explore.search()["hits"]}
        draws = {pair: first for pair, (_, first) in session._workspace.store[DRAW].items()}
        drawn = in_random_order(
            (Prediction(PairClaim(pair_id, "r"), 1) for pair_id in hits), 0, draws
        )
        return [hits[each.claim.pair_id]["pieces"] for each in drawn]

    session = reopen(corpus(JOINED, SUED))
    session.trust.judge(pair_of(session, "sued"), "r", True, True)
    before = order(session)
    for added in ("One. ", "Two. "):
        assert order(reopen(corpus(added + JOINED, added + SUED))) == before


def test_a_text_that_has_left_is_kept_only_for_its_decisions(reopen):
    session = reopen([document(ANSWERED), document(RIGHT), document(WRONG)])
    session.teach.answer(pair_of(session, "joined"), "works_for")
    kept = reopen([document(WRONG)])._workspace.store.documents().values()
    assert sorted(each["text"][:3] for each in kept) == ["Ivo", "Max"]
