"""`neural_rel` in Python: what it learns, and what it refuses."""

import numpy as np
import pytest
import spacy
import srsly
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed
from typer.testing import CliRunner

import spacy_relx
from spacy_relx import RelxError
from spacy_relx.cli import app
from spacy_relx.config.components import NEURAL, defaults
from spacy_relx.doc.candidates import Pairs
from spacy_relx.neural.excerpts import LONG_DOC
from spacy_relx.neural.instances import Instances
from tests.helpers import about_people, doc_of, record, triples
from tests.neural.helpers import (
    SMALL,
    TEXTS,
    TOY,
    TRAINING,
    add_network,
    fitted,
    gold,
    learned,
    run,
    scores,
    with_names,
)


def examples_of(nlp, records):
    return [Example(nlp.make_doc(data["text"]), doc_of(nlp, data)) for data in records]


def trained_by_hand(nlp, examples):
    fix_random_seed(0)
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.02
    return [nlp.update(examples, sgd=optimizer)[NEURAL] for _ in range(20)]


def test_examples_made_by_hand_and_a_batch_with_no_pairs(blank):
    add_network(blank)
    losses = trained_by_hand(blank, examples_of(blank, TOY))
    assert losses[-1] < losses[0] / 10
    assert learned(blank)
    empty = examples_of(blank, [record(""), record("It rained."), record("[Mira|PERSON] slept.")])
    assert blank.update(empty) == {NEURAL: 0}
    assert learned(blank)


def test_a_label_survives_another_tokenization(blank):
    add_network(blank)
    data = record("[Mira|PERSON] founded [Quillon|ORG].", "0 founded 1")
    coarse = Doc(blank.vocab, ["Mira", "founded", "Quillon."], [True, True, False])
    trained_by_hand(blank, [Example(coarse, doc_of(blank, data))])
    assert blank.get_pipe(NEURAL).labels == ("founded",)
    with pytest.raises(RelxError, match="differ in their text"):
        blank.update([Example(blank.make_doc("Mira left."), doc_of(blank, data))])


def test_it_must_be_trained_and_on_relations(blank):
    add_network(blank)
    with pytest.raises(RelxError, match="not trained"):
        blank("It rained.")
    with pytest.raises(RelxError, match="No example has a relation"):
        blank.initialize()


def test_annotations_that_training_lacked_are_not_read(blank):
    network = add_network(blank)
    trained_by_hand(blank, examples_of(blank, TOY))
    (doc,) = run(blank, TOY[:1])
    before = network.probabilities(Pairs.of([doc]))
    for token in doc:
        token.head, token.dep_, token.tag_ = doc[2], "dep", "NN"
    np.testing.assert_array_equal(network.probabilities(Pairs.of([doc])), before)


def test_symmetric_and_several_labels():
    records = [
        *about_people("{P} founded and leads {F}.", "0 founded 1", "0 leads 1"),
        *about_people("{P} leads {F}.", "0 leads 1"),
        *about_people("{P} met {F}.", "1 met 0"),
    ]
    add_network(nlp := with_names())
    nlp.get_pipe("relation_candidates").set_schema(
        {"founded": {}, "leads": {}, "met": {"symmetric": True}}
    )
    spacy_relx.fit(nlp, records)
    assert learned(nlp, records[:12])
    (met,) = nlp(records[-1]["text"])._.relations
    assert (met.label, met.symmetric) == ("met", True)


def test_the_schema_forbids_what_was_learned():
    nlp = fitted()
    schema = {"founded": {"head": ["ORG"], "tail": ["ORG"]}, "works_for": {"head": ["PERSON"]}}
    nlp.get_pipe("relation_candidates").set_schema(schema)
    assert [triples(nlp(TEXTS[at])) for at in (0, 6)] == [set(), gold(TOY[6])]


def test_nested_mentions_and_listed_pairs_across_sentences():
    spans = [{"start": 0, "end": 4, "label": "PERSON"}, {"start": 0, "end": 9, "label": "ORG"}]
    relation = {"head": 1, "tail": 0, "label": "named_for"}
    nested = {"text": "Voss Bank grew.", "spans": spans, "relations": [relation]}
    apart = about_people("{P} spoke. It rained. {F} paid.", "1 paid 0", pairs=[[1, 0]])
    assert learned(fitted(records := [*TOY, nested, nested, *apart]), records)


