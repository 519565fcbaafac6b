import shutil
from itertools import combinations

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        # Without these flags, Chromium emulates a GPU on the processor.
        flags = ["--disable-gpu", "--disable-software-rasterizer"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture(scope="module")
def shared_page(browser):
    """One tab for a module's tests, since opening a tab costs more than most of them do."""
    page, faults, requests = browser.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: requests.append(request.url))
    return page, faults, requests


@pytest.fixture
def visit(shared_page):
    """Opens a file, which must raise no error and load nothing else."""
    (page, faults, requests), visited = shared_page, []
    faults.clear()
    requests.clear()
    page.set_viewport_size({"width": 1280, "height": 720})

    def visit(path):
        visited.append(path.as_uri())
        page.goto(path.as_uri())
        return page

    yield visit
    assert (faults, requests) == ([], visited)


@pytest.fixture
def misplaced():
    """The texts of those parts of a drawing that overlap each other, or reach beyond its edge."""

    def misplaced(page, selector):
        frame, *boxes = page.locator(f"svg, {selector}").evaluate_all(
            "all => all.map(e => ({...e.getBoundingClientRect().toJSON(), text: e.textContent}))"
        )
        assert boxes

        def shared(a, b):
            sides = (("left", "right"), ("top", "bottom"))
            return [min(a[end], b[end]) - max(a[start], b[start]) for start, end in sides]

        cut = [a for a in boxes if sum(shared(a, frame)) < sum(shared(a, a)) - 1]
        # A letter may overhang its neighbour a little.
        pairs = [(a, b) for a, b in combinations(boxes, 2) if min(shared(a, b)) > 2]
        return [a["text"] for a in cut] + [(a["text"], b["text"]) for a, b in pairs]

    return misplaced
