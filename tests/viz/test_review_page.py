"""The review page in Chromium, from the keyboard. The tests share one server and its project."""

import csv
import json
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.helpers import SAMPLE

# Only a failure ever waits this long.
PATIENCE_MILLISECONDS = 120_000
MARKUP = "<script>alert(1)</script> <img src=x onerror=alert(2)>"
MARKUP_NAME = "<img/src=x/onerror=alert(3)>"


class Tab:
    def __init__(self, page):
        self.page, self.find = page, page.locator

    def settle(self):
        """The page takes no key while it saves, or while a view is loading."""
        self.page.wait_for_selector("body:not([aria-busy=true]) main > div > *")

    def press(self, *keys):
        for key in keys:
            self.settle()
            self.page.keyboard.press(key)
        self.settle()

    def submit(self, *texts):
        """Fill the fields of the open dialog in turn."""
        for rank, text in enumerate(texts):
            if rank:
                self.page.keyboard.press("Tab")
            self.page.keyboard.insert_text(text)
        self.page.keyboard.press("Enter")
        self.page.wait_for_selector("dialog", state="detached")
        self.settle()

    def shows(self, selector, text):
        expect(self.find(selector).first).to_contain_text(text, timeout=PATIENCE_MILLISECONDS)

    def text(self, selector):
        return self.find(selector).first.text_content()

    def open_cluster(self, phrase):
        rows = self.find(".clusters button span").all_text_contents()
        steps = rows.index(phrase) - rows.index(self.text(".clusters [aria-current] span"))
        self.press(*["ArrowDown" if steps > 0 else "ArrowUp"] * abs(steps))

    def name_cluster(self, phrase, name):
        self.open_cluster(phrase)
        self.press("n")
        self.submit(name)

    def search(self, query):
        """Leaves the focus on the first hit."""
        self.press("/")
        self.page.keyboard.insert_text(query)
        self.press("Enter")
        self.page.wait_for_selector(".detail blockquote button:focus")

    def ask_about(self, query):
        self.search(query)
        self.press("Enter")

    @property
    def pair(self):
        return self.find(".question").get_attribute("data-pair")

    @property
    def names(self):
        return self.find(".claim mark").all_text_contents()

    @property
    def n_answers(self):
        return int(self.text("#progress").split()[0])


