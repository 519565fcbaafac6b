"""What the model learns from and what it does not: answers, clusters, rules and fixes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from spacy_relx.errors import ConflictError, InputError
from tests.helpers import SAMPLE, unlabeled
from tests.reviewing.corpora import JOINED, cluster_of, corpus, labels_of, pair_of

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")


def test_only_answers_are_labels(session):
    session.teach.answer(pair_of(session, "Mira sued Quillon"), "sued_by", forward=False)
    session.teach.answer(pair_of(session, "Oren joined Brantex"), None)
    session.teach.skip(pair_of(session, "Ada joined"))
    session.trust.judge(pair_of(session, "Tom sued"), "sued_by", False, True)
    session.trust.judge(pair_of(session, "Nina sued"), "sued_by", False, False)
    founded = cluster_of(session, "founded")
    session.clusters.discard(founded["id"], founded["version"])
    assert labels_of(session) == [
        ("Oren Hale", None, "Brantex Motors", 1),
        ("Mira Voss", "sued_by", "Quillon Labs", 1),
    ]


def test_a_pair_is_answered_or_audited_and_never_both(session):
    answered, audited = pair_of(session, "joined"), pair_of(session, "sued")
    session.teach.answer(answered, "works_for")
    session.trust.judge(audited, "works_for", True, False)
    with pytest.raises(ConflictError):
        session.trust.judge(answered, "works_for", True, True)
    with pytest.raises(ConflictError):
        session.teach.answer(audited, None)


def test_the_active_learner_follows_the_answers(session):
    for word, label in (("joined", "works_for"), ("founded", "founded"), ("sued", None)):
        for name in ("Oren", "Ada"):
            session.teach.answer(pair_of(session, f"{name} {word}"), label)
    session.teach.wait()
    question = session.teach.about(pair_of(session, "Tom founded"))
    assert (question["guess"], question["forward"]) == ("founded", True)
    assert question["like"][0]["label"] == "founded"


@pytest.mark.parametrize("reply", ["sued_by", None, "skip"])
def test_a_rejection_is_asked_once_more_for_a_later_relation(session, reply):
    teach = session.teach
    teach.answer(pair_of(session, "Oren joined"), "works_for")
    teach.answer(early := pair_of(session, "Mira sued"), None)
    teach.answer(pair_of(session, "Ada joined"), None)
    teach.answer(pair_of(session, "Tom sued"), "sued_by", forward=False)
    teach.answer(pair_of(session, "Nina sued"), None)
    teach.wait()
    assert [str(each.pair_id) for each in teach.latest.questions if each.why == "outdated"] == [
        early
    ]

    teach.answer(pair_of(session, "Ada founded"), None)  # it comes up during a refit
    question = teach.question()
    assert (question["pair"], question["guess"]) == (early, "sued_by")
    if reply == "skip":
        teach.skip(early)
    else:
        teach.answer(early, reply, False, question["version"])
    assert teach.question()["pair"] != early
    teach.wait()
    assert "outdated" not in {each.why for each in teach.latest.questions}


def test_tabs_that_do_not_wait_for_a_refit_are_asked_every_pair(session):
    def answer_all(tab):
        accepted = []
        while question := session.teach.question(tab):
            assert question["pair"] not in accepted
            try:
                session.teach.answer(question["pair"], "related")
            except ConflictError:
                continue
            accepted.append(question["pair"])
        assert session.status()["n_answers"] == 24
        return accepted

    assert session.teach.question("a")["pair"] != session.teach.question("b")["pair"]
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(answer_all, "ab")
    assert len({*one, *other}) == len(one) + len(other) == 24


def test_skipped_pairs_come_back_last_and_in_turn(reopen):
    session, asked = reopen(corpus(JOINED, count=3)), []
    for _ in range(6):
        asked.append(session.teach.question()["pair"])
        session.teach.skip(asked[-1])
    assert len(set(asked)) == 3
    assert asked[3:] == asked[:3]


def test_a_named_cluster_gives_weak_labels_which_give_way_to_answers(session):
    sued = cluster_of(session, "sued")
    named = session.clusters.name(sued["id"], sued["version"], "sued")
    weak = labels_of(session)
    assert {(label, weight) for _, label, _, weight in weak} == {("sued", 0.5)}
    with pytest.raises(ConflictError):
        session.clusters.flip(sued["id"], sued["version"])
    session.clusters.flip(sued["id"], named["change"])
    assert labels_of(session) == [(tail, "sued", head, 0.5) for head, _, tail, _ in weak]
    firm, _, person, _ = weak[0]
    session.teach.answer(pair_of(session, f"{firm} sued {person}"), None)
    assert labels_of(session)[0] == (firm, None, person, 1)
    assert len(labels_of(session)) == len(weak)


@pytest.mark.parametrize("chosen", [["X founded Y"], []])
def test_a_split_reverses_a_merge(session, chosen):
    parts = [cluster_of(session, word) for word in ("joined", "founded")]
    merged = session.clusters.merge({each["id"]: each["version"] for each in parts})
    assert session.clusters.one(parts[0]["id"])["size"] == 16
    new = session.clusters.split(parts[0]["id"], merged["change"], chosen)["id"]
    halves = [session.clusters.one(id)["phrases"] for id in (parts[0]["id"], new)]
    assert sorted(halves) == [["X founded Y"], ["X joined Y"]]
    assert new != parts[1]["id"]


def test_a_rule_labels_its_matches(session):
    assert session.explore.try_rule("[PERSON] founded [ORG]")["total"] == 8
    session.explore.add_rule("founded", "[PERSON] founded [ORG]")
    assert {each[1::2] for each in labels_of(session)} == {("founded", 0.5)}
    with pytest.raises(InputError, match="matches no pair"):
        session.explore.add_rule("left", "[PERSON] left [ORG]")


def test_a_new_relation_is_looked_for_by_its_description(session):
    session.relations.add("lawsuit", "A firm sued someone")
    session.teach.wait()
    question = session.teach.question()
    assert (question["why"], question["guess"]) == ("described", "lawsuit")
    assert "sued" in "".join(text for text, _ in question["pieces"])


def test_renaming_merging_and_removing_relations(session):
    session.teach.answer(pair_of(session, "joined"), "joined")
    session.teach.answer(pair_of(session, "founded"), "works_for")
    session.relations.rename("joined", "WORKS_FOR", merge=True)
    assert [each[1] for each in labels_of(session)] == ["works_for"] * 2
    removed = session.relations.remove("works_for")
    assert labels_of(session) == []
    session.undo(removed["change"])
    session.relations.rename("works_for", "Works_For")
    assert [(r["name"], r["n_answers"]) for r in session.status()["relations"]] == [
        ("Works_For", 2)
    ]


def test_a_schema_limits_answers_and_clusters(reopen):
    session = reopen(schema=SAMPLE / "schema.yml")
    pair, sued = pair_of(session, "joined"), cluster_of(session, "sued")
    with pytest.raises(InputError, match="no relation 'likes'"):
        session.teach.answer(pair, "likes")
    with pytest.raises(InputError, match="from organization to person"):
        session.teach.answer(pair, "works_for", forward=False)
    with pytest.raises(InputError, match="not this way round"):
        session.clusters.name(sued["id"], sued["version"], "works_for")


@pytest.mark.parametrize("fields", [{}, {"pairs": [[1, 0]]}])
def test_an_answer_moves_with_its_mention(reopen, fields):
    texts = [unlabeled("[Mira|PERSON] Voss joined [Quillon|GPE].", **fields)]
    session = reopen(texts)
    session.teach.answer(pair := pair_of(session, ""), "employs", forward=False)
    pair = session.mentions.fix(pair, 0, "PERSON", (0, 9))["pair"]
    fixed = session.mentions.fix(pair, 1, "ORG")
    session = reopen(texts)
    assert labels_of(session) == [("Quillon", "employs", "Mira Voss", 1)]
    assert session.teach.about(pair)["mentions"][1]["label"] == "ORG"
    session.undo(fixed["change"])
    assert session.teach.about(pair)["mentions"][1]["label"] == "GPE"


def test_a_name_is_removed_everywhere_and_its_answers_wait(session):
    session.teach.answer(pair := pair_of(session, "Mira joined Quillon"), "works_for")
    fixed = session.mentions.fix(pair, 0, None, everywhere=True)
    assert (fixed["pair"], session.explore.search("Mira")["total"]) == (None, 0)
    assert (session.status()["n_unused"], labels_of(session)) == (1, [])
    with pytest.raises(ConflictError, match="no longer a pair"):
        session.teach.answer(pair, None, version=2)
    session.undo(fixed["change"])
    assert (session.status()["n_unused"], len(labels_of(session))) == (0, 1)


def test_a_fix_leaves_the_other_mentions_of_its_text_alone(reopen):
    data = unlabeled("[Mira|PERSON] joined [Bank of Oslo|ORG].")
    data["spans"].append({"start": 20, "end": 24, "label": "GPE"})
    session = reopen([data])
    pair = session.explore.search("", ("PERSON", "ORG"))["hits"][0]["pair"]
    session.teach.answer(pair, "works_for")
    session.mentions.fix(pair, 0, "EMPLOYEE")
    assert session.status()["n_pairs"] == 3


@pytest.mark.parametrize(
    ("label", "bounds", "cause"),
    [
        (None, None, "no pair to review"),
        ("PERSON", (1, 4), "begin and end with a word"),
        ("PERSON", (0, 999), "begin and end with a word"),
        ("\ud83d", None, "surrogate"),
    ],
    ids=["last pair", "in a word", "outside", "broken type"],
)
def test_a_fix_that_cannot_stand_is_not_saved(reopen, label, bounds, cause):
    session = reopen(corpus(JOINED, count=1))
    with pytest.raises(InputError, match=cause):
        session.mentions.fix(pair := pair_of(session, ""), 0, label, bounds)
    assert reopen(corpus(JOINED, count=1)).teach.question()["pair"] == pair
