"""Tracks what a relation keeps when it is renamed: its number key, and when it was added."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from .store import ANSWER, CLUSTER, KEY, RELATION, Entries, EntryKey


class RelationIdentity(NamedTuple):
    """Holds what identifies a relation apart from its name.

    key: the number that a user presses to answer with the relation.
    since: the id of the change that added it.
    """

    key: int
    since: int


def relation_uses(entries: Entries, with_discarded: bool = True) -> Iterator[tuple[int, str]]:
    """Yield the version and the relation's name of each entry that names a relation."""
    yield from ((version, name) for name, (version, _) in entries.get(RELATION, {}).items())
    for version, answer in entries.get(ANSWER, {}).values():
        if answer["label"]:
            yield version, answer["label"]
    for version, cluster in entries.get(CLUSTER, {}).values():
        if cluster["name"] and (with_discarded or not cluster["is_discarded"]):
            yield version, cluster["name"]


def identities(entries: Entries, schema: Iterable[str], now: int) -> dict[str, RelationIdentity]:
    """Return the identity of each relation that is in use, in the order of their keys.

    A relation that has none stored takes the lowest free key.

    now: the change with which a relation of the schema comes in, if it is new.
    """
    first_uses = dict.fromkeys(schema, now)
    for version, name in sorted(relation_uses(entries)):
        first_uses.setdefault(name, version)
    found: dict[str, RelationIdentity] = {}
    for name, (_, value) in sorted(entries.get(KEY, {}).items(), key=lambda e: e[1].version):
        if name in first_uses:
            first_uses[name] = value["since"]
            # Undoing a removal may bring back a relation whose key was given away since.
            if all(each.key != value["key"] for each in found.values()):
                found[name] = RelationIdentity(**value)
    taken = {each.key for each in found.values()}
    free = (key for key in count(1) if key not in taken)
    found |= {
        n: RelationIdentity(next(free), since) for n, since in first_uses.items() if n not in found
    }
    return dict(sorted(found.items(), key=lambda item: item[1]))


def key_changes(entries: Entries, schema: Iterable[str], now: int) -> dict[EntryKey, Any]:
    """Return the values to write so that exactly the relations in use have a stored identity."""
    stored = {name: value for name, (_, value) in entries.get(KEY, {}).items()}
    wanted = {name: each._asdict() for name, each in identities(entries, schema, now).items()}
    return {
        (KEY, name): wanted.get(name)
        for name in {**stored, **wanted}
        if stored.get(name) != wanted.get(name)
    }
