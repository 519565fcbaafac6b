"""Reads PubTator: for each abstract its title, its text, and a line for each annotation.

A relation links two concepts and names none of their mentions, so it is read as a fact.
"""

import re
from collections.abc import Iterator
from itertools import groupby, repeat
from pathlib import Path

from ...errors import InputError
from ..decoding import reading
from ..jsonl import Entry
from .draft import Draft

SUFFIX = ".pubtator"
_PASSAGE = re.compile(r"[^\s|]+\|[ta]\|(.*)")
_MENTION = re.compile(r"\S+\t(\d+)\t(\d+)\t([^\t]*)\t([^\t]*)\t?([^\t]*)\t?([^\t]*).*")
_RELATION = re.compile(r"\S+\t([^\t\d][^\t]*)\t([^\t]+)\t([^\t]+).*")
_NO_CONCEPT = ("", "-", "-1")


def fits(head: str) -> bool:
    return bool(re.match(r"([^\s|]+)\|t\|.*\n\1(\|a\||\t)", head))


def entries(path: Path) -> Iterator[Entry]:
    """Yield the lines of each abstract, which all begin with its id."""
    with reading(path) as file:
        lines = ((n, line.rstrip("\n")) for n, line in enumerate(file, 1) if line.strip())
        for _, group in groupby(lines, lambda each: _id_of(each[1])):
            numbers, block = zip(*group, strict=True)
            yield Entry("line", numbers[0], block)


def parse(block: tuple[str, ...]) -> Draft:
    passages = [found[1] for line in block if (found := _PASSAGE.fullmatch(line))]
    if not passages:
        raise InputError(f"An abstract begins with ID|t|TITLE, not {block[0]!r:.70}.")
    draft = Draft(_text(passages, block), {"id": _id_of(block[0])})
    types: dict[str, str] = {}
    relations = []
    for number, line in enumerate(block[len(passages) :]):
        if mention := _MENTION.fullmatch(line):
            start, end, text, label, ids, parts = mention.groups()
            label = label.strip()
            for place, (concept, name) in enumerate(_concepts(ids, parts)):
                draft.add_span(key := (number, place), int(start), int(end), label)
                draft.add_name(key, text)
                if concept not in _NO_CONCEPT:
                    # A gene and a species can have the same number.
                    draft.entities.add_mention((label, concept), key, name)
                    types.setdefault(concept, label)
        elif relation := _RELATION.fullmatch(line):
            relations.append([each.strip() for each in relation.groups()])
        else:
            raise InputError(f"This is neither a mention nor a relation: {line!r:.70}.")
    draft.entities.facts = [
        ((types.get(head), head), label, (types.get(tail), tail)) for label, head, tail in relations
    ]
    draft.is_labeled = bool(draft.spans or relations)
    return draft


def _text(passages: list[str], block: tuple[str, ...]) -> str:
    """Join the title and the abstract with the one separator that the offsets count.

    A space after the title is kept, unless more of the mentions are at their offsets without it.
    """
    mentions = [found for line in block if (found := _MENTION.fullmatch(line))]
    texts = "\n".join(passages), "\n".join(map(str.rstrip, passages))
    return max(texts, key=lambda text: sum(text[int(m[1]) : int(m[2])] == m[3] for m in mentions))


def _concepts(ids: str, parts: str) -> list[tuple[str, str | None]]:
    """Return the concepts of a mention, each with its own words if the file gives them.

    "renal and hepatic failure" has two ids, and the parts "renal failure|hepatic failure". The id
    of a gene's variant, such as "p|SUB|V|600|E", is one, although it has the same separator.
    """
    concepts = [each.strip() for each in re.split("[|,;]", ids)]
    if len(concepts) == 1 or not all(re.search(r"\d", each) for each in concepts):
        return [(ids.strip(), None)]
    names = [each.strip() for each in parts.split("|")]
    named = zip(concepts, names if len(names) == len(concepts) else repeat(None), strict=False)
    return [each for each in dict(named).items() if each[0] not in _NO_CONCEPT] or [("", None)]


def _id_of(line: str) -> str:
    return re.split(r"[|\t]", line, maxsplit=1)[0]
