"""Finds where sentences end: the one rule for candidates, rules, citations and support.

A block always ends a sentence. Within a block, a break is proposed by the parser if there is one,
and else by the punctuation, and it counts only if the words around it bear it out. Parsers also
break at dashes, colons and abbreviations, and each such false break would lose the pairs across it.
"""

import re
import zlib
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import IS_SPACE, IS_TITLE, LENGTH, NORM, ORTH, SENT_START
from spacy.lang.en import STOP_WORDS
from spacy.lang.en.tokenizer_exceptions import TOKENIZER_EXCEPTIONS
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span, Token

from ..util.arrays import is_among
from .hidden import BLOCK_BREAK, BLOCK_BREAK_ID, HIDDEN, is_hidden, trimmed
from .layout import blocks
from .punctuation import CITATION, CLOSING, FINAL, STOPS

_FINAL_IDS = np.array(sorted(map(get_string_id, FINAL)), np.uint64)
_ATTRIBUTES = [SENT_START, ORTH, NORM, IS_SPACE, IS_TITLE, LENGTH]
_FULL_STOP_ID = np.uint64(get_string_id("."))
_CLOSING_TOKENS = {*CLOSING, "''", "-RRB-"}
_PARAGRAPH = re.compile(r"\n\s*\n|\u2029")
# Such as Lt and Sgt, which the tokenizer splits from their full stop.
_VOWELLESS_TITLE = re.compile(r"[A-Z][b-df-hj-np-tv-xz]{1,3}")
# Unlike a title, these stand after a name, and so they can end a sentence.
_LEGAL_FORMS = frozenset(("Inc.", "Corp.", "Ltd.", "Co.", "Plc.", "plc."))
_ABBREVIATION = re.compile(r"[A-Z]\.|(?:[^\W\d]{1,2}\.){2,}")
# Chinese and Japanese put no space after a full stop.
_STOP = re.compile(
    rf"[{re.escape(''.join(sorted(FINAL)))}][{re.escape(CLOSING)}]*(?:\s*{CITATION.pattern})*"
    r"(?:\s+|(?<=[。！？」』]))(?=(\w+|\S))"
)
_LAST_WORD = re.compile(r"[\w.]*.$")
# Several components ask for the same Doc's sentences. The checksum shows when the Doc has changed.
_known_starts: WeakKeyDictionary[Doc, tuple[int, np.ndarray]] = WeakKeyDictionary()


def sentence_starts(doc: Doc) -> np.ndarray:
    """Return the first token of each sentence, in order. The array is read-only."""
    checksum = zlib.crc32(doc.to_array([NORM, SENT_START]).tobytes())
    if (known := _known_starts.get(doc)) is None or known[0] != checksum:
        starts = _find_starts(doc)
        starts.flags.writeable = False
        known = _known_starts[doc] = checksum, starts
    return known[1]


def _find_starts(doc: Doc) -> np.ndarray:
    if not len(doc):
        return np.zeros(1, np.int64)
    flags, orths, norms, is_space, is_title, lengths = doc.to_array(_ATTRIBUTES).T
    visible = (~is_hidden(doc)).nonzero()[0]
    last, later = visible[:-1], visible[1:]
    is_proposed = np.where(flags[later] == 0, is_among(orths[last], _FINAL_IDS), flags[later] == 1)
    certain = set(later[norms[later - 1] == BLOCK_BREAK_ID].tolist())
    # A Doc that no `text_cleaner` has read still has its blank lines.
    spaces = visible[is_space[visible] == 1].tolist()
    certain.update(index + 1 for index in spaces if _PARAGRAPH.search(doc[index].text))
    last, later = last[is_proposed], later[is_proposed]
    if len(later):
        # Most are a full stop between a word that is no title and a capital, and need no look.
        may_be_title = (is_title[last - 1] == 1) & (lengths[last - 1] <= 4)
        is_plain = (orths[last] == _FULL_STOP_ID) & (is_title[later] == 1) & ~may_be_title
        certain.update(later[is_plain].tolist())
    starts = [0]
    for index in sorted(certain.union(later.tolist())):
        if index in certain or _is_break_before(doc[index], doc[starts[-1]]):
            starts.append(index)
    return np.array(starts, np.int64)


