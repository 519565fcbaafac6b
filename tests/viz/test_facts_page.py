from itertools import count

import pytest
from playwright.sync_api import expect

import spacy_relx
from spacy_relx.aggregation.fact import Citation, Entity, Fact
from spacy_relx.viz import facts as facts_page
from spacy_relx.viz.facts import write_facts_page
from tests.helpers import linked_record


def fact(head, relation, tail, modality="asserted", support=1, against=0, **source):
    sentence = f"🎉 {head} {modality} {tail}."
    ends = [100 + n for n in (2, 2 + len(head), len(sentence) - 1 - len(tail), len(sentence) - 1)]
    citations = [Citation("n1", sentence, 100, 100 + len(sentence), *ends, 0.9, **source)] * support
    entities = Entity(0, head, "PERSON"), Entity(0, tail, "ORG")
    return Fact(
        entities[0], relation, entities[1], support, 0.9, modality, False, against, citations
    )


SOURCE = {"title": "News", "file": "a.pdf", "page": 3, "date": "2024", "url": "https://a.test/1"}
FACTS = [
    fact("Mira Voss", "works_for", "Quillon", support=3, against=1),
    fact("Zoë Hale", "founded", "Quillon", support=2, **SOURCE),
    fact("Mira Voss", "works_for", "Quillon", "negated", against=3),
    fact("Ada Brandt", "leads", "Norvik", "former"),
]


@pytest.fixture
def show(visit, tmp_path):
    def show(facts):
        assert write_facts_page(tmp_path / "facts.html", facts, len(facts)) == {}
        return visit(tmp_path / "facts.html")

    return show


def test_the_table_and_the_graph_follow_the_filters(show):
    page = show(FACTS)
    heads, edges = page.locator("td:first-child bdi"), page.locator(".edge text")
    page.click("th >> text=head")
    expect(heads).to_have_text(["Ada Brandt", "Mira Voss", "Mira Voss", "Zoë Hale"])
    page.fill("#search", "quillon zoe")
    expect(heads).to_have_text(["Zoë Hale"])
    expect(edges).to_have_text(["founded"])
    page.fill("#search", "")
    page.select_option("#modality", "former")
    expect(edges).to_have_text(["leads (past)"])
    expect(page.locator(".wire path").first).not_to_have_css("stroke-dasharray", "none")
    page.select_option("#relation", "founded")
    expect(page.locator("#count")).to_have_text("No fact matches.")


def test_a_row_an_edge_and_a_node_show_their_sentences(show):
    page = show(FACTS)
    page.click(".edge:has-text('founded')")
    expect(page.locator("#evidence mark")).to_have_text(["Zoë Hale", "Quillon"] * 2)
    expect(page.locator("cite").first).to_contain_text("News · a.pdf · page 3 · 2024 · id n1")
    expect(page.locator("cite a").first).to_have_attribute("href", SOURCE["url"])

    page.click("tbody tr:has-text('contradicted')")
    expect(page.locator("h3 ~ blockquote p")).to_have_text(["🎉 Mira Voss negated Quillon."])

    page.click(".node:has-text('Norvik')")
    expect(page.locator("#evidence h2")).to_have_text(["Ada Brandt leads (past) Norvik"])
    expect(page.locator("tbody tr")).to_have_count(1)
    page.click("#entity")
    expect(page.locator("tbody tr")).to_have_count(4)


def test_a_citation_of_several_sentences_has_its_gaps_and_marks(show):
    marked = "🎉 [Zoë|P] sang. It rained. [Quillon|O] grew. Well. 🎉 Then [she=Zoë|P] joined."
    page = show(spacy_relx.facts([linked_record(marked, "2 joined 1")]))
    page.click("tbody tr")
    expect(page.locator("#evidence blockquote p")).to_have_text(
        ["🎉 Zoë sang. […] Quillon grew. […] 🎉 Then she joined."]
    )
    expect(page.locator("#evidence mark.head")).to_have_text(["Zoë", "she"])
    expect(page.locator("#evidence mark.tail")).to_have_text(["Quillon"])


