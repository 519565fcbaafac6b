"""Cuts a citation at the edges of a relation's arguments, so that a page can highlight them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter

from ..doc.citing import Mark
from ..formats.citations import GAP, Passage


def marked_pieces(
    passages: Sequence[Passage], marks: Sequence[Mark], context: int
) -> list[tuple[str, str]]:
    """Return the pieces of the passages and of their gaps, each with a role: "head", "tail" or "".

    This is not left to the page, since JavaScript counts an emoji as two characters.

    context: the most characters to keep before the first mark, and after the last.
    """
    parts = [part for each in passages for part in ((GAP, ""), *_cut(each, marks))][1:]
    pieces = [
        ("".join(text for text, _ in own), role) for role, own in groupby(parts, itemgetter(1))
    ]
    if not pieces[0][1] and len(before := pieces[0][0]) > context:
        pieces[0] = ("… " + before[-context:].split(" ", 1)[-1], "")
    if not pieces[-1][1] and len(after := pieces[-1][0]) > context:
        pieces[-1] = (after[:context].rsplit(" ", 1)[0] + " …", "")
    return [(re.sub(r"\s+", " ", text), role) for text, role in pieces]


def _cut(passage: Passage, marks: Sequence[Mark]) -> Iterator[tuple[str, str]]:
    """Cut one passage. Where a mark lies within another, the inner one has those characters."""
    text, first, last, _ = passage
    inner_first = sorted(
        ((range(*bounds), role) for bounds, role in marks), key=lambda m: len(m[0])
    )
    edges = {edge for bounds, _ in marks for edge in bounds if first < edge < last}
    for start, end in pairwise([first, *sorted(edges), last]):
        role = next((role for marked, role in inner_first if start in marked), "")
        yield text[start - first : end - first], role
