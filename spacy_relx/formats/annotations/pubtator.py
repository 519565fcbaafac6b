"""Reads PubTator: for each abstract its title, its text, and a line for each annotation.

A relation links two concepts and names none of their mentions, so the abstract is unlabeled.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from ...errors import InputError
from ..decoding import reading
from ..jsonl import Entry
from .draft import Draft

SUFFIX = ".pubtator"
_PASSAGE = re.compile(r"[^\s|]+\|[ta]\|(.*)")
_MENTION = re.compile(r"\S+\t(\d+)\t(\d+)\t([^\t]*)\t([^\t]*)\t?([^\t]*).*")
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
    draft = Draft("\n".join(passages), {"id": _id_of(block[0])})  # offsets count one separator
    draft.is_labeled = False
    concepts = defaultdict(list)
    for key, line in enumerate(block[len(passages) :]):
        if mention := _MENTION.fullmatch(line):
            start, end, name, label, concept = mention.groups()
            draft.add_span(key, int(start), int(end), label)
            draft.add_name(key, name)
            if concept not in _NO_CONCEPT:
                concepts[label, concept].append(key)
        elif line.count("\t") >= 3:
            draft.lost["relations between concepts, which name no mentions"] += 1
        else:
            raise InputError(f"This is neither a mention nor a relation: {line!r:.70}.")
    for keys in concepts.values():
        draft.corefer_by_longest(keys)
    return draft


def _id_of(line: str) -> str:
    return re.split(r"[|\t]", line, maxsplit=1)[0]
