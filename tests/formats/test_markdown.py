import gzip
import sys

import pytest

from spacy_relx.formats.sources import Reader

FOUNDED = "Janet Cole founded Norvik Systems."
BOUGHT = "Halden Bank acquired Quillon Labs."


@pytest.mark.parametrize(
    "markdown",
    [
        "**Janet Cole** founded __Norvik *Systems*__.",
        'Janet Cole founded [Norvik Systems](norvik.md "Quillon Labs").',
        "Janet Cole founded [Norvik Systems][n].\n\n[n]: https://norvik.example",
        "[[Janet Cole]] founded [[norvik | Norvik Systems]].",
        "Janet Cole founded `Norvik Systems`&#46;",
        "Janet Cole founded <b>Norvik</b> <del>Labs</del> Systems.",
        "Janet Cole[^lost] founded Norvik Systems.",
        f"![{BOUGHT}](deal.png)\n{FOUNDED}",
        f"~~{BOUGHT}~~ {FOUNDED}",
        f"<!-- {BOUGHT}\n\n{BOUGHT} -->\n{FOUNDED} <!-- {BOUGHT} -->",
        f"```\n{BOUGHT}\n```\n\n{FOUNDED}",
        f"---\nsummary: {BOUGHT}\n---\n{FOUNDED}",
        f"---\ntitle: Deals: {BOUGHT}\n---\n{FOUNDED}",
        f'+++\nsummary = "{BOUGHT}"\n+++\n{FOUNDED}',
        f"---\n{FOUNDED}\n---\n",
        f"> [!NOTE]\n> {FOUNDED}",
        f"    {FOUNDED}\n\n***",
        f"<div>\n{FOUNDED}\n</div>",
        f"{FOUNDED}\n====",
    ],
)
def test_only_the_prose_is_read(file, markdown):
    assert [record.text for record in Reader().read(file("a.md", markdown))] == [FOUNDED]


def test_front_matter_is_cited_and_footnotes_come_last(file):
    fields = "---\nTitle: Deals\ndate: 2021-03-04\nurl: https://news.example/a\n---\n"
    body = f"{FOUNDED}[^1]\n\n[^1]: {BOUGHT}\n\n```py\nx = 1\n```\nThe end"
    reader = Reader()
    (record,) = reader.read(file("a.md", (fields + body).replace("\n", "\r\n")))
    assert record.data == {
        "id": "a.md",
        "text": f"{FOUNDED}\n\nThe end\n\n{BOUGHT}",
        "file": "a.md",
        "title": "Deals",
        "date": "2021-03-04",
        "url": "https://news.example/a",
    }
    assert reader.skipped == {"blocks of code in Markdown": 1}


def test_markdown_needs_no_extra_and_may_be_gzipped(file, monkeypatch):
    monkeypatch.setitem(sys.modules, "trafilatura", None)
    path = file("a.md.gz", gzip.compress(f"<p>{FOUNDED}</p>".encode()))
    assert [record.text for record in Reader().read(path)] == [FOUNDED]


def test_a_tag_that_is_only_mentioned_hides_nothing(file):
    text = f"Set the <title> and the <textarea>.\n\n{FOUNDED}"
    assert [record.text for record in Reader().read(file("a.md", text))] == [text]
