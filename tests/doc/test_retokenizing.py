"""Mentions and relations keep their words when tokens are merged or split."""

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_relx import RelxWarning
from spacy_relx.doc.retokenizing import anchor_groups
from tests.helpers import doc_of, record, triples

VOCAB = spacy.blank("en").vocab
RANGES = st.tuples(st.integers(0, 8), st.integers(1, 3)).map(lambda r: (r[0], r[0] + r[1]))


def merge(doc, start, end):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start:end])


@given(st.lists(RANGES, max_size=4), RANGES, st.booleans(), st.booleans())
def test_a_group_covers_its_characters_and_can_be_saved(spans, merged, splits, is_late):
    doc = Doc(VOCAB, [f"w{n}" for n in range(12)], [True] * 12)
    doc.spans["own"] = [doc[start:end] for start, end in spans]
    places = [(span.start_char, span.end_char) for span in doc.spans["own"]]
    anchor_groups(doc, [] if is_late else ["own"])
    merge(doc, *merged)
    if splits:
        with doc.retokenize() as retokenizer:
            retokenizer.split(doc[0], ["w", doc[0].text[1:]], [(doc[0], 0), (doc[0], 0)])
    anchor_groups(doc, ["own"])
    expected = [doc.char_span(*place, alignment_mode="expand").text for place in places]
    [binned] = DocBin(docs=[doc]).get_docs(VOCAB)
    for each in (doc, doc.copy(), Doc(VOCAB).from_bytes(doc.to_bytes()), binned):
        assert [span.text for span in each.spans["own"]] == expected


def test_an_argument_inside_a_merged_token_keeps_its_name(blank):
    doc = doc_of(blank, record("[Mira|P] runs [Quillon|O]'s lab", "0 works_for 1"))
    merge(doc, 2, 5)
    [relation] = doc._.relations
    assert (relation.tail.text, relation.tail._.relx_entity) == ("Quillon's lab", "Quillon")


def test_one_token_never_stands_for_two_mentions(blank):
    marked = "[Quillon|O] chief [Mira|P] left [Oslo|G]"
    doc = doc_of(blank, record(marked, "0 based_in 2", "1 born_in 2", "1 works_for 0"))
    merge(doc, 0, 3)
    with pytest.warns(RelxWarning, match="merged into one token"):
        assert triples(doc) == {("Quillon chief Mira", "based_in", "Oslo")}
    assert doc[:1]._.relx_entity == "Quillon"
