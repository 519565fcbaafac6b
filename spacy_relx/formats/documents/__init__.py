"""PDF, Word, HTML and e-mail files as running text."""

from collections.abc import Iterator
from pathlib import Path

from ..record import Record
from ..skipped import Skipped

SUFFIXES: tuple[str, ...] = ()


def read_document(path: Path, name: str, skipped: Skipped) -> Iterator[Record]:
    raise NotImplementedError