def sentence_offsets(text: str) -> list[tuple[int, int]]:
    """Return the characters of each sentence of a text for which there is no Doc."""
    found = []
    for start, end in blocks(text):
        cuts = [start, *_breaks_in(text, start, end), end]
        found += [(first, first + len(text[first:last].rstrip())) for first, last in pairwise(cuts)]
    return found


def sentence_parts(doc: Doc, limit: int) -> list[tuple[int, int]]:
    """Return the start and end of each sentence, or of its parts if it has over `limit` tokens."""
    return [
        (first, min(first + limit, end))
        for start, end in pairwise([*sentence_starts(doc).tolist(), len(doc)])
        for first in range(start, end, limit)
    ]


def sentences_around(span: Span, starts: np.ndarray) -> Span:
    """Return the whole sentences that a span touches, given the Doc's `sentence_starts`."""
    first, after = np.searchsorted(starts, [span.start, span.end - 1], side="right").tolist()
    end = starts[after] if after < len(starts) else len(span.doc)
    whole = trimmed(span.doc[starts[first - 1] : end])
    return span.doc[min(whole.start, span.start) : max(whole.end, span.end)]


def within(spans: Sequence[Span], sentence: Span) -> Sequence[Span]:
    """Return the spans that start in a sentence, out of some that are in text order."""
    start, end = (
        bisect_left(spans, at, key=lambda span: span.start) for at in (sentence.start, sentence.end)
    )
    return spans[start:end]


def ends_block(token: Token) -> bool:
    """Return whether the token stands between two blocks, such as a heading and a paragraph."""
    return token.norm_ == BLOCK_BREAK or (token.is_space and bool(_PARAGRAPH.search(token.text)))


def is_sentence_end(token: Token) -> bool:
    """Return whether the token is a stop of any kind, or the break between two blocks."""
    return (token.is_punct and token.text[0] in STOPS) or ends_block(token)


def in_one_sentence(first: Span, second: Span) -> bool:
    """Guess quickly, with or without a parse, whether two spans in text order share a sentence."""
    tokens = first.doc[first.end : second.start + 1]
    return not any(token.is_sent_start or token.nbor(-1).text in FINAL for token in tokens)


def _is_break(
    opening: str, ending: str, is_abbreviation: bool, following: str, is_stop: bool
) -> bool:
    """Return whether a sentence ends after a word that ends in final punctuation.

    opening: the sentence's first word. is_stop: whether the following word is a stop word.
    """
    if following in (",", ";"):
        return False
    if ending in _LEGAL_FORMS:
        return following[0].isupper()
    if is_abbreviation:
        # It ends a sentence in "the U.S. The", but not in "the U.S. Senate".
        return following.istitle() and is_stop
    return not following.islower() or opening[0].islower()


def _is_break_before(token: Token, opening: Token) -> bool:
    doc, last = token.doc, token.nbor(-1)
    while last.i > opening.i and (
        last.is_space or last.norm_ == HIDDEN or last.text in _CLOSING_TOKENS
    ):
        if "\n" in last.text and last.norm_ != HIDDEN:
            return not token.is_lower
        last = last.nbor(-1)
    if last.text[-1] not in FINAL:
        return False
    is_title = _VOWELLESS_TITLE.fullmatch(doc[max(last.i - 1, 0)].text)
    is_abbreviation = bool(is_title) or any(map(str.isalnum, last.text))
    return _is_break(opening.text, last.text, is_abbreviation, token.text, token.is_stop)


def _breaks_in(text: str, start: int, end: int) -> Iterator[int]:
    """Yield the breaks in one block. English abbreviations are the only ones that it knows."""
    for stop in _STOP.finditer(text, start, end):
        ending = _LAST_WORD.search(text, max(stop.start() - 12, start), stop.start() + 1)[0]  # type: ignore[index]
        is_abbreviation = ending[-1] == "." and bool(
            ending in TOKENIZER_EXCEPTIONS
            or _ABBREVIATION.fullmatch(ending)
            or _VOWELLESS_TITLE.fullmatch(ending[:-1])
        )
        if _is_break(text[start], ending, is_abbreviation, stop[1], stop[1].lower() in STOP_WORDS):
            yield (start := stop.end())
