import json

import pytest

import spacy_relx
from spacy_relx import RelxError
from tests.helpers import doc_of, unlabeled


def names(doc, spans):
    return [span._.relx_entity or span.text for span in sorted(spans, key=lambda s: s.start)]


def given(marked):
    return marked.replace("|P]", "|PERSON]").replace("|O]", "|ORG]").replace("|G]", "|GPE]")


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Mira Voss|P] came. [Voss|P] and [Mira|P] left.", "Mira Voss, Mira Voss, Mira Voss"),
        ("Ms [Voss|P] is [Mira Voss|P].", "Mira Voss, Mira Voss"),
        ("[Mira J. Voss|P] came. [M. Voss|P] left.", "Mira J. Voss, Mira J. Voss"),
        ("[Mira Voss|P] met [Oren Voss|P]. [Voss|P] left.", "Mira Voss, Oren Voss, Voss"),
        ("[Mira Voss|P] met [Oren Voss|P]. [Mr Voss|P] left.", "Mira Voss, Oren Voss, Oren Voss"),
        ("[Oren Voss|P] met Mrs [Voss|P].", "Oren Voss, Mrs Voss"),
        ("Mr [Voss|P] met Ms [Voss|P].", "Mr Voss, Ms Voss"),
        ("[Oren Hale Jr.|P] is the son of [Oren Hale|P].", "Oren Hale Jr., Oren Hale"),
        ("[Henry Ford|P] founded [Ford|O].", "Henry Ford, Ford"),
        ("[Quillon Labs|O] grew. [Quillon|O] hired.", "Quillon Labs, Quillon Labs"),
        ("[Quillon|O] grew. [Quillon Labs|O] is its unit.", "Quillon, Quillon Labs"),
        ("[Quillon Labs|O] belongs to [Quillon|O].", "Quillon Labs, Quillon"),
        ("[Quillon Ireland|O] grew. [Quillon|O] hired.", "Quillon Ireland, Quillon"),
        ("[Quillon Inc.|O] sued [Quillon GmbH|O].", "Quillon Inc., Quillon GmbH"),
        ("[South Sudan|G] is new. [Sudan|G] is not.", "South Sudan, Sudan"),
        ("[Brantex|O] also bought [Quillon|O].", "Brantex, Quillon"),
        ("[Brantex|O], [Esker|O], or [Quillon|O] may bid.", "Brantex, Esker, Quillon"),
        ("Advisers were [Brantex|O] ([Quillon|O]).", "Brantex, Quillon"),
        ("[Union Steel|O] is in the [US|G].", "Union Steel, US"),
        ("[Great Mills|O] grew. [GM|O] did not.", "Great Mills, GM"),
        ("[Quillon Web Services|O] failed. [Quillon|O] grew.", "Quillon Web Services, Quillon"),
        ("[Mira Voss|P] spoke. Her husband, Dr [Voss|P], did not.", "Mira Voss, Voss"),
        ("[Oren H. W. Hale|P] met [Oren W. Hale|P].", "Oren H. W. Hale, Oren W. Hale"),
        ("The [BT|O] grew. The [Bank of Tarnby|O] is old.", "Bank of Tarnby, Bank of Tarnby"),
        ("[Bank of Tarnby|O], [Brantex Tools|O] and [BT|O].", "Bank of Tarnby, Brantex Tools, BT"),
        ("The [Tarnby Railroad|O] ([TRR|O]) grew.", "Tarnby Railroad, Tarnby Railroad"),
        ("We like [Norvik|O], also known as [Esker|O].", "Norvik, Norvik"),
        ("We like [Tarnby|G] ([Denmark|G]).", "Tarnby, Denmark"),
        ("[Norvik Systems|O] ([NYSE|O]: NVK) grew.", "Norvik Systems, NYSE"),
        ("[Norvik Systems|O] (Nasdaq: [NVK|O]) grew.", "Norvik Systems, NVK"),
        ("The [Norvik Yard Services|O] ([NYSE|O]: NVK) grew.", "Norvik Yard Services, NYSE"),
        ("[Norvik Systems|O] ([Reuters|O]) grew.", "Norvik Systems, Reuters"),
        ("[Nguyễn Văn Hùng|P] came. [Hưng|P] left.", "Nguyễn Văn Hùng, Hưng"),
        ("[Nguyễn Văn Hùng|P] came. [Hung|P] left.", "Nguyễn Văn Hùng, Nguyễn Văn Hùng"),
        ("[Quil-\nlon Labs|O] grew. [Quillon|O] hired.", "Quillon Labs, Quillon Labs"),
        ("[Tom Keller|P] spoke. His son [Tom|P] did not.", "Tom Keller, Tom"),
    ],
)
def test_short_names_get_the_one_full_name_that_fits(blank, marked, expected):
    blank.add_pipe("mention_linker")
    doc = blank(doc_of(blank, unlabeled(given(marked))))
    assert ", ".join(names(doc, doc.spans["relx_given"])) == expected


