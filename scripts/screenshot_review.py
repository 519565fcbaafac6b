"""Make docs/review.png: the Teach view on the demo corpus. Needs Playwright and Chromium."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).parents[1]
ARTICLES = ROOT / "spacy_relx/template/assets/articles"
NAMES = {
    "organization acquired organization": "acquired",
    "person founded organization": "founded",
    "organization based in place": "based_in",
    "person executive of organization": "works_for",
    "person born in place": "born_in",
}
ACCEPTED = ("Thibault works Maplecroft", "Maplecroft Ottawa", "Eileen Dunphy Cork")
SHOWN = "Skylark purchased Rotorcraft"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        project = Path(folder) / "business-news"
        command = ["spacy", "relx", "review", ARTICLES, "--project", project, "--port", "0"]
        with subprocess.Popen(
            [sys.executable, "-m", *command], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                links = (re.search(r"http://\S+", line) for line in server.stdout)
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1200, "height": 700})
                page.goto(next(filter(None, links))[0])
                teach(page)
                page.screenshot(path=ROOT / "docs/review.png")
            finally:
                server.terminate()


def teach(page: Page) -> None:
    for wording, name in NAMES.items():
        page.locator(".clusters button", has_text=wording).click()
        page.keyboard.press("n")
        page.keyboard.insert_text(name)
        page.keyboard.press("Enter")
        page.wait_for_selector("dialog", state="detached")
    for query in ACCEPTED:
        ask_about(page, query)
        page.keyboard.press("a")
    ask_about(page, SHOWN)


def ask_about(page: Page, query: str) -> None:
    page.fill("[type=search]", query)
    page.keyboard.press("Enter")
    page.wait_for_selector(".detail blockquote button:focus")
    page.wait_for_selector("#progress:not(.learning)")
    page.keyboard.press("Enter")
    page.wait_for_selector(".question")


if __name__ == "__main__":
    main()
