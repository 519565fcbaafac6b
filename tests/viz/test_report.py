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
