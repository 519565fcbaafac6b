"""Learning from the facts of whole documents, which need not be stated within one sentence."""

from itertools import combinations

import numpy as np
import pytest
import spacy
import srsly
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from spacy.tokens import Doc, Span

import spacy_relx
from spacy_relx.attribution.sentence import exemptions
from spacy_relx.doc import storage
from spacy_relx.doc.candidates import Candidates, Pairs, get_candidates, set_candidates
from spacy_relx.doc.schema import Schema
from spacy_relx.doc.statements import statements
from spacy_relx.features import pooling
from spacy_relx.features.pooling import Pools
from spacy_relx.features.screening import Screen
from spacy_relx.learn.vectors import Vectors
from spacy_relx.mentions.pairing import MAX_SENTENCES_BACK, nearby_pairs, with_salient_pairs
from tests.helpers import FIRMS, PEOPLE, add_pipes, doc_of, linked_record

CITIES = ["Oslo", "Denver", "Lisbon", "Toronto", "Madrid", "Boston", "Vienna"]
VOCAB = spacy.blank("en").vocab
LEARNER = "label_propagation_rel"
BIOGRAPHY = (
    "Janet Cole is a chemist. A conference met in Paris. The birthplace was Chicago. "
    "She works for Microsoft."
)
FACTS = {("Janet Cole", "born_in", "Chicago"), ("Janet Cole", "works_for", "Microsoft")}


def with_facts(marked, *facts):
    data = linked_record(marked)
    del data["relations"]
    return data | {"facts": [dict(zip(("head", "label", "tail"), f, strict=True)) for f in facts]}


def biography(number):
    person, firm, other_firm = PEOPLE[number % 6], FIRMS[number % 5], FIRMS[(number + 1) % 5]
    city, other_city = CITIES[number % 7], CITIES[(number + 3) % 7]
    surname = f"[{person.split()[1]}={person}|PERSON]"
    sentences = [
        f"The birthplace was [{city}|GPE].",
        f"{surname} works for [{firm}|ORG].",
        f"A conference met in [{other_city}|GPE].",
        f"{surname} read about [{other_firm}|ORG].",
    ]
    np.random.default_rng(number).shuffle(sentences)
    marked = " ".join([f"[{person}|PERSON] is a chemist.", *sentences])
    return with_facts(marked, (person, "born_in", city), (person, "works_for", firm))


def facts_of(doc):
    name = storage.full_name
    return {(name(r.head), r.label, name(r.tail)) for r in doc._.relations}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("documents") / "model"
    spacy_relx.train([biography(number) for number in range(24)], output=path)
    return path


@pytest.fixture(scope="module")
def trained(saved):
    return spacy.load(saved)


def test_a_fact_about_the_subject_is_found_in_a_sentence_that_does_not_name_it(trained):
    doc = trained(BIOGRAPHY)
    assert facts_of(doc) == FACTS
    born = next(relation for relation in doc._.relations if relation.label == "born_in")
    cited = [sentence.text for sentence in born.sentences]
    assert cited == ["Janet Cole is a chemist.", "The birthplace was Chicago."]
    assert born.modality == "asserted"


@pytest.mark.parametrize(
    ("clause", "modality"), [("was not", "negated"), ("was reportedly", "uncertain")]
)
def test_such_a_fact_has_the_modality_of_its_clause(trained, clause, modality):
    learner = trained.get_pipe(LEARNER)
    doc = trained(BIOGRAPHY.replace("birthplace was", f"birthplace {clause}"))
    person, city = (next(e for e in doc.ents if e.text == t) for t in ("Janet Cole", "Chicago"))
    (written,) = learner.finalize(doc, [spacy_relx.Relation(person, city, "born_in")])
    assert written.modality == modality


def test_only_the_mentions_that_state_a_fact_are_cited(trained):
    doc = trained(
        "Janet Cole is a chemist. Cole read about Microsoft. Cole works for Microsoft. "
        "Microsoft is large."
    )
    cited = [r.tail.sent.text for r in doc._.relations if r.label == "works_for"]
    assert cited == ["Cole works for Microsoft."]


def test_a_document_gives_the_same_facts_alone_and_among_others(trained):
    texts = ["", "Oslo.", BIOGRAPHY, biography(30)["text"], "Nothing is named here."]
    for text, doc in zip(texts, trained.pipe(texts), strict=True):
        alone = trained(text)
        assert facts_of(doc) == facts_of(alone)
        scores = ([relation.score for relation in each._.relations] for each in (doc, alone))
        np.testing.assert_allclose(*scores, atol=1e-4)


