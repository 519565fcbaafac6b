import json

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_relx import Relation, RelxError
from spacy_relx.doc import storage
from tests.helpers import doc_of, record, triples

NLP = spacy.blank("en")
TEXT = "[Mira Voss|PERSON] joined [Quillon|ORG]. [Oren|PERSON] left [Brantex|ORG]."
JOINED, LEFT = ("Mira Voss", "joined", "Quillon"), ("Oren", "left", "Brantex")


@pytest.fixture
def doc():
    return doc_of(NLP, record(TEXT, "0 joined 1", "2 left 3"))


def through_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(Vocab()))


ROUND_TRIPS = {
    "bytes": lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
    "docbin": through_docbin,
    "copy": Doc.copy,
    "as_doc": lambda doc: doc[:].as_doc(copy_user_data=True),
}


@st.composite
def docs_with_relations(draw):
    words = draw(
        st.lists(st.sampled_from(["Ada", "Eve", "é🙂", "of", "東京"]), min_size=2, max_size=9)
    )
    doc = Doc(NLP.vocab, words=words)
    bounds = st.lists(st.integers(0, len(words)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = st.builds(
        lambda ends, label: Span(doc, *ends, label), bounds, st.sampled_from(["", "A"])
    )
    labels = st.sampled_from(["r", "s", None])
    doc._.relations = draw(st.lists(st.builds(Relation, spans, spans, labels), max_size=4))
    return doc


def placed(doc, shift=0):
    return [
        (
            r.head.start + shift,
            r.head.end + shift,
            r.tail.start + shift,
            r.tail.end + shift,
            r.label,
        )
        for r in doc._.relations
    ]


def test_a_relation_keeps_all_its_fields(doc):
    head, tail = Span(doc, 0, 2, "PERSON", kb_id="Q1"), Span(doc, 3, 4, "ORG")
    relation = Relation(tail, head, "employs", 0.5, "me", "negated")
    doc._.relations = [relation]
    assert doc._.relations == (relation,)
    assert doc._.relations[0].tail.kb_id_ == "Q1"
    assert relation.span.text == "Mira Voss joined Quillon"


def test_appending_fails_loudly(doc):
    with pytest.raises(AttributeError):
        doc._.relations.append(doc._.relations[0])


def test_a_span_of_another_doc_is_refused_and_nothing_is_lost(doc):
    other = NLP("Ada met Eve")
    with pytest.raises(RelxError, match="not a span of this Doc"):
        doc._.relations = [Relation(other[:1], other[2:], "met")]
    with pytest.raises(RelxError, match="non-empty Span"):
        Relation(doc[:0], doc[2:], "met")
    assert triples(doc) == {JOINED, LEFT}


@pytest.mark.parametrize("trip", ROUND_TRIPS)
@given(doc=docs_with_relations())
def test_round_trips(trip, doc):
    assert ROUND_TRIPS[trip](doc)._.relx_json == doc._.relx_json


@pytest.mark.parametrize("trip", ROUND_TRIPS)
def test_a_doc_holds_all_that_a_record_says(trip):
    data = record(TEXT, "0 - 1", pairs=[[1, 0]], partial=True, id="n1")
    doc = ROUND_TRIPS[trip](doc_of(NLP, data))
    assert [(head.text, tail.text) for head, tail in doc._.relx_pairs] == [("Quillon", "Mira Voss")]
    assert (doc._.relx_partial, doc._.relx_id, doc._.relations[0].label) == (True, "n1", None)
    assert storage.is_labeled(ROUND_TRIPS[trip](doc_of(NLP, record(TEXT))))
    assert not storage.is_labeled(ROUND_TRIPS[trip](NLP("Nothing here.")))


@pytest.mark.filterwarnings("error")
@given(first=docs_with_relations(), second=docs_with_relations())
def test_joining_shifts_relations(first, second):
    assert placed(Doc.from_docs([first, second])) == placed(first) + placed(second, len(first))


@given(doc=docs_with_relations(), data=st.data())
def test_slicing_keeps_just_the_relations_inside(doc, data):
    start = data.draw(st.integers(0, len(doc) - 1))
    end = data.draw(st.integers(start + 1, len(doc)))
    inside = [row for row in placed(doc) if start <= min(row[:4]) and max(row[:4]) <= end]
    assert placed(doc[start:end].as_doc(copy_user_data=True), start) == inside


def test_a_sliced_off_relation_does_not_land_on_other_text():
    doc = doc_of(NLP, record("Now . [Ada|] met [Bob|]", "0 met 1"))
    joined = Doc.from_docs([doc[:2].as_doc(copy_user_data=True), NLP("Eve met Bob")])
    assert joined._.relations == ()


def test_retokenizing(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
    assert triples(doc) == {JOINED, LEFT}
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[4:6])  # "Oren left", across an argument's edge
    assert triples(doc) == {JOINED, ("Oren left", "left", "Brantex")}
    assert doc._.relations[1].head._.relx_entity == "Oren"


def test_json(doc):
    exported = json.loads(json.dumps(doc.to_json(underscore=["relx_json"])))["_"]["relx_json"]
    assert exported[0]["tail"] == {"start": 17, "end": 24, "label": "ORG"}
