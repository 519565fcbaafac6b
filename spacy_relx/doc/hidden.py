"""Tokens that belong to a text's layout and not to its sentences.

Line breaks, bullets and citation marks stay in the Doc, so that offsets point into the user's
text. They are told apart by their `norm_`, which survives whatever spaCy does to a Doc.
"""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import IS_ALPHA, LENGTH, NORM, ORTH, SPACY
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span, Token

from .copying import annotation_names, like

#: The norm of a hidden token within a block, and that of one between two blocks.
HIDDEN, BLOCK_BREAK = "<hidden>", "<break>"
HIDDEN_ID, BLOCK_BREAK_ID = map(np.uint64, map(get_string_id, (HIDDEN, BLOCK_BREAK)))
_WIDE_SPACE = re.compile(r"[^\S\r\n]+")
_INTERRUPTION = re.compile(r"[\r\n][\s>]*|[\xad\u200b\u2060\ufeff]\s*")
_SPLITTING_HYPHEN = re.compile(r"-(?=[\r\n])")


def is_hidden(doc: Doc) -> np.ndarray:
    """Return for each token whether it is hidden."""
    norms = doc.to_array(NORM)
    return (norms == HIDDEN_ID) | (norms == BLOCK_BREAK_ID)


def without_hidden(doc: Doc, spans: Iterable[Span]) -> list[Span]:
    """Return the spans that have a visible token."""
    hidden = is_hidden(doc).tolist()
    return [span for span in spans if not all(hidden[span.start : span.end])]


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


def visible_text(span: Span) -> str:
    """Return a span's words as they read: on one line, mended, and without hidden tokens."""
    tokens = [token for token in span if token.norm_ not in (HIDDEN, BLOCK_BREAK)]
    spaces = [" " * _is_spaced(one, other.i) for one, other in pairwise(tokens)]
    words = (_mended(token) + space for token, space in zip(tokens, [*spaces, ""], strict=False))
    return " ".join("".join(words).split())


def _mended(token: Token) -> str:
    """Return a token's text without the line break or the soft hyphen that interrupts it."""
    text = token.text
    if text.isprintable() or token.is_space:
        return text
    is_compound = "-" in token.norm_
    return _INTERRUPTION.sub("", text if is_compound else _SPLITTING_HYPHEN.sub("", text)) or text


def _is_spaced(token: Token, following: int) -> bool:
    """Return whether a space stands between a token and the next visible one, at `following`."""
    if following == token.i + 1:
        return bool(token.whitespace_)
    last = token.doc[following - 1]
    is_hyphen = token.text.endswith("-") and token.i > 0 and not token.nbor(-1).whitespace_
    return bool(last.whitespace_ or last.is_space) and not is_hyphen


class Visible:
    """Presents a parsed Doc as it reads without the hidden tokens in its sentences.

    Code that looks at a token's neighbours can work on `doc`, and then gives the same result
    however the text was laid out. If no more than a wide space is hidden within a block, which is
    usual and does little harm, the copy is saved and `doc` is the original.
    """

    def __init__(self, original: Doc) -> None:
        self.original = self.doc = original
        is_kept = original.to_array(NORM) != HIDDEN_ID
        hidden = (original[index].text for index in (~is_kept).nonzero()[0].tolist())
        if not all(map(_WIDE_SPACE.fullmatch, hidden)):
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


def _subset(doc: Doc, kept: np.ndarray) -> Doc:
    """Copy some tokens with their annotations. No kept token may depend on a dropped one."""
    orths, spaces, is_alpha, lengths = doc.to_array([ORTH, SPACY, IS_ALPHA, LENGTH])[kept].T
    is_odd = (is_alpha == 0) & (lengths > 2)  # only such a token can be an interrupted word
    words, is_spaced = orths.tolist(), spaces.astype(bool).tolist()
    following = np.append(kept[1:], len(doc))
    for position in np.flatnonzero(following > kept + 1).tolist():
        is_spaced[position] = _is_spaced(doc[kept[position]], following[position])
    for position in np.flatnonzero(is_odd).tolist():
        words[position] = _mended(doc[kept[position]])
    copy = Doc(doc.vocab, words, is_spaced)
    is_parsed = doc.has_annotation("DEP")
    names = annotation_names(doc)
    columns: Any = doc.to_array(names)[kept]
    if is_parsed:
        heads = np.searchsorted(kept, kept + columns[:, -1].astype(np.int64))
        columns[:, -1] = (heads.clip(max=len(kept) - 1) - np.arange(len(kept))).astype(np.uint64)
    return copy.from_array(names, columns) if len(kept) else copy
