"""Reading documents from whatever the user has: files, folders, texts, records or Docs."""

import os
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..doc.storage import is_labeled
from ..errors import InputError
from .csvfile import DELIMITERS, read_rows
from .docs import DocItem
from .files import reading
from .jsonl import read_jsonl
from .record import FIELDS, Record

Item = Record | DocItem
#: A path, or any number of texts, records, Docs and `Path`s.
Source = str | os.PathLike[str] | Iterable[str | dict[str, Any] | Doc | os.PathLike[str] | Item]

_RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TEXT_SUFFIXES = (".txt", ".text", ".md")
SUFFIXES = (*_RECORD_SUFFIXES, ".spacy", *_TEXT_SUFFIXES, *DELIMITERS)


@dataclass
class Reader:
    """Reads sources lazily and in order, and counts in `skipped` what it passes over.

    output: the file or folder being written. It is no input, even if it lies in an input folder.
    """

    text_column: str = "text"
    id_column: str | None = None
    output: Path | None = None
    skipped: Counter[str] = field(default_factory=Counter)

    def read(self, source: Source | None) -> Iterator[Item]:
        if isinstance(source, str | os.PathLike):
            source = [Path(source)]
        elif isinstance(source, Doc | dict):
            source = [source]
        for number, item in enumerate(() if source is None else source):
            if isinstance(item, os.PathLike):
                yield from self._read_path(Path(item))
            elif isinstance(item, Item):
                yield item
            elif isinstance(item, Doc):
                # Whoever passes a Doc as labeled means it, whether or not it has relations.
                yield DocItem(item, f"item {number}", number, is_labeled=True)
            else:
                data = {"text": item} if isinstance(item, str) else item
                yield Record(data, f"item {number}", number)

    def _read_path(self, path: Path) -> Iterator[Item]:
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a whole text
            hint = " To pass a text, put it in a list." if " " in path.name else ""
            raise InputError(f"There is no such file or folder.{hint}", str(path)[:200])
        if not path.is_dir():
            if self._is_output(path):
                raise InputError("The output would overwrite this input. Name another.", path)
            yield from self._read_file(path, path.name)
            return
        files = []
        for file in sorted(path.rglob("*")):
            hidden = any(part.startswith((".", "__")) for part in file.relative_to(path).parts)
            if hidden or file.is_dir() or self._is_output(file):
                continue
            if file.suffix.lower() in SUFFIXES:
                files.append(file)
            else:
                self.skipped[f"files of an unknown kind ({file.suffix or 'no extension'})"] += 1
        if not files:
            raise InputError(f"The folder has no file ending in {', '.join(SUFFIXES)}.", path)
        for file in files:
            yield from self._read_file(file, file.relative_to(path).as_posix())

    def _is_output(self, path: Path) -> bool:
        return self.output is not None and path.resolve().is_relative_to(self.output.resolve())

    def _read_file(self, path: Path, name: str) -> Iterator[Item]:
        suffix = path.suffix.lower()
        if suffix in _RECORD_SUFFIXES:
            yield from read_jsonl(path, name)
        elif suffix in _TEXT_SUFFIXES:
            with reading(path) as file:
                text = file.read()
            if "\0" in text:
                raise InputError("The file is binary or UTF-16. Save it as UTF-8 text.", path)
            yield Record({"id": name, "text": text}, str(path))
        elif suffix in DELIMITERS:
            yield from self._read_table(path, name)
        elif suffix == ".spacy":
            yield from _read_docbin(path, name)
        else:
            raise InputError(f"Unknown kind of file. Use one of {', '.join(SUFFIXES)}.", path)

    def _read_table(self, path: Path, name: str) -> Iterator[Record]:
        required = [self.text_column, *filter(None, [self.id_column])]
        hint = "Name the columns with --text-column and --id-column."
        for line, row in read_rows(path, required, ["id"], hint):
            text, identifier = row[self.text_column], row.get(self.id_column or "id", "").strip()
            if not text.strip():
                self.skipped["rows with no text"] += 1
                continue
            others = {
                f"{column}_column" if column.lower() in FIELDS else column: cell
                for column, cell in row.items()
                if column not in (self.text_column, self.id_column or "id")
            }
            data = {"id": identifier or f"{name}:{line}", "text": text, **others}
            yield Record(data, f"{path}, line {line}")


def _read_docbin(path: Path, name: str) -> Iterator[DocItem]:
    try:
        docs = DocBin(store_user_data=True).from_disk(path)
    except (OSError, ValueError, KeyError, TypeError, zlib.error):
        raise InputError("The file is not a spaCy DocBin, or is damaged.", path) from None
    for number, doc in enumerate(docs.get_docs(Vocab()), 1):
        yield DocItem(doc, f"{path}, document {number}", f"{name}:{number}", is_labeled(doc))


def describe(source: Source | None) -> str:
    """A source's paths, for messages. Empty for data in memory."""
    items = source if isinstance(source, list | tuple) else [source]
    paths = (
        [source] if isinstance(source, str) else [i for i in items if isinstance(i, os.PathLike)]
    )
    return ", ".join(map(str, paths))
