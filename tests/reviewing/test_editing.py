"""What becomes of earlier decisions when names, relations and clusters are changed."""

import pytest

from spacy_relx.errors import InputError
from tests.helpers import unlabeled
from tests.reviewing.corpora import FOUNDED, JOINED, cluster_of, corpus, labels_of, pair_of

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")


def keys(session):
    return {each["name"]: each["key"] for each in session.status()["relations"]}


def name(session, word, relation):
    cluster = cluster_of(session, word)
    return session.clusters.name(cluster["id"], cluster["version"], relation)


def outdated(session):
    session.teach.wait()
    return [each for each in session.teach.latest.questions if each.why == "outdated"]


def test_a_verdict_and_a_place_in_a_cluster_move_with_a_fixed_name(session):
    name(session, "joined", "works_for")
    session.trust.judge(pair := pair_of(session, "Mira joined Quillon"), "works_for", True, False)
    fixed = session.mentions.fix(pair, 0, "PERSON", (5, 9))
    assert list(session._workspace.store["verdict"]) == [fixed["pair"]]
    assert (cluster_of(session, "joined")["size"], session.lapsed()) == (8, [])
    session.undo(fixed["change"])
    assert list(session._workspace.store["verdict"]) == [pair]
    assert cluster_of(session, "joined")["size"] == 8


@pytest.mark.parametrize("steps", [[(9, 12)], [(0, 12), (9, 12)]], ids=["at once", "in two steps"])
def test_an_answer_does_not_move_onto_other_words(reopen, steps):
    session = reopen([unlabeled("[Mira|PERSON] met Ada and joined [Quillon|ORG].")])
    session.teach.answer(pair := pair_of(session, ""), "works_for")
    for bounds in steps:
        pair = session.mentions.fix(pair, 0, "PERSON", bounds)["pair"]
    assert (labels_of(session), session.teach.about(pair)["answer"]) == ([], None)
    (lapse,) = session.lapsed()
    assert "onto other words" in lapse["cause"]


def test_keys_outlast_renaming_answering_again_removing_and_a_new_start(session, reopen):
    first = session.teach.answer(pair := pair_of(session, "joined"), "joined")
    name(session, "sued", "sued")
    session.teach.answer(pair_of(session, "founded"), "founded")
    session.teach.answer(pair, "joined", version=first["change"])
    session.relations.rename("joined", "works_for")
    session.relations.add("sued", "went to court against")
    assert keys(session) == {"works_for": 1, "sued": 2, "founded": 3}
    session.relations.remove("sued")
    session = reopen()
    assert keys(session) == {"works_for": 1, "founded": 3}
    session.relations.add("left")
    assert keys(session) == {"works_for": 1, "left": 2, "founded": 3}


def test_no_key_is_shared_after_a_removal_is_undone(session):
    session.relations.add("one")
    removed = session.relations.remove("one")
    session.relations.add("other")
    session.undo(removed["change"])
    assert keys(session) == {"one": 1, "other": 2}


def test_keys_outlast_a_schema_that_gains_a_relation_at_its_top(reopen, tmp_path):
    (schema := tmp_path / "schema.yml").write_text("works_for: {}")
    reopen(schema=schema)
    schema.write_text("founded: {}\nworks_for: {}")
    assert keys(reopen(schema=schema)) == {"works_for": 1, "founded": 2}


def test_a_rejection_is_not_asked_again_for_a_relation_that_was_there(session):
    first = session.teach.answer(pair := pair_of(session, "Oren joined"), "joined")
    session.teach.answer(pair_of(session, "Ada joined"), None)
    session.teach.answer(pair, "joined", version=first["change"])
    assert outdated(session) == []
    session.relations.rename("joined", "works_for")
    assert outdated(session) == []


@pytest.mark.parametrize("words", [("joined", "sued"), ("sued", "joined")])
def test_merged_clusters_take_the_direction_of_the_named_one(session, words):
    name(session, "joined", "tied_to")
    parts = [cluster_of(session, word) for word in words]
    session.clusters.merge({each["id"]: each["version"] for each in parts})
    examples = session.clusters.one(parts[0]["id"])["examples"]
    assert {each["mentions"][not each["forward"]]["label"] for each in examples} == {"PERSON"}
    assert {each["forward"] for each in examples} == {True, False}


def test_clusters_with_the_same_types_are_compared_by_their_names(reopen):
    firms = [(f"[Buyer{n}|ORG]", f"[Target{n}|ORG]") for n in range(8)]
    texts = [f"{a} bought {b}." for a, b in firms] + [f"{b} now belongs to {a}." for a, b in firms]
    session = reopen(list(map(unlabeled, texts)))
    ids = [cluster_of(session, word)["id"] for word in ("bought", "belongs")]
    compared = [(each["is_flipped"], each["is_certain"]) for each in session.clusters.compare(ids)]
    assert compared == [(False, True), (True, False)]


def test_one_type_on_the_other_side_suggests_a_flip(reopen):
    session = reopen(corpus(JOINED, "[Oslo|GPE] hired {P}."))
    ids = [cluster_of(session, word)["id"] for word in ("joined", "hired")]
    other = session.clusters.compare(ids)[1]
    assert (other["is_flipped"], other["is_certain"]) == (True, False)


def test_a_cluster_that_runs_against_its_relation_says_so(session):
    name(session, "joined", "tied_to")
    named, id = name(session, "sued", "tied_to"), cluster_of(session, "sued")["id"]
    assert session.clusters.one(id)["is_backward"]
    session.clusters.flip(id, named["change"])
    assert not session.clusters.one(id)["is_backward"]


def test_a_restored_cluster_has_its_name_and_key(session, reopen):
    named, id = name(session, "joined", "works_for"), cluster_of(session, "joined")["id"]
    before = labels_of(session)
    discarded = session.clusters.discard(id, named["change"])
    assert (labels_of(session), keys(session)) == ([], {})
    session.relations.add("other")
    session = reopen()
    session.clusters.discard(id, discarded["change"], is_discarded=False)
    assert (labels_of(session), keys(session)) == (before, {"works_for": 1, "other": 2})


def test_renaming_a_relations_only_cluster_renames_the_relation(session):
    name(session, "joined", "joined")
    session.teach.answer(pair_of(session, "Mira joined"), "joined")
    session.teach.answer(pair_of(session, "Mira founded"), "joined")
    session.relations.add("other")
    name(session, "joined", "works_for")
    assert keys(session) == {"works_for": 1, "other": 2}
    assert {each[1] for each in labels_of(session)} == {"works_for"}


def test_renaming_one_of_two_clusters_takes_its_own_answers_along(reopen):
    session = reopen(corpus(JOINED, FOUNDED))
    for word in ("joined", "founded"):
        name(session, word, "works_for")
        session.teach.answer(pair_of(session, f"Mira {word}"), "works_for")
    name(session, "founded", "founded")
    for word, label in (("joined", "works_for"), ("founded", "founded")):
        assert session.teach.about(pair_of(session, f"Mira {word}"))["answer"]["label"] == label


def test_relations_are_merged_only_on_request_and_then_run_one_way(session):
    session.teach.answer(pair_of(session, "Mira joined Quillon"), "works_for")
    session.teach.answer(pair_of(session, "Oren joined Brantex"), "employs", forward=False)
    with pytest.raises(InputError, match="'works_for' already"):
        session.relations.rename("employs", "Works_for")
    session.relations.rename("employs", "works_for", merge=True)
    assert [each[:2] for each in labels_of(session)] == [
        ("Mira Voss", "works_for"),
        ("Oren Hale", "works_for"),
    ]
    assert keys(session) == {"works_for": 1}
