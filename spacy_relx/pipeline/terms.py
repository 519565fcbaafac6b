"""Finding a user's terms in text."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from spacy.attrs import IS_SPACE, LOWER, ORTH
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

MAX_ACRONYM = 4


class TermIndex:
    """Matches whole tokens, whatever their case and the whitespace between them.

    Short terms in capitals match only in capitals, so that "AIDS" does not find "aids". Where
    terms overlap the longest wins. The time does not depend on the number of terms.
    """

    def __init__(self, terms: Iterable[tuple[str, str]], tokenize: Callable[[str], Doc]) -> None:
        self._labels: dict[tuple[int, ...], str] = {}
        self._lengths: dict[int, set[int]] = defaultdict(set)
        for term, label in terms:
            is_acronym = term.isupper() and len(term) <= MAX_ACRONYM
            if words := [token for token in tokenize(term) if not token.is_space]:
                key = tuple(token.orth if is_acronym else token.lower for token in words)
                self._labels.setdefault(key, label)
                self._lengths[words[0].lower].add(len(words))

    def find(self, doc: Doc) -> list[Span]:
        if not self._labels or not len(doc):
            return []
        columns = doc.to_array([LOWER, ORTH, IS_SPACE])
        positions = (columns[:, 2] == 0).nonzero()[0].tolist()
        lower, exact = columns[positions, :2].T.tolist()
        found = []
        for start, word in enumerate(lower):
            for length in self._lengths.get(word, ()):
                words = slice(start, start + length)
                label = self._labels.get(tuple(exact[words])) or self._labels.get(
                    tuple(lower[words])
                )
                if label and start + length <= len(positions):
                    found.append(Span(doc, positions[start], positions[words.stop - 1] + 1, label))
        return filter_spans(found)
