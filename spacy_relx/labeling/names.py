"""When two spellings are one name."""

import re
import unicodedata
from collections.abc import Iterable

_WORD = re.compile(r"[^\W_]+")
_IGNORED = re.compile(r"^the[\s_]|[\s_.,'’‐-―-]+")
_ACCENTS = re.compile("[\u0300-\u036f]")


def name_key(name: str) -> str:
    """Without letter case, accents, spacing, stops, hyphens and a leading "the"."""
    return _IGNORED.sub("", _folded(name)) or name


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
    """The words of a corpus, by which most rows of a large table are dismissed at a glance."""

    def __init__(self, texts: Iterable[str], names: Names) -> None:
        self._words = {word for text in texts for word in _words(text)}
        self._names = names
        self._aliased = {
            key for key, aliases in names.aliases.items() if any(map(self._has_words, aliases))
        }

    def may_hold(self, name: str) -> bool:
        return self._has_words(name) or (
            bool(self._aliased) and self._names.key(name) in self._aliased
        )

    def _has_words(self, name: str) -> bool:
        return self._words.issuperset(_WORD.findall(_undotted(name)))


def _words(text: str) -> set[str]:
    """ "U.S." and "Wal-Mart" are there both in pieces and joined."""
    folded = _folded(text)
    return {
        *_WORD.findall(folded),
        *_WORD.findall(re.sub("[.'’-]", "", folded)),
        *_WORD.findall(_undotted(text)),
        "the",
    }


def _undotted(text: str) -> str:
    return _folded(text).replace(".", "")


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()
