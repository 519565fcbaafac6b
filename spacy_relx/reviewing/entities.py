"""Lists the entities of the corpus, and lets a user merge two of them or split a wrong merge."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..aggregation.aliases import Aliases
from ..aggregation.entities import Spellings
from ..config.components import LINKER, defaults
from ..doc.citing import is_name
from ..doc.storage import full_name
from ..errors import ConflictError, InputError
from ..formats.citations import Citer, quote
from ..formats.facts import Alias
from ..linking.resolver import categories_of
from ..mentions.numbers import NUMERIC_TYPES
from ..util.words import folded, one_line
from ..viz.highlighting import marked_pieces
from .aliases import alias_rows, entity_name
from .cards import SHORT_CONTEXT, title_of
from .duplicates import likely_duplicates
from .store import ALIAS, APART, Entries, EntryKey
from .workspace import Workspace, clean_input

PAGE_SIZE, N_PROPOSALS = 40, 20

#: An entity's name and its type.
EntityId = tuple[str, str]


@dataclass
class EntityMentions:
    """Holds the mentions by name of one entity.

    spellings: how often each stands in the text.
    full_names: the names that the documents give those, which is what an alias table lists.
    examples: for each spelling, the position in the catalog of its first mention.
    """

    name: str
    type: str
    is_vague: bool
    spellings: Counter[str] = field(default_factory=Counter)
    full_names: Counter[str] = field(default_factory=Counter)
    examples: dict[str, int] = field(default_factory=dict)

    @property
    def id(self) -> EntityId:
        return self.name, self.type


class Entities:
    """Decides which names are one entity in the exports. This is `ReviewSession.entities`.

    An entity is given as its name and its type. If it has changed since the caller read it, a
    ConflictError is raised.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store

    def all(self, query: str = "", start: int = 0) -> dict[str, Any]:
        """Return the `total` number of entities with such a spelling, and a page of `hits`.

        Those with most spellings come first, as a wrong merge would be among them.
        """
        wanted = folded(clean_input(query))
        own = [e for e in self._current.values() if any(wanted in folded(s) for s in e.spellings)]
        own.sort(key=lambda each: (-len(each.spellings), -each.spellings.total(), each.id))
        return {"total": len(own), "hits": list(map(self._shown, own[start : start + PAGE_SIZE]))}

    def duplicates(self) -> list[dict[str, Any]]:
        """Propose pairs of entities to merge, the most often mentioned first."""
        entities = [each for each in self._current.values() if not each.is_vague]
        found = self._workspace.cached(
            "duplicates", self._revision, lambda: list(likely_duplicates([e.id for e in entities]))
        )
        pairs = []
        for a, b, reason in found:
            one, other = sorted((entities[a], entities[b]), key=lambda each: len(each.name))
            if _apart_subject(one.id, other.id) not in self._store[APART]:
                pairs.append((one, other, reason))
        pairs.sort(key=lambda each: -each[0].spellings.total() * each[1].spellings.total())
        return [
            {"entity": self._shown(one), "into": self._shown(other), "reason": reason}
            for one, other, reason in pairs[:N_PROPOSALS]
        ]

    def merge(self, entity: EntityId, into: EntityId) -> dict[str, Any]:
        """Make one entity part of another, whose name stays."""
        with self._store.lock:
            one, other = self._entity(entity), self._entity(into)
            if one is other:
                raise InputError("Choose two different entities to merge.")
            names = (other.name, *one.full_names, *other.full_names)
            return self._workspace.write({(ALIAS, name): {"name": other.name} for name in names})

    def keep_apart(self, entity: EntityId, other: EntityId) -> dict[str, Any]:
        """Record that two entities differ, so that they are not proposed again."""
        with self._store.lock:
            subject = _apart_subject(self._entity(entity).id, self._entity(other).id)
            return self._workspace.write({(APART, subject): True})

    def split(self, entity: EntityId, spelling: str) -> dict[str, Any]:
        """Make one of an entity's spellings an entity of its own."""
        with self._store.lock:
            own = self._entity(entity)
            others = [name for name, _ in own.spellings.most_common() if name != spelling]
            if spelling not in own.spellings or not others:
                raise InputError("Choose one of several spellings of the entity.")
            name = others[0] if own.name == spelling else own.name
            values: dict[EntryKey, Any] = {
                (ALIAS, each): {"name": name} for each in (name, *own.full_names)
            }
            values[ALIAS, spelling] = {"name": spelling, "split_from": sorted(own.full_names)}
            if own.name == spelling:  # the documents called the others by this name
                values |= {
                    (ALIAS, each): {"name": name, "split_from": [spelling]} for each in others
                }
            if Aliases(_rows(self._store.with_values(values))).names.ambiguous:
                raise InputError(
                    "These differ only in their punctuation, and cannot be kept apart."
                )
            values[APART, _apart_subject((spelling, own.type), (name, own.type))] = True
            return self._workspace.write(values)

    @property
    def _revision(self) -> object:
        return self._workspace.catalog, self._store.revision(ALIAS)

    @property
    def _current(self) -> dict[EntityId, EntityMentions]:
        return self._workspace.cached("entities", self._revision, self._gather)

    def _entity(self, id: EntityId) -> EntityMentions:
        if (entity := self._current.get((id[0], id[1]))) is None:
            raise ConflictError(f"There is no entity {id[0]!r}. It may have been merged or split.")
        return entity

    def _gather(self) -> dict[EntityId, EntityMentions]:
        """Group the mentions by name as `facts` would, with the user's decisions as its aliases."""
        pairs, linker = self._workspace.catalog.pairs, defaults(LINKER)
        categories = categories_of(linker["person_types"], linker["organization_types"])
        spellings = Spellings(categories, Aliases(_rows(self._store.entries)))
        named = {
            number: (text, entity_name(self._store.entries, text, one_line(full_name(span))))
            for number, span in enumerate(pairs.mentions)
            if pairs.doc_of[number] < self._workspace.texts.n_current
            and span.label_ not in NUMERIC_TYPES
            and is_name(text := one_line(span.text), full_name(span))
        }
        if not named:
            return {}
        numbers = np.array(
            [spellings.number(name, pairs.mentions[n].label_) for n, (_, name) in named.items()]
        )
        found, _, entities = spellings.merge(numbers, numbers, np.zeros(len(numbers), np.uint64))
        by_id: dict[EntityId, EntityMentions] = {}
        for (number, (text, name)), entity in zip(named.items(), found.tolist(), strict=True):
            _, own_name, type, scope, *_ = entities[entity]
            own = by_id.setdefault((own_name, type), EntityMentions(own_name, type, bool(scope)))
            own.spellings[text] += 1
            own.full_names[name] += 1
            own.examples.setdefault(text, number)
        return by_id

    def _shown(self, entity: EntityMentions) -> dict[str, Any]:
        spellings = [
            {"text": text, "count": count, **self._example(entity.examples[text])}
            for text, count in entity.spellings.most_common()
        ]
        return {"name": entity.name, "type": entity.type, "spellings": spellings}

    def _example(self, number: int) -> dict[str, Any]:
        """Return a mention in its sentence, as a card has it."""
        pairs = self._workspace.catalog.pairs
        span, record = pairs.mentions[number], self._workspace.texts.records[pairs.doc_of[number]]
        cited = Citer(record).pair(*[(span.start_char, span.end_char)] * 2)
        pieces = marked_pieces(quote(record.text, cited), cited.marks[:1], SHORT_CONTEXT)
        return {"pieces": pieces, "document": title_of(record)}


def _rows(entries: Entries) -> list[Alias]:
    return [Alias(alias, name, "") for alias, name in alias_rows(entries)]


def _apart_subject(one: EntityId, other: EntityId) -> str:
    return "\n".join(sorted(f"{type} {name}" for name, type in (one, other)))