@pytest.mark.parametrize("options", [{}, {"fast": True}, {"n_process": 2}])
def test_extract_writes_the_facts_with_their_sentences(saved, tmp_path, options):
    spacy_relx.extract(saved, [BIOGRAPHY], output=tmp_path / "found.jsonl", **options)
    (found,) = srsly.read_jsonl(tmp_path / "found.jsonl")
    cited = {
        each["label"]: [BIOGRAPHY[start:end] for start, end in each["sentences"]]
        for each in found["relations"]
    }
    assert cited == {
        "born_in": ["Janet Cole is a chemist.", "The birthplace was Chicago."],
        "works_for": ["Janet Cole is a chemist.", "She works for Microsoft."],
    }


def test_a_pooled_relation_can_be_explained(trained):
    born = next(each for each in trained(BIOGRAPHY)._.relations if each.label == "born_in")
    explanation = trained.get_pipe(LEARNER).explain(born)
    assert explanation.examples[0].labels == ("born_in",)
    assert explanation.features[0].effect > 0


def test_doubt_about_the_mentions_lowers_the_score(trained):
    doc, learner = trained(BIOGRAPHY), trained.get_pipe(LEARNER)
    (sure,), candidates = learner.predict([doc]), get_candidates(doc)
    confidences = np.full(len(candidates.mentions), 0.9)
    set_candidates(doc, Candidates(candidates.mentions, candidates.pairs, confidences=confidences))
    (doubted,) = learner.predict([doc])
    assert [each.score for each in doubted] == pytest.approx([0.81 * each.score for each in sure])


def test_check_pairs_the_mentions_as_train_does():
    result = spacy_relx.check([biography(0)], test=[biography(0), biography(1)])
    assert "Facts whose entities are in no candidate pair" not in result.findings
    assert len(result.findings["Test sentences that are in the training data"]) == 4


def test_suggest_learns_the_facts_across_sentences(tmp_path):
    labeled = [biography(number) for number in range(4)]
    result = spacy_relx.suggest([BIOGRAPHY], n=1, labeled=labeled, output=tmp_path / "ask.jsonl")
    assert not result.skipped and result.n_pairs > 1


def test_compare_pairs_across_sentences_for_the_learners_that_pool(tmp_path):
    labeled, configs = [biography(number) for number in range(16)], ["default", "naive_bayes"]
    with pytest.warns(spacy_relx.RelxWarning, match="Not learned: ..born_in"):
        result = spacy_relx.compare(labeled, output=tmp_path / "out", configs=configs, shares=[1])
    assert [run.recall for run in result.runs] == [1, 0.5]


def test_a_schema_is_checked_against_the_labeled_types(nlp, monkeypatch):
    def misread(finder, docs):
        raise AssertionError("A tagger's slips would make the schema rule labeled facts out.")

    monkeypatch.setattr("spacy_relx.training.loading.retype_as_found", misread)
    add_pipes(nlp, LEARNER)
    nlp.get_pipe("relation_candidates").set_schema(
        {"born_in": {"head": ["PERSON"], "tail": ["GPE"]}, "works_for": {"tail": ["ORG"]}}
    )
    report = spacy_relx.fit(nlp, [biography(number) for number in range(4)])
    assert report.relations == {"born_in": 4, "works_for": 4}


def test_a_skipped_fact_counts_once(nlp):
    marked = "[Janet Cole|PERSON] likes [Oslo|GPE]. [Cole=Janet Cole|PERSON] loves [Oslo|GPE]."
    dev = [with_facts(marked, ("Janet Cole", "likes", "Oslo"))]
    add_pipes(nlp, LEARNER)
    report = spacy_relx.fit(nlp, [biography(number) for number in range(4)], dev=dev)
    assert report.skipped == {"dev relations with a label that training lacks": 1}


def test_train_says_which_facts_and_mentions_it_will_miss(nlp):
    marked = "[Janet Cole|PERSON] took [zelurin|DRUG]. [Oslo|GPE] won."
    facts = ("Janet Cole", "took", "zelurin"), ("zelurin", "made_in", "Oslo")
    add_pipes(nlp, LEARNER, candidates={"n_salient": 0})
    with pytest.warns(spacy_relx.RelxWarning) as caught:
        spacy_relx.fit(nlp, [with_facts(marked, *facts)])
    messages = " ".join(str(each.message) for each in caught)
    assert "['made_in'], of which no example is a candidate. The two entities" in messages
    assert "mentions of type 'DRUG'" in messages


