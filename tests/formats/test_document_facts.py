"""Records whose labels are `facts` between entities."""

import json

import pytest
import spacy

from spacy_relx import RelxError
from spacy_relx.doc import storage
from spacy_relx.formats.docs import DocItem, doc_to_data, record_to_doc, with_predictions
from spacy_relx.formats.record import Record
from spacy_relx.formats.sources import Reader
from tests.helpers import record

NLP = spacy.blank("en")
TEXT = "[Mira Voss|PERSON] is an engineer. In [Oslo|GPE], [Voss|PERSON] founded [Quillon|ORG]."


def fact(head="Mira Voss", label="founded", tail="Quillon"):
    return {"head": head, "label": label, "tail": tail}


def with_facts(*facts, **fields):
    data = record(TEXT)
    data.pop("relations", None)
    data["spans"][2]["entity"] = "Mira Voss"
    return {**data, "facts": list(facts), **fields}


def test_a_fact_links_the_first_mentions_of_its_entities():
    data = with_facts(fact())
    data["spans"].reverse()
    doc = record_to_doc(NLP, Record(data))
    [found] = storage.get_facts(doc)
    assert (found.head.text, found.label, found.tail.text) == ("Mira Voss", "founded", "Quillon")
    assert storage.is_labeled(doc)
    assert doc._.relations == ()
    assert Record(data).labels == DocItem(doc, "", 0, True).labels == ["founded"]
    back = doc_to_data(doc, doc.spans["relx_given"])
    assert (back["facts"], "relations" in back) == ([fact()], False)
    storage.clear_relations(doc)
    assert (storage.get_facts(doc), storage.is_labeled(doc)) == (None, False)


def test_no_facts_is_a_label():
    assert Record(with_facts()).is_labeled
    assert storage.get_facts(record_to_doc(NLP, Record(with_facts()))) == ()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (with_facts(fact(tail="Quilon")), "Fact 0 names the entity 'Quilon'.* mean 'Quillon'"),
        (with_facts(fact(), fact(head="Voss")), "Fact 1 names .* mean 'Mira Voss'"),
        (with_facts(fact(tail="Brantex")), "which the record lacks. A name is"),
        (with_facts(fact(), spans=None), "has no spans"),
        (with_facts(fact(head=0)), '"head" must be the name of an entity, not 0'),
        (with_facts(fact(label=7)), '"label" must be a name'),
        (with_facts(fact(), {"head": "Oslo"}), 'Fact 1 needs "head", "tail" and "label"'),
    ],
)
def test_a_bad_fact_is_named_with_its_file_and_line(tmp_path, data, cause):
    path = tmp_path / "data.jsonl"
    path.write_text(f"{json.dumps(with_facts(fact()))}\n{json.dumps(data)}\n")
    with pytest.raises(RelxError, match=rf"data\.jsonl, line 2: .*{cause}"):
        list(Reader().read(path))


def test_a_fact_about_one_entity_is_counted_and_no_relation_is_null():
    reader = Reader()
    [read] = reader.read([with_facts(fact(tail="Mira Voss"), fact(label="no_relation"))])
    assert read.facts == [fact(label=None)]
    assert reader.skipped.total() == 1


@pytest.mark.parametrize("own", ["three", 3, ["Voss is 40"], [{"claim": "x"}], {"head": "x"}])
def test_other_data_under_the_same_key_passes_through(own):
    read = Record(with_facts(facts=own))
    assert not read.is_labeled
    assert with_predictions(read, record_to_doc(NLP, read.unlabeled())).data["facts"] == own
