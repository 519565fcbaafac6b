"""Make docs/review.png: a draft of the sample articles. Needs Playwright, Chromium and `[ask]`."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
ARTICLES = ROOT / "spacy_relx/template/assets/articles"
QUESTIONS = (
    "acquired: [company] bought [company] for [amount|price]",
    "works_for: [person] works for [company] as [job title|post]",
    "founded: [person] founded [company]",
)
RELX = [sys.executable, "-m", "spacy", "relx"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        model, project = Path(folder, "model"), Path(folder, "business-news")
        asking = [word for question in QUESTIONS for word in ("--for", question)]
        outputs = ["--output", Path(folder, "facts.csv"), "--save", model]
        subprocess.run([*RELX, "ask", ARTICLES, *asking, *outputs], check=True)
        review = [*RELX, "review", ARTICLES, "--base", model, "--project", project, "--port", "0"]
        with subprocess.Popen(review, stdout=subprocess.PIPE, text=True) as server:
            try:
                links = (re.search(r"http://\S+", line) for line in server.stdout)
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1200, "height": 640})
                page.goto(next(filter(None, links))[0])
                page.wait_for_timeout(20_000)  # the judge finds its verdicts in the cache
                page.get_by_role("button", name=re.compile("^acquired")).click()
                page.wait_for_timeout(1000)
                page.screenshot(path=ROOT / "docs/review.png")
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
