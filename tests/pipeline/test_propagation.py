import pickle

import numpy as np
import pytest
import spacy
import srsly
from spacy.tokens import DocBin, Span
from spacy.training import Example

import spacy_relx
from spacy_relx import Relation, RelxError, RelxWarning
from tests.helpers import (
    SAMPLE,
    about_people,
    add_pipes,
    doc_of,
    fitted,
    found_in,
    record,
    triples,
    unlabeled,
)

JOINED = about_people("{P} joined {F}.", "0 works_for 1")
FOUNDED = about_people("{P} founded {F}.", "0 founded 1")
EVE_WORKS = {("Eve", "works_for", "Acme")}
TEXTS = [path.read_text() for path in sorted((SAMPLE / "articles").iterdir())[:6]]


def without_labels(records):
    return [{"text": data["text"], "spans": data["spans"]} for data in records]


def copy_components(source, target):
    target.add_pipe("mention_linker")
    add_pipes(target, "label_propagation_rel")
    target.add_pipe("relation_qualifier")
    for name in ("relation_candidates", "label_propagation_rel"):
        target.get_pipe(name).from_bytes(source.get_pipe(name).to_bytes())


def test_one_doc_is_enough_and_is_left_unchanged(nlp):
    doc = nlp.make_doc("Mira Voss joined Quillon Labs.")
    doc.ents = Span(doc, 0, 2, "PERSON"), Span(doc, 3, 5, "ORG")
    doc._.relations = [Relation(head=doc.ents[0], tail=doc.ents[1], label="works_for")]
    before = doc.to_bytes()
    fitted(nlp, [doc], ["More text, with no pairs."])
    assert doc.to_bytes() == before
    (relation,) = nlp("John Smith joined Microsoft.")._.relations
    assert (relation.head.text, relation.label, relation.tail.text) == (
        "John Smith",
        "works_for",
        "Microsoft",
    )
    assert (relation.source, relation.modality) == ("label_propagation_rel", "asserted")


def test_a_doc_with_only_relations_gets_the_pipelines_mentions(nlp):
    doc = nlp.make_doc("Mary Jones joined Google.")
    doc._.relations = [Relation(doc[0:2], doc[3:4], "works_for")]
    fitted(nlp, [doc])
    assert triples(nlp("John Smith joined Microsoft.")) == {
        ("John Smith", "works_for", "Microsoft")
    }


@pytest.mark.parametrize("count", [1, 6])
@pytest.mark.parametrize("has_pool", [False, True])
@pytest.mark.parametrize("verb", ["read about", "sued", "never heard of"])
def test_positives_alone_teach_unrelated(nlp, count, has_pool, verb):
    pool = [about_people(f"{{P}} {v} {{F}}.") for v in ("joined", "visited", "complained about")]
    fitted(
        nlp, JOINED[:count], without_labels(d for part in pool for d in part) if has_pool else None
    )
    assert found_in(nlp, "[Eve|PERSON] joined [Acme|ORG].") == EVE_WORKS
    assert found_in(nlp, f"[Eve|PERSON] {verb} [Acme|ORG].") == set()


def test_names_that_merely_co_occur_are_unrelated(model):
    assert found_in(model, "[Mira Voss|PERSON] read about [Quillon|ORG].") == set()


def test_it_abstains_when_nothing_is_near_even_at_threshold_zero(nlp):
    fitted(nlp, JOINED, threshold=0.0)
    assert found_in(nlp, "under [0.4 mM|DOSE] ( n = 12 ; see [Fig 3|REF] )") == set()


def test_every_pair_of_two_lists_is_found(model):
    found = found_in(
        model, "[Mira|PERSON] and [Oren|PERSON] founded [Quillon|ORG] and [Brantex|ORG]."
    )
    assert found == {
        (who, "founded", what) for who in ("Mira", "Oren") for what in ("Quillon", "Brantex")
    }


def test_a_relation_across_sentences_is_learned_within_the_window(nlp):
    labeled = about_people("{P} has a new job. The employer is {F}.", "0 works_for 1")
    fitted(nlp, labeled, candidates={"sentence_window": 1})
    assert found_in(nlp, "[Eve|PERSON] has a new job. The employer is [Acme|ORG].") == EVE_WORKS


