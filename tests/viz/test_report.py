import json

import pytest
import spacy
from playwright.sync_api import expect

import spacy_relx
from tests.helpers import unlabeled


def test_the_report_lists_clusters_by_size_and_can_be_explored(visit, discovered):
    page = visit(discovered / "report.html")
    clusters = spacy.load(discovered / "model").get_pipe("spectral_rel_clusterer").clusters
    expect(page.locator("nav a span:first-child")).to_have_text(
        [cluster.label for cluster in clusters]
    )
    expect(page.locator("circle")).to_have_count(sum(cluster.size for cluster in clusters))

    dot = page.locator("circle").last
    dot.hover()
    expect(page.locator("#caption mark")).to_have_count(2)
    dot.click()
    assert page.url.endswith(f"#cluster-{dot.get_attribute('data-cluster')}")

    page.fill("#search", "studied at")
    expect(page.locator("section:visible h2").first).to_contain_text("studied_at")
    marked = "[...CSS.highlights.get('match')].map(String)"
    assert {text.lower() for text in page.evaluate(marked)} == {"studied at"}
    # The search reaches members that are not among a cluster's examples.
    shown = page.locator("main").text_content()
    members = json.loads(page.locator("#members").text_content()).values()
    assert sum(map(len, members)) == sum(cluster.size for cluster in clusters)
    sentences = ("".join(text for text, _ in pieces) for own in members for pieces, _ in own)
    page.fill("#search", hidden := next(each for each in sentences if each not in shown))
    expect(page.locator(".matches:visible li").first).to_contain_text(hidden)
    page.fill("#search", "no such words")
    expect(page.locator("#no-match")).to_be_visible()


@pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")
def test_text_stays_text(visit, tmp_path):
    name = "</template><script>throw 1</script><img src=x>"
    records = [
        unlabeled(f"[{name}|A] owns [Acme {i}|B].", id=f'"><b>{i}', pairs=[[0, 1]])
        for i in range(8)
    ]
    spacy_relx.discover(records, output=tmp_path / "found", base="blank:en")
    page = visit(tmp_path / "found" / "report.html")
    expect(page.locator("section mark.head").first).to_have_text(name)
    expect(page.locator("img, b")).to_have_count(0)
