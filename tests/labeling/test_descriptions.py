import numpy as np
import pytest

import spacy_relx
from spacy_relx import RelxError, RelxWarning
from spacy_relx.doc.schema import read_example
from spacy_relx.learn.seeding import Clues, seed_labels
from spacy_relx.learn.vectors import unit_rows
from spacy_relx.pipeline.descriptions import words_of
from tests.helpers import SAMPLE, about_people, dense_vectors, found_in


def test_the_graph_corrects_noisy_evidence_for_unequal_classes():
    random = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], [240, 90, 40])
    rows = np.stack([truth, truth + 3], axis=1).ravel()
    vectors = dense_vectors(
        unit_rows(np.eye(6)[rows] + 0.1 * random.standard_normal((len(rows), 6)))
    )
    evidence = np.eye(3)[rows % 3] + random.standard_normal((len(rows), 3))
    remoteness = np.where(np.arange(370) % 10, -np.inf, 9)
    clues = Clues(
        [(1, evidence)], evidence > -np.inf, np.full((370, 3), np.nan), truth != 1, remoteness
    )
    classes, _ = seed_labels(vectors, clues)
    assert np.mean(evidence[0::2].argmax(axis=1) == truth) < 0.7
    assert np.mean(classes == np.where(remoteness > 0, 0, np.array([1, 5, 3])[truth])) > 0.97


def test_names_and_examples_are_read():
    assert [words_of(name) for name in ("OrgBased_In", "works-for")] == [
        "org based in",
        "works for",
    ]
    assert read_example("[Q [1]|x] is [Mira Voss|tail]'s [firm|head].") == (
        "[Q [1]|x] is Mira Voss's firm.",
        (25, 29),
        (13, 22),
    )
    with pytest.raises(RelxError, match="must mark one"):
        read_example("[Mira|head] joined Quillon.")


def test_a_schema_alone_needs_the_encoder(tmp_path):
    with pytest.raises(
        RelxError, match="give all of --schema, --unlabeled and --optimize accuracy"
    ):
        spacy_relx.train(
            output=tmp_path, base="blank:en", schema=SAMPLE / "schema.yml", unlabeled=["Text."]
        )


def test_example_sentences_teach_relations_whose_names_say_nothing(nlp):
    """With the default models, from the Hugging Face hub."""
    candidates = nlp.add_pipe("relation_candidates")
    nlp.add_pipe("relation_featurizer", config={"encoder": {"enabled": True}})
    nlp.add_pipe("label_propagation_rel")
    candidates.set_schema(
        {
            name: {
                "head": "PERSON",
                "tail": "ORG",
                "examples": [f"[Eve Lund|head] {link} [Esker|tail]."],
            }
            for name, link in (("r1", "founded"), ("r2", "works as an engineer at"))
        }
    )
    spacy_relx.fit(nlp, unlabeled=SAMPLE / "train.jsonl")
    assert found_in(nlp, "[Tom Park|PERSON] founded [Galt|ORG].") == {("Tom Park", "r1", "Galt")}

    with pytest.warns(RelxWarning, match=r"No label has \['r2'\]"):
        report = spacy_relx.fit(
            nlp, about_people("{P} founded {F}.", "0 r1 1"), SAMPLE / "train.jsonl"
        )
    assert report.relations["r1"] == 6 and report.relations["r2"] > 0
    with pytest.raises(RelxError, match="no relation to learn from"):
        spacy_relx.fit(nlp, ["Not labeled."], SAMPLE / "train.jsonl")