def test_a_repeated_name_is_two_mentions(model):
    marked = "[Mira|PERSON] founded [Quillon|ORG]. [Oren|PERSON] works for [Quillon|ORG]."
    relations = model(doc_of(model, unlabeled(marked)))._.relations
    assert [(r.label, r.tail.start_char) for r in relations] == [("founded", 13), ("works_for", 37)]


def test_the_last_sentence_of_a_long_text_keeps_its_position(model):
    filler = "It rained all day and the streets were empty. " * 600
    (relation,) = model(filler + "John Smith founded Microsoft.")._.relations
    assert relation.head.start_char == len(filler)


def test_docs_without_pairs(model):
    empty = ["", "It rained.", "Mira Voss slept."]
    assert [doc._.relations for doc in model.pipe(empty)] == [(), (), ()]


def test_direction_follows_the_wording(model):
    for text in ("[Acme|ORG] acquired [Zenith|ORG].", "[Zenith|ORG] was acquired by [Acme|ORG]."):
        assert found_in(model, text) == {("Acme", "acquired", "Zenith")}


def test_several_labels_on_one_pair(nlp):
    fitted(nlp, JOINED + about_people("{P} founded and runs {F}.", "0 works_for 1", "0 founded 1"))
    assert found_in(nlp, "[Eve|PERSON] joined [Acme|ORG].") == EVE_WORKS
    both = EVE_WORKS | {("Eve", "founded", "Acme")}
    assert found_in(nlp, "[Eve|PERSON] founded and runs [Acme|ORG].") == both


def test_a_symmetric_relation_is_told_once_however_it_was_labeled(nlp):
    add_pipes(nlp, "label_propagation_rel")
    nlp.get_pipe("relation_candidates").set_schema({"spouse": {"symmetric": True}})
    couples = [("Ada", "Bob", "0 spouse 1"), ("Tom", "Nina", "1 spouse 0")]
    spacy_relx.fit(
        nlp, [record(f"[{a}|PERSON] married [{b}|PERSON].", link) for a, b, link in couples]
    )
    assert found_in(nlp, "[Eve|PERSON] married [Luis|PERSON].") == {("Eve", "spouse", "Luis")}


def test_a_schemas_types_are_hard_and_learned_ones_soft(nlp):
    learner = fitted(nlp, JOINED[:2], threshold=0.01)
    text = "[Eve|PERSON] joined [Acme|GPE]."
    nlp.get_pipe("relation_candidates").set_schema({"works_for": {}})
    assert found_in(nlp, text, pairs=[[0, 1]]) == EVE_WORKS
    learner.candidates.set_schema({"works_for": {"tail": ["ORG"]}})
    assert found_in(nlp, text, pairs=[[0, 1]]) == set()


def test_a_label_outside_the_schema_is_refused(nlp):
    add_pipes(nlp, "label_propagation_rel").candidates.set_schema({"founded": {}})
    with pytest.raises(RelxError, match="item 0: The label 'works_for' is not in the schema"):
        spacy_relx.fit(nlp, JOINED)


def test_a_component_replaces_only_its_own_relations(model):
    doc = doc_of(model, record("[Eve|PERSON] founded [Acme|ORG].", "1 employs 0"))
    learner = model.get_pipe("label_propagation_rel")
    sources = [relation.source for relation in learner(model(doc))._.relations]
    assert sources == ["label_propagation_rel", None]


def test_two_processes_a_docbin_and_a_pickle_give_the_same_relations(model):
    expected = [triples(model(text)) for text in TEXTS * 3]
    assert sum(map(len, expected)) > 50
    docs = list(model.pipe(TEXTS * 3, n_process=2, batch_size=2))
    assert [triples(doc) for doc in docs] == expected
    stored = DocBin().from_bytes(DocBin(docs=docs, store_user_data=True).to_bytes())
    assert [triples(doc) for doc in stored.get_docs(model.vocab)] == expected
    # Where processes are spawned, spaCy pickles the pipeline to hand it over.
    assert triples(pickle.loads(pickle.dumps(model))(TEXTS[0])) == expected[0]


def test_moving_the_components_to_another_pipeline_changes_nothing(model, nlp):
    copy_components(model, nlp)
    assert nlp(TEXTS[0])._.relx_json == model(TEXTS[0])._.relx_json


def test_other_word_vectors_are_refused(model, nlp):
    copy_components(model, nlp)
    original = nlp.vocab.vectors.data
    nlp.vocab.vectors.data = original[::-1].copy()
    try:
        with pytest.raises(RelxError, match="word vectors"):
            found_in(nlp, "[Eve|PERSON] joined [Acme|ORG].")
    finally:
        nlp.vocab.vectors.data = original


