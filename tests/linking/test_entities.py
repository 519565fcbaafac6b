"""The mentions of one thing form an entity: variants, a text's subject, "it" and descriptions."""

import shutil

import pytest
import spacy

import spacy_relx
from tests.helpers import doc_of, unlabeled
from tests.linking.test_linker import given, names

OLDER = {"descriptions": False, "variants": False, "favor_subject": False}


def named(nlp, marked):
    nlp.add_pipe("mention_linker")
    doc = nlp(doc_of(nlp, unlabeled(given(marked))))
    return ", ".join(names(doc, doc.spans["relx_given"]))


def added(nlp, text):
    nlp.add_pipe("mention_linker")
    doc = nlp(text)
    return {span.text: span._.relx_entity for span in doc.spans["relx_linked"]}


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Seizures|Disease] are rare. One [seizure|Disease] came.", "seizure, seizure"),
        ("[toxicity|X] and [toxicities|X]", "toxicity, toxicity"),
        ("[Hypotensive|X] rats had [hypotension|X].", "hypotension, hypotension"),
        ("[Necrosis|X], or [necrosis|X], is [necrotic|X].", ", ".join(["necrosis"] * 3)),
        ("[organic|X] food for an [organ|X]", "organic, organ"),
        ("[Williams|X] met [William|X].", "Williams, William"),
        ("The [1890s|DATE] began in [1890|DATE].", "1890s, 1890"),
        ("[CO|X] is a gas, unlike [Co|X].", "CO, Co"),
        ("An [apple|FOOD] fell on [Apple|O].", "apple, Apple"),
        ("An [android|X] runs [Android|X], and we like [Android|X].", "android, Android, Android"),
        ("We gave [tranexamic acid|X] ([AMCA|X]).", "tranexamic acid, tranexamic acid"),
        ("We gave [suxamethonium|X] ([Sch|X]), as [Sch|X] acts.", ", ".join(["suxamethonium"] * 3)),
        ("[zidovudine|X] (ZDV)-induced harm ends with [ZDV|X].", "zidovudine, zidovudine"),
        ("We gave [MDMA|X] ([methylenedioxy|X]).", "methylenedioxy, methylenedioxy"),
        ("We gave [anticoagulants|X] ([warfarin|X]).", "anticoagulants, warfarin"),
        ("We saw [hyperkalemia|Disease] ([KCl|Chemical]).", "hyperkalemia, KCl"),
        ("We saw [Utrecht|G] ([UK|G]).", "Utrecht, UK"),
        ("[Chilean|G] wine left [Chile|G].", "Chile, Chile"),
        ("[Dutch|G] ships left the [Netherlands|G].", "Netherlands, Netherlands"),
        ("The [UK|G] likes [British|G] tea.", "UK, UK"),
        ("[Chilean|NORP] wine left [Chile|G].", "Chilean, Chile"),
        ("[Chilean|G] wine pleases [Chileans|G].", "Chilean, Chileans"),
        ("[Nigerian|G] oil reached [Niger|G].", "Nigerian, Niger"),
    ],
)
def test_a_variant_takes_the_name_of_its_type(blank, marked, expected):
    assert named(blank, marked) == expected


@pytest.mark.parametrize(
    ("marked", "name"),
    [
        ("[Mira Voss|P] (born [Lena Hale|P]) is a singer. [Voss|P] left.", "Mira Voss"),
        ("[Mira Voss|P] (1901-1980), known as [Lena Hale|P], was a singer.", "Mira Voss"),
        ("[Mira Voss|P] is a singer. Her birth name was [Lena Hale|P].", "Mira Voss"),
        ("[Zed|P] (born [Oren Hale|P] in 1970) is a painter.", "Oren Hale"),
        ("[Oren Tom Hale|P] sang. [Oren Hale|P] won, so [Oren Hale|P] left.", "Oren Tom Hale"),
        ("[Oren Hale|P] won. [Oren Hale Hale|P] left.", "Oren Hale"),
        ("[Senator Oren Hale|P] won. [Oren Hale|P] left.", "Oren Hale"),
        ("[Tarnby Hall|X], known as [Tarnby House|X] or [Esker|X], is a farm.", "Tarnby Hall"),
        ("[Why Not|X]? (French: [Pourquoi Pas|X]) is an album.", "Why Not"),
    ],
)
def test_all_names_of_one_thing_become_its_fullest(blank, marked, name):
    assert set(named(blank, marked).split(", ")) == {name}


