"""Reads a user's decisions on which names are one entity, as the exports need them."""

from .store import ALIAS, Entries


def alias_rows(entries: Entries) -> list[tuple[str, str]]:
    """Return the decisions as a table of aliases and names, which `facts --aliases` takes."""
    return sorted((alias, value["name"]) for alias, (_, value) in entries.get(ALIAS, {}).items())


def entity_name(entries: Entries, text: str, linked_name: str) -> str:
    """Return the name that a document gives a mention, unless the user has split it from that.

    An alias table cannot undo such a link, since it sees only the linked name.
    """
    entry = entries[ALIAS].get(text) if ALIAS in entries else None
    return text if entry and linked_name in entry.value.get("split_from", ()) else linked_name
