"""The journey from a sentence to a corrected table in Chromium, with a stand-in for the judge."""

import queue
import threading

import pytest
import uvicorn

import spacy_relx
from tests.reviewing.test_draft import TEXTS
from tests.viz.test_review_page import PATIENCE_MILLISECONDS, Tab, downloaded

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")


@pytest.fixture
def tab(asked, monkeypatch, browser, tmp_path):
    """Serves the page from a thread of this process, in which the judge is replaced."""
    monkeypatch.setattr("spacy_relx.reviewing.pipelines.TOKEN_VECTORS", "parser")
    links, is_over, faults = queue.Queue(), threading.Event(), []

    async def on_tick(self, counter):
        return is_over.is_set()

    monkeypatch.setattr(uvicorn.Server, "on_tick", on_tick)
    options = {"optimize": "accuracy", "port": 0, "on_ready": lambda link, _: links.put(link)}
    server = threading.Thread(
        target=spacy_relx.review, args=[TEXTS], kwargs={"project": tmp_path, **options}
    )
    server.start()
    try:
        page = browser.new_page()
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(links.get(timeout=120))
        yield Tab(page)
        page.close()
    finally:
        is_over.set()
        server.join()
    assert faults == []


def test_a_draft_is_started_corrected_and_taken_away(tab):
    tab.shows("main", "Say what you want to find")
    tab.press("a")
    tab.page.keyboard.insert_text("[drug] bought [organization]")
    tab.press("Enter")
    tab.shows("#notice.error", "No name has the type “drug”")
    tab.press("Control+a")
    tab.page.keyboard.insert_text(
        "acquired: [organization] bought [organization] for [amount|price]"
    )
    tab.press("Enter")
    tab.shows(".detail h2", "5 facts of acquired")
    tab.shows("article .fact", "price: $5m")

    tab.press("b")
    tab.find("dialog [name=sued]").check()
    tab.submit()
    tab.find(".choices button", has_text="sued").click()
    tab.shows(".detail", "Nothing in the text seems to say this")
    tab.press("n")
    tab.submit("joined", "[person] joined [organization]")
    tab.shows(".choices", "[person] joined [organization].")

    tab.press("t", "q")
    tab.find("dialog [value=acquired]").check()
    tab.submit()
    tab.shows(".question .details", "price: $5m")
    rejected = tab.names
    tab.press("x", *"aaaa")
    tab.shows("main", "Nothing more seems to be acquired")
    tab.press("w")
    tab.shows(".take-away", "--import")
    deals = [row.split(",")[:3:2] for row in downloaded(tab, "1") if ",acquired," in row]
    assert len(deals) == 4 and rejected not in deals
