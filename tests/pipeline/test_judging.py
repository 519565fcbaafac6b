"""The components that put claims to an entailment model."""

import pytest
import spacy

import spacy_relx
from spacy_relx import Relation
from spacy_relx.labeling import evidence
from spacy_relx.labeling.questions import read_questions
from tests.helpers import (
    about_people,
    add_pipes,
    doc_of,
    found_in,
    triples,
    unlabeled,
)


@pytest.mark.parametrize(("n_passages", "n_found"), [(1, 0), (2, 1)])
def test_two_entities_are_judged_in_several_sentences(nlp, asked, n_passages, n_found):
    schema = read_questions(["[PERSON] once founded [ORG]"])
    nlp.add_pipe("relation_candidates").set_schema(schema)
    nlp.add_pipe("relation_judge", config={"n_passages": n_passages})
    doc = nlp("Janet Cole left Microsoft. Janet Cole once founded Microsoft.")
    assert len(doc._.relations) == n_found


def test_the_verifier_scores_predictions_again_and_leaves_annotations(blank, asked):
    verifier = blank.add_pipe("relation_verifier")
    doc = doc_of(blank, unlabeled("[Mira|PERSON] owns [Quillon|ORG]."))
    mira, quillon = doc.spans["relx_given"]
    blank.add_pipe("relation_candidates", first=True).set_schema(
        {name: {"claim": f"{{head}} {name} {{tail}}."} for name in ("owns", "sold")}
    )
    doc._.relations = [
        Relation(mira, quillon, "owns", 0.4, "learner", "former"),
        Relation(mira, quillon, "sold", 0.9, "learner"),
        Relation(mira, quillon, "likes"),
    ]
    likes, owns = sorted(verifier(doc)._.relations, key=lambda each: each.label)
    assert (owns.label, owns.source, owns.modality) == ("owns", "learner", "former")
    assert owns.score == pytest.approx(0.9129, abs=1e-4) and likes.score == 1


def test_the_verifier_drops_a_rules_wrong_fact(nlp):
    """With the default model, from the Hugging Face hub."""
    rules = [{"label": "works_for", "pattern": "[PERSON] ... [ORG]"}]
    nlp.add_pipe("relation_ruler").add_patterns(rules)
    texts = ["John Smith is an engineer at Microsoft.", "John Smith criticized Microsoft."]
    assert all(triples(doc) for doc in nlp.pipe(texts))
    nlp.add_pipe("relation_verifier")
    found = [triples(doc) for doc in nlp.pipe(texts)]
    assert found == [{("John Smith", "works_for", "Microsoft")}, set()]


def test_only_a_sure_judge_overrules_the_parse(nlp):
    """With the default models, from the Hugging Face hub."""
    nlp.add_pipe("relation_candidates").set_schema(read_questions(["[ORG] bought [ORG]"]))
    nlp.add_pipe("relation_judge")
    assert triples(nlp("Microsoft bought the Nokia unit.")) == {("Microsoft", "bought", "Nokia")}
    assert triples(nlp("The founder of Microsoft bought Nokia.")) == set()


def test_a_loaded_verifier_keeps_its_threshold(blank, tmp_path):
    blank.add_pipe("relation_verifier").threshold = 0.7
    blank.to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe("relation_verifier").threshold == 0.7


@pytest.fixture
def stacked(nlp, asked):
    """A learner and a verifier, fitted together. The schema has a relation with no label."""
    add_pipes(nlp, "label_propagation_rel")
    nlp.add_pipe("relation_verifier")
    nlp.get_pipe("relation_candidates").set_schema(
        read_questions(["[PERSON] founded [ORG]", "[PERSON] sued [ORG]"])
    )
    labeled = [
        *about_people("{P} founded {F}.", "0 founded 1"),
        *about_people("{P} founded {F} last year.", "0 founded 1"),
        *about_people("{P} visited {F}."),
        *about_people("{P} never liked {F}."),
    ]
    spacy_relx.fit(nlp, labeled)
    asked.clear()
    return nlp


def test_a_fitted_verifier_is_not_asked_what_the_learner_rules_out(stacked, asked, monkeypatch):
    monkeypatch.setattr(evidence, "MIN_CHANCE", 0.3)  # so few labels leave the learner in doubt
    assert found_in(stacked, "[Ida|PERSON] founded [Galt|ORG].") == {("Ida", "founded", "Galt")}
    assert found_in(stacked, "[Uma|PERSON] visited [Galt|ORG].") == set()
    assert {claim for _, _, claim in asked if "Uma" in claim} == {"Uma sued Galt."}


def test_labels_for_one_relation_do_not_lose_another_of_the_schema(stacked):
    assert found_in(stacked, "[Ida|PERSON] sued [Galt|ORG].") == {("Ida", "sued", "Galt")}


def test_a_fitted_verifier_gives_the_same_after_loading(stacked, tmp_path):
    stacked.to_disk(tmp_path)
    text = "Janet Cole founded Microsoft. Tom Keller sued Intel."
    before, after = (
        [(each.label, each.score) for each in nlp(text)._.relations]
        for nlp in (stacked, spacy.load(tmp_path))
    )
    assert len(before) == 2 and before == after
