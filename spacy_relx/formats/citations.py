"""Where in a document something was said."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import Any

from spacy.lang.en.tokenizer_exceptions import TOKENIZER_EXCEPTIONS

from ..words import one_line
from .record import Record

SOURCE_KEYS = ("file", "page", "title", "date", "url")
# A "sentence" with no punctuation can be a whole document, which would be repeated in every row.
MAX_CONTEXT = 500
# A firm's name ends a sentence more often than a title does.
_ABBREVIATIONS = {*TOKENIZER_EXCEPTIONS, "Lt.", "Sgt."} - {"Inc.", "Corp.", "Ltd.", "Co."}
_BREAK = re.compile(r"([.!?…।؟][\"'”’»)\]]*)\s+|([。！？][」』”]*)\s*|\n\s*\n")
_LAST_WORD = re.compile(r"(?<![\w.])\w*\.$")


class Citer:
    """Cites one record. A record has no parse, so sentences end where the punctuation says."""

    def __init__(self, record: Record) -> None:
        self._text, self._page_starts = record.text, record.items("page_starts")
        own = {str(key).strip().lower(): value for key, value in record.data.items()}
        self._source = {key: shown(own.get(key)) for key in SOURCE_KEYS}

    def source(self, offset: int) -> dict[str, Any]:
        """The `SOURCE_KEYS`, from the record's keys of those names, in any letter case."""
        given = self._source["page"]
        page = bisect_right(self._page_starts, offset) or (given.isdecimal() and int(given[:9]))
        return {**self._source, "page": page or None}

    def sentence(self, start: int, end: int) -> tuple[int, int]:
        """The characters of the whole sentences that these touch."""
        before, after = bisect_right(self._starts, start) - 1, bisect_left(self._starts, end)
        first = max(self._starts[before], start - MAX_CONTEXT)
        quoted = self._text[first : min(self._starts[after], end + MAX_CONTEXT)]
        return first + len(quoted) - len(quoted.lstrip()), first + len(quoted.rstrip())

    @cached_property
    def _starts(self) -> list[int]:
        breaks = filter(self._ends_sentence, _BREAK.finditer(self._text))
        return [0, *(found.end() for found in breaks), len(self._text)]

    def _ends_sentence(self, found: re.Match[str]) -> bool:
        """In doubt it does not, since citing a sentence too many does no harm."""
        if not found[1] or found[0].count("\n") > 1:
            return True
        if self._text[found.end() : found.end() + 1].islower():
            return False
        word = _LAST_WORD.search(self._text[max(found.start() - 30, 0) : found.start() + 1])
        if found[1] != "." or not self._text[found.start() - 1 : found.start()].isalpha():
            return True
        return word is not None and len(word[0]) > 2 and word[0] not in _ABBREVIATIONS


def shown(value: Any) -> str:
    """A plain value on one line, in characters that any file can hold."""
    text = one_line(str(value)) if isinstance(value, str | int | float) else ""
    return text if text.isascii() else text.encode(errors="replace").decode()
