"""Sentence boundaries that the text itself bears out.

Parsers also break sentences at dashes, colons and abbreviations, and each such false break
loses the pairs across it. So a break counts only at final punctuation or a line end.
"""

import re
from itertools import pairwise

import numpy as np
from spacy.attrs import IS_SPACE, ORTH, SENT_START
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span

_FINAL = frozenset(Sentencizer.default_punct_chars) | {"…"}
_CLOSING = frozenset("\"'”’»)]}` ") | {"''", "-RRB-"}
# Such as Lt and Sgt, which the tokenizer splits from their full stop.
_VOWELLESS_TITLE = re.compile(r"[A-Z][b-df-hj-np-tv-xz]{1,3}")
_PARAGRAPH = re.compile(r"\n\s*\n|\u2029")


def sentence_starts(doc: Doc) -> np.ndarray:
    """The first token of each sentence, in order."""
    if not len(doc):
        return np.zeros(1, np.int64)
    start, space, orth = doc.to_array([SENT_START, IS_SPACE, ORTH]).T
    if doc.has_annotation("SENT_START"):
        proposed = np.flatnonzero(start == 1)
    else:
        finals = [key for key in np.unique(orth).tolist() if doc.vocab.strings[key] in _FINAL]
        proposed = np.flatnonzero(np.isin(orth, np.array(finals, np.uint64))) + 1
    starts = [0]
    for index in proposed.tolist():
        if 0 < index < len(doc) and _is_break(doc, starts[-1], index):
            starts.append(index)
    paragraphs = [i + 1 for i in np.flatnonzero(space).tolist() if _PARAGRAPH.search(doc[i].text)]
    return np.union1d(starts, np.array(paragraphs, np.int64))


def sentence_parts(doc: Doc, limit: int) -> list[tuple[int, int]]:
    """The start and end of each sentence, or of its parts if it has over `limit` tokens."""
    return [
        (first, min(first + limit, end))
        for start, end in pairwise([*sentence_starts(doc).tolist(), len(doc)])
        for first in range(start, end, limit)
    ]


def sentences_around(span: Span, starts: np.ndarray) -> Span:
    """The whole sentences that a span touches, given the Doc's `sentence_starts`."""
    edges = np.append(starts, len(span.doc))
    first = edges[np.searchsorted(starts, span.start, side="right") - 1]
    return span.doc[first : edges[np.searchsorted(starts, span.end - 1, side="right")]]


def in_one_sentence(first: Span, second: Span) -> bool:
    """A quick guess for two spans in text order, which needs no parse."""
    tokens = first.doc[first.end : second.start + 1]
    return not any(token.is_sent_start or token.nbor(-1).text in _FINAL for token in tokens)


def _is_break(doc: Doc, previous_start: int, index: int) -> bool:
    last = index - 1
    while last > previous_start and (doc[last].is_space or doc[last].text in _CLOSING):
        if "\n" in doc[last].text:
            return not doc[index].is_lower
        last -= 1
    ending, following = doc[last].text, doc[index]
    if ending[-1] not in _FINAL or following.text in (",", ";"):
        return False
    follows_title = _VOWELLESS_TITLE.fullmatch(doc[max(last - 1, 0)].text)
    if follows_title or any(character.isalnum() for character in ending):
        # An abbreviation ends a sentence in "the U.S. The", but not in "the U.S. Senate".
        return following.is_title and following.is_stop
    return not (following.is_lower and doc[previous_start].text[0].isupper())