def test_training_on_predicted_mentions_learns_that_wrong_ones_are_unrelated():
    records = about_people("{P} founded {F} Tuesday.", "0 founded 1")
    for train_on, n_found in (("given", 2), ("predicted", 1)):
        nlp = with_names()
        nlp.get_pipe("entity_ruler").add_patterns([{"pattern": "Tuesday", "label": "ORG"}])
        doc = fitted(records, nlp, train_on=train_on)(records[0]["text"])
        assert gold(records[0]) <= triples(doc)
        assert min(len(triples(doc)), 2) == n_found


def test_a_long_document_is_read_in_excerpts_to_the_same_effect(monkeypatch):
    nlp, sizes, of = fitted(), [], Instances.of

    def watched(*arguments):
        sizes.extend(map(len, (instances := of(*arguments)).docs))
        return instances

    monkeypatch.setattr(Instances, "of", watched)
    doc = nlp(" ".join(TEXTS * 30))
    assert len(doc) > 3 * LONG_DOC > 3 * max(sizes)
    assert scores([doc]) == pytest.approx(scores(nlp.pipe(TEXTS)) * 30, abs=1e-5)
    assert doc._.relations[-1].tail.start > len(doc) - 60


def test_fitting_again_starts_afresh_and_a_failure_changes_nothing(monkeypatch):
    nlp = fitted(about_people("{P} sued {F}.", "0 sued 1"))
    spacy_relx.fit(nlp, TOY)
    before = scores(nlp.pipe(TEXTS))
    assert before == scores(fitted().pipe(TEXTS))
    monkeypatch.setattr("spacy_relx.pipeline.network.train_pipes", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        spacy_relx.fit(nlp, about_people("{P} sued {F}.", "0 sued 1"))
    assert scores(nlp.pipe(TEXTS)) == before


def test_other_word_vectors_are_refused(tmp_path):
    def with_vector(value):
        (nlp := with_names()).vocab.set_vector("founded", np.full(4, value, "f"))
        return nlp

    trained, other = fitted(nlp=with_vector(1)), with_vector(2)
    with pytest.warns(UserWarning, match="W113"):
        for name in ("relation_candidates", NEURAL):
            other.add_pipe(name, source=trained)
    other.to_disk(tmp_path)
    for nlp in (other, spacy.load(tmp_path)):
        with pytest.raises(RelxError, match="other word vectors"):
            nlp(TEXTS[0])


@pytest.mark.filterwarnings("ignore:In raw text")
def test_a_saved_model_holds_no_text_and_damage_is_named(blank, tmp_path):
    fitted(nlp=blank).to_disk(tmp_path)
    saved = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert not any(word in saved for word in (b"Quillon", b"quillon", b"hired"))
    assert learned(spacy.load(tmp_path))
    (tmp_path / NEURAL / "weights.msgpack").write_bytes(b"damaged")
    with pytest.raises(RelxError, match=r"weights\.msgpack is damaged"):
        spacy.load(tmp_path)


def test_every_setting_has_an_effect():
    changes = {"threshold": 1.0, "seed": 1, "model": {**SMALL, "lexical": []}}
    # These have tests of their own.
    assert {*changes, "training", "train_on", "teacher", "rescorer"} == set(defaults(NEURAL))
    schedule = {"epochs": 16, "batch_size": 5, "learn_rate": 0.01, "dropout": 0.3}
    configs = [{key: value} for key, value in changes.items()]
    configs += [{"training": TRAINING | {key: value}} for key, value in schedule.items()]
    usual = scores(fitted().pipe(TEXTS))
    for config in configs:
        assert scores(fitted(**config).pipe(TEXTS)) != usual, config


def test_training_stops_early_and_keeps_the_best_weights(monkeypatch):
    network = add_network(nlp := with_names(), training=TRAINING | {"epochs": 50, "patience": 2})
    figures, weights = iter([0.5, 0.9, 0.6, 0.7]), []

    def dev_score(_):
        weights.append(network.model.to_bytes())
        return next(figures)

    monkeypatch.setattr(network, "dev_score", dev_score)
    best = spacy_relx.fit(nlp, TOY, dev=TOY).best_epoch
    assert (best.epoch, best.f1, len(weights)) == (16, 0.9, 4)
    assert network.model.to_bytes() == weights[1]


def test_the_command_tells_the_best_epoch(tmp_path):
    srsly.write_jsonl(toy := tmp_path / "toy.jsonl", TOY)
    arguments = ["train", toy, "--dev", toy, "-o", tmp_path / "model", "--base", "blank:en"]
    arguments += ["--config", "simple_nn", f"--components.{NEURAL}.training.learn_rate", "0.05"]
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert "Kept epoch 45: F1 100.0 on the candidate pairs of the dev data." in result.output