def test_the_same_input_and_seed_give_the_same_model(nlp):
    learner = fitted(nlp, SAMPLE / "train.jsonl", TEXTS)
    first = learner.to_bytes()
    spacy_relx.fit(nlp, SAMPLE / "train.jsonl", TEXTS)
    assert learner.to_bytes() == first


def test_a_saved_model_holds_no_corpus_text(nlp, tmp_path):
    secret = record("[Zorblat Quux|PERSON] blorfwangmed [Xyzzyco|ORG].", "0 works_for 1", id="n1")
    fitted(nlp, [secret, *JOINED], ["Plughwell met Grueworth at Frobozzia."])
    nlp.to_disk(tmp_path)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    content = b"".join(path.read_bytes() for path in files).lower()
    assert not [
        word for word in (b"zorblat", b"blorfwang", b"xyzzyco", b"plughwell") if word in content
    ]
    assert not [path for path in files if path.suffix in (".pkl", ".pickle")]
    with np.load(tmp_path / "label_propagation_rel" / "arrays.npz") as arrays:
        assert {arrays[name].dtype.kind for name in arrays} <= set("bfiu")


def test_the_model_is_bounded(nlp):
    learner = fitted(nlp, SAMPLE / "train.jsonl", TEXTS, n_landmarks=60)
    assert len(learner.state.model.regression.landmarks) == 60
    assert found_in(nlp, "[Eve|PERSON] founded [Acme|ORG].") == {("Eve", "founded", "Acme")}


def test_explain(model):
    (relation,) = model("John Smith founded Microsoft.")._.relations
    learner = model.get_pipe("label_propagation_rel")
    bare = learner.explain(relation, n_examples=3)
    assert [example.labels for example in bare.examples] == [("founded",)] * 3
    assert all(e.id.startswith("train-") and e.text is None for e in bare.examples)
    assert any("found" in feature.name and feature.effect > 0 for feature in bare.features[:5])
    shown = learner.explain(relation, corpus=SAMPLE / "train.jsonl")
    records = {data["id"]: data for data in srsly.read_jsonl(SAMPLE / "train.jsonl")}
    assert all(example.text in records[example.id]["text"] for example in shown.examples)


def test_collapsed_predictions_are_reported(nlp):
    pool = without_labels(about_people("{P} joined {F}.", count=60))
    with pytest.warns(RelxWarning, match="nearly every unlabeled pair the label 'works_for'"):
        fitted(nlp, JOINED + FOUNDED, pool)


def test_dev_data_calibrates_and_is_not_learned_from(nlp):
    learner = fitted(nlp, SAMPLE / "train.jsonl")
    before = learner.state.model.calibration
    dev = [*srsly.read_jsonl(SAMPLE / "test.jsonl"), *about_people("{P} sued {F}.", "0 sued 1")]
    spacy_relx.fit(nlp, SAMPLE / "train.jsonl", dev=dev)
    assert learner.state.model.calibration != before
    assert "sued" not in learner.labels


def test_initialize_and_evaluate_as_spacy_calls_them(blank):
    blank.add_pipe("entity_ruler")
    add_pipes(blank, "label_propagation_rel")
    examples = [Example(blank.make_doc(d["text"]), doc_of(blank, d)) for d in JOINED + FOUNDED]
    with pytest.warns(RelxWarning):
        blank.initialize(lambda: examples)
    spans = {(d["text"][s["start"] : s["end"]], s["label"]) for d in JOINED for s in d["spans"]}
    blank.get_pipe("entity_ruler").add_patterns([{"pattern": p, "label": t} for p, t in spans])
    assert blank.evaluate(examples)["rel_micro_f"] == 1


def test_initialize_never_fits_on_spacys_dummy_doc(blank):
    add_pipes(blank, "label_propagation_rel")
    with pytest.raises(RelxError, match="no relation to learn from"):
        blank.initialize()


def test_an_unfitted_or_incomplete_pipeline_says_what_to_do():
    nlp = spacy.blank("en")
    nlp.add_pipe("label_propagation_rel")
    with pytest.raises(RelxError, match=r"not trained\. Call `spacy_relx.fit"):
        nlp("Some text.")
    with pytest.raises(RelxError, match="needs `relation_candidates` before it"):
        spacy_relx.fit(nlp, JOINED)
