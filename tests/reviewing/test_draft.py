"""A review with a judge: sentences, questions about claims, and the pipeline that it exports."""

import json
import shlex
import threading
from contextlib import chdir
from itertools import pairwise

import pytest
import spacy

import spacy_relx
from spacy_relx import RelxError
from spacy_relx.encoder import entailment
from spacy_relx.reviewing import texts
from tests.helpers import linked_record, unlabeled
from tests.reviewing.corpora import mentions_found, read_lines

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")

PEOPLE = ("Janet Cole", "Mary Brown", "John Smith", "Peter Jones", "Susan Miller", "David Clark")
FIRMS = ("Microsoft", "Intel", "Google", "Boeing", "Siemens", "Toyota")
TEXTS = [
    *(f"{p} joined {f} in 2004. The weather was fine." for p, f in zip(PEOPLE, FIRMS, strict=True)),
    *(f"{p} joined Congress after a long campaign." for p in PEOPLE),
    *(f"{a} bought {b} for $5m." for a, b in pairwise(FIRMS)),
    "Janet Cole is a chemist. She joined Motorola. Later, Janet Cole left Motorola for good.",
]
JOINED = "works_for: [person] joined [organization]"


@pytest.fixture
def opened(asked, monkeypatch, reopen):
    """Opens a review in the accurate setting, without the encoder that its clusters would use."""
    monkeypatch.setattr("spacy_relx.reviewing.pipelines.TOKEN_VECTORS", "parser")
    return lambda source=TEXTS, **options: reopen(
        source, **{"base": "en_core_web_md", "optimize": "accuracy", **options}
    )


def triple(card):
    head, tail = [m["entity"] or m["text"] for m in card["mentions"]][
        :: 1 if card["forward"] else -1
    ]
    return head, card["guess"], tail


def drafted(session):
    session.draft.wait()
    return {triple(card): card for card in session.draft.facts()["hits"]}


def found_by(nlp, text):
    return [(r.head.text, r.label, r.tail.text) for r in nlp(text)._.relations]


def test_from_sentences_to_a_corrected_table_and_its_pipeline(opened, tmp_path):
    session = opened()
    assert session.draft.add(JOINED)["name"] == "works_for"
    session.draft.add("[company] bought [company] for [amount|price]")
    facts = drafted(session)
    assert facts["Microsoft", "bought", "Intel"]["qualifiers"] == {"price": "$5m"}
    assert {("Janet Cole", "works_for", each) for each in ("Microsoft", "Congress")} <= set(facts)
    question = session.teach.about(facts["Janet Cole", "works_for", "Motorola"]["pair"])
    assert ["left" in str(each["pieces"]) for each in question["passages"]] == [True]

    for (head, label, tail), card in facts.items():
        if label == "works_for" and head != "David Clark":
            answer = None if tail == "Congress" else label
            session.teach.answer(card["pair"], answer, card["forward"])
    # The answers about the others have taught it that Congress is no employer.
    now = drafted(session)
    assert ("David Clark", "works_for", "Toyota") in now
    assert not [fact for fact in now if "Congress" in fact]
    table = session.trust.facts(session.trust.model, session.trust.report()["threshold"])
    assert {(f.head.name, f.relation, f.tail.name) for f in table} == set(now)

    session.mentions.mark(question["pair"][:16], (16, 23), "TRADE", everywhere=True)
    folder = session.exports.write("pipeline")
    nlp = spacy.load(folder)
    assert found_by(nlp, "Tom Baker joined Congress after a long campaign.") == []
    assert found_by(nlp, "Tom Baker joined IBM in 2004.") == [("Tom Baker", "works_for", "IBM")]
    assert [each["label"] for each in mentions_found(nlp, "A chemist left.")] == ["TRADE"]
    assert not [p for p in folder.rglob("*.json") if b'"Janet Cole' in p.read_bytes()]

    session.exports.write("answers.jsonl")
    words = shlex.split(session.exports.command())
    assert words[4:9] == ["review", "answers.jsonl", "--import", "--project", "again"]
    with (
        chdir(session.exports.folder),
        spacy_relx.ReviewSession(
            "answers.jsonl",
            project="again",
            import_answers=True,
            optimize="accuracy",
            schema="schema.yml",
        ) as again,
    ):
        assert again.status()["n_answers"] == session.status()["n_answers"]
        assert set(drafted(again)) == set(now)


def test_questions_are_plausible_claims_and_a_new_relation_has_its_turn(opened):
    session = opened(
        schema={"works_for": {"head": "PERSON", "tail": "ORG", "claim": "{head} joined {tail}."}}
    )
    for _ in range(3):
        question = session.teach.question()
        assert triple(question) in drafted(session)
        session.teach.answer(question["pair"], "works_for", question["forward"])
    session.draft.add("acquired: [ORG] bought [ORG]")
    for _ in range(5):
        question = session.teach.question()
        assert question["guess"] == "acquired"
        session.teach.answer(question["pair"], "acquired", question["forward"])
    assert session.teach.question(about="acquired") is None
    assert session.teach.question(about="works_for")["guess"] == "works_for"

    session.draft.add("[person] poisoned [person]")
    assert session.teach.question(about="poisoned") is None
    assert "finds nothing of poisoned by" in session.trust.report()["warnings"][0]
    with pytest.raises(RelxError, match=r"No name has the type “drug”.* organization, "):
        session.draft.add("[drug] kills [person]")
    with pytest.raises(RelxError, match="There is a relation 'acquired' already"):
        session.draft.add_builtin(["acquired"])

    # A relation that begins as an answer gets a claim from its name, and that answer's types.
    hit = session.explore.search("Later left Motorola")["hits"][0]
    session.teach.answer(hit["pair"], "left", hit["forward"])
    assert session.status()["relations"][-1]["sentence"] == "[PERSON|head] left [ORG|tail]."


