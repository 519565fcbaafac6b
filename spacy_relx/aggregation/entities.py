"""Which spellings of names, across documents, are one entity.

A wrong merge is worse than a missed one. So names merge only if they have one type, and differ
only in case, accents, punctuation, a leading "the" or title, or the lack of a legal form.
"""

import sys
from array import array
from collections.abc import Iterable, Mapping

import numpy as np

from ..errors import InputError
from ..labeling.names import Names, name_key
from ..linking.gender import TITLES, gender_of
from ..linking.name import OTHER, PERSON, read_name
from .fact import Entity


class Spellings:
    """Numbers the names as they come. kinds: of the types, which are in lower case."""

    def __init__(self, kinds: Mapping[str, str], aliases: Iterable[tuple[str, str]] = ()) -> None:
        self._kinds, self._numbers, self._counts = kinds, dict[tuple[str, str], int](), array("i")
        aliases = list(aliases)
        self.aliases = Names(aliases)
        listed = {name_key(name): name for _, name in aliases}
        self._listed = {key: listed[self._last_of_chain(key, name)] for key, name in listed.items()}

    def number(self, text: str, type: str) -> int:
        number = self._numbers.setdefault((text, sys.intern(type)), len(self._counts))
        if number == len(self._counts):
            self._counts.append(0)
        self._counts[number] += 1
        return number

    def merge(self) -> tuple[np.ndarray, list[Entity]]:
        """The entity of each spelling, and the entities, each under its commonest spelling."""
        spellings, counts = list(self._numbers), np.asarray(self._counts)
        keys = self._keys(spellings)
        listed = [self._listed_name(*spelling) for spelling in spellings]
        # An alias of one spelling is an alias of those that merge with it.
        by_key = {key: name for key, name in zip(keys, listed, strict=True) if name}
        numbers: dict[str, int] = {}
        entities: list[Entity] = []
        entity_of = np.zeros(len(spellings), np.int32)
        lengths = np.array([len(text) for text, _ in spellings], int)
        for index in np.lexsort((-lengths, -counts)).tolist():
            (text, type), name = spellings[index], listed[index] or by_key.get(keys[index])
            entity_of[index] = number = numbers.setdefault(name or keys[index], len(entities))
            if number == len(entities):
                entities.append(Entity(number, name or text, type))
        return entity_of, entities

    def _keys(self, spellings: list[tuple[str, str]]) -> list[str]:
        stems, forms = [], []
        seen, disputed = dict[str, str](), set[str]()
        for text, type in spellings:
            kind = self._kinds.get(type.casefold(), OTHER)
            words, title, form = read_name(text, kind)
            if kind == PERSON:  # Ms Voss is not Dr Voss, nor Oren Hale his son or his wife
                gender = TITLES.get(title) or gender_of(words[0])
                words, form = (title * (len(words) == 1), *words, form), str(gender or "")
            stems.append("\n".join((type.casefold(), *words)))
            forms.append(form)
            # The legal form of the name that the user gave counts as seen too.
            given = self._listed.get(self.aliases.key(text)) if self._listed else None
            listed_form = read_name(given, kind).suffix if given and kind != PERSON else ""
            for each in filter(None, (form, listed_form)):
                if seen.setdefault(stems[-1], each) != each:
                    disputed.add(stems[-1])
        # Quillon Inc. and Quillon GmbH are two firms, and plain Quillon could be either.
        return [
            f"{stem}\t{form}" if stem in disputed else stem
            for stem, form in zip(stems, forms, strict=True)
        ]

    def _listed_name(self, text: str, type: str) -> str | None:
        """Also of a spelling that adds a legal form, unless the listed name has another."""
        if not self._listed:
            return None
        if name := self._listed.get(self.aliases.key(text)):
            return name
        kind = self._kinds.get(type.casefold(), OTHER)
        own = read_name(text, kind)
        name = self._listed.get(self.aliases.key(" ".join(own.words)))
        fits = name and kind != PERSON and read_name(name, kind).suffix in ("", own.suffix)
        return name if fits else None

    def _last_of_chain(self, key: str, name: str) -> str:
        """Where the name of an alias is itself an alias."""
        passed = {key}
        while (following := self.aliases.key(key)) != key:
            if following in passed:
                raise InputError(f"The aliases of {name!r} lead round in a circle.")
            passed.add(key := following)
        return key