def test_labels_of_sentences_pair_nothing_across_them(model):
    candidates = get_candidates(model(BIOGRAPHY))
    pairs = ([candidates.mentions[index] for index in pair] for pair in candidates.pairs)
    assert [(first.text, second.text) for first, second in pairs] == [("She", "Microsoft")]


def test_a_fact_may_be_stated_wherever_its_entities_share_a_sentence(nlp):
    marked = "[Mira Voss|PERSON] left. [Her=Mira Voss|PERSON] son works for [Quillon|ORG]."
    doc = nlp(doc_of(nlp, with_facts(marked, ("Mira Voss", "has_kin_at", "Quillon"))))
    ((fact, pairs),) = statements(doc)
    assert [(head.text, tail.text) for head, tail in pairs] == [("Her", "Quillon")]
    assert list(exemptions([doc])) == [fact.label]


def doc_of_names(sentences):
    """A Doc of one-letter names, in which each string is a sentence."""
    starts = [index == 0 for names in sentences for index in range(len(names) + 1)]
    doc = Doc(VOCAB, list(".".join(sentences) + "."), sent_starts=starts)
    return doc, [Span(doc, token.i, token.i + 1, "ENT") for token in doc if token.text != "."]


def salient_pairs(sentences, n_salient=1):
    doc, mentions = doc_of_names(sentences)
    nearby = nearby_pairs(doc, mentions, Schema(), 0, 30)
    return Pairs.from_candidates([doc], [with_salient_pairs(doc, nearby, Schema(), n_salient)])


@given(st.lists(st.text("ABCDE", min_size=1, max_size=4), min_size=2, max_size=8))
def test_the_first_entity_is_paired_with_every_other_and_none_with_itself(sentences):
    pairs = salient_pairs(sentences)
    named = {frozenset(span.text for span in pairs.spans(row)) for row in range(len(pairs))}
    first, others = sentences[0][0], set("".join(sentences)) - {sentences[0][0]}
    assert named >= {frozenset((first, other)) for other in others}
    assert named >= {frozenset(two) for each in sentences for two in combinations(set(each), 2)}
    assert all(len(names) == 2 for names in named)
    assert (pairs.ends[:, 0] < pairs.ends[:, 1]).all()


def test_an_entity_stops_being_salient_long_after_its_last_mention():
    others = [chr(ord("B") + number) for number in range(MAX_SENTENCES_BACK + 3)]
    assert len(salient_pairs(["A", *others], n_salient=0)) == MAX_SENTENCES_BACK


def test_a_pool_is_the_weighted_mean_of_its_pairs_in_each_direction():
    pairs = salient_pairs(["AB", "BCA"], n_salient=0)
    pools = Pools(pairs, is_parsed=False)

    def describe(rows):  # which mention is the first argument
        dense = np.eye(5, dtype=np.float32)[rows.ends[:, 0]]
        return Vectors(dense, csr_array((len(rows), 0), dtype=np.float32))

    rows = [pairs.ends.tolist().index(ends) for ends in ([0, 1], [2, 4])]
    near, far = np.exp(-pooling.DECAY * pools.distances[rows])
    expected = np.array([[near, 0, 0, 0, far], [0, near, far, 0, 0]]) / np.hypot(near, far)
    assert len(pools) == 3 and pools.closest[pools.pool_of[rows]].tolist() == rows[:1] * 2
    np.testing.assert_allclose(pools.vectors(pairs[rows[:1]], describe).dense, expected, 1e-6)
    forward = np.tile([1, 0], (len(pairs), 1))
    assert pools.aligned(forward, np.array([1, 0]))[rows].tolist() == [[1, 0], [0, 1]]


def test_the_screen_keeps_the_kind_of_pair_that_was_related(blank):
    marked = "[Mira|PERSON] joined [Quillon|ORG] , but [Oren|PERSON] saw [Oslo|GPE] and [Hexal|ORG]"
    blank.add_pipe("relation_candidates")
    docs = [blank(doc_of(blank, linked_record(marked))) for _ in range(60)]
    pools = Pools(Pairs.of(docs), is_parsed=False)
    names = [[span.text for span in pools.closest_pairs.spans(row)] for row in range(len(pools))]
    is_related = np.array([each == ["Mira", "Quillon"] for each in names])
    screen = Screen.fit(pools, is_related, np.ones(len(pools), bool))
    assert screen.type_pairs == [["ORG", "PERSON"], ["PERSON", "ORG"]]
    assert screen.passes(pools).tolist() == is_related.tolist()
