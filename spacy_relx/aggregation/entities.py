"""Decides which spellings of names, across documents, are one entity.

A wrong merge is worse than a missed one. So names merge only if they have one type, identify
someone, and differ only as `names.matching` allows, or by a title or a legal form that one lacks.
"""

import sys
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from ..errors import InputError
from ..labeling.names import Names
from ..linking.descriptions import identifies, is_type_of_people
from ..linking.name import Name, read_name
from ..linking.resolver import OTHER, PERSON
from ..names.gender import TITLES, gender_of
from ..names.matching import group_spellings
from ..names.normalizing import SOFT_GAP
from .fact import Entity

# The number of names from which to infer whether a mention type is one of people.
_SAMPLE = 1000
# A missing legal form matches any other. This one matches none.
_NO_LEGAL_FORM = "none"


class Spellings:
    """Numbers the names as they come, and then merges them into entities.

    categories: for each mention type, in lower case, whether it is of people or organizations.
    apart: the names of firms that some document distinguishes from the name with a legal form.
    """

    def __init__(
        self, categories: Mapping[str, str], aliases: Iterable[tuple[str, str]] = ()
    ) -> None:
        self.categories, self._counts = dict(categories), array("i")
        self._numbers: dict[tuple[str, str], int] = {}
        self.apart: set[str] = set()
        aliases = list(aliases)
        self.aliases = Names(aliases)
        listed = {self.aliases.own_key(name): name for _, name in aliases}
        self._listed = {key: self._last_of_chain(name, listed) for key, name in listed.items()}

    def number(self, text: str, type: str) -> int:
        """Count a spelling, and return its number."""
        number = self._numbers.setdefault((text, sys.intern(type)), len(self._counts))
        if number == len(self._counts):
            self._counts.append(0)
        self._counts[number] += 1
        return number

    def merge(
        self, heads: np.ndarray, tails: np.ndarray, documents: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, list[Entity]]:
        """Return the entity of each head and of each tail, and the entities.

        heads, tails: the numbers of the spellings in each relation.
        documents: a digest of each relation's document.
        """
        entity_of, entities, is_local = self._across_documents()
        ends = entity_of[np.stack([heads, tails])]
        side, row = np.nonzero(is_local[ends])
        keys = np.column_stack([ends[side, row].astype(np.uint64), documents[row]])
        distinct, which = np.unique(keys, axis=0, return_inverse=True)
        ends[side, row] = len(entities) + which.ravel()
        for number, digest in distinct.tolist():
            entities.append(entities[number]._replace(number=len(entities), scope=f"{digest:016x}"))
        return ends[0], ends[1], entities

    def _across_documents(self) -> tuple[np.ndarray, list[Entity], np.ndarray]:
        """Return each spelling's entity, the entities, and which of them identify no one.

        An entity is named by its commonest spelling.
        """
        spellings, counts = list(self._numbers), np.asarray(self._counts)
        self._infer_categories()
        listed = [self._listed_name(text, type) for text, type in spellings]
        groups, is_vague = self._groups(spellings)
        # An alias of one spelling is an alias of those that merge with it.
        by_group = {group: name for group, name in zip(groups, listed, strict=True) if name}
        numbers: dict[str | int, int] = {}
        entities: list[Entity] = []
        entity_of = np.zeros(len(spellings), np.int32)
        is_local = np.zeros(len(spellings), bool)
        lengths = np.array([len(text) for text, _ in spellings], int)
        for index in np.lexsort((-lengths, -counts)).tolist():
            (text, type), name = spellings[index], listed[index] or by_group.get(groups[index])
            entity_of[index] = number = numbers.setdefault(name or groups[index], len(entities))
            if number == len(entities):
                entities.append(Entity(number, name or text, type))
                is_local[number] = is_vague[index] and not name
        return entity_of, entities, is_local

    def _infer_categories(self) -> None:
        samples: dict[str, list[str]] = defaultdict(list)
        for text, type in self._numbers:
            if type.casefold() not in self.categories and len(samples[type.casefold()]) < _SAMPLE:
                samples[type.casefold()].append(text)
        self.categories |= {
            t: PERSON for t, names in samples.items() if is_type_of_people(t, names)
        }

    def _groups(self, spellings: list[tuple[str, str]]) -> tuple[list[int], list[bool]]:
        """Return the first spelling that each one merges with, and whether it identifies no one."""
        first: dict[str, int] = {}
        shared: dict[int, list[int]] = {}
        stems, details, is_vague = [], [], []
        for index, (text, type) in enumerate(spellings):
            category = self.categories.get(type.casefold(), OTHER)
            name = read_name(text, category)
            is_vague.append(not identifies(name, category, type))
            must_match, detail = _details(name, category)
            key = f"{type.casefold()}\n{''.join(name.words)}\n{must_match}{is_vague[-1]}"
            if (earlier := first.setdefault(key, index)) != index:
                shared.setdefault(earlier, [earlier]).append(index)
            stems.append(text if name.stem == text else name.stem)
            # The legal form of the name that the user gave counts as the spelling's own.
            given = self._listed.get(self.aliases.key(text)) if self._listed else None
            if given and category != PERSON:
                detail = detail or read_name(given, category).suffix
            details.append(_NO_LEGAL_FORM if text in self.apart else sys.intern(detail))
        groups = list(range(len(spellings)))
        for indices in shared.values():
            firsts = group_spellings([(stems[index], details[index]) for index in indices])
            for index, position in zip(indices, firsts, strict=True):
                groups[index] = indices[position]
        return groups, is_vague

    def _listed_name(self, text: str, type: str) -> str | None:
        """Return the name that the user's aliases give to a spelling, if they give one.

        The spelling may add a legal form, unless the listed name has another.
        """
        if not self._listed:
            return None
        if name := self._listed.get(self.aliases.key(text)):
            return name
        category = self.categories.get(type.casefold(), OTHER)
        own = read_name(text, category)
        name = self._listed.get(self.aliases.key(own.stem.replace(SOFT_GAP, "-")))
        fits = name and category != PERSON and read_name(name, category).suffix in ("", own.suffix)
        return name if fits else None

    def _last_of_chain(self, name: str, listed: Mapping[str, str]) -> str:
        """Follow the aliases to their end, where the name of an alias is itself an alias."""
        passed = {self.aliases.own_key(name)}
        while (following := self.aliases.key(name)) != self.aliases.own_key(name):
            if following in passed:
                raise InputError(f"The aliases of {name!r} lead round in a circle.")
            passed.add(following)
            name = listed[following]
        return listed[following]


def _details(name: Name, category: str) -> tuple[str, str]:
    """Return what another spelling must have too, and what it must have or leave out.

    Ms Voss is not Dr Voss, and Oren Hale is not his son or his wife. Quillon Inc. and Quillon GmbH
    are two firms, and plain Quillon could be either.
    """
    if category != PERSON:
        return "", name.suffix
    gender = TITLES.get(name.title) or (len(name.words) > 1 and gender_of(name.words[0]))
    return f"{name.title * (len(name.words) == 1)} {name.suffix}", str(gender or "")
