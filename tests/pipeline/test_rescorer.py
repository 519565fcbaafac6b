"""A second opinion enters between a learner's scores and its threshold."""

import numpy as np
import pytest
import spacy
from spacy.util import registry

import spacy_relx
from spacy_relx import RelxError, Rescorer
from spacy_relx.doc.candidates import Pairs
from tests.helpers import about_people, add_pipes, doc_of, found_in, unlabeled
from tests.neural.helpers import TOY, add_network

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")

LABELS = [
    *about_people("{P} founded {F}.", "0 founded 1", count=12),
    *about_people("{P} works for {F}.", "0 works_for 1", count=12),
    *about_people("{P} read about {F}.", count=12),
]
FOUNDED = "[Mira Voss|PERSON] founded [Quillon Labs|ORG]."


class Constant(Rescorer):
    def __init__(self, score):
        self.score = score

    def rescore(self, relations, parameters):
        return [self.score] * len(relations)


class HeldOutPrecision(Rescorer):
    """Gives every relation the share of the held-out proposals that were right."""

    def fit(self, relations, is_right):
        self.seen = [r.label.replace("_", " ") in r.head.doc.text for r in relations], is_right
        return {"precision": (is_right.sum() + 1) / (len(relations) + 2)}

    def rescore(self, relations, parameters):
        return np.full(len(relations), parameters["precision"])


@registry.misc("test.Constant.v1")
def make_constant(score: float):
    return Constant(score)


@registry.misc("test.HeldOutPrecision.v1")
def make_held_out_precision():
    return HeldOutPrecision()


def with_constant(nlp, score, **config):
    rescorer = {"@misc": "test.Constant.v1", "score": score}
    learner = add_pipes(nlp, "label_propagation_rel", rescorer=rescorer, **config)
    spacy_relx.fit(nlp, LABELS)
    return learner


def test_the_threshold_applies_to_the_new_score(blank):
    learner = with_constant(blank, 0.25, threshold=0.2)
    doc = blank(doc_of(blank, unlabeled(FOUNDED)))
    assert [(r.label, r.score) for r in doc._.relations] == [("founded", 0.25)]
    assert {score for *_, score in learner.all_scores(Pairs.of([doc]), 0.01)} == {0.25}
    learner.threshold = 0.3
    assert not found_in(blank, FOUNDED)
    assert [cell.name for cell in learner.as_labels(Pairs.of([doc])).cells] == [None]


def test_it_can_raise_a_score_over_the_threshold(blank):
    with_constant(blank, 1.0, threshold=1.0)
    assert found_in(blank, FOUNDED) == {("Mira Voss", "founded", "Quillon Labs")}


def test_a_score_that_is_no_probability_is_refused(blank):
    with_constant(blank, 3.0)
    with pytest.raises(RelxError, match="one score from 0 to 1"):
        found_in(blank, FOUNDED)


@pytest.mark.parametrize(
    ("factory", "config"),
    [
        ("label_propagation_rel", {}),
        ("label_propagation_rel", {"method": {"name": "clamped"}}),
        ("relation_classifier", {}),
        ("neural_rel", {}),
    ],
)
def test_it_is_fitted_on_held_out_pairs_and_saved(blank, tmp_path, factory, config):
    config = {**config, "rescorer": {"@misc": "test.HeldOutPrecision.v1"}, "threshold": 0.1}
    if factory == "neural_rel":
        add_network(blank, **config)
        spacy_relx.fit(blank, TOY, dev=TOY)
    else:
        add_pipes(blank, factory, **config)
        spacy_relx.fit(blank, LABELS)
    is_stated, is_right = blank.get_pipe(factory).rescorer.seen
    assert is_right.any() and (factory == "neural_rel" or is_right.tolist() == is_stated)
    blank.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    (relation,) = loaded(doc_of(loaded, unlabeled(FOUNDED)))._.relations
    assert relation.score == pytest.approx((is_right.sum() + 1) / (len(is_right) + 2))
