"""Tokens that belong to a text's layout and not to its sentences.

Line breaks, bullets and citation marks stay in the Doc, so that offsets point into the user's
text. They are told apart by their `norm_`, which survives whatever spaCy does to a Doc.
"""

import re
from typing import Any

import numpy as np
from spacy.attrs import NORM
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span

#: The norm of a hidden token within a block, and that of one between two blocks.
HIDDEN, BLOCK_BREAK = "<hidden>", "<break>"
HIDDEN_ID, BLOCK_BREAK_ID = map(np.uint64, map(get_string_id, (HIDDEN, BLOCK_BREAK)))
#: The annotations of a token that do not refer to other tokens.
OWN_ATTRIBUTES: list[Any] = [
    *("NORM", "TAG", "POS", "MORPH", "LEMMA"),
    *("ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"),
]
_SPLIT = re.compile(r"-?[\r\n][\s>]*|[\xad\u200b\u2060\ufeff]\s*")


def is_hidden(doc: Doc) -> np.ndarray:
    """Return for each token whether it is hidden."""
    norms = doc.to_array(NORM)
    return (norms == HIDDEN_ID) | (norms == BLOCK_BREAK_ID)


def trimmed(span: Span) -> Span:
    """Return the span without hidden tokens and white space at its edges."""
    doc, start, end = span.doc, span.start, span.end
    while end - start > 1 and (doc[start].is_space or doc[start].norm_ in (HIDDEN, BLOCK_BREAK)):
        start += 1
    while end - start > 1 and (
        doc[end - 1].is_space or doc[end - 1].norm_ in (HIDDEN, BLOCK_BREAK)
    ):
        end -= 1
    return doc[start:end]


class Visible:
    """A parsed Doc as it reads without the hidden tokens in its sentences.

    Code that looks at a token's neighbours can work on `doc`, and then gives the same result
    however the text was laid out. If nothing is hidden within a block, `doc` is the original.
    """

    def __init__(self, original: Doc) -> None:
        self.original = self.doc = original
        norms = original.to_array(NORM)
        is_kept = norms != HIDDEN_ID
        if not is_kept.all():
            self._kept = np.flatnonzero(is_kept)
            self.doc = _subset(original, self._kept)

    def inward(self, span: Span) -> Span:
        """Return the span of `doc` that corresponds to a span of the original."""
        if self.doc is self.original:
            return span
        start, end = np.searchsorted(self._kept, [span.start, span.end]).tolist()
        return like(span, self.doc, start, end)

    def outward(self, span: Span) -> Span:
        """Return the span of the original that corresponds to a span of `doc`."""
        if self.doc is self.original:
            return span
        start, last = self._kept[[span.start, span.end - 1]].tolist()
        return like(span, self.original, start, last + 1)


def like(span: Span, doc: Doc, start: int, end: int) -> Span:
    """Return a span at another place, with this one's label and ids."""
    return Span(doc, start, end, span.label, kb_id=span.kb_id, span_id=span.id)


def _subset(doc: Doc, kept: np.ndarray) -> Doc:
    """Copy some tokens with their annotations. No kept token may depend on a dropped one."""
    tokens = [doc[index] for index in kept.tolist()]
    words = [token.text if token.is_space else _SPLIT.sub("", token.text) for token in tokens]
    # Words that a line break kept apart need a space. A mark that clung to a word leaves its own.
    following = np.append(kept[1:], len(doc)).tolist()
    spaces = [
        bool(doc[end - 1].whitespace_) or (end - 1 > token.i and doc[end - 1].is_space)
        for token, end in zip(tokens, following, strict=True)
    ]
    copy = Doc(doc.vocab, [word or "-" for word in words], spaces)
    is_parsed = doc.has_annotation("DEP")
    names = [*OWN_ATTRIBUTES, *(("DEP", "HEAD") if is_parsed else ("SENT_START",))]
    columns: Any = doc.to_array(names)[kept]
    if is_parsed:
        heads = np.searchsorted(kept, kept + columns[:, -1].astype(np.int64))
        columns[:, -1] = (heads.clip(max=len(kept) - 1) - np.arange(len(kept))).astype(np.uint64)
    return copy.from_array(names, columns) if len(kept) else copy
