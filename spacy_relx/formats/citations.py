"""Quotes the sentences that a relation of a record cites, and finds their page and file."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from ..doc.char_ranges import CharRange, merged
from ..doc.citing import Cited, Mention, Namings, cite
from ..doc.punctuation import CITATION
from ..doc.sentences import sentence_offsets
from ..util.words import one_line
from .record import Record
from .record_facts import entity_name

SOURCE_KEYS = ("file", "page", "title", "date", "url")
#: The keys under which a relation of a record has the characters of the sentence that states it
#: and, if it rests on others too, of them all.
SENTENCE, SENTENCES = "sentence", "sentences"
#: Stands for the text that is left out between two passages.
GAP = " […] "
# A "sentence" with no punctuation can be a whole document, which would be repeated in every row.
MAX_CONTEXT = 500
_FIRST_WORD, _LAST_WORD = re.compile(r"\S*\s+"), re.compile(r"\s+\S*\Z")
_LAYOUT = re.compile(rf"(?:{CITATION.pattern}|\W)*+")


class Passage(NamedTuple):
    """Holds one or more adjacent sentences: the document's text from `start` to `end`."""

    text: str
    start: int
    end: int
    page: int | None = None


class Citer:
    """Cites the relations of one record, which needs no Doc."""

    def __init__(self, record: Record) -> None:
        self._record, self.text = record, record.text
        self._page_starts = record.items("page_starts")
        own = {str(key).strip().lower(): value for key, value in record.data.items()}
        self._source = {key: shown(own.get(key)) for key in SOURCE_KEYS}
        self._namings = Namings(lambda: (_mention(s, record.text) for s in record.items("spans")))

    def source(self, offset: int) -> dict[str, Any]:
        """Return the `SOURCE_KEYS` for an offset. The record may spell them in any letter case."""
        given, offset = self._source["page"], self._record.offset + offset
        page = bisect_right(self._page_starts, offset) or (given.isdecimal() and int(given[:9]))
        return {**self._source, "page": page or None}

    def relation(self, relation: dict[str, Any]) -> Cited:
        """Return what one of the record's relations cites.

        The sentences are those that the pipeline saw, if the relation records them. Otherwise they
        are found from the punctuation.
        """
        recorded, spans = list(_recorded(relation, len(self.text))), self._record.items("spans")

        def sentence_at(bounds: CharRange) -> CharRange:
            for first, last in recorded:
                if first <= bounds[0] and bounds[1] <= last:
                    return first, last
            return self._sentence_at(bounds)

        head = _mention(spans[relation["head"]], self.text)
        return cite(head, _mention(spans[relation["tail"]], self.text), self._namings, sentence_at)

    def pair(self, head: CharRange, tail: CharRange) -> Cited:
        """Return what a relation cites of which only the characters of the arguments are known."""
        return cite(Mention(head, "", ""), Mention(tail, "", ""), self._namings, self._sentence_at)

    def _sentence_at(self, bounds: CharRange) -> CharRange:
        (start, end), (starts, ends) = bounds, self._sentences
        first, last = bisect_right(starts, start) - 1, bisect_left(ends, end)
        return starts[first] if first >= 0 else start, ends[last] if last < len(ends) else end

    @cached_property
    def _sentences(self) -> tuple[list[int], list[int]]:
        found = sentence_offsets(self.text)
        return [start for start, _ in found], [end for _, end in found]


def sentence_fields(cited: Cited) -> dict[str, Any]:
    """Return the keys by which a relation of a record says what it cites."""
    others = {SENTENCES: list(map(list, cited.sentences))} if len(cited.sentences) > 1 else {}
    return {SENTENCE: list(cited.sentence), **others}


def with_sentences_shifted(relation: dict[str, Any], by: int) -> dict[str, Any]:
    """Return a relation with any `sentence_fields` moved, for a text that starts earlier."""
    moved = dict(relation)
    if SENTENCE in relation:
        moved[SENTENCE] = [edge + by for edge in relation[SENTENCE]]
    if SENTENCES in relation:
        moved[SENTENCES] = [[start + by, end + by] for start, end in relation[SENTENCES]]
    return moved


def quote(text: str, cited: Cited) -> list[Passage]:
    """Return the passages to show for the cited sentences, between any two of which is a gap.

    Every table and page quotes through here, so that they all show the same words.
    """
    bounds: list[CharRange] = []
    for start, end in merged(_excerpts(text, cited)):
        if bounds and _are_adjacent(text, bounds[-1][1], start):
            start, _ = bounds.pop()
        bounds.append((start, end))
    return [Passage(text[start:end], start, end) for start, end in bounds]


def quotation(passages: Iterable[Passage]) -> str:
    """Return the passages on one line, with a mark for each gap."""
    return GAP.join(one_line(passage.text) for passage in passages)


def quote_within(text: str, cited: Cited, first: int, last: int) -> str:
    """Return as much of the citation as stands between two offsets, with a mark for each gap."""
    passages = (each for each in quote(text, cited) if first <= each.end and each.start <= last)
    return GAP.join(text[max(each.start, first) : min(each.end, last)] for each in passages)


def shown(value: Any) -> str:
    """Return a string or number as text on one line, in characters that any file can hold."""
    text = one_line(str(value)) if isinstance(value, str | int | float) else ""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _excerpts(text: str, cited: Cited) -> Iterator[CharRange]:
    """Yield the sentence around each mark. A long one is cut, between words if it has spaces."""
    for (start, end), _ in cited.marks:
        first, last = cited.sentence_at(start)
        left, right = max(first, start - MAX_CONTEXT), min(last, end + MAX_CONTEXT)
        if left > first and (word := _FIRST_WORD.match(text, left - 1, start)):
            left = word.end()
        if right < last and (word := _LAST_WORD.search(text, end, right + 1)):
            right = word.start()
        yield left, right


def _are_adjacent(text: str, end: int, start: int) -> bool:
    """Return whether only layout, such as a bullet or a citation mark, parts two sentences."""
    return start - end <= MAX_CONTEXT and bool(_LAYOUT.fullmatch(text, end, start))


def _recorded(relation: dict[str, Any], length: int) -> Iterator[CharRange]:
    """Yield the sentences that a relation records. Those keys may also hold a user's own data."""
    others = relation.get(SENTENCES)
    for sentence in (relation.get(SENTENCE), *(others if isinstance(others, list) else ())):
        match sentence:
            case [int(first), int(last)] if first >= 0:
                yield first, min(last, length)


def _mention(span: dict[str, Any], text: str) -> Mention:
    start, end = span["start"], span["end"]
    return Mention((start, end), text[start:end].strip(), entity_name(span, text))
