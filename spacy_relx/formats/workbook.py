"""Reads the cells of Excel workbooks as text, and writes tables in which text stays text."""

import datetime
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from ..errors import OutputError
from .ooxml import as_transitional
from .skipped import NotInput

SUFFIX = ".xlsx"
#: Excel's limits. The header is one of the rows.
MAX_ROWS, MAX_CELL = 1_048_576, 32_767
# XML cannot hold these characters, so a workbook spells them as _x000B_, and escapes that too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff])_")


class NoValue(str):
    """An empty cell that should have had a value. Its `cause` says what it has instead."""

    cause = ""


def read_sheets(path: Path) -> Iterator[tuple[str, bool, Iterator[tuple[int, list[str]]]]]:
    """Yield each sheet's name, whether it is visible, and its numbered rows, which are streamed."""
    import openpyxl

    with _parsing(path):
        file = path.open("rb")
    with file:
        with _parsing(path):
            usual = as_transitional(file)
            # One copy has the values that formulas had when the file was saved. The other
            # tells a formula that has no saved value from an empty cell.
            values = openpyxl.load_workbook(usual, read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(usual, read_only=True)
        for sheet, as_formula in zip(values.worksheets, formulas.worksheets, strict=True):
            yield sheet.title, sheet.sheet_state == "visible", _rows(sheet, as_formula, path)


def _rows(values: Any, formulas: Any, path: Path) -> Iterator[tuple[int, list[str]]]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # many programs state a size that would cut the sheet short
    rows = enumerate(zip(values.iter_rows(), formulas.iter_rows(), strict=True), 1)
    while True:
        with _parsing(path):
            if (row := next(rows, None)) is None:
                return
        number, (cells, as_formulas) = row
        yield number, list(map(_text, cells, as_formulas))


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    try:
        # openpyxl warns of styles and extensions that it drops, none of which holds a value.
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:  # a damaged archive or part can raise nearly anything
        cause = getattr(error, "strerror", None) or (
            "it is not an .xlsx workbook, is damaged, or has a password"
        )
        raise NotInput(
            f"Cannot read the file: {cause}.", path, "damaged or locked workbooks"
        ) from None


def _text(cell: Any, as_formula: Any) -> str:
    """Return a cell as a CSV would have it, with dates in ISO form."""
    value = cell.value
    is_unsaved = value is None and cell.data_type == "n" and as_formula.data_type == "f"
    if is_unsaved or cell.data_type == "e":
        missing = NoValue()
        missing.cause = f"Cell {cell.coordinate} has " + (
            "a formula with no saved value. Open the file in a spreadsheet, and save it."
            if is_unsaved
            else f"the error {value}."
        )
        return missing
    if isinstance(value, str):
        return re.sub("\r\n?", "\n", _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value % 1 == 0:
        width = len(cell.number_format) if set(cell.number_format) == {"0"} else 1
        return f"{int(value):0{width}}"  # a format such as 00000 keeps the zeros of an id
    if isinstance(value, float):
        return f"{value:.15g}"  # as many digits as Excel has
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value)


def write_sheet(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a workbook of one sheet, whose header stays in view."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"

    def cell_of(value: Any, column: str, number: int) -> Any:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if (length := len(text.encode("utf-16-le")) // 2) > MAX_CELL:
            raise OutputError(
                f"The {column!r} of row {number:,} has {length:,} characters, and Excel's limit "
                f"is {MAX_CELL:,}. Write a .csv file instead.",
                path.name,
            )
        cell = WriteOnlyCell(sheet, text)
        if cell.data_type != "s":  # it looks like a formula or an error
            cell.data_type, cell.quotePrefix = "s", True
        return cell

    with closing(sheet):
        for number, row in enumerate(chain([columns], rows), 1):
            check_rows(path, number - 1)
            sheet.append([cell_of(*each, number) for each in zip(row, columns, strict=True)])
    book.save(path)


def check_rows(path: Path, n_rows: int) -> None:
    """Raise an error if the path is a workbook, and this many rows do not fit below a header."""
    if n_rows >= MAX_ROWS and path.suffix.lower() == SUFFIX:
        raise OutputError(
            f"The table has more rows than the {MAX_ROWS:,} of a sheet in Excel. Write a .csv "
            "file instead.",
            path.name,
        )
