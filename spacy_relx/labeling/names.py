"""The names in a user's tables, their aliases, and which of them a corpus may hold."""

import re
from collections.abc import Iterable

from ..names.gazetteer import MAX_SHORT_ACRONYM
from ..names.matching import are_one_name, form_of, look_up
from ..names.normalizing import canonical, name_key, skeleton, without_article, without_gaps

# So many characters of a skeleton decide whether a corpus may have the name.
PREFIX = 14
# A word, or one character: of punctuation, or of a script that has no spaces.
_PIECE = re.compile(r"[^\W_\u0e00-\U0010ffff]+|\S")


class _NameList:
    """Gives each of a table's names a key, and finds the key of the one that a mention spells."""

    def __init__(self) -> None:
        self._entries: dict[str, list[tuple[str, str]]] = {}
        self._has_lower_case = self._has_long_name = False

    def add(self, name: str) -> str:
        """Return the name's key. Rows that differ only as Wal-Mart and Walmart do share one."""
        name = without_article(name)
        entries = self._entries.setdefault(skeleton(name), [])
        for listed, key in entries:
            if listed == name:
                return key
        alike = (key for listed, key in entries if _are_alike(listed, name))
        entries.append((name, next(alike, None) or name_key(name)))
        self._has_lower_case |= name != name.upper()
        self._has_long_name |= len(name) > MAX_SHORT_ACRONYM
        return entries[-1][1]

    def get(self, text: str) -> str | None:
        if not self._entries:
            return None
        text = without_article(text)
        if not (entries := self._entries.get(skeleton(text))):
            return None
        in_capitals = self._has_long_name and not self._has_lower_case
        return look_up(text, entries, any_spacing=True, any_case=in_capitals)


class Names:
    """Gives the same key to a table's name, to its aliases, and to the mentions that spell them.

    An alias of two different names stands for neither, and is listed in `ambiguous`.
    """

    def __init__(self, aliases: Iterable[tuple[str, str]] = ()) -> None:
        self.aliases: dict[str, list[str]] = {}
        self._in_aliases, self._in_facts = _NameList(), _NameList()
        self._names: dict[str, str] = {}
        ambiguous: dict[str, str] = {}
        for alias, name in aliases:
            own, full = self._in_aliases.add(alias), self._in_aliases.add(name)
            self.aliases.setdefault(full, []).append(alias)
            if self._names.setdefault(own, full) != full:
                ambiguous[own] = alias
        self._names = {own: full for own, full in self._names.items() if own not in ambiguous}
        self.ambiguous = list(ambiguous.values())

    def add(self, name: str) -> str:
        """List a name from a table of facts, and return its key."""
        return self.aliased_key(name) or self._in_facts.add(name)

    def key(self, text: str) -> str:
        """Return the key of the listed name that a text spells, or else a key of its own."""
        return self.aliased_key(text) or self._in_facts.get(text) or name_key(text)

    def own_key(self, name: str) -> str:
        """Return the key of an entry in the table of aliases, not that of what it stands for."""
        return self._in_aliases.add(name)

    def listed_key(self, text: str) -> str | None:
        """Return the `own_key` of the entry in the table of aliases that a text spells, if any."""
        return self._in_aliases.get(text)

    def aliased_key(self, text: str) -> str | None:
        """Return the key, if the text spells something in the table of aliases."""
        own = self.listed_key(text)
        return own and self._names.get(own, own)

    def spellings(self, name: str) -> list[str]:
        """Return the name, and those of its aliases that stand for it."""
        key = self.key(name)
        return [name, *(alias for alias in self.aliases.get(key, ()) if self.key(alias) == key)]


class Vocabulary:
    """Dismisses most rows of a large table quickly, as no run of words in the corpus begins so."""

    def __init__(self, texts: Iterable[str], names: Names) -> None:
        self._names, self._beginnings = names, set[int]()
        for text in texts:
            runs: list[str] = []
            for piece in _PIECE.findall(without_gaps(text, " ")):
                runs = [(run + piece)[:PREFIX] for run in (*runs, "") if len(run) < PREFIX]
                self._beginnings.update(map(hash, runs))

    def key_if_held(self, name: str) -> str:
        """List a table's name and return its key, or return "" if the corpus cannot have it."""
        key = self._names.aliased_key(name)
        spellings = (name, key, *self._names.aliases.get(key, ())) if key else (name,)
        return self._names.add(name) if any(map(self._has, spellings)) else ""

    def _has(self, name: str) -> bool:
        return hash(skeleton(without_article(name))[:PREFIX]) in self._beginnings


def _are_alike(one: str, other: str) -> bool:
    first, second = form_of(canonical(one)), form_of(canonical(other))
    return first.accented == second.accented and are_one_name(first, second)
