"""Reads CSV and TSV as spreadsheets save them, and writes them so that no cell is a formula."""

import codecs
import csv
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from ..errors import InputError, warn
from .decoding import reading
from .files import suffix_of

DELIMITERS = {".csv": ",", ".tsv": "\t"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def opening_rows(path: Path, n_lines: int) -> dict[str, list[list[str]]]:
    """Return the cells of a file's first lines under each delimiter, with the usual one first."""
    csv.field_size_limit(2**31 - 1)
    with reading(path) as file:
        lines = list(islice(file, n_lines))
    return {
        each: [next(csv.reader([line], delimiter=each, skipinitialspace=True)) for line in lines]
        for each in (DELIMITERS.get(suffix_of(path), ","), *",;\t|")
    }


def rows_below(path: Path, header_line: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the cells of each row below the header, with the number of its first line."""
    quoted = delimiter != "\t" or _is_quoted(path, header_line)
    return _parse(path, delimiter, header_line, quoted)


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """Write plain UTF-8, for a program to read. `tables.write_rows` writes for a spreadsheet."""
    with path.open("w", encoding="utf-8", newline="") as file:
        header = dict(zip(columns, columns, strict=True))
        _write(file, columns, chain([header], rows), DELIMITERS[path.suffix.lower()])


def mark_for_excel(path: Path) -> None:
    """Put a byte order mark before a file that needs one for Excel to read it as UTF-8.

    A file of plain ASCII gets none, since some programs take the mark for part of the header.
    """
    with path.open("rb") as file:
        if all(line.isascii() for line in file):
            return
        file.seek(0)
        with (marked := path.with_name(f".{path.name}.marked")).open("wb") as copy:
            copy.write(codecs.BOM_UTF8)
            shutil.copyfileobj(file, copy)
    marked.replace(path)


def _write(
    file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], delimiter: str
) -> None:
    cells = ([as_text(row.get(column)) for column in columns] for row in rows)
    csv.writer(file, delimiter=delimiter).writerows(cells)


def as_text(value: Any) -> Any:
    """Escape a value that a spreadsheet would run as a formula."""
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value


def _is_quoted(path: Path, header_line: int) -> bool:
    """Tell a spreadsheet's TSV, which quotes its cells, from one whose quotes are plain text."""
    with reading(path, newline="") as file:
        header = next(islice(file, header_line - 1, None))
    ambiguous_line, shows_quoting = 0, header.startswith('"')
    try:
        for line, row in _parse(path, "\t", header_line, quoted=True, newline=""):
            for cell in row:
                if not (line_end := re.search("\r\n?|\n", cell)):
                    continue
                if "\t" in cell:  # a stray quote has swallowed rows
                    return False
                # With one column, swallowed rows have no tab to show for it. But only a
                # spreadsheet doubles quotes, or ends the lines of a cell unlike those of rows.
                shows_quoting |= '"' in cell or line_end[0] != header[len(header.rstrip("\r\n")) :]
                ambiguous_line = ambiguous_line or line
    except InputError:
        return False
    if "\t" in header or shows_quoting or not ambiguous_line:
        return True
    warn(
        f"{path}, line {ambiguous_line}: A quote opens here and closes on a later line. Each line "
        "is read as a row. If they are one cell, save the table as .csv or .xlsx."
    )
    return False


def _parse(
    path: Path, delimiter: str, skip: int, quoted: bool, newline: str | None = None
) -> Iterator[tuple[int, list[str]]]:
    with reading(path, newline) as file:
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
