"""Reads tables of example pairs, of known facts and of aliases."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..doc.label_set import LabelSet
from ..errors import InputError, warn
from ..util.words import one_line
from .record import is_unrelated
from .tables import read_rows

#: A CSV, TSV or .xlsx file, or its rows.
Table = str | os.PathLike[str] | Iterable[Sequence[str | None]]

NOT = "not:"
#: A table of terms or of aliases gives ids under either of these names.
ID_COLUMNS = ("kb_id", "id")


class KnownFact(NamedTuple):
    """One row of a table of example pairs or known facts.

    relation: None if the two are unrelated.
    holds: False where the row denies the relation, as "not:founded" does.
    """

    head: str
    relation: str | None
    tail: str
    holds: bool = True
    head_type: str = ""
    tail_type: str = ""

    def __str__(self) -> str:
        return f"{self.head}, {NOT * (not self.holds)}{self.relation or '-'}, {self.tail}"


class Alias(NamedTuple):
    """One row of a table of aliases."""

    alias: str
    name: str
    kb_id: str = ""


def read_facts(table: Table) -> Iterator[KnownFact]:
    """Yield a table's facts. Relations that differ only in letter case get the first spelling."""
    spellings: dict[str, tuple[str | None, bool]] = {}
    names = LabelSet()
    for head, written, tail, *rest in _rows(
        table, ("head", "relation", "tail"), ("head_type", "tail_type", "modality")
    ):
        types, modality = rest[:2], "".join(rest[2:]).casefold()
        if modality == "uncertain":
            warn(f"The uncertain rows of {name_of(table, 'the table')} are not used as facts.")
            continue
        if (key := written.casefold()) not in spellings:
            name = written[len(NOT) :].strip() if key.startswith(NOT) else written
            name = "" if is_unrelated(written) else names.add(name)
            spellings[key] = name or None, not key.startswith(NOT)
        relation, holds = spellings[key]
        yield KnownFact(head, relation, tail, holds and modality != "negated", *types)


def read_alias_rows(table: Table) -> Iterator[Alias]:
    """Yield each row, with its id if the table has such a column."""
    for alias, name, *ids in _rows(table, ("alias", "name"), ID_COLUMNS):
        yield Alias(one_line(alias), one_line(name), next(filter(None, ids), ""))


def read_aliases(table: Table) -> Iterator[tuple[str, str]]:
    """Yield the alias and the name of each row."""
    return ((alias, name) for alias, name, _ in read_alias_rows(table))


def name_of(table: Table, option: str) -> str:
    """Return a table's path for a message, or `option` if its rows are in memory."""
    return str(table) if isinstance(table, str | os.PathLike) else option


def _rows(
    table: Table, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[list[str]]:
    columns, place = (*required, *optional), ""
    if isinstance(table, str | os.PathLike):
        rows = read_rows(Path(table), required, optional)
        found = ((str(at), [row.get(column, "").strip() for column in columns]) for at, row in rows)
    else:
        found = ((f"row {n}", _cells(n, row, required, optional)) for n, row in enumerate(table, 1))
    for place, cells in found:
        if not all(cells[: len(required)]):
            raise InputError(f"The row has no {required[cells.index('')]}.", place)
        yield cells
    if not place:
        raise InputError("The table has no rows.", name_of(table, ""))


def _cells(number: int, row: object, required: Sequence[str], optional: Sequence[str]) -> list[str]:
    if not isinstance(row, list | tuple) or not 0 <= len(row) - len(required) <= len(optional):
        raise InputError(
            f"A row is a tuple of {', '.join(required)}, not {row!r}.", f"row {number}"
        )
    cells = zip((*required, *optional), row, strict=False)
    return [
        str("-" * (name == "relation") if cell is None else cell).strip() for name, cell in cells
    ]
