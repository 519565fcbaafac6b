"""`fit` does what it is asked, and harms nothing else."""

import pytest
import spacy
import srsly
from spacy.tokens import Doc

import spacy_relx
from spacy_relx import RelxError, RelxWarning
from tests.helpers import (
    SAMPLE,
    about_people,
    add_pipes,
    doc_of,
    fitted,
    record,
    triples,
    with_own_types,
)

JOINED = about_people("{P} joined {F}.", "0 works_for 1")
SENTENCE, WORKS = "John Smith joined Microsoft.", {("John Smith", "works_for", "Microsoft")}


def test_labels_on_the_callers_docs_do_not_reach_the_base_pipeline(nlp, blank, tmp_path):
    docs = [doc_of(blank, data) for data in with_own_types(JOINED)]
    for doc in docs:
        doc.ents = doc.spans.pop("relx_given")
        for token in doc:
            token.dep_, token.head = "foreign", doc[2]
            token.set_morph("Zork=Blip")
    before = dict(nlp.pipe_labels)
    fitted(nlp, docs)
    assert {name: nlp.pipe_labels[name] for name in before} == before
    nlp.to_disk(tmp_path)
    assert triples(spacy.load(tmp_path)(SENTENCE)) == WORKS


def test_a_parse_is_kept_where_the_pipeline_has_no_parser(base, blank):
    learner = add_pipes(blank, "label_propagation_rel")
    with pytest.warns(RelxWarning, match="has no vectors, so"):
        spacy_relx.fit(blank, [base(doc_of(base, data)) for data in JOINED])
    assert "path_arcs" in learner.state.space.weights


def test_a_failed_fit_leaves_the_model_as_it_was(nlp):
    fitted(nlp, with_own_types(JOINED))
    before = nlp(SENTENCE)._.relx_json
    with pytest.raises(RelxError, match="no relation to learn from"):
        spacy_relx.fit(nlp, about_people("{P} sued {F}."))
    assert nlp(SENTENCE)._.relx_json == before != []


def test_sourced_components_are_fitted_in_their_new_pipeline(nlp, blank):
    add_pipes(blank, "label_propagation_rel")
    for name in blank.pipe_names:
        nlp.add_pipe(name, source=blank)
    assert spacy_relx.fit(nlp, JOINED).coverage.share > 0.5
    assert triples(nlp(SENTENCE)) == WORKS


def test_a_threshold_set_in_python_is_saved(blank):
    with pytest.warns(RelxWarning):
        learner = fitted(blank, JOINED)
    learner.threshold = 0.9
    assert (
        add_pipes(spacy.blank("en"), "label_propagation_rel")
        .from_bytes(learner.to_bytes())
        .threshold
        == 0.9
    )


def test_a_learner_that_waits_for_names_still_lets_a_saved_pipeline_run(discovered):
    nlp = spacy.load(discovered / "model")
    nlp.add_pipe("label_propagation_rel")
    with pytest.warns(RelxWarning, match="not trained yet"):
        assert nlp("John Smith founded Microsoft.")._.relations[0].label == "founded"


def test_named_clusters_and_labels_may_name_the_types_differently(discovered):
    nlp = spacy.load(discovered / "model")
    clusterer = nlp.get_pipe("spectral_rel_clusterer")
    clusterer.rename_cluster(
        next(c.id for c in clusterer.clusters if c.label == "studied_at"), "alumnus"
    )
    nlp.add_pipe("label_propagation_rel")
    spacy_relx.fit(
        nlp, with_own_types(srsly.read_jsonl(SAMPLE / "train.jsonl")), SAMPLE / "articles"
    )
    nlp.remove_pipe("spectral_rel_clusterer")
    found = triples(nlp(f"{SENTENCE} Mary Jones studied at Yale University."))
    assert found == WORKS | {("Mary Jones", "alumnus", "Yale University")}


def test_losing_edits_to_clusters_is_reported(nlp):
    clusterer = add_pipes(nlp, "spectral_rel_clusterer")
    spacy_relx.fit(nlp, unlabeled=[SENTENCE])
    clusterer.drop_cluster(0)
    with pytest.warns(RelxWarning, match="edits to the old ones are gone"):
        spacy_relx.fit(nlp, unlabeled=[SENTENCE])


def test_docs_joined_from_complete_and_partial_parts_are_refused(nlp):
    parts = [doc_of(nlp, JOINED[0]), doc_of(nlp, {**JOINED[1], "partial": True})]
    with pytest.raises(RelxError, match="joined from parts"):
        fitted(nlp, [Doc.from_docs(parts)])


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"text": "No labels."}, "Used as unlabeled: 1 document"),
        (
            record("[Ada|PERSON] left. Then [Eve|PERSON] came.", "0 replaced 1"),
            r"Not learned: \['replaced'\]",
        ),
        (
            {**JOINED[0], "relations": [{**JOINED[0]["relations"][0], "source": "x"}]},
            "that a model wrote",
        ),
    ],
)
def test_labels_that_are_not_what_they_seem_are_reported(nlp, extra, message):
    with pytest.warns(RelxWarning, match=message):
        fitted(nlp, [*JOINED, extra])


def test_a_mistyped_schema_type_is_named(nlp):
    add_pipes(nlp, "label_propagation_rel").candidates.set_schema(
        {"works_for": {"tail": "Org, ORG"}}
    )
    with pytest.warns(RelxWarning, match=r"No mention has the schema's types \['Org'\]"):
        spacy_relx.fit(nlp, JOINED)


@pytest.mark.parametrize("wording", ["sued", "likes pizza more than", "wrote a song about"])
def test_a_few_unrelated_examples_do_not_let_other_wordings_through(nlp, wording):
    labeled = [*JOINED[:3], *about_people("{P} works for {F}.", "0 works_for 1", count=2)]
    fitted(nlp, [*labeled, *about_people("{P} read about {F}.", count=2)])
    assert triples(nlp(f"John Smith {wording} Microsoft.")) == set()
    assert triples(nlp(SENTENCE)) == WORKS
