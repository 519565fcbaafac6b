"""Turns the entries of a file, in any of the formats, into records."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...errors import InputError, warn
from ..files import suffix_of
from ..record import SELF_LINKS, Record
from ..record_facts import fact_faults, resemble_facts
from ..skipped import Skipped
from ..span_offsets import check_offsets
from .draft import MALFORMED, TaskLeftOut
from .registry import Format, readable_drafts, recognize


def read_records(
    file_format: Format,
    path: Path,
    name: str,
    skipped: Skipped,
    adjusted: Counter[str],
    is_labeled: bool = True,
) -> Iterator[Record | InputError]:
    """Yield each record, or the error that it has.

    name: the file's name as records without an id cite it, along with their position.
    skipped, adjusted: are updated with what was left out, and what was kept in another form.
    is_labeled: if false, relations are ignored and every record is unlabeled.
    """
    answered: set[Hashable] = set()
    for unit, number, value in file_format.entries(path):
        origin = f"{path}, {unit} {number}" if unit else str(path)
        position = f"{name}:{number}" if unit else name
        try:
            with _as_input_error(file_format, origin):
                if isinstance(value, InputError | TaskLeftOut):
                    raise value
                if file_format.parse is None:
                    record = read_record(value, origin, position, skipped, path)
                else:
                    draft = file_format.parse(value)
                    if draft.task is not None and draft.task in answered:
                        raise TaskLeftOut("further annotators' answers to a task")
                    if file_format.is_one_document and not draft.metadata.get("id"):
                        draft.metadata["id"] = name[: name.lower().rfind(suffix_of(path))] or name
                    draft.is_labeled &= is_labeled
                    record = Record(draft.finish(), origin, position)
                    answered.add(draft.task)
                    skipped.add_all(draft.lost, origin)
                    adjusted.update(+draft.adjusted)
        except TaskLeftOut as cause:
            skipped.add(str(cause), origin)
        except InputError as error:
            yield error
        else:
            yield record


def read_record(
    value: Any, origin: str, position: str | int, skipped: Skipped, source: object
) -> Record:
    """Return a record that a user wrote in our own format.

    source: its file, which a warning names.
    """
    record = Record(value, origin, position)
    check_offsets(record, source)
    if record.facts is None:
        _report_unread_facts(record, source, skipped)
    skipped.add(SELF_LINKS, origin, record.n_self_links)
    return record


def _report_unread_facts(record: Record, source: object, skipped: Skipped) -> None:
    """Raise if a record's "facts" are faulty labels, and warn if they may be meant as labels."""
    facts = record.data.get("facts")
    if record.has("spans") and resemble_facts(facts, "label"):
        advice = 'If "facts" is a key of your own, rename it.'
        raise InputError(f"{next(fact_faults(record.data))} {advice}", record.origin)
    if resemble_facts(facts):
        skipped.add('"facts" that are not read as labels', record.origin)
        warn(
            f'{source}: Some "facts" only pass through, as data of your own. To be labels, each '
            'needs a "head", a "label" and a "tail", and its record needs "spans".'
        )


class FileGroup:
    """The files that are read together. In a format of one document a file, they are one export."""

    def __init__(self, files: list[Path]) -> None:
        self.files = files
        self._is_labeled: dict[Format | Path, bool] = {}

    def is_labeled(self, file_format: Format, path: Path) -> bool:
        """Return False, with a warning, if this file's export has spans but not one relation.

        Such an export is from a project that labeled only entities, so its pairs are unknown.
        """
        key = file_format if file_format.is_one_document else path
        if key not in self._is_labeled:
            files = (file for file in self.files if _is_in(file_format, file))
            self._is_labeled[key] = not _has_only_spans(
                file_format, files if key is file_format else [path]
            )
            if not self._is_labeled[key]:
                warn(
                    f"{path}: This export has entities but no relations, so it is read as "
                    f"unlabeled text with mentions. {file_format.hint}".strip()
                )
        return self._is_labeled[key]


def _is_in(file_format: Format, path: Path) -> bool:
    with suppress(InputError):
        return suffix_of(path) in file_format.suffixes and recognize(path) is file_format
    return False


def _has_only_spans(file_format: Format, paths: Iterable[Path]) -> bool:
    has_spans = False
    for draft in readable_drafts(file_format, paths):
        if draft.relations or draft.pair or draft.entities.facts:
            return False
        has_spans |= bool(draft.spans) and draft.is_reviewed
    return has_spans


@contextmanager
def _as_input_error(file_format: Format, origin: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, error.where or origin) from None
    except KeyError as error:
        raise InputError(f"The {file_format.name} record lacks {error}.", origin) from None
    except MALFORMED as error:
        cause = f"This is not laid out as a {file_format.name} record is: {error}."
        raise InputError(cause, origin) from None
