"""Which spellings of names, across documents, are one entity.

A wrong merge is worse than a missed one. So names merge only if they have one type, and differ
only in case, accents, punctuation, a leading "the" or title, or the lack of a legal form.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from ..labeling.names import Names, name_key
from ..linking.name import OTHER, PERSON, read_name
from .fact import Entity


class Spellings:
    """Numbers the names as they come. kinds: of the types, which are in lower case."""

    def __init__(self, kinds: Mapping[str, str], aliases: Iterable[tuple[str, str]] = ()) -> None:
        self._kinds, self._numbers, self._counts = kinds, dict[tuple[str, str], int](), array("q")
        aliases = list(aliases)
        self.aliases = Names(aliases)
        self._listed = {name_key(name): name for _, name in aliases}

    def number(self, text: str, type: str, count: int = 1) -> int:
        if (number := self._numbers.setdefault((text, type), len(self._counts))) == len(
            self._counts
        ):
            self._counts.append(0)
        self._counts[number] += count
        return number

    def merge(self) -> tuple[np.ndarray, list[Entity]]:
        """The entity of each spelling, and the entities, each under its commonest spelling."""
        spellings, counts = list(self._numbers), np.asarray(self._counts)
        keys = self._keys(spellings)
        listed = [self._listed_name(text) for text, _ in spellings]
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
        known_forms: dict[str, set[str]] = defaultdict(set)
        for text, type in spellings:
            kind = self._kinds.get(type.casefold(), OTHER)
            words, title, suffix = read_name(text, kind)
            if kind == PERSON:  # Ms Voss is not Mr Voss, nor Oren Hale his son
                words, suffix = (title * (len(words) == 1), *words, suffix), ""
            stems.append("\n".join((type.casefold(), *words)))
            forms.append(suffix)
            if suffix:
                known_forms[stems[-1]].add(suffix)
        # Quillon Inc. and Quillon GmbH are two firms, and plain Quillon could be either.
        return [
            f"{stem}\t{form}" if len(known_forms.get(stem, ())) > 1 else stem
            for stem, form in zip(stems, forms, strict=True)
        ]

    def _listed_name(self, text: str) -> str | None:
        """Through one alias of an alias."""
        name = self._listed.get(self.aliases.key(text)) if self._listed else None
        return name and self._listed[self.aliases.key(name)]
