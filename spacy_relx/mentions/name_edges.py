"""Making names whole, where an English recognizer has cut them or run them together."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
from spacy.attrs import POS
from spacy.symbols import PROPN
from spacy.tokens import Doc, Span, Token

from ..doc.copying import like
from ..doc.wordnet import is_english
from .noun_types import PERSON, type_of_noun
from .numbers import NUMERIC_TYPES

_PARTICLES = frozenset(("al", "bin", "da", "de", "del", "der", "di", "dos", "du", "van", "von"))
# What follows these and "of" is part of the name, and not only where the thing is.
_NAMED_AFTER = ("University", "Institute", "Academy", "Church")
_QUOTES = frozenset("\"“”'‘’")


def whole_names(doc: Doc, mentions: Sequence[Span]) -> list[Span]:
    """Return the mentions, with the parts of each name joined, and no verb inside a name."""
    if not doc.has_annotation("DEP"):
        return list(mentions)
    names = list(map(_without_verb, mentions))
    whole: list[Span] = []
    for piece in sorted([*names, *unmarked_names(doc, names)], key=lambda span: span.start):
        is_near = whole and piece.start - whole[-1].end < 3
        if is_near and (joined := _joined(whole[-1], piece)) is not None:
            whole[-1] = joined
        else:
            whole.append(piece)
    return [span for span in whole if span.label]


def unmarked_names(doc: Doc, mentions: Sequence[Span]) -> Iterator[Span]:
    """Yield the runs of capitalized proper nouns that are in no mention, other than titles."""
    is_free = doc.to_array(POS) == PROPN
    for span in mentions:
        is_free[span.start : span.end] = False
    free = [i for i in np.flatnonzero(is_free).tolist() if _may_be_name(doc[i])]
    free += [a + 1 for a, b in pairwise(free) if b == a + 2 and doc[a + 1].text_with_ws == "-"]
    for _, run in groupby(enumerate(sorted(free)), lambda each: each[1] - each[0]):
        indices = [index for _, index in run]
        yield doc[indices[0] : indices[-1] + 1]


def _may_be_name(token: Token) -> bool:
    word = token.lower_.rstrip(".")
    is_title = type_of_noun(word) == PERSON and (token.dep_ == "compound" or "." in token.text)
    return token.text[0].isupper() and not is_title and not token.is_stop


def _without_verb(span: Span) -> Span:
    """Cut a name off at a finite verb, where the recognizer has run on: "Brantex bought Hexal"."""
    for token in span[1:] if len(span) > 1 and span.label_ in ("PERSON", "ORG", "GPE") else ():
        if token.tag_ in ("VBD", "VBZ") and token.is_lower and is_english(token.text):
            before = token.nbor(-1)
            if before.whitespace_ and before.pos == PROPN and token.text not in _PARTICLES:
                return like(span, span.doc, span.start, token.i)
    return span


def _joined(left: Span, right: Span) -> Span | None:
    """Return the one name that two pieces make, or None if they are two things."""
    doc, first = left.doc, left.label_
    if right.start < left.end:  # the left one has grown past a nickname
        return like(left, doc, left.start, max(left.end, right.end))
    if first in NUMERIC_TYPES or right.label_ in NUMERIC_TYPES or right[0].is_sent_start:
        return None
    between = [token.text for token in doc[left.end : right.start]]
    if not between:
        label = _label_of_compound(left, right)
        return Span(doc, left.start, right.end, label) if label else None
    if first == "PERSON" and _is_nickname(right, between):
        return like(left, doc, left.start, right.end + 2)
    is_surname = first == "PERSON" and _PARTICLES.issuperset(between)
    is_institution = first == "ORG" and between == ["of"] and left[-1].text in _NAMED_AFTER
    return like(left, doc, left.start, right.end) if is_surname or is_institution else None


def _is_nickname(piece: Span, before: list[str]) -> bool:
    """Return whether a piece stands in quotation marks, with a surname after them."""
    after = piece.doc[piece.end : piece.end + 2]
    is_quoted = len(before) == 1 and len(after) == 2 and {*before, after[0].text} <= _QUOTES
    return is_quoted and after[1].pos == PROPN and not after[1].is_sent_start


def _label_of_compound(left: Span, right: Span) -> str:
    """Return the label of two adjacent pieces as one name, or "" if they are two things."""
    first, second, last = left.label_, right.label_, left[-1]
    if first == "PERSON" and last.text in _PARTICLES:
        return first
    if last.dep_ != "compound" or not right.start <= last.head.i < right.end:
        return ""
    if not first or (first == "NORP" and last.pos == PROPN and second == "PERSON"):
        # A short word that the dictionary lacks is likely to be a title, such as "Gov".
        return second if len(last) > 3 and not any(is_english(t.lower_) for t in left) else ""
    if second:
        return first if first == "PERSON" and second in ("PERSON", "GPE") else ""
    # After a firm or a nationality, a capitalized word is as often a thing that it has.
    return "" if first in ("ORG", "NORP") or type_of_noun(right[-1].lower_) == PERSON else first