def test_an_answer_rules_out_only_the_guess_that_it_replaces(opened):
    session = opened(["Janet Cole is with Intel, and Janet Cole is behind Intel.", *TEXTS[:3]])
    session.draft.add("works_for: [person] is with [organization]")
    session.draft.add("founded: [person] is behind [organization]")
    own = {("Janet Cole", label, "Intel") for label in ("works_for", "founded")}
    card = session.teach.about(drafted(session)["Janet Cole", "founded", "Intel"]["pair"])
    (other,) = card["also_drafted"]
    done = session.teach.answer(card["pair"], card["guess"], card["forward"])
    assert own <= set(drafted(session))
    session.teach.answer(card["pair"], other, card["forward"], done["change"])
    assert own & set(drafted(session)) == {("Janet Cole", other, "Intel")}


def test_no_question_is_about_an_age_or_about_a_person_and_their_surname(opened, stand_in_judge):
    stand_in_judge(lambda *_: True)
    marked = [
        "[Tom Park|PERSON], [41|DATE], died in [2004|DATE].",
        "[Ada Voss|PERSON] met [Voss=Voss|PERSON].",
    ]
    session = opened([unlabeled(marked[0]), linked_record(marked[1])])
    session.draft.add("[person] died on [date]")
    session.draft.add("[person] is a sister of [person]")
    question = session.teach.question()
    assert triple(question) == ("Tom Park", "died_on", "2004")
    session.teach.answer(question["pair"], "died_on")
    assert session.teach.question() is None


def test_a_name_that_is_one_ordinary_word_is_asked_about_last(opened):
    firms = ("Interior", "State", "Norvik", "Quillon")
    session = opened([unlabeled(f"[Tom Park|PERSON] is at [{each}|ORG].") for each in firms])
    session.draft.add("works_for: [person] is at [organization]")
    session.draft.wait()
    asked = []
    while question := session.teach.question():
        asked.append(triple(question)[2])
        session.teach.answer(question["pair"], "works_for")
        session.teach.wait()
    assert set(asked[:2]) == {"Norvik", "Quillon"} and len(asked) == 4


def test_an_accepted_plan_stays_a_plan(opened, stand_in_judge):
    stand_in_judge(lambda premise, claim: claim == "Microsoft wants to buy Intel.")
    session = opened(["Microsoft will grow, with a move on Intel.", *TEXTS[:3]])
    session.draft.add("acquired: [ORG] bought [ORG]")
    question = session.teach.question()
    assert question["modality"] == "uncertain"
    session.teach.answer(question["pair"], "acquired", question["forward"])
    assert [fact.modality for fact in session.trust.facts(session.trust.model, 1)] == ["uncertain"]


def test_facts_appear_while_the_rest_is_read_and_a_failure_is_told(opened, monkeypatch):
    monkeypatch.setattr(texts, "FIRST_CHARACTERS", 100)
    go_on, read_more = threading.Event(), texts.Texts.read_more
    monkeypatch.setattr(
        texts.Texts, "read_more", lambda s: (s.n_read and go_on.wait(), read_more(s))
    )
    session = opened(wait=False)
    try:
        session.draft.add(JOINED)
        question = session.teach.question()
        assert 0 < session.status()["read_share"] < 0.5 and session.draft.facts()["hits"]
        session.teach.answer(question["pair"], "works_for", question["forward"])
        assert session.trust.report(wait=False) == {"is_training": True}
    finally:
        go_on.set()
    assert len(drafted(session)) == 13 and not session.lapsed()

    def fail(self, batch):
        raise RelxError("The model is damaged.")

    monkeypatch.setattr(entailment.Entailment, "_log_odds", fail)
    session.draft.add("[ORG] sued [ORG]")
    with pytest.raises(RelxError, match="Judging failed: The model is damaged"):
        session.trust.report()
    assert "damaged" in session.status()["draft"]["error"]


def test_a_pipeline_saved_by_ask_brings_its_relations(opened, tmp_path):
    (terms := tmp_path / "terms.csv").write_text("term,label\nzelco,ORG\n")
    options = {
        "questions": "hired: [PERSON] joined [ORG]",
        "base": "en_core_web_md",
        "terms": terms,
    }
    spacy_relx.ask(TEXTS, output=tmp_path / "f.jsonl", save=tmp_path / "model", **options)
    assert any(each["relations"] for each in read_lines(tmp_path / "f.jsonl"))
    session = opened(
        ["Mary Brown joined zelco.", *TEXTS[:2]], base=tmp_path / "model", optimize=None
    )
    assert ("Mary Brown", "hired", "zelco") in drafted(session)
    session.relations.add(
        "hired", version=session.status()["relations"][0]["version"], sentence="[PERSON] sued [ORG]"
    )
    assert not drafted(session)
    meta = json.loads((session.exports.write("pipeline") / "meta.json").read_text())
    assert meta["pipeline"][-3:] == ["relation_candidates", "relation_judge", "relation_qualifier"]


def test_without_the_accurate_setting_a_sentence_is_refused(session):
    assert session.status()["draft"] is None
    with pytest.raises(RelxError, match="--optimize accuracy"):
        session.draft.add(JOINED)
