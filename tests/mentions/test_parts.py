"""A user's own mention source and resolver work wherever the built-in ones do."""

import json

import pytest
import spacy
import srsly
from spacy.tokens import Span

import spacy_relx
from spacy_relx import Entity, MentionSource, RelxError, Resolver
from spacy_relx.corpus import parsing, running
from tests.helpers import PEOPLE, record, triples

DRUGS = ["aspirin", "insulin", "heparin", "codeine"]
LABELED = [
    record(f"[{person}|PERSON] {verb} [{drug}|DRUG].", *relations)
    for verb, relations in (("takes", ["0 takes 1"]), ("wrote a book about", []))
    for person, drug in zip(PEOPLE, DRUGS, strict=False)
]
TEXTS = ["Luis Ortega is a chemist. He takes insulin. It rained.", "Tom Keller takes zolvex."]
SOURCE = {"mentions": {"@misc": "tests.RememberedWords.v1", "label": "DRUG"}}
RESOLVER = {"resolver": {"@misc": "tests.TheCompany.v1"}}
RULE = {"label": "hires", "example": "[Brantex|head] hired [Mira Voss|tail]."}


@spacy.registry.misc("tests.RememberedWords.v1")
class RememberedWords(MentionSource):
    """Finds the entities, and the words that the labels gave one type."""

    needs_parse = False

    def __init__(self, label: str):
        self.labels, self.words, self.n_calls = [label], [], 0

    def __call__(self, doc):
        self.n_calls += 1
        known = (token.i for token in doc if token.text in self.words)
        return [*(Span(doc, index, index + 1, self.labels[0]) for index in known), *doc.ents]

    def fit(self, docs, mentions):
        self.words = sorted({s.text for own in mentions for s in own if s.label_ in self.labels})

    def to_bytes(self):
        return json.dumps(self.words).encode()

    def from_bytes(self, data):
        self.words = json.loads(data)


@spacy.registry.misc("tests.TheCompany.v1")
class TheCompany(Resolver):
    """Takes "company" for the first organization of the text."""

    def __call__(self, doc, mentions, options):
        if firms := [each for each in mentions if options.category(each) == "organization"]:
            added = self.possible_mentions(doc, mentions, options) if options.may_add else []
            yield Entity(firms[0].text, [firms[0], *added])

    def possible_mentions(self, doc, mentions, options):
        return [Span(doc, each.i, each.i + 1, "ORG") for each in doc if each.text == "company"]


def mentions_in(doc):
    return [span.text for span in doc.spans["relx_mentions"]]


def facts_in(model, texts, output, **options):
    spacy_relx.extract(model, texts, output=output, **options)
    return [
        (spans[each["head"]].get("entity"), each["label"], spans[each["tail"]]["label"])
        for data in srsly.read_jsonl(output)
        for spans in [data["spans"]]
        for each in data["relations"]
    ]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own_source")
    (config := folder / "own.cfg").write_text(
        "[components.relation_candidates.mentions]\n"
        'label = "DRUG"\n@misc = "tests.RememberedWords.v1"\n'
    )
    (terms := folder / "terms.csv").write_text("term,label\nzolvex,DRUG\n")
    spacy_relx.train(LABELED, config=config, terms=terms, output=folder / "model")
    return spacy.load(folder / "model")


def test_a_source_is_fitted_and_saved_and_works_with_pronouns_and_terms(trained):
    assert [triples(doc) for doc in trained.pipe(TEXTS)] == [
        {("He", "takes", "insulin")},
        {("Tom Keller", "takes", "zolvex")},
    ]


@pytest.mark.parametrize("options", [{"fast": True}, {"n_process": 2}], ids=str)
def test_a_source_works_in_every_way_of_extracting(trained, tmp_path, options):
    assert facts_in(trained, TEXTS, tmp_path / "found.jsonl", **options) == [
        ("Luis Ortega", "takes", "DRUG"),
        (None, "takes", "DRUG"),
    ]


@pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")
def test_a_source_leaves_the_parse_cache_on(tmp_path, monkeypatch):
    monkeypatch.setenv("RELX_CACHE", str(tmp_path))
    monkeypatch.setattr(running.by_length, "__defaults__", (100,))
    (base := spacy.blank("en")).add_pipe("sentencizer")
    base.to_disk(tmp_path / "base")
    options = {"base": tmp_path / "base", "cache": True}
    overrides = {
        f"components.relation_candidates.mentions.{k}": v for k, v in SOURCE["mentions"].items()
    }
    spacy_relx.train(LABELED, output=tmp_path / "one", overrides=overrides, **options)
    assert (tmp_path / "cache.sqlite").exists()
    monkeypatch.setattr(parsing, "_annotate", None)
    again = spacy_relx.train(LABELED, output=tmp_path / "two", overrides=overrides, **options)
    assert mentions_in(again.nlp("Take codeine.")) == ["codeine"]


def test_a_failed_fit_leaves_the_source_as_it_was(blank):
    source = blank.add_pipe("relation_candidates", config=SOURCE).finder.source
    blank.add_pipe("relation_featurizer")
    blank.add_pipe("label_propagation_rel")
    with pytest.raises(RelxError):
        spacy_relx.fit(blank, [data for data in LABELED if not data["relations"]])
    assert source.n_calls and source.words == []


def test_entities_that_are_corrected_after_the_linker_are_the_mentions(blank):
    linker, candidates = blank.add_pipe("mention_linker"), blank.add_pipe("relation_candidates")
    doc = blank.make_doc("Ada met Eve at Quillon.")
    doc.ents = [Span(doc, 0, 1, "PERSON"), Span(doc, 2, 3, "PERSON")]
    linker(doc).ents = [Span(doc, 0, 1, "PERSON"), Span(doc, 4, 5, "ORG")]
    assert [span.text for span in candidates(doc).spans["relx_mentions"]] == ["Ada", "Quillon"]


def test_a_pipe_between_the_linker_and_the_candidates_can_add_mentions(blank):
    blank.add_pipe("mention_linker")
    blank.add_pipe("entity_ruler").add_patterns([{"label": "DRUG", "pattern": "zolvex"}])
    blank.add_pipe("relation_candidates")
    assert mentions_in(blank(TEXTS[1])) == ["zolvex"]


def test_a_resolver_names_and_adds_mentions_after_saving_and_loading(blank, tmp_path):
    patterns = [{"label": "ORG", "pattern": "Brantex"}, {"label": "PERSON", "pattern": "Oren"}]
    blank.add_pipe("entity_ruler").add_patterns(patterns)
    blank.add_pipe("mention_linker", config=RESOLVER)
    blank.add_pipe("relation_candidates")
    blank.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("Brantex grew. The company hired Oren.")
    assert [span.text for span in doc.spans["relx_linked"]] == ["company"]
    assert [(one._.relx_entity, other.text) for one, other in doc._.relx_candidates] == [
        ("Brantex", "Oren")
    ]


def test_fast_parses_the_sentences_that_a_resolver_may_add_to(nlp, tmp_path):
    nlp.add_pipe("mention_linker", config=RESOLVER)
    nlp.add_pipe("relation_candidates")
    nlp.add_pipe("relation_ruler").add_patterns([RULE])
    texts = ["Microsoft grew. The company hired Tom Keller."]
    found = facts_in(nlp, texts, tmp_path / "found.jsonl", fast=True)
    assert found == [("Microsoft", "hires", "PERSON")]


@pytest.mark.parametrize(
    ("factory", "config", "expected"),
    [
        ("relation_candidates", {"mentions": RESOLVER["resolver"]}, "MentionSource"),
        ("relation_candidates", {"mentions": 3}, "MentionSource"),
        ("mention_linker", {"resolver": SOURCE["mentions"]}, "Resolver"),
    ],
)
def test_a_part_of_the_wrong_class_is_refused(blank, factory, config, expected):
    with pytest.raises(RelxError, match=f"returns a spacy_relx.{expected}"):
        blank.add_pipe(factory, config=config)
