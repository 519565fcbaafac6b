"""JSON Lines, which records and rules are kept in."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError
from .files import reading
from .record import Record


def read_lines(path: Path, item: str) -> Iterator[tuple[int, Any]]:
    """The number and the value of each line that is not empty. item: what to call one."""
    with reading(path) as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                data = json.loads(line)
            except json.JSONDecodeError as error:
                raise InputError(
                    f"Broken JSON: {error.msg} (column {error.pos + 1}). "
                    f"Each line must hold one whole {item}, with no array round them.",
                    f"{path}, line {number}",
                ) from None
            yield number, data


def write_lines(path: Path, values: Iterable[Any]) -> None:
    # A stray surrogate in a key that passes through is written back as the escape it came as.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        for value in values:
            file.write(json.dumps(value, ensure_ascii=False) + "\n")


def read_jsonl(path: Path, name: str) -> Iterator[Record]:
    """Records without an id are cited by `name` and their line."""
    for number, data in read_lines(path, "record"):
        yield Record(data, f"{path}, line {number}", f"{name}:{number}")


def write_jsonl(path: Path, records: Iterable[Record]) -> None:
    write_lines(path, (record.data for record in records))