@pytest.mark.parametrize(
    ("marked", "last"),
    [
        ("[Oren Voss|P] (born 1970) is a son of [Tom Voss|P]. [Voss|P] sings.", "Oren Voss"),
        ("The actor [Oren Voss|P] was born to [Tom Voss|P]. [Voss|P] sings.", "Oren Voss"),
        ("[Oren Voss|P] is a son of [Mira Voss|P]. Mrs [Voss|P] sings.", "Mira Voss"),
        ("A son of [Oren Voss|P] is a friend of [Tom Voss|P]. [Voss|P] sings.", "Voss"),
        ("[Oren Voss|P] is a judge. His son [Oren Tom Voss|P] sings.", "Oren Tom Voss"),
        ("[Oren Voss|P] is a judge. [Tom Hale|P] sings. His stage name is [Zed Li|P].", "Zed Li"),
        ("[Oren Voss|P] is an actor, best known as [Tom Hale|P] in a film.", "Tom Hale"),
    ],
)
def test_the_subject_gets_a_shared_surname_and_no_other_persons_name(blank, marked, last):
    found = named(blank, marked).split(", ")
    assert (found[0], found[-1]) == ("Oren Voss", last)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Microsoft is based in Oslo. The company bought Intel.", {"The company": "Microsoft"}),
        ("Microsoft is based in Oslo. It bought Intel.", {"It": "Microsoft"}),
        ("Lufthansa, a German airline, grew. The airline hired.", {"The airline": "Lufthansa"}),
        (
            "Harvard University grew. The university hired.",
            {"The university": "Harvard University"},
        ),
        ("Oslo is a city in Norway. The city has a port.", {"The city": "Oslo"}),
        ("Oslo is a city in Norway. The region has a port.", {}),
        ("Microsoft and Intel met. The company bought IBM.", {}),
        ("Microsoft bought Intel. The company makes chips.", {}),
        ("Microsoft grew. A rival company fell. The company bought Intel.", {}),
        ("Microsoft grew. The new company bought Intel.", {}),
        ("Microsoft grew. The German firm bought Intel.", {}),
        ("Microsoft grew. The company that makes chips bought Intel.", {}),
        ("Microsoft grew. Microsoft sued the company.", {}),
        ("The software firm Microsoft had been willing to buy the firm.", {}),
        ("The Supreme Court ruled on Monday. The company bought Intel.", {}),
        ("Microsoft grew. It is clear that Intel won.", {}),
        ("Microsoft grew. It rained in Oslo.", {}),
        ("Microsoft grew. The deal failed. It cost Intel a lot.", {}),
        ("Janet Cole is a chemist. She met Mary Brown. She left.", {"She": "Janet Cole"}),
        (
            "Janet Cole is a chemist. Prices rose. Shops closed. Years passed. She left.",
            {"She": "Janet Cole"},
        ),
        ("Janet Cole is a chemist. Her sister lives in Oslo. She left.", {"Her": "Janet Cole"}),
        ("Janet Cole is a chemist. Janet Cole hired her.", {}),
        ("Janet Cole is a chemist. She won, and Intel thanked Cole.", {"She": "Janet Cole"}),
        ("Janet Cole is a chemist. He left.", {}),
    ],
)
def test_a_pronoun_or_description_becomes_a_mention_only_where_it_is_clear(nlp, text, expected):
    assert added(nlp, text) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "[Voss|P] is a town that is named after [Oren Voss|P].",
        "[Esker|X] (Greek: Eskos; [Roman|X] equivalent: Fortuna) is a god.",
        "[Norvik|O] (Nasdaq: [NVK|O]; [Esker|O]'s unit) is a firm.",
    ],
)
def test_the_subject_stays_apart_from_a_namesake_and_a_label(blank, marked):
    first, *_, last = named(blank, marked).split(", ")
    assert first != last


