"""CSV and TSV as spreadsheets save them, and as spreadsheets can safely open them."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from ..errors import InputError
from .files import reading, suffix_of

DELIMITERS = {".csv": ",", ".tsv": "\t"}
_HEADER_WITHIN = 30
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def read_rows(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    hint: str = "",
    on_damage: Callable[[InputError], None] | None = None,
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not empty, with its line number.

    The header is the first row that has all `required` columns, whatever its delimiter and letter
    case. Required and optional columns are keyed as asked for, and the rest as they are spelled.
    on_damage: is given the error of a row that cannot be read, so that reading can go on.
    """
    csv.field_size_limit(2**31 - 1)
    header_line, delimiter, header = _find_header(path, required, hint)
    asked = {_fold(name): name for name in (*optional, *required)}
    names = [asked.get(_fold(cell), cell.strip()) for cell in header]
    if repeated := [name for name in asked.values() if names.count(name) > 1]:
        raise InputError(f"Two columns are called {repeated[0]!r}.", f"{path}, line {header_line}")
    names = [
        f"{name}_{i + 1}" if name in names[:i] and name else name for i, name in enumerate(names)
    ]
    quoted = delimiter != "\t" or _is_quoted(path, header_line)
    for line, cells in _parse(path, delimiter, header_line, quoted):
        if any(cell.strip() for cell in cells[len(names) :]):
            error = InputError(
                f"The row has {len(cells)} cells, but the header has {len(names)}. "
                f"Put quotes round a cell that contains {delimiter!r}.",
                f"{path}, line {line}",
            )
            if on_damage is None:
                raise error
            on_damage(error)
        elif any(cell.strip() for cell in cells) and cells != header:
            cells += [""] * (len(names) - len(cells))
            named = enumerate(zip(names, cells, strict=False), 1)
            yield line, {name or f"column_{i}": cell for i, (name, cell) in named if name or cell}


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        header = dict(zip(columns, columns, strict=True))
        _write(file, columns, chain([header], rows), DELIMITERS[path.suffix.lower()])


def format_rows(columns: Sequence[str], rows: Iterable[Mapping[str, Any]], delimiter: str) -> bytes:
    """Without a header."""
    _write(text := io.StringIO(), columns, rows, delimiter)
    return text.getvalue().encode()


def _write(
    file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], delimiter: str
) -> None:
    cells = ([as_text(row[column]) for column in columns] for row in rows)
    csv.writer(file, delimiter=delimiter).writerows(cells)


def as_text(value: Any) -> Any:
    """A cell that a spreadsheet will not run as a formula."""
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value


def _fold(name: str) -> str:
    return name.strip().casefold()


def _filled(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _find_header(path: Path, required: Sequence[str], hint: str) -> tuple[int, str, list[str]]:
    with reading(path) as file:
        lines = list(islice(file, _HEADER_WITHIN))
    usual = DELIMITERS.get(suffix_of(path), ",")
    for number, line in enumerate(lines, 1):
        for delimiter in (usual, *",;\t|"):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if not set(map(_fold, required)) <= (found := set(map(_fold, cells))):
                continue
            # Below rows that are as full, a lone word such as "text" is a value, not a header.
            above = csv.reader(lines[: number - 1], delimiter=delimiter)
            is_below_data = any(_filled(row) >= max(_filled(cells), 2) for row in above)
            if not is_below_data or len(found & {"id", *map(_fold, required)}) > 1:
                return number, delimiter, cells
    first = next((line.strip() for line in lines if line.strip()), "")
    shown = f"The first row is {first[:100]!r}." if first else "The file is empty."
    raise InputError(f"No header has the columns {list(required)}. {shown} {hint}".strip(), path)


def _is_quoted(path: Path, header_line: int) -> bool:
    """Spreadsheets quote the cells of a TSV, while corpora use quotes as plain characters."""
    try:
        cells = (cell for _, row in _parse(path, "\t", header_line, quoted=True) for cell in row)
        return not any("\n" in cell and "\t" in cell for cell in cells)  # swallowed rows
    except InputError:
        return False


def _parse(path: Path, delimiter: str, skip: int, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    with reading(path) as file:
        reader = csv.reader(
            islice(file, skip, None),
            delimiter=delimiter,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        line = skip + 1
        try:
            for cells in reader:
                yield line, cells
                line = skip + reader.line_num + 1
        except csv.Error as error:
            cause = f"A quote is unclosed or out of place ({error})."
            raise InputError(cause, f"{path}, line {line}") from None