@pytest.fixture(scope="module")
def link(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    corpus = shutil.copytree(SAMPLE / "articles", folder / "articles")
    (corpus / "markup.txt").write_text(f"Mary Jones was born in Paris, says the tag {MARKUP}.")
    command = ["spacy", "relx", "review", corpus, "--project", folder / "work", "--port", "0"]
    with subprocess.Popen(
        [sys.executable, "-m", *command], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            links = (re.search(r"http://\S+", line) for line in server.stdout)
            yield next(filter(None, links))[0]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def watched(browser, link):
    """A browser context, and its list of errors, alerts, policy violations and foreign requests."""
    context, faults, origin = browser.new_context(), [], link.partition("?")[0]
    context.set_default_timeout(PATIENCE_MILLISECONDS)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda alert: (faults.append(alert.message), alert.dismiss()))
    context.on("request", lambda sent: sent.url.startswith(origin) or faults.append(sent.url))
    context.expose_function("reportViolation", lambda directive: faults.append(directive))
    context.add_init_script(
        "addEventListener('securitypolicyviolation', e => reportViolation(e.violatedDirective))"
    )
    context.new_page()
    yield context, faults
    context.close()


@pytest.fixture
def open_tab(watched, link):
    """Opens the page with nothing to undo. No tab may add to the list of faults.

    A new tab costs as much as a test, so the first one is used again unless `is_new` is set.
    """
    context, faults = watched
    faults.clear()

    def open_tab(route="", is_new=False):
        page = context.new_page() if is_new else context.pages[0]
        # The page stores its history of changes when it is left.
        page.goto(link.partition("?")[0] + "static/icon.svg")
        page.evaluate("sessionStorage.clear()")
        page.goto(link + route)
        (tab := Tab(page)).settle()
        return tab

    yield open_tab
    for page in context.pages[1:]:
        page.close()
    context.pages[0].unroute_all()
    assert faults == []


@pytest.fixture
def tab(open_tab):
    return open_tab()


def test_the_whole_journey(tab):
    """The only test that has the final model trained."""
    tab.name_cluster("person born in place", "born_in")
    tab.name_cluster("person founded organization", MARKUP_NAME)
    tab.shows("aside .chips", "born_in")

    tab.ask_about("Eileen Dunphy Cork")
    tab.press("n")
    tab.submit("born_in")
    tab.press("t")
    before, pair = tab.n_answers, tab.pair
    tab.shows(".reason", "Why this")
    tab.press("x")
    assert (tab.n_answers, tab.pair != pair) == (before + 1, True)
    tab.press("u")
    assert (tab.n_answers, tab.pair) == (before, pair)
    tab.press("x")

    tab.press("r")
    tab.shows(".question", "drawn at random")
    tab.press("a", "a", "a", "a", "x")
    tab.shows("tbody tr", "4 of 5")
    tab.press("u")
    tab.shows("tbody tr", "4 of 4")
    tab.shows("tbody tr", re.compile(r"100%\d+–100%"))
    tab.shows("tbody", MARKUP_NAME)
    assert tab.n_answers == before + 1
    tab.press("ArrowRight")
    tab.shows(".promise [aria-pressed=true]", "70%")
    tab.shows(".promise", "Too few are checked")
    tab.press(*"a" * 12)
    tab.shows(".promise", "Confirmed. 16 of 16")
    tab.shows(".curve", "The curve appears after")

    tab.press("l")
    tab.shows("h2", "16 verdicts")
    tab.find("button", has_text="It is wrong").first.click()
    tab.press("r")
    tab.shows("tbody tr", "15 of 16")
    tab.press("u", "v")
    while not tab.find(".facts li").count():
        tab.press("a")
    tab.press("1")
    tab.shows(".facts .wrong", "Right after all")
    tab.press("1")
    tab.find(".text .mention").last.click()
    tab.find(".text span[data-at]:not(.mention, .before)", has_text=re.compile(r"\w")).last.click()
    tab.submit("born_in", "mark")
    tab.shows("#notice", "Missing: ")
    tab.press("a")
    tab.shows(".figures", "A name was missed or cut")
    tab.press("u", "u", "r")
    tab.shows(".promise", "Confirmed")
    n_facts = int(tab.text(".promise .outcome b").split()[0])

    tab.press("w")
    tab.shows(".take-away", f"{n_facts} facts")
    tab.shows(".take-away", "At least 70%")
    facts = list(csv.reader(downloaded(tab, "1")))[1:]
    assert len(facts) == n_facts
    assert any({"Eileen Dunphy", "born_in", "Cork"} <= set(row) for row in facts)
    records = [json.loads(line) for line in downloaded(tab, "3")]
    [bakery] = [record for record in records if "Eileen Dunphy was born" in record["text"]]
    assert "born_in" in [relation["label"] for relation in bakery["relations"]]


def downloaded(tab, key):
    with tab.page.expect_download() as download:
        tab.press(key)
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(file)


def test_clusters_are_flipped_merged_split_and_discarded_and_all_is_undone(tab):
    rows = tab.find(".clusters li")
    before = rows.all_text_contents()
    tab.open_cluster("organization based in place")
    tab.press("f")
    tab.shows(".detail .hint", "place → organization")
    assert tab.text(".detail h2") == "organization based in place"
    assert tab.text(".detail h2 mark.head") == "place"
    tab.press("u", "m")
    tab.open_cluster("organization headquartered in place")
    tab.press("m")
    assert rows.count() == len(before) - 1
    tab.press("s", "Space")
    tab.submit()
    assert rows.count() == len(before)
    tab.press("d")
    assert tab.find(".clusters .discarded").count() == 1
    tab.press("u", "u", "u")
    assert rows.all_text_contents() == before


def test_flip_discard_and_restore_are_about_the_cluster_that_was_just_named(tab):
    tab.name_cluster("person studied at organization", "trained")
    tab.press("f")
    tab.shows(".detail h2", "trained")
    tab.shows(".detail .hint", "organization → person")
    tab.press("d")
    tab.find(".clusters .discarded button").click()
    tab.shows(".detail .hint", "discarded")
    tab.press("d")
    tab.shows(".clusters [aria-current] b", "trained")
    tab.shows("aside .chips", "trained")
    tab.press(*"uuuu")


def test_merged_clusters_run_one_way(tab):
    tab.open_cluster("organization based in place")
    tab.press("f", "m")
    tab.open_cluster("organization headquartered in place")
    tab.press("m")
    tab.shows("#notice", "and flipped “organization based in place” to match")
    tab.press("u", "u")

    tab.open_cluster("organization bought organization")
    tab.press("m")
    tab.open_cluster("organization partnered with organization")
    tab.press("m")
    tab.shows("dialog", "Do they run the same way?")
    heads = tab.find("dialog mark.head").all_text_contents()
    tab.press("Tab", "Space")
    assert tab.find("dialog mark.head").all_text_contents()[1] != heads[1]
    tab.submit()
    tab.shows("#notice", "and flipped “organization bought organization”")
    tab.press("u")


def test_a_number_key_keeps_its_relation_and_saves_the_direction_on_the_card(tab):
    def key_of(name):
        return tab.find(".choices button", has_text=name).get_attribute("data-key")

    def rename(old, new):
        tab.find("aside .chip", has_text=old).press("Enter")
        tab.page.keyboard.insert_text(new)
        tab.page.keyboard.press("Enter")

    tab.name_cluster("organization based in place", "seat_of")
    tab.press("f")
    tab.name_cluster("organization headquartered in place", "located_in")
    tab.press("t")
    key = key_of("seat_of")
    tab.press("e")
    rename("seat_of", "home_of")
    tab.shows("#notice", "Renamed seat_of to home_of")
    tab.page.reload()

    tab.ask_about("Alderton based Kansas")
    tab.press(*["f"] * (tab.names[0] == "Kansas City"))
    head, tail = tab.names
    assert (key_of("home_of"), tail) == (key, "Kansas City")
    tab.shows(f".choices [data-key='{key}']", "Usually the other way")
    tab.press(key)
    tab.shows(".detail blockquote button", "home_of")
    assert (tab.text(".detail mark.head"), tab.text(".detail mark.tail")) == (head, tail)
    tab.press("u", "e")

    rename("home_of", "Located_In")
    tab.shows("dialog[aria-label^=Merge]", "There is a relation located_in already")
    assert tab.find("dialog [name=flip]").is_checked()
    tab.submit()
    tab.shows("#notice", "Merged home_of into located_in")
    tab.press(*"uuuuu")
    assert "located_in" not in tab.text("aside section")


def test_decisions_that_no_longer_apply_are_counted_and_listed(tab):
    tab.ask_about("Thibault McGill")
    tab.press("x")
    expect(tab.find("#lapsed")).to_be_hidden()
    tab.ask_about("Thibault McGill")
    tab.press("m")
    tab.find("dialog [value=remove]").click()
    tab.shows("#lapsed", "1 decision of yours no longer applies")
    tab.find("#lapsed").click()
    tab.shows(".lapsed li", "One of its names was removed")
    tab.shows(".lapsed li mark", "Gerald Thibault")
    tab.press("u", "u")
    expect(tab.find("#lapsed")).to_be_hidden()


def test_a_rule_starts_a_relation(tab):
    tab.press("b")
    tab.submit("acquired", "[organization] (bought|acquired) [Company]")
    tab.shows(".detail h2", "acquired")
    tab.shows(".detail .hint", "from the rule [organization] (bought|acquired) [Company]")
    tab.press("u")
    assert "acquired" not in tab.text("aside section")


def test_one_undo_takes_back_a_new_name_and_description_even_after_a_reload(tab):
    tab.press("a")
    tab.submit("studied_at", "studied at a university")
    tab.shows(".choices", "studied_at")
    tab.press("e")
    chip = tab.find("aside .chip", has_text="studied_at")
    chip.press("Enter")
    tab.submit("alumnus_of", "has a degree from")
    tab.shows("aside .chips", "alumnus_of")
    tab.page.reload()
    tab.press("u")
    assert chip.get_attribute("title") == "studied at a university"
    tab.press("u")
    assert "studied_at" not in tab.text("aside section")


def test_a_hit_is_flipped_and_answered_and_the_search_comes_back(tab):
    tab.ask_about("Thibault McGill")
    head, tail = tab.names
    tab.press("f")
    assert tab.names == [tail, head]
    tab.press("n")
    tab.submit("taught")
    assert tab.find("[type=search]").input_value() == "Thibault McGill"
    assert tab.text(".detail blockquote button") == "taught"
    assert tab.text(".detail mark.head") == tail
    tab.press("u")
    assert sorted(tab.names) == ["Gerald Thibault", "McGill University"]


def test_a_skipped_pair_is_no_answer(open_tab):
    tab = open_tab("#teach")
    before, pair = tab.n_answers, tab.pair
    tab.press("s")
    assert (tab.n_answers, tab.pair != pair) == (before, True)


def test_a_name_is_fixed(tab):
    tab.ask_about("Thibault McGill")
    tab.press("m", "ArrowRight", "Tab", "ArrowLeft")
    tab.submit()
    assert sorted(tab.names) == ["Gerald Thibault", "McGill"]
    tab.press("u")
    assert sorted(tab.names) == ["Gerald Thibault", "McGill University"]


def test_a_name_and_a_fact_are_marked_in_a_document_by_keyboard(open_tab):
    tab = open_tab("#read")
    tab.press("/")
    tab.page.keyboard.insert_text("says the tag")
    expect(tab.find(".clusters li")).to_have_count(1)
    tab.press("Enter")
    tab.shows(".text", "<script>alert(1)</script>")
    tab.press("ArrowDown", *["ArrowRight"] * 3, "Shift+ArrowRight", "m")
    tab.shows("dialog", "1 place in 1 document")
    tab.submit("label")
    tab.shows("#notice", "Marked “the tag”")
    tab.press("Enter", "ArrowUp", "ArrowUp", "Enter")
    tab.submit("names")
    tab.shows(".facts li", "the tag names Mary Jones")
    assert tab.find("body :is(script, img)").count() == 0
    tab.press("u", "u")
    tab.shows("main", "None yet")


def test_names_are_merged_and_split(open_tab):
    tab = open_tab("#names")
    one, other = tab.find(".proposals p b").all_text_contents()
    tab.press("a")
    tab.shows("#notice", f"{one} is now {other}")
    tab.press("/")
    tab.page.keyboard.insert_text(other)
    entity = tab.find(".entities details", has=tab.find("summary b", has_text=other)).first
    entity.locator("summary").click()
    entity.locator("button", has_text="Split").last.click()
    tab.shows("#notice", "is an entity of its own")
    tab.press("u", "u")
    assert tab.find(".proposals p b").all_text_contents() == [one, other]


def test_the_page_says_when_nothing_fits_a_description(tab):
    tab.press("a")
    tab.submit("zorbed", "qwxz vbnm")
    tab.shows("main", "Nothing in the text seems to fit zorbed")
    tab.press("u")


def test_markup_stays_text(tab):
    injected = tab.find("body :is(script, img)")
    tab.search("Mary Jones Paris")
    tab.shows(".detail blockquote", "<script>alert(1)</script>")
    assert injected.count() == 0
    tab.press("Enter")
    tab.shows(".sentence", "<script>alert(1)</script>")
    assert injected.count() == 0
    tab.press("n")
    tab.submit(MARKUP_NAME)
    for place in ("#notice", "aside .chips", ".detail blockquote button"):
        tab.shows(place, MARKUP_NAME)
    assert injected.count() == 0
    tab.press("u")


def test_two_tabs_do_not_overwrite_each_other(open_tab):
    one, other = open_tab(), open_tab(is_new=True)
    for tab in (one, other):
        tab.ask_about("Thibault McGill")
    one.press("n")
    one.submit("went_to")
    other.press("x")
    other.page.wait_for_selector("#notice.error")
    other.shows(".question", "You answered went_to")
    other.press("u")
    other.shows("#notice", "nothing to undo")
    one.press("u")


def test_an_answer_that_did_not_reach_the_server_is_not_shown_as_taken(open_tab):
    tab = open_tab("#teach")
    before = tab.n_answers, tab.pair
    tab.page.route("**/api/**", lambda route: route.abort())
    tab.press("x")
    tab.shows("#notice", "The review has stopped")
    assert (tab.n_answers, tab.pair) == before
    tab.press("e")
    tab.shows("main", "The review has stopped")
