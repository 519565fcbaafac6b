"""Reads and writes JSON Lines, JSON arrays and indented JSON objects."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from ..errors import InputError
from .decoding import reading
from .record import Record

_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")
# An array, or an object whose keys go on in the next line: it is not one value a line.
_MULTI_LINE = re.compile(r'\s*(\[|\{(.*[,\[{:])?[ \t]*\n\s*"|\{.*[\[{][ \t]*\n)')
_QUALIFIERS, _KEY = re.compile(r'"qualifiers"\s*:\s*\{([^{}]*)'), re.compile(r'"([^"]*)"\s*:')


class Entry(NamedTuple):
    """One value of a file, from which a record is made.

    unit: what `number` counts, such as "line".
    value: an InputError if the value cannot be read, so that the next one still can be.
    """

    unit: str
    number: int
    value: Any


def read_entries(path: Path) -> Iterator[Entry]:
    """Yield the values of JSON Lines, which are streamed, of an array or of indented objects."""
    with reading(path) as file:
        is_multi_line = _MULTI_LINE.match(file.read(10_000))
        file.seek(0)
        if is_multi_line:
            yield from _multi_line_values(file.read(), path)
        else:
            yield from _lines(file, path, "record")


def read_lines(path: Path, item: str) -> Iterator[tuple[int, Any]]:
    """Yield the number and the value of each line that is not empty.

    item: what an error message calls a value, such as "rule".
    """
    with reading(path) as file:
        for _, number, value in _lines(file, path, item):
            if isinstance(value, InputError):
                raise value
            yield number, value


def _lines(file: TextIO, path: Path, item: str) -> Iterator[Entry]:
    for number, line in enumerate(file, 1):
        if not line.strip():
            continue
        try:
            value = json.loads(line.lstrip("\ufeff"))  # joined files each bring their BOM
        except (ValueError, RecursionError) as error:
            cause = (
                f"{error.msg} (column {error.pos + 1})"
                if isinstance(error, json.JSONDecodeError)
                else error
            )
            value = InputError(
                f"Broken JSON: {cause}. Each line must hold one whole {item}, with no array around "
                "them.",
                f"{path}, line {number}",
            )
        if role := _repeated_role(line):
            value = InputError(f"The role {role!r} is declared twice.", f"{path}, line {number}")
        yield Entry("line", number, value)


def _repeated_role(line: str) -> str | None:
    """Return a role that some "qualifiers" have twice. JSON would silently keep only the last."""
    for roles in map(_KEY.findall, _QUALIFIERS.findall(line)):
        if len(set(roles)) < len(roles):
            return max(roles, key=roles.count)
    return None


def _multi_line_values(text: str, path: Path) -> Iterator[Entry]:
    """Decode multi-line JSON one value at a time, to keep the values before any damage."""
    decoder, position = json.JSONDecoder(), 0
    for number in count(1):
        position = _BETWEEN_VALUES.match(text, position).end()  # type: ignore[union-attr]
        if position == len(text):
            break
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            where = f"{path}, from record {number}" if number > 1 else path
            raise InputError(f"Broken JSON: {error}.", where) from None
        yield Entry("record", number, value)
    if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        raise InputError("Broken JSON: the array is cut off.", f"{path}, from record {number}")


def write_lines(path: Path, values: Iterable[Any]) -> None:
    with path.open("wb") as file:
        file.writelines(format_lines([value]) for value in values)


def format_lines(values: Iterable[Any]) -> bytes:
    # A stray surrogate in a key that passes through is written back as the escape it came as.
    lines = (json.dumps(value, ensure_ascii=False) + "\n" for value in values)
    return "".join(lines).encode(errors="backslashreplace")


def write_array(path: Path, values: Iterable[Any]) -> None:
    with path.open("wb") as file:
        file.write(b"[")
        for number, value in enumerate(values):
            file.write((b",\n" if number else b"\n") + format_lines([value]).rstrip())
        file.write(b"\n]\n")


def write_json(path: Path, report: dict[str, Any]) -> None:
    path.write_text(json.dumps(report, indent=2, ensure_ascii=False) + "\n", "utf-8")


def write_jsonl(path: Path, records: Iterable[Record]) -> None:
    write_lines(path, (record.data for record in records))
