"""Measures ordinary input: small texts with known facts, and one text in several layouts."""

import html
import tempfile
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from spacy.language import Language

import spacy_relx
from spacy_relx.api.models import load_model
from spacy_relx.api.project import TEMPLATE
from spacy_relx.doc.relation import PLAIN

from . import corpora
from .accuracy import Figures

SAMPLE = TEMPLATE / "assets"
CASES = corpora.ROOT / "tests" / "cases" / "hard.yml"
RELATIONS = ("works_for", "founded", "acquired", "based_in", "born_in", "spouse_of")

Triple = tuple[str, str, str]


class Outcome(NamedTuple):
    """The facts that a pipeline found, missed and got wrong in one case."""

    found: set[Triple]
    missed: set[Triple]
    wrong: set[Triple]


def plain_facts(nlp: Language, source: Any) -> set[Triple]:
    """Run `extract` and `facts`, and return the facts that a user would take as true."""
    with tempfile.TemporaryDirectory() as folder:
        spacy_relx.extract(nlp, source, output=(records := Path(folder, "relations.jsonl")))
        facts = [fact for fact in spacy_relx.facts(records) if fact.modality in PLAIN]
    return {triple(fact.head.name, fact.relation, fact.tail.name) for fact in facts}


def outcome(nlp: Language, name: str, case: dict[str, Any]) -> Outcome:
    """Write a case to a file of its name, and compare the plain facts with those that it lists."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_text(case["text"], encoding="utf-8")
        try:
            found = {fact for fact in plain_facts(nlp, path) if fact[1] in RELATIONS}
        except spacy_relx.RelxError:  # a file with no visible text is refused
            found = set()
    true, allowed = ({triple(*fact) for fact in case.get(key, ())} for key in ("facts", "may"))
    return Outcome(found & true, true - found, found - true - allowed)


def triple(head: str, relation: str, tail: str) -> Triple:
    """Return a fact in a form in which both directions of a marriage are equal."""
    head, tail = sorted((head, tail)) if relation == "spouse_of" else (head, tail)
    return head, relation, tail


def routes() -> Iterator[tuple[str, Language]]:
    yield "the built-in rules", load_model("en_core_web_md", "builtin")
    nlp = spacy_relx.build()
    spacy_relx.fit(nlp, SAMPLE / "train.jsonl", SAMPLE / "articles")
    yield "the sample model", nlp


def verified() -> Figures:
    """Run the hard cases with `relation_verifier` after each route."""
    for route, nlp in routes():
        nlp.add_pipe("relation_verifier")
        yield _counted(f"{route} and the verifier", nlp)


def hard_cases() -> Figures:
    return (_counted(route, nlp) for route, nlp in routes())


def _counted(route: str, nlp: Language) -> tuple[str, str]:
    outcomes = [outcome(nlp, *case) for case in srsly.read_yaml(CASES).items()]
    found, missed, wrong = (sum(map(len, part)) for part in zip(*outcomes, strict=True))
    figure = f"{wrong} / {found} of {found + missed}"
    return f"Hard cases, {route}: wrong facts / true facts found", figure


def _as_word(lines: Sequence[str], path: Path) -> None:
    import docx

    document = docx.Document()
    for line in lines:
        document.add_paragraph(line, style="List Bullet")
    document.save(str(path))


def _as_text(item: str, whole: str = "{}") -> Callable[[Sequence[str], Path], object]:
    def write(lines: Sequence[str], path: Path) -> None:
        escape = html.escape if path.suffix == ".html" else str
        items = (item.format(escape(line), number) for number, line in enumerate(lines, 1))
        path.write_text(whole.format("".join(items)), encoding="utf-8")

    return write


LISTS = {
    "lines.txt": _as_text("{}\n"),
    "bullets.txt": _as_text("• {}\n"),
    "numbered.txt": _as_text("{1}. {0}\n"),
    "bullets.md": _as_text("- {}\n"),
    "bullets.html": _as_text("<li>{}</li>", "<html><body><ul>{}</ul></body></html>"),
    "bullets.docx": _as_word,
}


def lists() -> Figures:
    """Compare the sample's facts as prose with those of the same sentences as a list."""
    nlp = load_model("en_core_web_md", "builtin")
    sentences = [record["text"] for record in srsly.read_jsonl(SAMPLE / "train.jsonl")]
    expected = plain_facts(nlp, [" ".join(sentences)])
    for name, write in LISTS.items():
        with tempfile.TemporaryDirectory() as folder:
            write([sentence.removesuffix(".") for sentence in sentences], Path(folder, name))
            found = plain_facts(nlp, Path(folder, name))
        figure = f"{len(found & expected)} of {len(expected)} / {len(found - expected)}"
        yield f"The rules' facts that are kept / added in {name}", figure


def wrapped() -> Figures:
    nlp, texts = load_model("en_core_web_md", "builtin"), corpora.wikinews()
    expected, found = _rows(nlp, texts), _rows(nlp, [hard_wrapped(text) for text in texts])
    kept, added = (found & expected).total(), (found - expected).total()
    figure = f"{kept} of {expected.total()} / {added}"
    yield "The rules' rows that are kept / added in Wikinews wrapped at 72 columns", figure


def hard_wrapped(text: str, width: int = 72) -> str:
    return "\n".join(textwrap.fill(line, width) for line in text.split("\n"))


def _rows(nlp: Language, texts: Sequence[str]) -> Counter[tuple[Any, ...]]:
    """Count the relations, ignoring spaces in names, since wrapping adds line breaks to them."""
    return Counter(
        (number, _letters(r.head.text), r.label, _letters(r.tail.text), r.modality)
        for number, doc in enumerate(nlp.pipe(texts, batch_size=4))
        for r in doc._.relations
    )


def _letters(name: str) -> str:
    return "".join(name.split())
