"""Reads documents from whatever the user has: files, folders, texts, records or Docs."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..config.options import OPTIONS, InputOptions, options_of
from ..errors import InputError, warn
from . import documents, tables
from .annotations import label_studio, registry
from .annotations.reading import FileGroup, read_record, read_records
from .annotations.registry import DOCBIN, Format, annotations_of
from .decoding import read_text
from .docbin import read_docbin
from .docs import DocItem
from .files import suffix_of
from .folders import input_files
from .record import FIELDS, Record
from .skipped import NotInput, Skipped

Item = Record | DocItem
#: A path, or any number of texts, records, Docs and `Path`s.
Source = str | os.PathLike[str] | Iterable[str | dict[str, Any] | Doc | os.PathLike[str] | Item]
FileFilter = Callable[[Path, list[Path]], list[Path]]

_TEXT_SUFFIXES = (".txt", ".text")
SUFFIXES = (*registry.SUFFIXES, *_TEXT_SUFFIXES, *tables.SUFFIXES, *documents.SUFFIXES)


class _CompleteError(InputError):
    """An error whose message is complete, so that no further advice is added to it."""


@dataclass
class Reader:
    """Reads sources lazily and in order, and counts in `skipped` what it leaves out.

    text_column, id_column, format, skip_damaged: see `InputOptions`.
    select: is given each named path and its files, and returns those to read. The guard of an
        output uses it.
    adjusted: what was kept, but not as it stood, by cause. A warning lists it too.
    formats: how many files of each format were read.
    """

    text_column: str = OPTIONS["text_column"].default
    id_column: str | None = OPTIONS["id_column"].default
    format: str | None = OPTIONS["format"].default
    skip_damaged: bool = OPTIONS["skip_damaged"].default
    select: FileFilter | None = None
    skipped: Skipped = field(default_factory=Skipped)
    adjusted: Counter[str] = field(default_factory=Counter)
    formats: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, options: Mapping[str, Any], select: FileFilter | None = None) -> "Reader":
        """Make the reader that a command's shared options ask for."""
        return cls(**options_of(InputOptions, options), select=select)

    def read(self, source: Source | None) -> Iterator[Item]:
        """Yield a Record for each document of a source, or a DocItem for each Doc."""
        if isinstance(source, str | os.PathLike):
            source = [Path(source)]
        elif isinstance(source, Doc | dict):
            source = [source]
        numbered: Iterable[tuple[int, Any]] = enumerate(() if source is None else source)
        for are_paths, run in groupby(numbered, lambda each: isinstance(each[1], os.PathLike)):
            if are_paths:
                yield from self._read_paths([Path(path) for _, path in run])
            else:
                yield from self._read_objects(run)

    def _read_objects(self, numbered: Iterable[tuple[int, Any]]) -> Iterator[Item]:
        for number, item in numbered:
            if isinstance(item, Item):
                yield item
            elif isinstance(item, Doc):
                # Whoever passes a Doc as labeled means it, whether or not it has relations.
                yield DocItem(item, f"item {number}", number, is_labeled=True)
            else:
                if isinstance(item, str) and _names_file(item):
                    warn(f"{item!r} is read as a text. In a list, a file must be a pathlib.Path.")
                value = {"text": item} if isinstance(item, str) else item
                try:
                    yield read_record(value, f"item {number}", number, self.skipped, "The input")
                except InputError as error:
                    if not self.skip_damaged:
                        raise
                    self._handle_damage(error)

    def _read_paths(self, paths: list[Path]) -> Iterator[Item]:
        wanted = registry.format_named(self.format) if self.format else None
        named = [each for path in paths for each in self._files(path, len(paths) > 1, wanted)]
        files, before = dict.fromkeys(file for file, _ in named), self.adjusted.copy()
        export, given = FileGroup(list(files)), set(paths)
        passed_over: list[NotInput] = []
        for file, name in named:
            if (beside := annotations_of(file)) in files:
                continue
            if beside:
                warn(f"{file} is read without its annotations. For those, name {beside.name}.")
            try:
                yield from self._read_file(file, name, wanted, export, file in given)
            except InputError as error:
                if len(named) == 1 and error.where == file and not self.skip_damaged:
                    raise  # there is nothing to go on with
                if isinstance(error, NotInput) and file not in given:
                    self.skipped.add(error.kind, file)
                    passed_over.append(error)
                else:
                    self._handle_damage(error, "damaged files, from the damage on")
        if len(passed_over) == len(named) and not self.skip_damaged:
            raise passed_over[0]
        if adjusted := self.adjusted - before:
            counts = "; ".join(f"{cause}: {number:,}" for cause, number in adjusted.items())
            warn(f"Adjusted in {paths[0]}{' and the others' * (len(paths) > 1)}: {counts}.")

    def _files(
        self, path: Path, has_siblings: bool, wanted: Format | None
    ) -> list[tuple[Path, str]]:
        """Return the files that a path stands for, each with the name to cite it by."""
        if not os.path.lexists(path):
            hint = " To pass a text, put it in a list." if " " in path.name else ""
            raise InputError(f"There is no such file or folder.{hint}", str(path)[:200])
        suffixes = wanted.suffixes if wanted else SUFFIXES
        files = input_files(path, suffixes, self.skipped) if path.is_dir() else [path]
        if self.select:
            files = self.select(path, files)
        if not files:
            raise InputError(f"The folder has no file ending in {', '.join(suffixes)}.", path)
        # Files are cited by their names, with the folder's too where that tells them apart.
        root = path if path.is_dir() and not has_siblings else path.parent
        return [(file, file.relative_to(root).as_posix()) for file in files]

    def _read_file(
        self, path: Path, name: str, wanted: Format | None, export: FileGroup, is_named: bool
    ) -> Iterator[Item]:
        suffix = suffix_of(path)
        kind = registry.check_format(wanted, path) if wanted else registry.recognize(path)
        if kind is registry.RECORDS and not is_named and registry.is_foreign_json(path):
            raise NotInput('It has no records with a "text".', path, "JSON files with no records")
        items: Iterable[Item | InputError]
        if kind is DOCBIN:
            known_as, items = kind.name, read_docbin(path, name)
        elif kind:
            is_labeled = export.is_labeled(kind, path)
            items = read_records(kind, path, name, self.skipped, self.adjusted, is_labeled)
            known_as = kind.name
        elif suffix in _TEXT_SUFFIXES:
            data = {"id": name, "text": read_text(path), "file": name}
            known_as, items = "text", [Record(data, str(path))]
        elif suffix in tables.SUFFIXES:
            known_as, items = "table", self._read_table(path, name)
        elif documents.is_document(path):
            known_as, items = suffix[1:], documents.read_document(path, name, self.skipped)
        else:
            tables.refuse_other_spreadsheets(path)
            raise InputError(f"Unknown kind of file. Use one of {', '.join(SUFFIXES)}.", path)
        self.formats[known_as] += 1
        is_one_of_many = kind and kind.is_one_document and len(export.files) > 1
        for number, item in enumerate(items):
            if not isinstance(item, InputError):
                yield item
            elif number or is_one_of_many or self.skip_damaged:
                self._handle_damage(item)
            else:  # more likely the wrong kind of export than damage
                raise _CompleteError(item.cause, item.where)

    def _read_table(self, path: Path, name: str) -> Iterator[Record]:
        required = [self.text_column, *filter(None, [self.id_column])]
        hint = "Name the columns with --text-column and --id-column."
        rows = tables.read_rows(path, required, ["id"], hint, self._handle_damage)
        for number, (place, row) in enumerate(rows):
            if not number and all(key in row for key in label_studio.FLAT_KEYS):
                warn(
                    f"{path}: No labels are read from Label Studio's tables. {label_studio.ADVICE}"
                )
            text, identifier = row[self.text_column], row.get(self.id_column or "id", "").strip()
            if not text.strip():
                self.skipped.add("rows with no text", place)
                continue
            others = {
                f"{column}_column" if column.lower() in FIELDS else column: cell
                for column, cell in row.items()
                if column not in (self.text_column, self.id_column or "id")
            }
            position = ":".join(filter(None, (name, place.sheet, str(place.number))))
            yield Record({"id": identifier or position, "text": text, **others}, str(place))

    def _handle_damage(self, error: InputError, cause: str = "damaged records") -> None:
        """Count a damaged record if those are to be skipped, and otherwise raise its error."""
        if self.skip_damaged:
            self.skipped.add(cause, error.where)
        elif isinstance(error, _CompleteError):
            raise error
        else:
            advice = "To go on without what is damaged, use --skip-damaged."
            raise _CompleteError(f"{error.cause} {advice}", error.where) from None


def _names_file(text: str) -> bool:
    # Path.is_file raises on a text that is too long for a name.
    return text.endswith(SUFFIXES) and os.path.isfile(text)  # noqa: PTH113


def paths_of(source: Source | None) -> list[Path]:
    """Return the paths in a source, without consuming a source that is an iterator."""
    if isinstance(source, str | os.PathLike):
        return [Path(source)]
    items = source if isinstance(source, list | tuple) else ()
    return [Path(item) for item in items if isinstance(item, os.PathLike)]


def describe(source: Source | None) -> str:
    """Return a source's paths for a message, or "" for data in memory."""
    return ", ".join(map(str, paths_of(source)))
