"""Finding a user's terms in text."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ...labeling.names import is_acronym
from ...words import one_line


class TermIndex:
    """Matches whole tokens, whatever their case and however wide the gaps between them.

    Where terms overlap the longest wins. Terms are compared as text, because tokenizing a long
    list, as spaCy's PhraseMatcher needs, would take many seconds whenever the model is loaded.
    """

    def __init__(self, terms: Iterable[tuple[str, str]]) -> None:
        self._labels: dict[str, str] = {}
        for term, label in terms:
            term = one_line(term)
            self._labels.setdefault(term if is_acronym(term) else term.lower(), label)
        self._sorted = sorted(term.lower() for term in self._labels)

    def find(self, doc: Doc) -> list[Span]:
        return filter_spans(self._matches(doc)) if self._labels else []

    def _matches(self, doc: Doc) -> Iterator[Span]:
        words = [(token.i, token.idx, token.text) for token in doc if not token.is_space]
        for first, (start, reached, _) in enumerate(words):
            text = ""
            for position in range(first, len(words)):
                index, offset, word = words[position]
                text, reached = text + " " * (offset > reached) + word, offset + len(word)
                if not self._begins_a_term(text.lower()):
                    break
                if label := self._labels.get(text) or self._labels.get(text.lower()):
                    yield Span(doc, start, index + 1, label)

    def _begins_a_term(self, text: str) -> bool:
        place = bisect_left(self._sorted, text)
        return place < len(self._sorted) and self._sorted[place].startswith(text)
