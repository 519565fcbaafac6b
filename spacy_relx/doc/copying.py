"""Carrying annotations from one Doc to another that has other tokens."""

from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from .retokenizing import set_group

#: The annotations of a token that do not refer to other tokens. Those of entities come last.
OWN_ATTRIBUTES: list[Any] = [
    *("NORM", "TAG", "POS", "MORPH", "LEMMA", "DEP"),
    *("ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"),
]


def annotation_names(doc: Doc) -> list[Any]:
    """Return the names for `to_array`. The last is HEAD, or SENT_START if there is no parse."""
    return [*OWN_ATTRIBUTES, "HEAD" if doc.has_annotation("DEP") else "SENT_START"]


def like(span: Span, doc: Doc, start: int, end: int) -> Span:
    """Return a span at another place, with this one's label and ids."""
    return Span(doc, start, end, span.label, kb_id=span.kb_id, span_id=span.id)


def copy_spans(source: Doc, target: Doc, place: Callable[[Span], tuple[int, int]]) -> None:
    """Copy all span groups. place: gives a span's first token and its end in the target."""
    for name, group in source.spans.items():
        spans = [like(span, target, *place(span)) for span in group]
        set_group(target, name, spans)
        target.spans[name].attrs = group.attrs


def tokens_over(starts: np.ndarray, span: Span) -> tuple[int, int]:
    """Return the range of the tokens that cover a span's characters, given where tokens start."""
    start, end = np.searchsorted(starts, [span.start_char + 1, span.end_char]).tolist()
    return max(start - 1, 0), end
