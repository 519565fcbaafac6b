"""Where in a document something was said."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import Any

from ..doc.sentences import sentence_offsets
from ..util.words import one_line
from .record import Record

SOURCE_KEYS = ("file", "page", "title", "date", "url")
#: The key under which a relation of a record has the characters of its sentence.
SENTENCE = "sentence"
# A "sentence" with no punctuation can be a whole document, which would be repeated in every row.
MAX_CONTEXT = 500


class Citer:
    """Says on which page and in which sentence of one record something stands."""

    def __init__(self, record: Record) -> None:
        self._record, self._text = record, record.text
        self._page_starts = record.items("page_starts")
        own = {str(key).strip().lower(): value for key, value in record.data.items()}
        self._source = {key: shown(own.get(key)) for key in SOURCE_KEYS}

    def source(self, offset: int) -> dict[str, Any]:
        """The `SOURCE_KEYS`, from the record's keys of those names, in any letter case."""
        given = self._source["page"]
        page = bisect_right(self._page_starts, offset) or (given.isdecimal() and int(given[:9]))
        return {**self._source, "page": page or None}

    def sentence(self, start: int, end: int) -> tuple[int, int]:
        """Return the characters of the whole sentences that these touch.

        They are those that the pipeline saw, if it noted them on a relation with these edges.
        """
        if (start, end) in self._noted:
            return cited(start, end, *self._noted[start, end])
        starts, ends = self._sentences
        first, last = bisect_right(starts, start) - 1, bisect_left(ends, end)
        before = starts[first] if first >= 0 else start
        return cited(start, end, before, ends[last] if last < len(ends) else end)

    @cached_property
    def _noted(self) -> dict[tuple[int, int], list[int]]:
        spans, noted = self._record.items("spans"), {}
        for relation in self._record.items("relations"):
            head, tail = spans[relation["head"]], spans[relation["tail"]]
            start, end = min(head["start"], tail["start"]), max(head["end"], tail["end"])
            match relation.get(SENTENCE):
                case [int(first), int(last)] if 0 <= first <= start and end <= last:
                    noted[start, end] = [first, min(last, len(self._text))]
        return noted

    @cached_property
    def _sentences(self) -> tuple[list[int], list[int]]:
        found = sentence_offsets(self._text)
        return [start for start, _ in found], [end for _, end in found]


def cited(start: int, end: int, sentence_start: int, sentence_end: int) -> tuple[int, int]:
    """Return as much of a sentence as is quoted for the characters from `start` to `end`."""
    return max(sentence_start, start - MAX_CONTEXT), min(sentence_end, end + MAX_CONTEXT)


def shown(value: Any) -> str:
    """A plain value on one line, in characters that any file can hold."""
    text = one_line(str(value)) if isinstance(value, str | int | float) else ""
    return text if text.isascii() else text.encode(errors="replace").decode()
