"""Reads SemEval-2010 Task 8: a numbered sentence with two tags, then a label and a comment."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import InputError
from ..decoding import reading
from ..jsonl import Entry
from .draft import Draft

_START = re.compile(r'\d+\s+"|\d+\t')
_SENTENCE = re.compile(r'(\d+)\s+("?)(.*)\2')
_TAG = re.compile(r"(</?e[12]>)")


def fits(head: str) -> bool:
    lines = head.splitlines()
    tagged = (line for line in lines if _START.match(line) and len(_TAG.findall(line)) == 4)
    return bool(_START.match(head)) and any(tagged)


def entries(path: Path) -> Iterator[Entry]:
    """Yield the lines from each numbered sentence up to the next."""
    first, block = 0, list[str]()
    with reading(path) as file:
        for number, line in enumerate(map(str.strip, file), 1):
            if block and _START.match(line):
                yield Entry("line", first, block)
                block = []
            if line:
                first = first if block else number
                block.append(line)
    if block:
        yield Entry("line", first, block)


def parse(block: list[str]) -> Draft:
    sentence = _SENTENCE.fullmatch(block[0])
    if not sentence or sorted(_TAG.findall(sentence[3])) != ["</e1>", "</e2>", "<e1>", "<e2>"]:
        raise InputError("The sentence needs a number, one <e1>...</e1> and one <e2>...</e2>.")
    comments = [line[8:].strip() for line in block[1:] if line.startswith("Comment:")]
    labels = [line for line in block[1:] if not line.startswith("Comment:")]
    if len(labels) > 1:
        raise InputError(f"After the label comes {labels[1]!r:.70}, which is not a comment.")
    text, places = "", {}
    for part in _TAG.split(sentence[3]):
        if _TAG.fullmatch(part):
            places[part] = len(text)
        else:
            text += part
    metadata = {"comment": " ".join(comments)} if any(comments) else {}
    draft = Draft(text, {"id": sentence[1], **metadata})
    for tag in ("e1", "e2"):
        draft.add_span(tag, places[f"<{tag}>"], places[f"</{tag}>"], None)
    draft.set_pair("e1", "e2", labels[0] if labels else None)
    return draft
