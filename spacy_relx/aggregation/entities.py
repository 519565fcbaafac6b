"""Decides which spellings of names, across documents, are one entity.

A wrong merge is worse than a missed one. So names merge only if they have one type, identify
someone, and differ only as `names.matching` allows, or by a title or a legal form that one lacks.
Ids and normal forms outweigh the names.
"""

import sys
from array import array
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from ..linking.descriptions import identifies, is_type_of_people
from ..linking.name import Name, read_name
from ..linking.resolver import OTHER, PERSON
from ..linking.variants import is_term, singular_key
from ..names.gender import TITLES, gender_of
from ..names.matching import group_spellings
from .aliases import Aliases
from .fact import Entity

# The number of names from which to infer whether a mention type is one of people.
_SAMPLE = 1000
# A missing legal form matches any other. This one matches none.
_NO_LEGAL_FORM = "none"


class Spellings:
    """Numbers the names as they come, and then merges them into entities.

    categories: for each mention type, in lower case, whether it is of people or organizations.
    apart: the names of firms that some document distinguishes from the name with a legal form.
    short_names: each full name with another that some document has for it.
    """

    def __init__(self, categories: Mapping[str, str], aliases: Aliases) -> None:
        self.categories, self.aliases, self._counts = dict(categories), aliases, array("i")
        self._numbers: dict[tuple[str, ...], int] = {}
        self.apart: set[str] = set()
        self.short_names: set[tuple[str, str]] = set()

    def number(self, text: str, type: str, kb_id: str = "", value: str = "") -> int:
        """Count a spelling, and return its number."""
        key = text, sys.intern(type), kb_id, value
        if (number := self._numbers.setdefault(key, len(self._counts))) == len(self._counts):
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

        Its value or its id decides what an entity is, and otherwise its name. It is called by its
        commonest spelling.
        """
        spellings, counts = list(self._numbers), np.asarray(self._counts)
        self._infer_categories()
        groups, is_vague = self._groups(spellings)
        listed = [self.aliases.name_of(text, self._category(type)) for text, type, *_ in spellings]
        # An alias of one spelling is an alias of those that merge with it.
        by_group = {group: name for group, name in zip(groups, listed, strict=True) if name}
        listed = [name or by_group.get(group) for group, name in zip(groups, listed, strict=True)]
        ids = self._ids(spellings, listed, groups, is_vague)
        numbers: dict[object, int] = {}
        entities: list[Entity] = []
        entity_of = np.zeros(len(spellings), np.int32)
        is_local = np.zeros(len(spellings), bool)
        lengths = np.array([len(text) for text, *_ in spellings], int)
        for index in np.lexsort((-lengths, -counts)).tolist():
            (text, type, _, value), name, kb_id = spellings[index], listed[index], ids[index]
            key = (kb_id, "" if kb_id else value) if kb_id or value else name or groups[index]
            entity_of[index] = number = numbers.setdefault(key, len(entities))
            if number == len(entities):
                entities.append(Entity(number, name or text, type, "", kb_id, value))
                is_local[number] = is_vague[index] and not (name or kb_id or value)
        self._add_spellings(entities, entity_of)
        return entity_of, entities, is_local

    def _ids(
        self,
        spellings: list[tuple[str, ...]],
        listed: list[str | None],
        groups: list[int],
        is_vague: list[bool],
    ) -> list[str]:
        """Return each spelling's id: the user's, its own, or the only one that its name has."""
        names = [name or group for name, group in zip(listed, groups, strict=True)]
        named = zip(spellings, listed, strict=True)
        own = [self.aliases.id_of(text, name) or kb_id for (text, _, kb_id, _), name in named]
        shared: dict[object, str] = {}
        for name, kb_id, vague in zip(names, own, is_vague, strict=True):
            if kb_id and not vague and shared.setdefault(name, kb_id) != kb_id:
                shared[name] = ""
        return [kb_id or shared.get(name, "") for name, kb_id in zip(names, own, strict=True)]

    def _add_spellings(self, entities: list[Entity], entity_of: np.ndarray) -> None:
        """Give each entity the other names that it has in the documents."""
        short, others = defaultdict(list), defaultdict[int, set[str]](set)
        for full, name in self.short_names:
            short[full].append(name)
        for (text, *_), number in zip(self._numbers, entity_of.tolist(), strict=True):
            if names := {text, *short.get(text, ())} - {entities[number].name}:
                others[number] |= names
        while others:
            number, names = others.popitem()
            entities[number] = entities[number]._replace(spellings=tuple(sorted(names)))

    def _category(self, type: str) -> str:
        return self.categories.get(type.casefold(), OTHER)

    def _infer_categories(self) -> None:
        samples: dict[str, list[str]] = defaultdict(list)
        for text, type, *_ in self._numbers:
            if type.casefold() not in self.categories and len(samples[type.casefold()]) < _SAMPLE:
                samples[type.casefold()].append(text)
        self.categories |= {
            t: PERSON for t, names in samples.items() if is_type_of_people(t, names)
        }

    def _groups(self, spellings: list[tuple[str, ...]]) -> tuple[list[int], list[bool]]:
        """Return the first spelling that each one merges with, and whether it identifies no one."""
        first: dict[str, int] = {}
        shared: dict[int, list[int]] = {}
        stems, details, is_vague = [], [], []
        for index, (text, type, *_) in enumerate(spellings):
            category = self._category(type)
            name = read_name(text, category)
            is_vague.append(not identifies(name, category, type))
            must_match, detail = _details(name, category)
            key = f"{type.casefold()}\n{''.join(name.words)}\n{must_match}{is_vague[-1]}"
            if (earlier := first.setdefault(key, index)) != index:
                shared.setdefault(earlier, [earlier]).append(index)
            stems.append(text if name.stem == text else name.stem)
            # The legal form of the name that the user gave counts as the spelling's own.
            given = self.aliases.given_name(text)
            if given and category != PERSON:
                detail = detail or read_name(given, category).suffix
            details.append(_NO_LEGAL_FORM if text in self.apart else sys.intern(detail))
        groups = list(range(len(spellings)))
        for indices in shared.values():
            firsts = group_spellings([(stems[index], details[index]) for index in indices])
            for index, position in zip(indices, firsts, strict=True):
                groups[index] = indices[position]
        return self._with_plurals(spellings, groups, is_vague), is_vague

    def _with_plurals(
        self, spellings: list[tuple[str, ...]], groups: list[int], is_vague: list[bool]
    ) -> list[int]:
        """Merge "Seizures" into "seizure". Only a term in lower case has a plural: not Williams."""

        def key(index: int) -> tuple[str, str] | None:
            text, type, *_ = spellings[index]
            is_thing = self._category(type) == OTHER and not (is_vague[index] or text.isupper())
            return (type, singular_key(read_name(text, OTHER))) if is_thing else None

        lower = [n for n, (text, *_) in enumerate(spellings) if is_term(text)]
        terms = {own: groups[n] for n in reversed(lower) if (own := key(n))}
        keys = map(key, range(len(groups)) if terms else ())
        moved = {
            group: terms[own] for group, own in zip(groups, keys, strict=False) if own in terms
        }
        return [moved.get(group, group) for group in groups]


def _details(name: Name, category: str) -> tuple[str, str]:
    """Return what another spelling must have too, and what it must have or leave out.

    Ms Voss is not Dr Voss, and Oren Hale is not his son or his wife. Quillon Inc. and Quillon GmbH
    are two firms, and plain Quillon could be either.
    """
    if category != PERSON:
        return "", name.suffix
    gender = TITLES.get(name.title) or (len(name.words) > 1 and gender_of(name.words[0]))
    return f"{name.title * (len(name.words) == 1)} {name.suffix}", str(gender or "")
