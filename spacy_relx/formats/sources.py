"""Reading documents from whatever the user has: files, folders, texts, records or Docs."""

import os
import zlib
from collections.abc import Iterable, Iterator, Sized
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
from .folders import input_files
from .jsonl import read_jsonl
from .record import FIELDS, Record
from .skipped import Skipped

Item = Record | DocItem
#: A path, or any number of texts, records, Docs and `Path`s.
Source = str | os.PathLike[str] | Iterable[str | dict[str, Any] | Doc | os.PathLike[str] | Item]

_RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TEXT_SUFFIXES = (".txt", ".text", ".md")
SUFFIXES = (*_RECORD_SUFFIXES, ".spacy", *_TEXT_SUFFIXES, *DELIMITERS)


@dataclass
class Reader:
    """Reads sources lazily and in order, and counts in `skipped` what it passes over.

    format: the name of the files' format, where it is not to be recognised from their content.
    skip_damaged: whether a record that cannot be read is counted and named, instead of an error.
    output: a file that is being written, which must not take the place of an input.
    """

    text_column: str = "text"
    id_column: str | None = None
    format: str | None = None
    skip_damaged: bool = False
    output: Path | None = None
    skipped: Skipped = field(default_factory=Skipped)

    def read(self, source: Source | None) -> Iterator[Item]:
        if isinstance(source, str | os.PathLike):
            source = [Path(source)]
        elif isinstance(source, Doc | dict):
            source = [source]
        has_siblings = isinstance(source, Sized) and len(source) > 1
        for number, item in enumerate(() if source is None else source):
            if isinstance(item, os.PathLike):
                yield from self._read_path(Path(item), has_siblings)
            elif isinstance(item, Item):
                yield item
            elif isinstance(item, Doc):
                # Whoever passes a Doc as labeled means it, whether or not it has relations.
                yield DocItem(item, f"item {number}", number, is_labeled=True)
            else:
                data = {"text": item} if isinstance(item, str) else item
                yield Record(data, f"item {number}", number)

    def _read_path(self, path: Path, has_siblings: bool) -> Iterator[Item]:
        if not os.path.lexists(path):
            hint = " To pass a text, put it in a list." if " " in path.name else ""
            raise InputError(f"There is no such file or folder.{hint}", str(path)[:200])
        files = input_files(path, SUFFIXES, self.skipped) if path.is_dir() else [path]
        if written := [f for f in files if self.output and f.resolve() == self.output.resolve()]:
            if not path.is_dir() or not _is_extracted(written[0]):
                raise InputError("The output would overwrite this input. Name another.", written[0])
            files.remove(written[0])
        if not files:
            raise InputError(f"The folder has no file ending in {', '.join(SUFFIXES)}.", path)
        # Files are cited by their names, with the folder's too where that tells them apart.
        root = path if path.is_dir() and not has_siblings else path.parent
        for file in files:
            yield from self._read_file(file, file.relative_to(root).as_posix())

    def _read_file(self, path: Path, name: str) -> Iterator[Item]:
        suffix = path.suffix.lower()
        if suffix in _RECORD_SUFFIXES:
            yield from read_jsonl(path, name)
        elif suffix in _TEXT_SUFFIXES:
            with reading(path) as file:
                text = file.read()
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


def _is_extracted(path: Path) -> bool:
    """Whether a file holds only records that a model has answered, and so nobody's work."""
    return path.suffix.lower() == ".jsonl" and all(
        record.is_labeled and all(relation.get("source") for relation in record.items("relations"))
        for record in read_jsonl(path, path.name)
    )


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
