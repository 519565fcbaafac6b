"""Which sentences a relation cites, on a Doc, in a record, and in what is made from either."""

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Span

import spacy_relx
from spacy_relx import Relation
from spacy_relx.doc.citing import is_name
from spacy_relx.formats.citations import GAP
from spacy_relx.formats.docs import as_question, record_to_doc, with_predictions
from spacy_relx.formats.pieces import joined, pieces_of
from spacy_relx.formats.record import QUESTION, Record
from spacy_relx.formats.relation_table import relation_rows
from spacy_relx.inspection.examples import ExampleMaker, with_texts
from spacy_relx.viz.highlighting import marked_pieces
from tests.helpers import doc_of, linked_record

NLP = spacy.blank("en")


def quotations(data):
    """What the table of relations quotes, and the facts from a Doc and from both of its records."""
    record, doc = Record(data), doc_of(NLP, data)
    [row] = relation_rows(record, doc)
    sources = (doc, with_predictions(record, doc), data)
    facts = (fact for source in sources for fact in spacy_relx.facts([source]))
    return [row["sentence"], *(fact.citations[0].text for fact in facts)]


@pytest.mark.parametrize(
    ("marked", "relation", "quoted"),
    [
        ("Well. [Mira Voss|P] joined [Quillon|O]. Next.", "0 r 1", "Mira Voss joined Quillon."),
        (
            "[Blues|W] is an album. It sold well. Recorded in [Oslo|G], it won. Next.",
            "1 r 0",
            "Blues is an album. […] Recorded in Oslo, it won.",
        ),
        (
            "Well. [Blues|W] is an album.\n\nRecorded in [Oslo|G], it won.",
            "0 r 1",
            "Blues is an album. Recorded in Oslo, it won.",
        ),
        (
            "[Mira Voss|P] sang. [Voss=Mira Voss|P] ran. [She=Mira Voss|P] won. "
            "[She=Mira Voss|P] joined [Quillon|O]. [Mira Voss|P] left.",
            "3 r 4",
            "Voss ran. […] She joined Quillon.",
        ),
        (
            "[Mira Voss|P] sang. Well. [Voss=Mira Voss|P] joined [Quillon|O].",
            "1 r 2",
            "Voss joined Quillon.",
        ),
        (
            "[Mira Voss|P] sang. [Mira Voss|P] said [she=Mira Voss|P] joined [Quillon|O].",
            "2 r 3",
            "Mira Voss said she joined Quillon.",
        ),
        (
            "[Quillon|O] grew. Well. [Mira Voss|P] sang. Next. "
            "[She=Mira Voss|P] joined [the firm=Quillon|O].",
            "2 r 3",
            "Quillon grew. […] Mira Voss sang. […] She joined the firm.",
        ),
        (
            "[She=Mira Voss|P] joined [Quillon|O]. Well. [Mira Voss|P] is her name.",
            "0 r 1",
            "She joined Quillon. […] Mira Voss is her name.",
        ),
        ("Well. [She=Mira Voss|P] joined [Quillon|O].", "0 r 1", "She joined Quillon."),
    ],
)
def test_what_is_cited(marked, relation, quoted):
    assert quotations(linked_record(marked, relation)) == [quoted] * 4


@pytest.mark.parametrize(
    ("entity", "names", "others"),
    [
        ("Mira Voss", "Voss, Ms Voss, MIRA VOSS, Mi-\nra Voss", "she, She, I, Sie, the chemist"),
        ("University of Halden", "UoH Halden, U.H.", "the university, The University, it"),
        ("The Band", "Band, the Band", "they, the group"),
        ("He Jiankui", "Jiankui", "He, he"),
        ("arterial hypertension", "Arterial hypertension", "the disease, hypertension"),
        ("status epilepticus", "SE", "STE, IT"),
        ("cyclophosphamide", "CYCLOPHOSPHAMIDE", "CY, C"),
    ],
)
def test_which_mentions_are_names(entity, names, others):
    mentions = [*names.split(", "), *others.split(", ")]
    assert [each for each in mentions if is_name(each, entity)] == names.split(", ")


def test_a_relation_has_its_sentences():
    doc = NLP("Mira Voss met Oren. It rained. She joined Quillon.")
    she = Span(doc, 8, 9)
    she._.relx_entity = "Mira Voss"
    doc._.relations = [Relation(doc[0:2], doc[3:4], "met"), Relation(she, doc[10:11], "joined")]
    assert [[each.text for each in relation.sentences] for relation in doc._.relations] == [
        ["Mira Voss met Oren."],
        ["Mira Voss met Oren.", "She joined Quillon."],
    ]


def test_a_citation_mark_between_two_sentences_is_no_gap():
    text = "Blues is an album.[1] Recorded in Oslo, it won."
    spans = [{"start": 0, "end": 5}, {"start": 34, "end": 38}]
    sentences = {"sentence": [22, 47], "sentences": [[0, 18], [22, 47]]}
    relation = {"head": 0, "tail": 1, "label": "r", **sentences}
    [fact] = spacy_relx.facts([{"text": text, "spans": spans, "relations": [relation]}])
    assert fact.citations[0].text == text


