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
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens a file, which must raise no error and load nothing else."""
    page, faults, requests, visited = browser.new_page(), [], [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def visit(path):
        visited.append(path.as_uri())
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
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
