"""Training learns the mentions that the base pipeline lacks, and keeps those that it has."""

import random
from dataclasses import replace

import numpy as np
import pytest
import spacy
import srsly
from spacy.tokens import Span

import spacy_relx
from spacy_relx.errors import ConfigError, RelxWarning, TrainingError
from spacy_relx.mentions.reading import Reading
from spacy_relx.mentions.tagging import Guess, mentions_among
from tests.helpers import PEOPLE, about_people, add_pipes, record, triples, with_own_types

STEMS = ("velu", "toci", "rava", "belo", "mira", "dano", "keti", "sopa", "lumi", "ferra")
DRUGS = [stem + ending for stem in STEMS for ending in ("zumab", "tinib")]
DISEASES = ("asthma", "chronic anemia", "heart failure", "psoriasis", "renal failure", "hepatitis")
WORDINGS = {
    "In this trial, {drug} caused {disease} in some patients.": ["0 causes 1"],
    "We found that {drug} induced {disease} within weeks.": ["0 causes 1"],
    "Patients were given {drug} to treat {disease} at home.": [],
    "{person} wrote about {drug} and {disease} for doctors.": [],
}
TEXTS = [
    "In this trial, nivozumab caused asthma in some patients.",
    "We found that galotinib induced heart failure within weeks.",
]
FOUND = [{("nivozumab", "causes", "asthma")}, {("galotinib", "causes", "heart failure")}]


def trials(count):
    choose = random.Random(0).choice
    return [
        record(
            wording.format(
                drug=f"[{choose(DRUGS)}|DRUG]",
                disease=f"[{choose(DISEASES)}|DISEASE]",
                person=f"[{choose(PEOPLE)}|PERSON]",
            ),
            *relations,
        )
        for _ in range(count)
        for wording, relations in WORDINGS.items()
    ]


def mentions(doc):
    return [(span.text, span.label_) for span in doc.spans["relx_mentions"]]


def fitted_finder(nlp, labeled, **settings):
    add_pipes(nlp, "label_propagation_rel", candidates=settings)
    spacy_relx.fit(nlp, labeled)
    return nlp.get_pipe("relation_candidates").finder


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("drugs") / "model"


@pytest.fixture(scope="module")
def training(path):
    unlabeled = [data["text"] for data in trials(25)[80:]]
    return spacy_relx.train(trials(20), unlabeled=unlabeled, output=path)


@pytest.fixture(scope="module")
def drugs(training, path):
    return spacy.load(path)


def test_new_types_are_learned_unasked(training):
    assert [triples(doc) for doc in training.nlp.pipe(TEXTS)] == FOUND
    assert training.report.base_coverage.share < 0.3 and training.report.coverage.share > 0.9


def test_a_saved_tagger_gives_the_same_mentions_and_scores(training, drugs):
    for text in (*TEXTS, "Asthma, hepatitis and sopatinib.\n\nRenal failure", "", " \n"):
        before, after = training.nlp(text), drugs(text)
        assert (mentions(after), after._.relx_json) == (mentions(before), before._.relx_json)
    assert mentions(drugs(TEXTS[0])) == [("nivozumab", "DRUG"), ("asthma", "DISEASE")]


def test_it_runs_in_two_processes(drugs):
    assert [triples(doc) for doc in drugs.pipe(TEXTS, n_process=2, batch_size=1)] == FOUND


def test_fast_extraction_finds_the_learned_mentions(drugs, tmp_path):
    spacy_relx.extract(drugs, TEXTS, output=tmp_path / "found.jsonl", fast=True)
    for data, ((head, _, tail),) in zip(
        srsly.read_jsonl(tmp_path / "found.jsonl"), FOUND, strict=True
    ):
        names = [data["text"][span["start"] : span["end"]] for span in data["spans"]]
        assert [(names[r["head"]], names[r["tail"]]) for r in data["relations"]] == [(head, tail)]


def test_the_base_pipelines_names_and_entities_stay(drugs, base):
    doc = drugs(text := "Last year the board asked Janet Cole about psoriasis.")
    assert mentions(doc) == [("Janet Cole", "PERSON"), ("psoriasis", "DISEASE")]
    assert [(s.text, s.label_) for s in doc.ents] == [(s.text, s.label_) for s in base(text).ents]


def test_an_entity_that_a_doc_comes_with_wins(drugs):
    doc = drugs.make_doc(TEXTS[1])
    doc.set_ents([Span(doc, 6, 7, "DISEASE")], default="missing")
    assert mentions(drugs(doc)) == [("galotinib", "DRUG"), ("failure", "DISEASE")]


def test_an_abbreviation_has_the_type_of_its_long_form(drugs):
    doc = drugs("Some patients had renal failure (RF) at home. RF is rare.")
    assert mentions(doc) == [("renal failure", "DISEASE"), ("RF", "DISEASE"), ("RF", "DISEASE")]


@pytest.mark.parametrize(
    ("words", "kept"),
    [("[ RR", "RR"), (", cardiac output", "cardiac output"), ("( S ) ,", "( S )"), ("   ", None)],
)
def test_a_mention_has_no_stray_mark_at_an_edge(drugs, words, kept):
    reading = Reading(drugs.make_doc(words))
    tagger = drugs.get_pipe("relation_candidates").finder.tagger
    found = mentions_among(reading, [Guess(0, len(reading), np.array([0.9]))], tagger.types)
    assert [span.text for span in found] == ([kept] if kept else [])


@pytest.mark.parametrize("choice", ["auto", "always"])
def test_suggest_uses_a_models_tagger_as_it_is(drugs, tmp_path, monkeypatch, choice):
    candidates = drugs.get_pipe("relation_candidates")
    monkeypatch.setattr(candidates, "settings", replace(candidates.settings, learn_mentions=choice))
    monkeypatch.setattr(candidates.finder, "coverage", candidates.finder.base_coverage)
    result = spacy_relx.suggest(TEXTS[:1], n=1, model=drugs, output=tmp_path / "ask.jsonl")
    assert "[nivozumab|0] caused [asthma|1]" in result.records[0]["relx_question"]


def test_a_doc_with_other_vectors_gets_a_warning(drugs, blank):
    with pytest.warns(RelxWarning, match="lacks the vectors"):
        assert not drugs.get_pipe("relation_candidates").finder.find(blank(TEXTS[0]))


def test_nothing_is_learned_where_the_base_pipeline_suffices(nlp):
    labeled = with_own_types(about_people("{P} joined {F}.", "0 works_for 1", count=30))
    assert fitted_finder(nlp, labeled).tagger is None


def test_learning_can_be_turned_off(nlp):
    with pytest.warns(RelxWarning, match="DRUG"):
        assert fitted_finder(nlp, trials(8), learn_mentions="never").tagger is None


def test_train_ner_learns_from_a_few_mentions_and_sets_the_entities(tmp_path):
    nlp = spacy_relx.train(trials(2), output=tmp_path / "model", train_ner=True).nlp
    first = trials(1)[0]
    assert [(span.start_char, span.end_char, span.label_) for span in nlp(first["text"]).ents] == [
        (span["start"], span["end"], span["label"]) for span in first["spans"]
    ]


def test_forced_learning_needs_entities_to_build_on(nlp):
    with pytest.raises(ConfigError, match="--mentions ents"):
        fitted_finder(nlp, trials(1), learn_mentions="always", mentions="chunks")


def test_forced_learning_needs_marked_mentions(nlp):
    with pytest.raises(TrainingError, match="mark their mentions"):
        fitted_finder(nlp, [record("Nothing is marked.")], learn_mentions="always")