@pytest.mark.parametrize("own", ["a note", 3, [1, "2"], [[0, 2], None], [-4, 900], {"a": 1}])
def test_sentence_keys_that_hold_something_else_are_ignored(own):
    data = linked_record("Well. [A|O] bought [B|O].", "0 r 1")
    data["relations"][0] |= {"sentence": own, "sentences": own}
    assert [fact.citations[0].text for fact in spacy_relx.facts([data])] == ["A bought B."]


def test_the_page_is_that_of_the_stating_sentence():
    marked = "[Blues|W] is an album. Well. Recorded in [Oslo|G], it won."
    data = linked_record(marked, "0 r 1", page_starts=[0, 19, 25])
    [row], [fact] = relation_rows(Record(data), doc_of(NLP, data)), spacy_relx.facts([data])
    assert row["page"] == fact.citations[0].page == 3
    assert [passage.page for passage in fact.citations[0].passages] == [1, 3]


def test_a_text_without_punctuation_is_quoted_around_each_mention():
    filler = "and so on " * 500
    marked = f"[Mira Voss|P] {filler}[she=Mira Voss|P] joined [Quillon|O] {filler}"
    [quoted] = set(quotations(linked_record(marked, "1 r 2")))
    naming, stating = quoted.split(GAP)
    assert naming.startswith("Mira Voss") and "she joined Quillon" in stating
    assert len(quoted) < 1600


def test_an_explanation_and_a_question_leave_out_the_sentences_between():
    data = linked_record("So [Blues|W] is an album. Well. Made in [Oslo|G], it won.", "1 r 0")
    [relation] = doc_of(NLP, data)._.relations
    [example] = with_texts([ExampleMaker()(relation.head, relation.tail)], [data])
    assert example.text == "Blues is an album. […] Made in Oslo"
    question = as_question(Record(data), relation.head, relation.tail).data[QUESTION]
    assert question == "So [Blues|0] is an album. […] Made in [Oslo|1] , it won."


#: Sentences, each with the name that it mentions or refers to, if any.
SENTENCES = {
    "Then [Zoë Hale|P] sang 🎉 well.": "Zoë Hale",
    "Then [she=Zoë Hale|P] left.": "she",
    "Then [Quillon|O] grew!": "Quillon",
    "So [the firm=Quillon|O]\nshrank.": "the firm",
    "It rained.": None,
}
NAMES = {"she": "Zoë Hale", "the firm": "Quillon"}
WORDS = {"head": ("Zoë Hale", "she"), "tail": ("Quillon", "the firm")}


@given(st.data())
def test_offsets_lead_back_to_the_cited_sentences(random):
    drawn = random.draw(st.lists(st.sampled_from(list(SENTENCES)), max_size=6))
    marked = [*random.draw(st.permutations(list(SENTENCES)[::2])), *drawn]
    space, words = random.draw(st.sampled_from([" ", "\n\n"])), [SENTENCES[s] for s in marked]
    head, tail = (
        random.draw(st.sampled_from([n for n, word in enumerate(words) if word in own]))
        for own in WORDS.values()
    )
    wanted = {head, tail}
    for number in (number for number in (head, tail) if words[number] in NAMES):
        wanted.add(max(n for n in range(number) if words[n] == NAMES[words[number]]))
    spans = [n for n, word in enumerate(words) if word]
    data = linked_record(space.join(marked), f"{spans.index(head)} r {spans.index(tail)}")
    plain = [linked_record(each)["text"] for each in marked]
    # A long first paragraph puts the relation in the second piece of the document.
    opening = "Hm, " * 100 + "so.\n\n"
    text = data["text"] = opening + data["text"]
    for span in data["spans"]:
        span.update(start=span["start"] + len(opening), end=span["end"] + len(opening))
    pieces = pieces_of(Record(data), len(opening) + 2)
    pieces = [with_predictions(piece, record_to_doc(NLP, piece)) for piece in pieces]
    written = joined(Record(data), pieces)

    [relation], [fact] = written.data["relations"], spacy_relx.facts([written])
    expected, [citation] = [plain[n] for n in sorted(wanted)], fact.citations
    assert [text[start:end] for start, end in relation["sentences"]] == expected
    assert [each.text for each in doc_of(NLP, data)._.relations[0].sentences] == expected
    last = max(head, tail)
    assert text[slice(*relation["sentence"])] == plain[last]
    first = min(head, tail) if wanted >= set(range(min(head, tail), last)) else last
    assert text[citation.start : citation.end] == citation.sentence
    assert citation.sentence == space.join(plain[first : last + 1])
    assert all(text[each.start : each.end] == each.text for each in citation.passages)
    assert citation.text.replace(GAP, " ").split() == " ".join(expected).split()
    assert citation.text.count(GAP) == sum(n - 1 not in wanted for n in wanted) - 1
    shown = marked_pieces(citation.quoted, citation.marks, 300)
    assert "".join(piece for piece, _ in shown) == citation.text
    assert [piece for piece, role in shown if role] == [words[n] for n in sorted(wanted)]
    assert all(piece in WORDS[role] for piece, role in shown if role)
