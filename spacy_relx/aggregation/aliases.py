"""Looks names up in the user's table of aliases, which may give them ids too."""

from collections.abc import Iterable, Mapping

from ..errors import InputError
from ..formats.facts import Alias
from ..labeling.names import Names
from ..linking.name import read_name
from ..linking.resolver import OTHER, PERSON
from ..linking.variants import is_term, singular_key
from ..names.normalizing import SOFT_GAP


class Aliases:
    """Holds the rows of a table of aliases."""

    def __init__(self, rows: Iterable[Alias] = ()) -> None:
        rows = list(rows)
        self.names = Names((alias, name) for alias, name, _ in rows)
        listed = {self.names.own_key(name): name for _, name, _ in rows}
        self._listed = {key: self._last_of_chain(name, listed) for key, name in listed.items()}
        terms = (text for row in rows for text in row[:2] if is_term(text))
        self._terms = {singular_key(read_name(text, OTHER)): text for text in terms}
        self._ids: dict[str, set[str]] = {}
        for row in rows:
            for name in (row.alias, row.name) if row.kb_id else ():
                self._ids.setdefault(self.names.own_key(name), set()).add(row.kb_id)

    def given_name(self, text: str) -> str | None:
        """Return the name that the table gives to exactly this spelling, if it gives one."""
        return self._listed.get(self.names.key(text)) if self._listed else None

    def name_of(self, text: str, category: str) -> str | None:
        """Return the `given_name` of a spelling, which may add a legal form or a plural."""
        if (name := self.given_name(text)) or not self._listed:
            return name
        own = read_name(text, category)
        if category == OTHER and is_term(text) and (term := self._terms.get(singular_key(own))):
            return self.given_name(term)
        name = self.given_name(own.stem.replace(SOFT_GAP, "-"))
        fits = name and category != PERSON and read_name(name, category).suffix in ("", own.suffix)
        return name if fits else None

    def id_of(self, text: str, name: str | None) -> str:
        """Return the id of a spelling's own row, or else of the name that it has. Two are none."""
        keys = (self.names.listed_key(each) for each in (text, name) if each and self._ids)
        ids = next((self._ids[key] for key in keys if key in self._ids), ())
        return next(iter(ids)) if len(ids) == 1 else ""

    def _last_of_chain(self, name: str, listed: Mapping[str, str]) -> str:
        """Follow the aliases to their end, where the name of an alias is itself an alias."""
        passed = {self.names.own_key(name)}
        while (following := self.names.key(name)) != self.names.own_key(name):
            if following in passed:
                raise InputError(f"The aliases of {name!r} lead round in a circle.")
            passed.add(following)
            name = listed[following]
        return listed[following]
