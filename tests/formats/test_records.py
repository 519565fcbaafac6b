import json

import pytest
import spacy
from hypothesis import assume, given
from hypothesis import strategies as st

from spacy_relx import RelxError
from spacy_relx.formats.docs import doc_to_data, record_to_doc, with_predictions
from spacy_relx.formats.record import Record
from spacy_relx.formats.sources import Reader
from tests.helpers import record

NLP = spacy.blank("en")
GOOD = record("[Mira|PERSON] joined [Quillon|ORG].", "0 works_for 1")


def changed(**fields):
    return json.dumps({**GOOD, **fields})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut off', "Broken JSON"),
        ("[1, 2]", "A record is an object"),
        ('{"body": "x"}', 'no "text"'),
        ('{"text": "\\ud83d"}', "surrogate"),
        (changed(text=7), "must be a string"),
        (json.dumps({"text": "x", "Relations": []}), "must be spelled 'relations'"),
        (changed(spans=[{"start": 3, "end": 3}]), r"Span 0 \(3 to 3\) is empty"),
        (changed(spans=[{"start": 4, "end": 5}]), "is empty"),
        (changed(spans=[{"start": 4, "end": 0}]), "is reversed"),
        (changed(spans=[{"start": 4, "end": 99}]), "outside the text, which has 20"),
        (changed(spans=[{"start": -2, "end": 1}]), "outside the text"),
        (changed(spans=[{"start": "0", "end": 4}]), "whole numbers"),
        (changed(relations=[{"head": 0, "tail": 2, "label": "r"}]), "Relation 0 names no span"),
        (changed(relations=[{"head": 0, "tail": -1, "label": "r"}]), "names no span"),
        (changed(relations=[{"head": 0, "tail": 1}]), 'needs "head", "tail" and "label"'),
        (changed(pairs=[[0, 5]]), "Pair 0 names no span"),
        (changed(partial="no"), "true or false"),
    ],
)
def test_a_bad_record_is_named_with_its_file_line_and_cause(tmp_path, line, cause):
    path = tmp_path / "data.jsonl"
    path.write_text(f"{json.dumps(GOOD)}\n\n{line}\n")
    with pytest.raises(RelxError, match=rf"data\.jsonl, line 3: .*{cause}"):
        list(Reader().read(path))


@given(text=st.text("ab .,'\n\r🙂é-", min_size=2, max_size=25), data=st.data())
def test_any_offsets_survive_and_the_text_is_never_altered(text, data):
    bounds = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    places = data.draw(st.lists(bounds, min_size=2, max_size=2, unique_by=tuple))
    assume(all(text[start:end] == text[start:end].strip() for start, end in places))
    spans = [{"start": start, "end": end, "label": "X"} for start, end in places]
    given_ = Record(
        {"text": text, "spans": spans, "relations": [{"head": 1, "tail": 0, "label": "r"}]}
    )
    doc = record_to_doc(NLP, given_)
    back = doc_to_data(doc, doc.spans["relx_given"])
    assert (back["text"], back["spans"]) == (text, spans)
    assert [(r["head"], r["tail"]) for r in back["relations"]] == [(1, 0)]


def test_output_keeps_the_given_spans_and_other_keys():
    data = record("[Mira |P]joined [Quillon|O]Labs", "0 r 1", note={"a": 1})
    data["spans"][0]["entity"] = "Mira Voss"
    written = with_predictions(Record(data), record_to_doc(NLP, Record(data))).data
    assert {**written, "relations": None} == {**data, "relations": None}
    assert written["relations"] == [
        {"head": 0, "tail": 1, "label": "r", "score": 1, "source": None, "modality": "asserted"}
        | {"sentence": [0, 23]}
    ]
