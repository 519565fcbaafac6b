import sys
from itertools import combinations
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from spacy.lang.en import English
from spacy.tokens import Doc, Span

from spacy_relx import Relation, RelxError
from spacy_relx.doc import storage
from spacy_relx.viz.arcs import render
from tests.helpers import FIRMS, PEOPLE, doc_of, linked_record, record

VOCAB = English().vocab
TEXTS = ".relx-label text, .relx-words text, .relx-mention text"


def parts(docs, kind, tag="text", **options):
    root = ElementTree.fromstring(render(docs, format="svg", **options))
    return root.findall(f".//*[@class='relx-{kind}']/{{*}}{tag}")


def texts(docs, kind, tag="text", **options):
    return [part.text for part in parts(docs, kind, tag, **options)]


@pytest.fixture
def doc(blank):
    marked = "[Mira|PERSON] joined [Quillon|ORG] in [Oslo|GPE]. [She|PERSON] left [Brantex|ORG]."
    return doc_of(blank, record(marked, "0 works_for 1", "0 - 2", "3 left 4"))


def test_mentions_and_relations_are_drawn_but_not_unrelated_pairs(doc):
    storage.set_entity(doc[6:7], "Mira Voss")
    assert sorted(texts(doc, "label")) == ["left", "works_for"]
    assert sorted(texts(doc, "mention")) == ["GPE", "ORG", "ORG", "PERSON", "PERSON · Mira Voss"]
    assert texts(doc, "words") == [token.text for token in doc]


def test_a_span_shows_what_lies_within_it(doc):
    assert texts(doc[6:], "label") == ["left"]
    assert texts(doc[1:5], "label") == []
    assert texts((span for span in (doc[6:], doc[:6])), "label") == ["left", "works_for"]


def test_a_relation_is_drawn_alone_in_the_sentences_that_it_cites(blank):
    marked = "[Mira|P] met [Oren|P]. It rained in [Oslo|G]. [She=Mira|P] left [Brantex|O]."
    _, left = doc_of(blank, linked_record(marked, "0 met 1", "3 left 4"))._.relations
    assert " ".join(texts(left, "words")) == "Mira met Oren . […] She left Brantex ."
    assert texts(left, "label") == ["left"]
    assert sorted(texts([left], "mention")) == ["O", "P", "P", "P · Mira"]


def test_mentions_are_the_candidates_else_the_given_else_the_entities(blank):
    doc = blank("Mira joined Quillon")
    doc.ents = [Span(doc, 0, 1, "ENTITY")]
    assert texts(doc, "mention") == ["ENTITY"]
    for key in ("relx_given", "relx_mentions"):
        doc.spans[key] = [Span(doc, 0, 1, key)]
        assert texts(doc, "mention") == [key]


def test_the_arrow_points_at_the_tail_or_both_ways(doc):
    doc._.relations = [Relation(doc[2:3], doc[0:1], "employs", 0.875, "ruler")]
    (arrow,), mira = parts(doc, "arc", "polygon"), parts(doc, "words")[0]
    assert float(arrow.get("points").split(",")[0]) == pytest.approx(float(mira.get("x")), abs=1)
    assert "score: 0.88\nsource: ruler" in texts(doc, "label", "title")[0]
    doc._.relations = [Relation(doc[2:3], doc[0:1], "knows", symmetric=True)]
    assert len(parts(doc, "arc", "polygon")) == 2


def test_each_modality_has_its_own_line_and_label(doc):
    kinds = ["asserted", "negated", "uncertain", "former"]
    doc._.relations = [Relation(doc[0:1], doc[2:3], "r", modality=kind) for kind in kinds]
    assert set(texts(doc, "label")) == {"r", "r (negated)", "r (uncertain)", "r (former)"}
    assert len({path.get("stroke-dasharray") for path in parts(doc, "arc", "path")}) == 4


def test_an_arc_across_lines_names_its_other_end(blank):
    doc = doc_of(blank, record(f"[Mira|PERSON] {'really ' * 60}joined [Quillon|ORG].", "0 r 1"))
    assert texts(doc, "label") == ["r → Quillon", "Mira → r"]


def test_hebrew_runs_from_the_right(visit, blank, tmp_path):
    render(blank("מירה הצטרפה לחברה"), output=tmp_path / "arcs.svg")
    words = visit(tmp_path / "arcs.svg").locator(".relx-words text").all()
    assert words[0].bounding_box()["x"] > words[2].bounding_box()["x"]


@pytest.mark.parametrize("width", [300, 900])
def test_nothing_collides_in_a_crowded_text(visit, misplaced, blank, tmp_path, width):
    names = [*PEOPLE, "王小明 🎉", "x" * 150, "a", *FIRMS]
    doc = doc_of(blank, record(" and then ".join(f"[{name}|NAME]" for name in names)))
    spans = [*doc.spans["relx_given"], Span(doc, 0, 5, "OUTER"), Span(doc, 4, 9, "CROSSING")]
    doc._.relations = [
        Relation(head, tail, "a_rather_long_label" * (1 + index % 3), modality="uncertain")
        for index, (head, tail) in enumerate(combinations(spans, 2))
        if index % 4 == 0 or tail.start - head.end == 2
    ]
    render(doc, output=tmp_path / "arcs.html", width=width)
    page = visit(tmp_path / "arcs.html")
    assert misplaced(page, TEXTS) == []
    assert width < 900 or page.locator("svg").bounding_box()["width"] <= width


@given(st.lists(st.text(min_size=1), max_size=8), st.text(min_size=1), st.data())
def test_any_text_gives_well_formed_xml(words, label, data):
    doc = Doc(VOCAB, words=words)
    if words:
        bounds = st.lists(st.integers(0, len(doc)), min_size=2, max_size=2, unique=True)
        head, tail = (Span(doc, *sorted(data.draw(bounds)), label) for _ in range(2))
        doc._.relations = [Relation(head, tail, label, source=label)]
    assert bool(parts(doc, "arc", "path", width=300)) == bool(words)


def test_text_stays_text(visit, tmp_path):
    name = '</svg><script>throw 1</script><!-- "'
    doc = Doc(VOCAB, words=[name, "b"])
    doc._.relations = [Relation(Span(doc, 0, 1, name), doc[1:], name, source=name)]
    render(doc, output=tmp_path / "arcs.html")
    page = visit(tmp_path / "arcs.html")
    expect(page.locator(".relx-label text")).to_have_text(name)
    expect(page.locator("script, style, [id]")).to_have_count(0)


def test_a_notebook_shows_it_once(doc, monkeypatch):
    assert render(doc)._repr_html_() == render(doc, jupyter=False)
    assert type(render(doc, jupyter=False)) is str
    shown = []
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=shown.append))
    assert not hasattr(render(doc, jupyter=True), "_repr_html_")
    assert shown == [render(doc)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"docs": "Mira left."}, "not a str"),
        ({"docs": None}, "not a NoneType"),
        ({"format": "png"}, "Unknown format"),
        ({"output": "arcs.png"}, "ends in .html or .svg"),
        ({"width": "100%"}, "300 or more"),
        ({"jupyter": True}, "needs a notebook"),
    ],
)
def test_bad_arguments(arguments, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "IPython.display", None)
    with pytest.raises(RelxError, match=message):
        render(**{"docs": [], **arguments})
