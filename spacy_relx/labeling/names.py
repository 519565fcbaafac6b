"""When two spellings are one name, and finding names in text by that measure."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..words import folded

MAX_ACRONYM = 4
# So many characters of a key tell whether a corpus may have it.
PREFIX = 14
_IGNORED = re.compile(r"[\s_.,'’‐-―-]+")
_ARTICLE = re.compile(r"^the[\s_]+")
# A word, or one character: of punctuation, or of a script that has no spaces.
_PIECE = re.compile(r"[^\W_\u0e00-\U0010ffff]+|[^\s_.,'’‐-―-]")


def name_key(name: str) -> str:
    """Without letter case, accents, spacing, stops, hyphens and a leading "the"."""
    return _IGNORED.sub("", _ARTICLE.sub("", folded(name))) or name


def is_acronym(name: str) -> bool:
    """It matches only in capitals, so that "AIDS" does not find "aids"."""
    return name.isupper() and len(name) <= MAX_ACRONYM


class Names:
    """Keys in which an alias and its name are equal.

    An alias of two different names stands for neither, and is counted in `n_ambiguous`.
    """

    def __init__(self, aliases: Iterable[tuple[str, str]] = ()) -> None:
        self.aliases: dict[str, list[str]] = {}
        self._names: dict[str, str] = {}
        ambiguous = set()
        for alias, name in aliases:
            own, full = name_key(alias), name_key(name)
            self.aliases.setdefault(full, []).append(alias)
            if self._names.setdefault(own, full) != full:
                ambiguous.add(own)
        self._names = {own: full for own, full in self._names.items() if own not in ambiguous}
        self.n_ambiguous = len(ambiguous)

    def key(self, name: str) -> str:
        return self._names.get(own := name_key(name), own)

    def spellings(self, name: str) -> list[str]:
        """The name, and those of its aliases that stand for it."""
        key = self.key(name)
        return [name, *(alias for alias in self.aliases.get(key, ()) if self.key(alias) == key)]


class Vocabulary:
    """How a corpus's runs of words begin, by which most rows of a large table are dismissed."""

    def __init__(self, texts: Iterable[str], names: Names) -> None:
        self._names, self._beginnings = names, set[int]()
        for text in texts:
            runs: list[str] = []
            for piece in _PIECE.findall(folded(text)):
                runs = [(run + piece)[:PREFIX] for run in (*runs, "") if len(run) < PREFIX]
                self._beginnings.update(map(hash, runs))

    def key_if_held(self, name: str) -> str:
        """Empty if the corpus cannot have the name."""
        key = self._names.key(name)
        aliases = self._names.aliases.get(key, ())
        is_held = self._has(key) or any(self._has(name_key(alias)) for alias in aliases)
        return key if is_held else ""

    def _has(self, key: str) -> bool:
        return hash(key[:PREFIX]) in self._beginnings


class NameIndex:
    """Finds the runs of whole tokens that have a name's key. Where they overlap, the longest."""

    def __init__(self, names: Iterable[tuple[str, str]]) -> None:
        """names: each with its type."""
        self._entries: dict[str, tuple[str, str]] = {}
        for name, label in names:
            self._entries.setdefault(name_key(name), (name, label))
        self._sorted = sorted(self._entries)

    def find(self, doc: Doc) -> list[Span]:
        return filter_spans(self._matches(doc)) if self._entries else []

    def _matches(self, doc: Doc) -> Iterator[Span]:
        pieces = [_IGNORED.sub("", folded(token.text)) for token in doc]
        for start in (index for index, piece in enumerate(pieces) if piece):
            key = ""
            for end in range(start + 1, len(doc) + 1):
                place = bisect_left(self._sorted, key := key + pieces[end - 1])
                if place == len(self._sorted) or not self._sorted[place].startswith(key):
                    break
                if pieces[end - 1] and key in self._entries:
                    name, label = self._entries[key]
                    span = Span(doc, start, end, label)
                    is_broken = any(t.text in (".", ",") and t.text not in name for t in span)
                    if not is_broken and (span.text.isupper() or not is_acronym(name)):
                        yield span