@pytest.mark.parametrize(
    ("sentence", "is_linked"),
    [
        ("Its parent, {}, grew.", False),
        ("Its Swedish parent company {} grew.", False),
        ("Last year the firm's owner ({}) grew.", False),
        ("{}, its parent, grew.", False),
        ("{}, which owns it, grew.", False),
        ("{} is the holding company.", False),
        ("{} bought the carmaker in 2010.", False),
        ("It is a unit of {}.", False),
        ("It was spun off from {} in 2010.", False),
        ("In 2010 the company was sold to {}.", False),
        ("The carmaker licenses its name from {}.", False),
        ("A rival, {}, grew.", False),
        ("{} sued [Brantex Motors|O].", False),
        ("{} grew.", True),
        ("{} acquired a bank.", True),
        ("{} said it bought a rival.", True),
        ("The deal gives {} a plant.", True),
        ("Last year {} sold its unit.", True),
        ("{}, which makes cars, grew.", True),
    ],
)
def test_a_short_name_that_the_text_sets_apart_is_another_firm(blank, sentence, is_linked):
    blank.add_pipe("mention_linker")
    marked = "[Brantex Motors|O] is based in Oslo. " + sentence.format("[Brantex|O]")
    doc = blank(doc_of(blank, unlabeled(given(marked))))
    assert ("Brantex" not in names(doc, doc.spans["relx_given"])) == is_linked


@pytest.mark.parametrize(
    "marked",
    [
        "[Brantex GmbH|O] grew. Its parent, [Brantex|O], did not.",
        "[Brantex Motors|O], a wholly owned subsidiary, grew. [Brantex|O] did not.",
    ],
)
def test_a_subsidiary_does_not_lend_its_name(blank, marked):
    blank.add_pipe("mention_linker")
    doc = blank(doc_of(blank, unlabeled(given(marked))))
    assert names(doc, doc.spans["relx_given"])[1] == "Brantex"


def test_a_line_break_changes_no_link(blank):
    for name in ("text_cleaner", "text_restorer", "mention_linker"):
        blank.add_pipe(name)
    marked = (
        "After a year of talks, [Oren Voss|P] came to see Ms\n"
        "[Voss|P] at the former head office of the [Tarnby Rail-\nroad|O] ([TRR|O])."
    )
    doc = blank(doc_of(blank, unlabeled(given(marked))))
    assert names(doc, doc.spans["relx_given"]) == ["Oren Voss", "Ms Voss", *["Tarnby Railroad"] * 2]


def pronouns_of(nlp, text):
    nlp.add_pipe("mention_linker")
    doc = nlp(text)
    linked = [span for span in doc.spans["relx_linked"] if span[0].pos_ == "PRON"]
    return {span.text: span._.relx_entity for span in linked}


