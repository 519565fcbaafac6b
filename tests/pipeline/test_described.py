"""Types that are given in words."""

import pytest
import spacy

from spacy_relx.mentions.phrases import phrases_in
from spacy_relx.pipeline import described

DRUGS = ("aspirin", "ibuprofen", "penicillin", "morphine", "insulin", "codeine", "heparin")
DRUGS += ("warfarin", "lithium", "naproxen", "diazepam", "ketamine", "lidocaine", "methadone")
THINGS = ("table", "chair", "window", "garden", "bicycle", "kitchen", "basket", "ladder")
THINGS += ("carpet", "pillow", "mirror", "blanket", "bench", "curtain", "shelf", "fence")


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("She has acute renal failure.", {"failure", "renal failure", "acute renal failure"}),
        ("They flew with British Airways.", {"british airways"}),
        ("He had drug-induced fever.", {"drug", "fever"}),
        ("He was given 1% lidocaine.", {"lidocaine"}),
        ("She took beta-blockers.", {"beta-blockers"}),
    ],
)
def test_a_phrase_is_a_noun_with_its_modifiers(nlp, text, phrases):
    assert set(phrases_in([nlp(text)], ())) == phrases


def test_no_phrase_overlaps_an_entity_that_is_kept(nlp):
    assert set(phrases_in([nlp("Janet Cole took aspirin.")], ["PERSON"])) == {"aspirin"}


@pytest.fixture
def recognizer(nlp, stand_in_judge, monkeypatch):
    """Its model takes all but one of the drugs for drugs."""
    stand_in_judge(lambda name, claim: name in set(DRUGS) - {"codeine"})
    monkeypatch.setattr(described, "MIN_PHRASES", 20)
    added = nlp.add_pipe("described_ner", config={"types": ["drug"]})
    nlp.add_pipe("relation_candidates")
    return added


def drugs_in(nlp):
    doc = nlp("He spilled the codeine and the morphine on the carpet.")
    return [span.text for span in doc.ents if span.label_ == "drug"]


def test_similar_phrases_correct_the_model_and_are_saved_without_text(nlp, recognizer, tmp_path):
    assert drugs_in(nlp) == ["morphine"]
    recognizer.fit(list(nlp.pipe(f"We found the {name}." for name in DRUGS + THINGS)))
    assert drugs_in(nlp) == ["codeine", "morphine"]
    nlp.to_disk(tmp_path)
    assert drugs_in(spacy.load(tmp_path)) == ["codeine", "morphine"]
    stored = b"".join(path.read_bytes() for path in (tmp_path / "described_ner").iterdir())
    assert b"warfarin" not in stored


def test_the_default_model_knows_a_drug_from_a_disease(nlp):
    """With the default model, from the Hugging Face hub."""
    nlp.add_pipe("described_ner", config={"types": ["drug", "disease"]})
    nlp.add_pipe("relation_candidates")
    doc = nlp("In the study, warfarin was given to women with asthma.")
    found = {(span.text, span.label_) for span in doc.ents}
    assert found == {("warfarin", "drug"), ("asthma", "disease")}
