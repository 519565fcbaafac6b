"""A sentence cut at the edges of a relation's arguments, for highlighting them."""

import re
from itertools import pairwise


def marked_pieces(text: str, head: range, tail: range, context: int) -> list[tuple[str, str]]:
    """Each piece with its role: "head", "tail" or none. Of nested arguments, the inner one wins.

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