def test_the_keyboard_is_enough_in_a_narrow_window(show):
    page = show(FACTS)
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator("th button").last.focus()
    for key in ("Tab", "Enter", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("#evidence h2")).to_have_text("Zoë Hale founded Quillon")
    expect(page.locator("#evidence h2")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.keyboard.press("Escape")
    expect(page.locator("aside")).to_be_hidden()


def test_the_graph_is_legible_and_always_the_same(show, misplaced):
    star = [fact("Mira Voss", "knows", f"Person {i}") for i in range(14)]
    mesh = [fact(f"Owner {i % 3}", "invested_in", f"Firm {i % 4}") for i in range(12)]
    facts = star + mesh + [fact(f"Head {i}", "leads", f"Tail {i}") for i in range(124)]
    page = show(facts)
    expect(page.locator(".edge")).to_have_count(30)
    assert misplaced(page, ".edge, .node") == []
    assert page.inner_html("#graph") == show(facts).inner_html("#graph")
    width = page.locator("#graph").bounding_box()["width"]
    page.click("#zoom-in")
    assert page.locator("#graph").bounding_box()["width"] > width
    page.click("#more")
    expect(page.locator("tbody tr")).to_have_count(150)


def test_text_stays_text(show):
    name = "</script><!--<script>throw 1</script><img src=x>\"'"
    page = show([fact(name, "__proto__", "__proto__", title=name, url="javascript:alert(1)")])
    page.select_option("#relation", "__proto__")
    page.click("tbody tr")
    expect(page.locator("#evidence mark")).to_have_text([name, "__proto__"])
    expect(page.locator("cite")).to_contain_text("javascript:alert(1)")
    expect(page.locator("img, a")).to_have_count(0)


def test_what_is_beyond_the_limits_is_counted_and_not_read(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(facts_page, "MAX_FACTS", 3)
    monkeypatch.setattr(facts_page, "N_LEADING_FACTS", 2)
    numbers = count()
    facts = (fact(f"Person {i}", "leads", "Norvik", support=25) for i in numbers)
    skipped = write_facts_page(tmp_path / "facts.html", facts, 1003)
    assert (list(skipped.values()), next(numbers)) == ([1000, 5 + 5 + 22], 3)
    page = visit(tmp_path / "facts.html")
    expect(page.locator("#skipped")).to_contain_text("1,000 facts beyond the page's limit of 3; 32")
    page.click("tbody tr")
    expect(page.locator("blockquote")).to_have_count(20)
    expect(page.locator("#evidence")).to_contain_text("5 more citations")


def test_no_facts(show):
    expect(show([]).locator("main")).to_contain_text("no relations")


def deal(marked, **qualifiers):
    data = linked_record(marked, "0 hired 1")
    data["relations"][0]["qualifiers"] = qualifiers
    return data


def test_an_entity_is_found_by_any_spelling_and_shown_in_time_order(show):
    agency = "[Federal Emergency Management Agency|ORG]"
    records = [
        deal(f"The {agency} hired [Oslo|GPE]."),
        deal(f"The {agency} hired [Norvik|ORG] in [2005|DATE] for [$5m|MONEY].", date=2, fee=3),
        deal(f"The {agency} hired [Norvik|ORG] for [$6m|MONEY].", fee=2),
        deal(f"[FEMA={agency[1:]} hired [Brantex|ORG] in [May 1999|DATE].", date=2),
    ]
    page = show(spacy_relx.facts(records))
    assert not any(
        word in page.inner_text("body") for word in ("GPE", "ORG", "odality", "asserted")
    )
    page.fill("#search", "fema")
    expect(page.locator("tbody tr")).to_have_count(3)
    page.click("#named button")
    expect(page.locator("#profile")).to_contain_text("Also: FEMA")
    expect(page.locator(".year")).to_have_text(["1999", "2005", "No known year"])
    expect(page.locator("td[data-column=tail] bdi")).to_have_text(["Brantex", "Norvik", "Oslo"])
    page.check("#contradicted")
    expect(page.locator("td .conflict")).to_have_text(
        "fee 5,000,000 USD; 6,000,000 USD (the sources disagree)"
    )
