import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relx.doc.layout import blocks
from spacy_relx.doc.marks import marks
from spacy_relx.doc.sentences import sentence_offsets, sentence_starts

PROSE = (
    "After a year of talks with the owners and with their two lenders, Halden Bank acquired "
    "Quillon Labs. The chemist and former teacher Janet Cole, who is 45. She founded Norvik "
    "Systems - a maker of pumps - with Tom Keller and Anna Berg in Denver."
)


def texts(text, ranges):
    return [" ".join(text[start:end].split()) for start, end in ranges]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Halden Bank\nNorvik bought Quillon.", "Halden Bank|Norvik bought Quillon."),
        ("Ada runs Quillon\r\nEve runs Norvik\r\n", "Ada runs Quillon|Eve runs Norvik"),
        ("Ada runs Quillon\neBay bought Norvik", "Ada runs Quillon|eBay bought Norvik"),
        ("aspirin causes ulcers\ncodeine causes rash", "aspirin causes ulcers|codeine causes rash"),
        ("Deals:\n- Ada left\n- Eve came", "Deals:|Ada left|Eve came"),
        ("1. Ada left\n2) Eve came\n(iii) Oren ran", "Ada left|Eve came|Oren ran"),
        ("•Ada left\n  ◦ [x] Eve came", "Ada left|Eve came"),
        ("* Ada founded Quillon\n  Labs\n* Eve came", "Ada founded Quillon Labs|Eve came"),
        ("# Deals\nof note", "Deals|of note"),
        ("Deals\n=====\nAda left.", "Deals|Ada left."),
        ("Ada\tQuillon Labs    Oslo", "Ada|Quillon Labs|Oslo"),
        ("| Ada | Oslo |\n|---|---|\n| Eve | Lund |", "Ada|Oslo|Eve|Lund"),
        ("Ada was born in\nOslo.", "Ada was born in Oslo."),
        ("Ada left.  Eve came.", "Ada left. Eve came."),
        ("  Ada runs a firm\n  Eve runs one", "Ada runs a firm|Eve runs one"),
        ("Al ran\nBo ran\nCy ran\nDi runs\nEd ran.", "Al ran|Bo ran|Cy ran|Di runs|Ed ran."),
        (">5 million came.", ">5 million came."),
        (
            "Halden Bank Announces Record Results And New Plans For Norway\nNorvik bought Quillon.",
            "Halden Bank Announces Record Results And New Plans For Norway|Norvik bought Quillon.",
        ),
    ],
)
def test_blocks(text, expected):
    assert texts(text, blocks(text)) == expected.split("|")


@pytest.mark.parametrize("width", range(24, 121, 4))
def test_wrapped_prose_is_one_block(width):
    text = f"Deals\n{textwrap.fill(PROSE, width)}\n\nAda runs Quillon"
    assert texts(text, blocks(text)) == ["Deals", PROSE, "Ada runs Quillon"]


def test_lines_of_one_length_are_a_list_even_beside_wrapped_prose():
    lines = [f"{name} has worked at Quillon Labs and at Norvik Systems since May" for name in "AB"]
    text = "\n".join([textwrap.fill(PROSE, 64), "", *lines])
    assert texts(text, blocks(text)) == [PROSE, *lines]


@given(st.text("aB1 .\n\r\t-|>•", max_size=40))
def test_blocks_and_sentences_are_in_order_and_have_no_outer_space(text):
    for ranges in (blocks(text), sentence_offsets(text)):
        edges = [edge for pair in ranges for edge in pair]
        assert edges == sorted(edges)
        assert all(text[start:end] == text[start:end].strip() != "" for start, end in ranges)


@pytest.mark.parametrize(
    "mark",
    [
        *("[1]", "[12, 14–16]", "[a]", "[note 3]", "[citation needed]", "[who?]", "¹²", "†", "®"),
        *("(NYSE: NVK)", "(Nasdaq:NVK; TSX: NV)", "[LSE: NVK.L]", "(NVK.O)", "(NYSE NVK)"),
        *("✅", "👩‍🔬", "(Reuters)", "(AP/AFP)", "(Source: Quillon)", "(Reporting by Ada Voss)"),
        *("(Voss et al., 2019)", "(Voss and Hale 2019; Berg 2020)"),
    ],
)
def test_marks(mark):
    text = f"Norvik{mark} grew."
    assert [text[start:end] for start, end in marks(text)] == [mark]


@pytest.mark.parametrize(
    "text",
    [
        *("Ada (Quillon Labs)", "Ada (born 1950)", "Ada (March 2019)", "Norvik (NVK)", "[t]he"),
        *("12 km²", "benzo[a]pyrene", "Oslo (U.S.)", "Ada (Marx: a life)", "version 3.5 Beta"),
        *("Ada (CEO: Quillon)", "the Ph.D. (M.A.)"),
    ],
)
def test_what_belongs_to_the_sentence_is_no_mark(text):
    assert not list(marks(text))


@pytest.mark.parametrize(
    "marked",
    [
        "Brantex Holdings Inc. (BHI) acquired Quillon Labs. |It grew.",
        "It bought Brantex Inc. |The deal closed.",
        "Dr. J. Voss met Lt. Hale in the U.S. Senate. |They spoke.",
        "Ada left.[1] |Eve came.",
        "“Did Ada go?” he asked. |She did.",
    ],
)
def test_a_text_and_its_doc_have_the_same_sentences(marked, cleaning):
    text = marked.replace("|", "")
    assert texts(text, sentence_offsets(text)) == marked.split(" |")
    doc = cleaning(text)
    assert [doc[n].idx for n in sentence_starts(doc)] == [s for s, _ in sentence_offsets(text)]
