"""Records whose labels are `facts` between entities."""

import json

import pytest
import spacy

import spacy_relx
from spacy_relx import Relation, RelxError, RelxWarning
from spacy_relx.doc import storage
from spacy_relx.formats.docs import DocItem, doc_to_data, record_to_doc, with_predictions
from spacy_relx.formats.pieces import in_pieces
from spacy_relx.formats.record import Record
from spacy_relx.formats.sources import Reader
from tests.formats.samples import triples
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


@pytest.mark.parametrize("spelling", ["Café\nQuillon", "Café\xa0Quillon", "Cafe\u0301 Quillon"])
@pytest.mark.parametrize("is_typed", [True, False])
def test_a_name_need_not_have_the_same_spaces_and_accents(spelling, is_typed):
    data = record(f"[Mira Voss|PERSON] founded [{spelling}|ORG].")
    data["facts"] = [fact(tail="Café Quillon" if is_typed else spelling)]
    [found] = storage.get_facts(record_to_doc(NLP, Record(data)))
    assert (found.tail.text, storage.full_name(found.tail)) == (spelling, "Café Quillon")


def test_no_facts_is_a_label():
    assert Record(with_facts()).is_labeled
    assert storage.get_facts(record_to_doc(NLP, Record(with_facts()))) == ()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (with_facts(fact(tail="Quilon")), "Fact 0 names the entity 'Quilon'.* mean 'Quillon'"),
        (with_facts(fact(), fact(head="Voss")), "Fact 1 names .* mean 'Mira Voss'"),
        (with_facts(fact(tail="Brantex")), "which the record lacks. A name is"),
        (with_facts(fact(), spans=[]), "which the record lacks"),
        (with_facts({**fact(), "symmetric": "yes"}), '"symmetric" must be true or false'),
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


@pytest.mark.parametrize(
    "data",
    [
        {"text": "Voss founded Quillon.", "facts": [fact()]},
        with_facts({"head": "Mira Voss", "relation": "founded", "tail": "Quillon"}),
    ],
)
def test_what_only_resembles_labels_passes_through_with_a_warning(data):
    reader = Reader()
    with pytest.warns(RelxWarning, match="only pass through"):
        [read] = reader.read([data])
    assert (read.is_labeled, read.unlabeled().data) == (False, data)
    assert reader.skipped.places == {'"facts" that are not read as labels': ["item 0"]}


def test_predictions_replace_the_facts():
    gold = Record(with_facts(fact()))
    written = with_predictions(gold, record_to_doc(NLP, gold.unlabeled())).data
    assert ("facts" in written, written["relations"]) == (False, [])


def test_facts_can_be_assigned_to_a_doc():
    doc = NLP("Voss founded Quillon.")
    assert doc._.relx_facts is None
    doc._.relx_facts = [Relation(doc[:1], doc[2:3], "founded")]
    assert DocItem(doc, "", 0, True).to_record(None).facts == [fact("Voss")]
    with pytest.raises(RelxError, match="takes a list"):
        doc._.relx_facts = [fact()]


def test_two_entities_of_one_mention(tmp_path):
    data = with_facts(fact(tail="Brantex"), fact("Brantex", "owns"), fact(tail="Norway"))
    oslo, quillon = data["spans"][1::2]
    data["spans"] += [quillon | {"entity": "Brantex"}, oslo | {"entity": "Norway"}]
    data["spans"].append({"start": 16, "end": 24, "entity": "Norway"})
    facts = storage.get_facts(record_to_doc(NLP, Record(data)))
    assert {storage.full_name(each.tail) for each in facts} == {"Quillon", "Norway"}
    skipped = spacy_relx.convert([data], output=tmp_path / "a.spacy").skipped
    assert skipped == {"further entities of one mention, which the format cannot hold": 2}


def test_a_docbin_keeps_facts_beside_relations(tmp_path):
    facts = [fact(label="likes", tail="Oslo") | {"symmetric": True}, fact(label=None)]
    relations = [{"head": 3, "tail": 1, "label": "based_in"}]
    records = [with_facts(*facts, relations=relations, partial=True), with_facts()]
    there = spacy_relx.convert(records, output=tmp_path / "a.spacy")
    spacy_relx.convert(tmp_path / "a.spacy", output=tmp_path / "a.jsonl")
    both, empty = Reader().read(tmp_path / "a.jsonl")
    assert (there.n_relations, there.n_facts, there.n_unrelated, there.skipped) == (1, 1, 1, {})
    assert (both.facts, both.labels, both.data["partial"]) == (facts, ["based_in", "likes"], True)
    assert both.names == Record(records[0]).names
    assert (empty.facts, empty.has("relations")) == ([], False)


@pytest.mark.parametrize("to", ["prodigy", "label-studio", "doccano", "brat"])
def test_a_tool_gets_each_fact_between_the_nearest_mentions(tmp_path, to):
    path = tmp_path / ("folder" if to == "brat" else "tasks.json")
    with pytest.warns(RelxWarning, match="nearest two mentions"):
        result = spacy_relx.convert(
            [with_facts(fact(), id="a"), with_facts(id="b")], output=path, to=to
        )
    stated, empty = Reader().read(path)
    assert triples(stated) == [("Voss", "founded", "Quillon")]
    assert stated.data.get("partial") or any('"partial"' in cause for cause in result.skipped)
    assert (empty.is_labeled, empty.labels, empty.has("partial")) == (True, [], False)


def test_a_piece_gets_the_facts_whose_entities_it_mentions():
    marked = "[Ada|P] met [Eve|P].\n\n[Eve|P] met [Tom|P].\n\n[Ada|P] met [Eve|P]."
    first, second = fact("Ada", "met", "Eve"), fact("Eve", "met", "Tom")
    whole = Record(record(marked, facts=[first, second, fact("Ada", "met", "Tom")]), "line 3")
    with pytest.warns(RelxWarning, match="line 3: .* 3 pieces. Not used: 1 fact "):
        assert [piece.facts for piece in in_pieces([whole], 20)] == [[first], [second], [first]]
