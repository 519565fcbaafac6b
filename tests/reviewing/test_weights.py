"""The `weight` of a relation in records, by which the weak labels of a review reach `train`."""

import pytest

import spacy_relx
from spacy_relx.errors import InputError
from spacy_relx.formats.docs import doc_to_data
from spacy_relx.formats.record import Record
from tests.helpers import doc_of, record


def weighted(**fields):
    data = record("[Mira|PERSON] joined [Quillon|ORG].", "0 works_for 1")
    return {**data, "relations": [{**data["relations"][0], **fields}]}


@pytest.mark.parametrize("fields", [{"weight": 0.5}, {}])
def test_a_weight_survives_a_doc(blank, fields):
    doc = doc_of(blank, weighted(**fields))
    assert doc._.relations[0].weight == fields.get("weight", 1)
    (relation,) = doc_to_data(doc, None)["relations"]
    assert relation.get("weight") == fields.get("weight")


@pytest.mark.parametrize("weight", [0, -1, 1.5, "0.5", float("nan")])
def test_a_weight_is_above_0_and_at_most_1(weight):
    with pytest.raises(
        InputError, match=r'"weight" must be (greater than 0|less than or equal to 1|a valid n)'
    ):
        Record(weighted(weight=weight))


def test_a_docbin_holds_a_weight(tmp_path):
    conversion = spacy_relx.convert([weighted(weight=0.5)], output=tmp_path / "a.spacy")
    assert not conversion.skipped
