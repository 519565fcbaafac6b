import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relx import RelxError
from spacy_relx.formats.pieces import joined, pieces_of
from spacy_relx.formats.record import Record
from tests.helpers import record


@given(
    st.lists(st.sampled_from(["\n\n", "\n", " ", " It rained. "]), max_size=12), st.integers(40, 90)
)
def test_pieces_keep_every_relation_whole_and_join_again(gaps, limit):
    marked = "".join(f"[🙂 Ada|P] met\n\n[Eve|P].{gap}" for gap in gaps)
    whole = Record(record(marked, *(f"{2 * n} met {2 * n + 1}" for n in range(len(gaps)))))
    pieces = pieces_of(whole, limit)
    assert "".join(piece.text for piece in pieces) == whole.text
    assert all(len(p.text) <= limit and whole.text.startswith(p.text, p.offset) for p in pieces)
    assert joined(whole, pieces).data == whole.data


def test_a_paragraph_is_cut_rather_than_a_sentence():
    pieces = pieces_of(Record({"text": "One.\n\nTwo. Three. Four."}), 20)
    assert [piece.text for piece in pieces] == ["One.\n\n", "Two. Three. Four."]


def test_a_text_with_no_place_to_cut_is_refused():
    with pytest.raises(RelxError, match=r"line 3.*cannot be cut"):
        pieces_of(Record({"text": "x" * 50}, "line 3"), 20)
