"""The columns that a table has only where some row fills them: qualifiers, values and ids."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from ..doc.relation import TIME_ROLES
from ..values.amounts import split_amount
from .citations import SOURCE_KEYS

AMOUNT, UNIT, CONFLICTS = "_amount", "_unit", "conflicts"
ENTITY_COLUMNS = ("head_value", "tail_value", "head_kb_id", "tail_kb_id")
# Tables and graphs have these names already. Their "date" is that of the document.
_TAKEN = frozenset(
    (
        *("relation", "label", "score", "support", "modality", "contradicted_by", "symmetric"),
        *("sentence", "citations", "id", "document", "source", "rule", *SOURCE_KEYS, CONFLICTS),
    )
)


@lru_cache(1000)
def column_of(role: str) -> str:
    """Return the name of a qualifier's column, which is its role unless that name is taken."""
    is_taken = role.casefold() in _TAKEN or role.casefold().startswith(("head_", "tail_"))
    return "relation_" * is_taken + role.replace(":", "_")  # Neo4j reads a type after a colon


def qualifier_cells(qualifiers: Mapping[str, str]) -> dict[str, Any]:
    """Return the cells of some qualifiers. An amount has its number and its unit apart too."""
    cells: dict[str, Any] = {}
    for role, shown in qualifiers.items():
        cells[column := column_of(role)] = shown
        if amount := split_amount(shown):
            cells = {column + AMOUNT: amount[0], column + UNIT: amount[1]} | cells
    return cells


def in_order(columns: Iterable[str]) -> list[str]:
    """Sort such columns: the user's own qualifiers first, then those of time, then the rest."""
    last = [*map(column_of, TIME_ROLES), CONFLICTS, *ENTITY_COLUMNS]
    return sorted(set(columns), key=lambda name: (last.index(name) if name in last else -1, name))
