import numpy as np
import pytest

import spacy_relx
from spacy_relx import RelxError, RelxWarning
from spacy_relx.doc.schema import RelationType, Schema, read_example
from spacy_relx.labeling.claims import claim_of
from spacy_relx.learn.training_pairs import UNKNOWN
from spacy_relx.learn.vectors import unit_rows
from spacy_relx.learn.zero_shot import ZeroShotEvidence, zero_shot_labels
from spacy_relx.util.words import words_of
from tests.helpers import SAMPLE, about_people, dense_vectors, found_in


def noisy_evidence(truth, distance_penalty):
    random = np.random.default_rng(0)
    rows = np.stack([truth, truth + 3], axis=1).ravel()
    noise = 0.1 * random.standard_normal((len(rows), 6))
    evidence = np.eye(3)[rows % 3] + random.standard_normal((len(rows), 3))
    assert np.mean(evidence[0::2].argmax(axis=1) == truth) < 0.7
    known = ZeroShotEvidence(
        [(1, evidence)], evidence > -np.inf, truth != 1, np.full(len(truth), distance_penalty)
    )
    return dense_vectors(unit_rows(np.eye(6)[rows] + noise)), known


def test_the_graph_corrects_noisy_evidence_for_unequal_classes():
    truth = np.repeat([0, 1, 2], [240, 90, 40])
    classes, _ = zero_shot_labels(
        *noisy_evidence(truth, -np.inf), lambda rows, _: 0.0 * rows, 4, np.random.default_rng(0)
    )
    assert np.mean(classes == np.array([1, 5, 3])[truth]) > 0.97


def test_a_relation_that_the_judge_never_sees_gets_no_label():
    truth, asked = np.repeat([0, 1, 2], [240, 90, 40]), []

    def judge(rows, relations):
        asked.extend(zip(rows, relations, strict=True))
        return np.where((rows % 2 == 0) & (relations == 0) & (truth[rows // 2] == 0), 8, -8)

    classes, _ = zero_shot_labels(*noisy_evidence(truth, 1.0), judge, 201, np.random.default_rng(0))
    assert len(set(asked)) == len(asked) == 201
    assert set(classes[truth == 0]) == {1, UNKNOWN} and np.sum(classes == 1) > 50
    assert np.mean(classes[truth > 0] == 0) > 0.9 and classes[truth > 0].max() == 0


@pytest.mark.parametrize(
    ("name", "settings", "claim"),
    [
        ("works_for", {}, "{head} works for {tail}."),
        ("acquired", {}, "{head} acquired {tail}."),
        ("MemberOf", {}, "{head} is member of {tail}."),
        ("parent-company", {}, "The parent company of {head} is {tail}."),
        ("P31", {"examples": ["[Q|tail] hired [Eve|head]."]}, "{tail} hired {head}."),
        ("owns", {"claim": "{tail} is {head}'s."}, "{tail} is {head}'s."),
    ],
)
def test_a_relation_is_put_into_words(nlp, name, settings, claim):
    assert claim_of(name, Schema({name: settings})[name], nlp) == claim


def test_a_claim_needs_words_and_both_arguments(nlp):
    with pytest.raises(RelxError, match="'P31' has no word"):
        claim_of("P31", RelationType(), nlp)
    with pytest.raises(RelxError, match="its claim must have"):
        Schema({"owns": {"claim": "{head} owns it."}})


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
    nlp.add_pipe("relation_featurizer", config={"encoder": {"enabled": True, "n_checks": 120}})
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