@pytest.mark.parametrize("marks", ['""', "“”", "''", "‘’"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tom Keller praised the new director. <He was born in Oslo,> Keller said.", {}),
        ("Janet Cole said: <She founded Quillon Labs.>", {}),
        ("<She founded Quillon Labs,> said Janet Cole.", {}),
        ("<She founded Quillon Labs,> according to Janet Cole.", {}),
        ("Janet Cole told Mary Brown, <She founded Quillon Labs.>", {}),
        ("Tom Keller spoke. <He was born in Oslo.>", {}),
        ("Tom Keller said, <We're glad. The workers' union won. He was born in Oslo.>", {}),
        ("<We won,> Tom Keller said. <It was hard. He works for Halden Bank.>", {}),
        ("<We won,> Tom Keller said, <and he works for Halden Bank.>", {}),
        ("Tom Keller said: <We won.\n\n<He was born in Oslo.>", {}),
        ("Tom Keller spoke. <He was born in Oslo,> he said.", {"he": "Tom Keller"}),
        ("<Tom Keller was born in Oslo,> he said.", {}),
        ("Microsoft said: <It acquired Intel.>", {}),
        ("<We won,> Tom Keller said. He was born in Oslo.", {"He": "Tom Keller"}),
        ("Janet Cole left. <She founded Quillon Labs,> Tom Keller said.", {"She": "Janet Cole"}),
        ("Mary Brown said: <Janet Cole left. She founded Quillon Labs.>", {"She": "Janet Cole"}),
        ("Tom Keller wrote <The Kings> in 2001. He was born in Oslo.", {"He": "Tom Keller"}),
    ],
)
def test_a_pronoun_in_a_quotation_is_not_its_speaker(nlp, marks, text, expected):
    assert pronouns_of(nlp, text.replace("<", marks[0]).replace(">", marks[1])) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Janet Cole said: She founded Quillon Labs.", {}),
        ("Janet Cole: She founded Quillon Labs.", {}),
        ("Janet Cole said she founded Quillon Labs.", {"she": "Janet Cole"}),
        ("Keller's wife lives in Oslo. She works for Halden Bank.", {}),
        ("Janet Cole's sister lives in Oslo. She works for Halden Bank.", {}),
        ("Janet Cole’s boss lives in Oslo. She works for Halden Bank.", {}),
        ("A friend of Tom Keller called. He founded Norvik Systems.", {}),
        ("A lawyer for Tom Keller called. He works for Halden Bank.", {}),
        ("The prize went to a cousin of Tom Keller. He was born in Oslo.", {}),
        ("One of Tom Keller's sons called. He was born in Oslo.", {}),
        ("Janet Cole spoke. Her sister lives in Oslo. She works for IBM.", {"Her": "Janet Cole"}),
        ("Tom Keller's wife lives in Oslo. He works for Halden Bank.", {"He": "Tom Keller"}),
        ("Janet Cole's book sold well. She works for Halden Bank.", {"She": "Janet Cole"}),
    ],
)
def test_a_pronoun_is_not_one_who_only_introduces_another(nlp, text, expected):
    assert pronouns_of(nlp, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mira Voss is an engineer. She joined Quillon.", "Mira Voss"),
        ("Google hired Mira Voss. She had founded a bank.", "Mira Voss"),
        ("Oren Hale met Mira Voss. She joined Quillon.", "Mira Voss"),
        ("Before she joined Quillon, Mira Voss lived in Oslo.", "Mira Voss"),
        ("Microsoft said it acquired Intel.", "Microsoft"),
        ("Mira Voss met Lena Hale. She joined Quillon.", ""),
        ("Mira Voss and Lena Hale met in Oslo. She joined Quillon.", ""),
        ("Oren Hale spoke. She joined Quillon.", ""),
        ("Mira Voss spoke. A spokeswoman said she had joined Quillon.", ""),
        ("Mira Voss hired her.", ""),
        ("Microsoft said it was raining.", ""),
        ("Henry Ford founded Ford. Ford makes cars.", ""),
        ("Michael Dell spoke on Tuesday. Dell said it rained.", ""),
        ("Microsoft sued the startup and its founder.", ""),
        ("Police arrested a man on Monday, Sheriff John Baker said. He was born in Mexico.", ""),
        ('"He works for a bank," John Baker said.', ""),
        ("Mira Voss has a daughter. She works for Google.", ""),
        ("", ""),
    ],
)
def test_pronouns_and_missed_names_become_mentions_only_where_they_are_clear(nlp, text, expected):
    nlp.add_pipe("mention_linker")
    doc = nlp(text)
    assert ", ".join(names(doc, doc.spans.get("relx_linked", []))) == expected


@pytest.mark.parametrize(
    "setting",
    [
        {"pronouns": False},
        {"min_confidence": 1.0},
        {"person_types": []},
        {"organization_types": [], "descriptions": False},
    ],
)
def test_each_setting_has_an_effect(nlp, setting):
    nlp.add_pipe("mention_linker", config=setting)
    doc = nlp("Mira Voss spoke. She left. Microsoft said it acquired Intel.")
    assert {span.text for span in doc.spans["relx_linked"]} < {"She", "it"}


def test_a_pronoun_gives_a_fact_and_a_possessive_gives_none(model, tmp_path):
    text = "Mira Voss is an engineer. She joined Microsoft. Her brother joined Intel."
    spacy_relx.extract(model, [text], output=(path := tmp_path / "found.jsonl"))
    [fact] = spacy_relx.facts(path)
    assert (fact.head.name, fact.relation, fact.tail.name) == (
        "Mira Voss",
        "works_for",
        "Microsoft",
    )
    assert fact.citations[0].sentence == "She joined Microsoft."


def test_given_mentions_gain_names_but_no_company_and_a_given_name_stands(model, tmp_path):
    data = unlabeled(given("[Mira Voss|P] spoke. She and [Voss|P] met [Q|O]."))
    data["spans"][2]["entity"] = "Quillon"
    spacy_relx.extract(model, [data], output=(path := tmp_path / "found.jsonl"))
    spans = json.loads(path.read_text())["spans"]
    assert [span["entity"] for span in spans] == ["Mira Voss", "Mira Voss", "Quillon"]


def test_it_must_come_before_the_candidates(blank):
    blank.add_pipe("relation_candidates")
    blank.add_pipe("mention_linker")
    with pytest.raises(RelxError, match="before="):
        blank("It rained.")
