import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

from spacy_relx.mentions.punctuation import tidied
from tests.helpers import add_pipes

BLANK = spacy.blank("en")


def with_entity(nlp, marked):
    """The recognizer's guess is between the two bars."""
    before, name, after = marked.split("|")
    doc = nlp.make_doc(before + name + after)
    doc.ents = [doc.char_span(len(before), len(before + name), "ORG", alignment_mode="expand")]
    return doc


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("|NRG (Northern Rail Group|) grew.", ["NRG", "Northern Rail Group"]),
        ("|NRG (Northern Rail Group)| grew.", ["NRG", "Northern Rail Group"]),
        ("|Northern Rail Group (NRG|) grew.", ["Northern Rail Group", "NRG"]),
        ('|Northern Rail Group ("NRG|") grew.', ["Northern Rail Group", "NRG"]),
        ("|Tom Keller (Halden Bank|) left.", ["Tom Keller"]),
        ("|Quillon Labs [Oslo| branch] grew.", ["Quillon Labs"]),
        ("Rail (|Oslo) Halden Bank| grew.", ["Halden Bank"]),
        ("Keller (|Halden Bank)| left.", ["Halden Bank"]),
        ("|(Halden Bank)| grew.", ["Halden Bank"]),
        ("|“Halden Bank|” grew.", ["Halden Bank"]),
        ("|'Halden Bank|' grew.", ["Halden Bank"]),
        ('"We like |Halden Bank,"| he said.', ["Halden Bank"]),
        ("|• Halden Bank -| it grew.", ["Halden Bank"]),
        ("|Halden Bank:| it grew.", ["Halden Bank"]),
        ("|Hale &| others", ["Hale"]),
        ('|Oren "Red|" left.', ['Oren "Red"']),
        ("|--| Halden", []),
        ("|Quillon (UK) Ltd.| grew.", ["Quillon (UK) Ltd."]),
        ("|Quillon Holdings (UK)| grew.", ["Quillon Holdings (UK)"]),
        ("|Workers' Party| grew.", ["Workers' Party"]),
        ('|Toys "R" Us| grew.', ['Toys "R" Us']),
        ("|Yahoo!| grew.", ["Yahoo!"]),
        ("It rose |5%|.", ["5%"]),
        ("It cost |$5|.", ["$5"]),
    ],
)
def test_a_guessed_mention_is_repaired(marked, expected):
    assert [span.text for span in tidied(with_entity(BLANK, marked).ents)] == expected


@given(
    st.lists(st.tuples(st.sampled_from([*'()[]",-', "AB", "Ab", "Bc"]), st.booleans())), st.data()
)
def test_brackets_and_quotes_come_out_balanced(tokens, data):
    doc = Doc(BLANK.vocab, ["x", *(t for t, _ in tokens)], [True, *(s for _, s in tokens)])
    start = data.draw(st.integers(0, len(doc) - 1))
    for span in tidied([Span(doc, start, data.draw(st.integers(start + 1, len(doc))), "ORG")]):
        count = span.text.count
        assert (count("("), count("["), count('"') % 2) == (count(")"), count("]"), 0)
        assert not {span[0].text, span[-1].text} & {",", "-"}


def test_an_acronym_and_what_it_stands_for_get_one_name(blank):
    blank.add_pipe("mention_linker")
    add_pipes(blank)
    for acronym in ("NRG", "NORRG"):
        doc = blank(with_entity(blank, f"We like |{acronym} (Northern Rail Group|)."))
        assert [s._.relx_entity for s in doc.spans["relx_mentions"]] == ["Northern Rail Group"] * 2
