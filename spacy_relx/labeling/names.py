"""When two spellings are one name."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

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
    """A corpus's words and pairs of words, by which most rows of a large table are dismissed."""

    def __init__(self, texts: Iterable[str], names: Names) -> None:
        self._names, self._pieces = names, set[int]()
        for text in map(_folded, texts):
            # "U.S." and "Wal-Mart" are there both in parts and joined.
            for spelling in {text, text.replace(".", ""), re.sub("[.'’-]", "", text)}:
                words = _WORD.findall(spelling)
                self._pieces.update(map(hash, (*words, *pairwise(words))))
        self._aliased = {
            key for key, aliases in names.aliases.items() if any(map(self._has_words, aliases))
        }

    def key_if_held(self, name: str) -> str:
        """Empty if the corpus cannot have the name."""
        if self._has_words(name) or (self._aliased and self._names.key(name) in self._aliased):
            return self._names.key(name)
        return ""

    def _has_words(self, name: str) -> bool:
        name = _folded(name).removeprefix("the ")
        for spelling in (name, name.replace(".", "")) if "." in name else (name,):
            words = _WORD.findall(spelling)
            if self._pieces.issuperset(map(hash, pairwise(words) if len(words) > 1 else words)):
                return True
        return False


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()
