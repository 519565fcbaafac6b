"""Finds the sentence, page and file that a relation is cited by."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import Any

import numpy as np
from spacy.tokens import Span

from ..doc.sentences import sentence_offsets, sentences_around
from ..util.words import one_line
from .record import Record

SOURCE_KEYS = ("file", "page", "title", "date", "url")
#: The key under which a relation of a record has the characters of its sentence.
SENTENCE = "sentence"
# A "sentence" with no punctuation can be a whole document, which would be repeated in every row.
MAX_CONTEXT = 500
_FIRST_WORD, _LAST_WORD = re.compile(r"\S*\s+"), re.compile(r"\s+\S*\Z")


class Citer:
    """Finds the page and the sentence in which some characters of one record stand."""

    def __init__(self, record: Record) -> None:
        self._record, self._text = record, record.text
        self._page_starts = record.items("page_starts")
        own = {str(key).strip().lower(): value for key, value in record.data.items()}
        self._source = {key: shown(own.get(key)) for key in SOURCE_KEYS}

    def source(self, offset: int) -> dict[str, Any]:
        """Return the `SOURCE_KEYS` for an offset. The record may spell them in any letter case."""
        given = self._source["page"]
        page = bisect_right(self._page_starts, offset) or (given.isdecimal() and int(given[:9]))
        return {**self._source, "page": page or None}

    def sentence(self, start: int, end: int) -> tuple[int, int]:
        """Return the offsets of the passage to quote for the characters from `start` to `end`.

        The sentences are those that the pipeline saw, if a relation with these edges records them.
        Otherwise they are found from the punctuation.
        """
        if (start, end) in self._recorded:
            return self.quoted(start, end, *self._recorded[start, end])
        starts, ends = self._sentences
        first, last = bisect_right(starts, start) - 1, bisect_left(ends, end)
        before = starts[first] if first >= 0 else start
        return self.quoted(start, end, before, ends[last] if last < len(ends) else end)

    def quoted(self, start: int, end: int, first: int, last: int) -> tuple[int, int]:
        """Return the offsets to quote of a sentence, for the characters from `start` to `end`.

        Tables of relations and of facts both quote through here, so that they cite the same text.

        first, last: the sentence's offsets. A long one is cut, between words if it has spaces.
        """
        left, right = _within_context(start, end, first, last)
        if left > first and (word := _FIRST_WORD.match(self._text, left - 1, start)):
            left = word.end()
        if right < last and (word := _LAST_WORD.search(self._text, end, right + 1)):
            right = word.start()
        return left, right

    @cached_property
    def _recorded(self) -> dict[tuple[int, int], list[int]]:
        spans, recorded = self._record.items("spans"), {}
        for relation in self._record.items("relations"):
            head, tail = spans[relation["head"]], spans[relation["tail"]]
            start, end = min(head["start"], tail["start"]), max(head["end"], tail["end"])
            match relation.get(SENTENCE):
                case [int(first), int(last)] if 0 <= first <= start and end <= last:
                    recorded[start, end] = [first, min(last, len(self._text))]
        return recorded

    @cached_property
    def _sentences(self) -> tuple[list[int], list[int]]:
        found = sentence_offsets(self._text)
        return [start for start, _ in found], [end for _, end in found]


def cited_passage(span: Span, starts: np.ndarray) -> Span:
    """Return the tokens to quote around a span, given the Doc's `sentence_starts`."""
    whole = sentences_around(span, starts)
    edges = _within_context(span.start_char, span.end_char, whole.start_char, whole.end_char)
    return span.doc.char_span(*edges, alignment_mode="expand") or span


def _within_context(start: int, end: int, first: int, last: int) -> tuple[int, int]:
    return max(first, start - MAX_CONTEXT), min(last, end + MAX_CONTEXT)


def shown(value: Any) -> str:
    """Return a string or number as text on one line, in characters that any file can hold."""
    text = one_line(str(value)) if isinstance(value, str | int | float) else ""
    return text if text.isascii() else text.encode(errors="replace").decode()
