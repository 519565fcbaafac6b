"""Records as JSON Lines: the native format."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import InputError
from .files import reading
from .record import Record


def read_jsonl(path: Path, name: str) -> Iterator[Record]:
    """Records without an id are cited by `name` and their line."""
    with reading(path) as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            origin = f"{path}, line {number}"
            try:
                data = json.loads(line)
            except json.JSONDecodeError as error:
                raise InputError(
                    f"Broken JSON: {error.msg} (column {error.pos + 1}). "
                    "Each line must hold one whole record, with no array round them.",
                    origin,
                ) from None
            yield Record(data, origin, f"{name}:{number}")


def write_jsonl(path: Path, records: Iterable[Record]) -> None:
    # A stray surrogate in a key that passes through is written back as the escape it came as.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        for record in records:
            file.write(json.dumps(record.data, ensure_ascii=False) + "\n")
