"""Cuts a sentence at the edges of a relation's arguments, so that a page can highlight them."""

import re
from itertools import pairwise


def marked_pieces(text: str, head: range, tail: range, context: int) -> list[tuple[str, str]]:
    """Return the pieces of a text, each with its role: "head", "tail" or "".

    Where one argument lies within the other, the inner one has those characters.

    head, tail: character offsets in the text.
    context: the most characters to keep before the first argument, and after the last.
    """
    roles = sorted([("head", head), ("tail", tail)], key=lambda role: len(role[1]))
    cuts = sorted({0, len(text), head.start, head.stop, tail.start, tail.stop})
    pieces = [
        (text[start:end], next((role for role, span in roles if start in span), ""))
        for start, end in pairwise(cuts)
    ]
    if not pieces[0][1] and len(before := pieces[0][0]) > context:
        pieces[0] = ("… " + before[-context:].split(" ", 1)[-1], "")
    if not pieces[-1][1] and len(after := pieces[-1][0]) > context:
        pieces[-1] = (after[:context].rsplit(" ", 1)[0] + " …", "")
    return [(re.sub(r"\s+", " ", text), role) for text, role in pieces]