def test_a_users_type_and_the_text_say_what_a_term_may_be_called(nlp):
    nlp.add_pipe("mention_linker")
    nlp.add_pipe("relation_candidates").add_terms({"Ketamine": "Chemical", "cystitis": "Disease"})
    doc = nlp("Ketamine is a drug that causes cystitis. The disease ends when the drug is stopped.")
    linked = [(span.text, span.label_, span._.relx_entity) for span in doc.spans["relx_linked"]]
    assert linked == [("The disease", "Disease", "cystitis"), ("the drug", "Chemical", "Ketamine")]


@pytest.mark.parametrize("revise", [False, True])
def test_a_missed_surname_is_found_by_the_finder_or_else_by_the_linker(nlp, revise):
    doc = nlp("Janet Cole is a chemist. Cole said that she had left.")
    doc.ents = doc.ents[:1]
    linker = nlp.add_pipe("mention_linker")
    doc = nlp.add_pipe("relation_candidates", config={"revise_entities": revise})(linker(doc))
    assert names(doc, doc.spans["relx_mentions"]) == ["Janet Cole"] * 3
    assert ("Cole" in [span.text for span in doc.spans["relx_linked"]]) != revise


def test_a_name_that_was_taken_for_a_person_is_a_firm_in_all_its_mentions(nlp):
    doc = nlp("Brantex bought Hexal. Hexal is a retailer. The retailer is based in Munich.")
    doc.ents = [
        doc.char_span(*at) for at in ((0, 7, "ORG"), (15, 20, "PERSON"), (22, 27, "PERSON"))
    ]
    linker = nlp.add_pipe("mention_linker")
    mentions = nlp.add_pipe("relation_candidates")(linker(doc)).spans["relx_mentions"]
    of_hexal = [(span.text, span.label_) for span in mentions if span._.relx_entity == "Hexal"]
    assert of_hexal == [("Hexal", "ORG"), ("Hexal", "ORG"), ("The retailer", "ORG")]


def test_an_added_mention_takes_the_stored_name_of_its_antecedent(nlp):
    doc = nlp("Janet Cole won. Oil rose. Banks fell. War came. Cole spoke. She left.")
    doc.char_span(48, 52)._.relx_entity = "Mary Cole"
    doc.ents = [doc.char_span(0, 10, "PERSON"), doc.char_span(48, 52, "PERSON")]
    nlp.add_pipe("mention_linker")(doc)
    assert names(doc, doc.spans["relx_linked"]) == ["Mary Cole"]


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize("subject", ["The company", "It"])
def test_a_description_gives_a_fact(nlp, tmp_path, subject, fast):
    nlp.add_pipe("mention_linker")
    nlp.add_pipe("relation_candidates")
    nlp.add_pipe("relation_ruler").add_patterns(
        [{"label": "buys", "pattern": "[ORG] bought [ORG]"}]
    )
    text = f"Microsoft grew quickly. {subject} bought Intel."
    spacy_relx.extract(nlp, [text], output=(path := tmp_path / "found.jsonl"), fast=fast)
    [fact] = spacy_relx.facts(path)
    assert (fact.head.name, fact.tail.name) == ("Microsoft", "Intel")


@pytest.mark.parametrize("is_old", [False, True])
def test_a_linker_that_saved_no_files_keeps_its_old_behaviour(tmp_path, is_old):
    nlp = spacy.blank("en")
    nlp.add_pipe("mention_linker")
    nlp.to_disk(tmp_path)
    if is_old:
        shutil.rmtree(tmp_path / "mention_linker")
    nlp = spacy.load(tmp_path)
    doc = nlp(doc_of(nlp, unlabeled(given("[Chilean|G] wine left [Chile|G]."))))
    assert names(doc, doc.spans["relx_given"])[0] == ("Chilean" if is_old else "Chile")
    assert {nlp.config["components"]["mention_linker"][key] for key in OLDER} == {not is_old}
