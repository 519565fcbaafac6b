"""The docs' examples run, in a fresh project, and print what the docs say."""

import os
import re
import shlex
from dataclasses import fields
from itertools import pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from spacy.cli import app
from typer.testing import CliRunner

import spacy_relx.cli
import spacy_relx.features.extractor
from spacy_relx.config.components import default_config
from spacy_relx.features.registry import _groups
from spacy_relx.labeling.patterns import PATTERN_TYPES
from spacy_relx.learn.bags import BAG_METHODS
from spacy_relx.learn.clamped import Clamped
from spacy_relx.learn.estimators import ESTIMATORS
from spacy_relx.learn.partitions import PARTITIONS
from spacy_relx.learn.self_training import Bootstrap

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```(python|bash)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.M | re.S)
WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text(encoding="utf-8"))]


def run_command(words):
    if words[0] == "cd":
        os.chdir(words[1])
        return
    assert words[:3] == ["python", "-m", "spacy"]
    result = CliRunner().invoke(app, words[3:], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_there_are_examples():
    assert len(WITH_EXAMPLES) >= 6


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(spacy_relx.init(tmp_path))
    Path("examples").symlink_to(ROOT / "examples")
    names = {}
    for language, code, expected in EXAMPLE.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(code, names)
            assert capsys.readouterr().out == expected
        else:
            for words in filter(
                None,
                (
                    shlex.split(line, comments=True)
                    for line in code.replace("\\\n", "").splitlines()
                ),
            ):
                run_command(words)


def anchors(page):
    """Return the anchors that GitHub gives a page's headings."""
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    titles = (text.content for mark, text in pairwise(tokens) if mark.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize(
    "page",
    [*PAGES, ROOT / "CHANGELOG.md", ROOT / "examples" / "README.md"],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for path, anchor in links:
        assert (target := page.parent / path if path else page).exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_setting_and_feature_group_is_documented():
    paths = (ROOT / "docs" / name for name in ("components.md", "neural.md"))
    page = "".join(path.read_text(encoding="utf-8") for path in paths)
    blocks = [block for block in default_config()["components"].values() if "factory" in block]
    names = {
        key
        for block in blocks
        for key in (*block, *block.get("groups", ()), *block.get("encoder", ()))
    } - {"factory"}
    names |= {key for block in default_config()["sources"].values() for key in block}
    names |= {*BAG_METHODS, *PATTERN_TYPES}
    parts = [
        *BAG_METHODS.values(),
        *PATTERN_TYPES.values(),
        Bootstrap,
        Clamped,
        *ESTIMATORS.values(),
        *PARTITIONS.values(),
    ]
    names |= {*ESTIMATORS, *PARTITIONS, *(field.name for part in parts for field in fields(part))}
    names |= {
        name for name, group in _groups.items() if "spacy_relx" in str(group.function.__module__)
    }
    assert {name for name in names if f"`{name}`" not in page} == set()
