"""Reads and writes tables with a header, in CSV, TSV or an Excel workbook."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError, warn
from . import csvfile, workbook
from .files import suffix_of
from .skipped import NotInput

SUFFIXES = (*csvfile.DELIMITERS, workbook.SUFFIX)
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers")
_HEADER_WITHIN = 30


class RowLocation(NamedTuple):
    """The file and the number of a row, with the sheet's name if it is in a workbook."""

    path: Path
    number: int
    sheet: str | None = None

    def __str__(self) -> str:
        unit = "line" if self.sheet is None else f"sheet {self.sheet!r}, row"
        return f"{self.path}, {unit} {self.number}"


class _Table(NamedTuple):
    """A header, its location, and the numbered rows below it. A workbook has no delimiter."""

    header: list[str]
    location: RowLocation
    rows: Iterable[tuple[int, list[str]]]
    delimiter: str | None = None


def read_rows(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    hint: str = "",
    on_damage: Callable[[InputError], None] | None = None,
) -> Iterator[tuple[RowLocation, dict[str, str]]]:
    """Yield each row that is not empty, with its location.

    The header is the first row that has all `required` columns, whatever its delimiter and letter
    case. Required and optional columns are keyed as asked for, and the rest as they are spelled.
    Of a workbook, every visible sheet with such a header is read, and a warning names the others.
    on_damage: is given the error of a row that cannot be read, so that reading can go on.
    """
    refuse_other_spreadsheets(path)
    find = _in_workbook if suffix_of(path) == workbook.SUFFIX else _in_text
    for table in find(path, required, hint):
        names = _column_names(table, (*optional, *required))
        for number, cells in table.rows:
            location = table.location._replace(number=number)
            if fault := _fault(cells, names, (*required, *optional), table.delimiter):
                if on_damage is None:
                    raise InputError(fault, str(location))
                on_damage(InputError(fault, str(location)))
            elif _filled(cells) and cells != table.header:
                padding = len(cells) - len(names)
                named = enumerate(zip(names + [""] * padding, cells + [""] * -padding, strict=True))
                yield (
                    location,
                    {k or f"column_{i + 1}": cell for i, (k, cell) in named if k or cell},
                )


def first_row(path: Path) -> list[str]:
    """Return the cells of a table's first row, by which an earlier result is recognised."""
    if suffix_of(path) == workbook.SUFFIX:
        return next((cells for *_, rows in workbook.read_sheets(path) for _, cells in rows), [])
    rows = next(iter(csvfile.opening_rows(path, 1).values()))
    return rows[0] if rows else []


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """Write a table in the format of its extension, for a spreadsheet to show as it is.

    A cell that a row lacks stays empty.
    """
    if path.suffix.lower() == workbook.SUFFIX:
        workbook.write_sheet(
            path, columns, ([row.get(column) for column in columns] for row in rows)
        )
    else:
        csvfile.write_rows(path, columns, rows)
        if path.suffix.lower() == ".csv":
            csvfile.mark_for_excel(path)


def refuse_other_spreadsheets(path: Path) -> None:
    """Raise an error with advice if the file is a spreadsheet in a format that is not read."""
    if path.suffix.lower() in _OTHER_SPREADSHEETS:
        raise InputError("This kind of spreadsheet is not read. Save it as .xlsx or .csv.", path)


def _in_text(path: Path, required: Sequence[str], hint: str) -> Iterator[_Table]:
    by_delimiter = csvfile.opening_rows(path, _HEADER_WITHIN)
    found = {
        key: i for key, rows in by_delimiter.items() if (i := _header(rows, required)) is not None
    }
    if not found:
        usual, rows = next(iter(by_delimiter.items()))
        raise _no_header(path, required, map(usual.join, rows), hint)
    delimiter = min(found, key=found.__getitem__)
    header, line = by_delimiter[delimiter][found[delimiter]], found[delimiter] + 1
    yield _Table(
        header, RowLocation(path, line), csvfile.rows_below(path, line, delimiter), delimiter
    )


def _in_workbook(path: Path, required: Sequence[str], hint: str) -> Iterator[_Table]:
    unread: dict[str, str] = {}
    has_table = False
    for name, is_visible, rows in workbook.read_sheets(path):
        filled = (row for row in rows if _filled(row[1]))
        opening = list(islice(filled, _HEADER_WITHIN))
        index = _header([cells for _, cells in opening], required)
        if index is not None and is_visible:
            (number, header), has_table = opening[index], True
            yield _Table(
                header, RowLocation(path, number, name), chain(opening[index + 1 :], filled)
            )
        elif opening:
            unread[name] = ",".join(opening[0][1])
    if not has_table:
        raise _no_header(path, required, unread.values(), hint)
    if unread:
        warn(
            f"{path}: The sheets {list(unread)} are not read. They are hidden, or have no header "
            f"with the columns {list(required)}."
        )


def _header(rows: Sequence[list[str]], required: Sequence[str]) -> int | None:
    """Return the index of the header among a table's first rows, if it has one."""
    wanted = set(map(_fold, required))
    for index, cells in enumerate(rows):
        if wanted <= (found := set(map(_fold, cells))):
            # Below rows that are as full, a lone word such as "text" is a value, not a header.
            is_below_data = any(_filled(row) >= max(_filled(cells), 2) for row in rows[:index])
            if not is_below_data or len(found & {"id", *wanted}) > 1:
                return index
    return None


def _no_header(path: Path, required: Sequence[str], lines: Iterable[str], hint: str) -> InputError:
    first = next(filter(None, map(str.strip, lines)), "")
    shown = f"The first row is {first[:100]!r}." if first else "The file is empty."
    cause = f"No header has the columns {list(required)}. {shown} {hint}".strip()
    return NotInput(cause, path, f"tables without the columns {list(required)}")


def _column_names(table: _Table, asked: Sequence[str]) -> list[str]:
    spellings = {_fold(name): name for name in asked}
    names = [spellings.get(_fold(cell), cell.strip()) for cell in table.header]
    if repeated := [name for name in spellings.values() if names.count(name) > 1]:
        raise InputError(f"Two columns are called {repeated[0]!r}.", str(table.location))
    return [
        f"{name}_{i + 1}" if name in names[:i] and name else name for i, name in enumerate(names)
    ]


def _fault(cells: list[str], names: list[str], asked: Sequence[str], delimiter: str | None) -> str:
    """Return what keeps a row from being read, or "" if nothing does."""
    if delimiter and _filled(cells[len(names) :]):
        return (
            f"The row has {len(cells)} cells, but the header has {len(names)}. "
            f"Put quotes around a cell that contains {delimiter!r}."
        )
    needed = (cell for name, cell in zip(names, cells, strict=False) if name in asked)
    return next((cell.cause for cell in needed if isinstance(cell, workbook.NoValue)), "")


def _fold(name: str) -> str:
    return name.strip().casefold()


def _filled(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) or isinstance(cell, workbook.NoValue) for cell in cells)
