"""A name within a mark, such as an agency's credit, is party to no relation."""

import pytest
import spacy
from spacy.tokens import Span

import spacy_relx
from spacy_relx.api.building import add_text_cleaning
from spacy_relx.config.components import JOINT
from spacy_relx.doc.candidates import get_candidates
from spacy_relx.pipeline.joint import JointTagger
from tests.helpers import about_people

TEXT = "Mira Voss (Reuters) joined Microsoft."


def names_in(doc):
    found = {"Voss": "PERSON", "Reuters": "ORG", "Microsoft": "ORG"}
    return [Span(doc, t.i, t.i + 1, found[t.text]) for t in doc if t.text in found]


def mentions(doc):
    return [each.text for each in get_candidates(doc).mentions]


@pytest.mark.parametrize("source", ["spans", "terms"])
def test_from_a_component_or_a_term(nlp, source):
    add_text_cleaning(nlp)
    doc = nlp(TEXT)
    candidates = nlp.add_pipe("relation_candidates", config={"mentions": "own"})
    doc.spans["own"] = names_in(doc) if source == "spans" else []
    if source == "terms":
        candidates.add_terms({each.text: each.label_ for each in names_in(doc)})
    assert mentions(candidates(doc)) == ["Voss", "Microsoft"]


def test_from_a_joint_model(monkeypatch):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    add_text_cleaning(nlp)
    model = {"tok2vec": {"attrs": ["NORM"], "rows": [50], "width": 8}, "encoder": {"width": 8}}
    tagger = nlp.add_pipe(JOINT, config={"model": model, "training": {"epochs": 1}})
    monkeypatch.setattr("spacy_relx.neural.training_loop.MIN_UPDATES", 1)
    spacy_relx.fit(nlp, about_people("{P} joined {F}.", "0 works_for 1"))
    monkeypatch.setattr(JointTagger, "_mentions", lambda _, __, docs: list(map(names_in, docs)))
    tagger.threshold = 0
    doc = nlp(TEXT)
    assert mentions(doc) == ["Voss", "Microsoft"]
    assert "Reuters" not in {each.text for r in doc._.relations for each in (r.head, r.tail)}
