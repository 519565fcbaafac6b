import pytest

import spacy_relx
from spacy_relx import RelxError, RelxWarning
from spacy_relx.doc.schema import RelationType, Schema, read_example
from spacy_relx.labeling.claims import claim_of
from spacy_relx.util.words import words_of
from tests.helpers import SAMPLE, about_people, found_in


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
