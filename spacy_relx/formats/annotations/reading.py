"""From the entries of a file, in any format, to records."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...errors import InputError, warn
from ..files import suffix_of
from ..record import SELF_LINKS, Record
from ..skipped import Skipped
from ..span_offsets import check_offsets
from .draft import MALFORMED, LeftOut
from .registry import Format, recognize, sound_drafts


def read_records(
    kind: Format,
    path: Path,
    name: str,
    skipped: Skipped,
    adjusted: Counter[str],
    is_labeled: bool = True,
) -> Iterator[Record | InputError]:
    """Each record, or what is wrong with it. Those without an id are cited by `name` and place."""
    answered: set[Hashable] = set()
    for unit, number, value in kind.entries(path):
        origin = f"{path}, {unit} {number}" if unit else str(path)
        position = f"{name}:{number}" if unit else name
        try:
            with _as_input_error(kind, origin):
                if isinstance(value, InputError | LeftOut):
                    raise value
                if kind.parse is None:
                    record = read_record(value, origin, position, skipped, path)
                else:
                    draft = kind.parse(value)
                    if draft.task is not None and draft.task in answered:
                        raise LeftOut("further annotators' answers to a task")
                    if kind.is_one_document and not draft.own.get("id"):
                        draft.own["id"] = name[: name.lower().rfind(suffix_of(path))] or name
                    draft.is_labeled &= is_labeled
                    record = Record(draft.finish(), origin, position)
                    answered.add(draft.task)
                    skipped.add_all(draft.lost, origin)
                    adjusted.update(+draft.adjusted)
        except LeftOut as cause:
            skipped.add(str(cause), origin)
        except InputError as error:
            yield error
        else:
            yield record


def read_record(
    value: Any, origin: str, position: str | int, skipped: Skipped, source: object
) -> Record:
    """Return a record that a user wrote in our own format. source: its file, for a warning."""
    record = Record(value, origin, position)
    check_offsets(record, source)
    skipped.add(SELF_LINKS, origin, record.n_self_links)
    return record


class Export:
    """The files that are read together. Where a file is one document, they are one export."""

    def __init__(self, files: list[Path]) -> None:
        self.files = files
        self._verdicts: dict[Format | Path, bool] = {}

    def says_what_is_related(self, kind: Format, path: Path) -> bool:
        """An export with spans and not one relation does not say that every pair is unrelated."""
        key = kind if kind.is_one_document else path
        if key not in self._verdicts:
            files = (file for file in self.files if _is_in(kind, file))
            self._verdicts[key] = not _has_only_spans(kind, files if key is kind else [path])
            if not self._verdicts[key]:
                warn(
                    f"{path}: This export has entities but no relations, so it is read as "
                    f"unlabeled text with mentions. {kind.hint}".strip()
                )
        return self._verdicts[key]


def _is_in(kind: Format, path: Path) -> bool:
    with suppress(InputError):
        return suffix_of(path) in kind.suffixes and recognize(path) is kind
    return False


def _has_only_spans(kind: Format, paths: Iterable[Path]) -> bool:
    has_spans = False
    for draft in sound_drafts(kind, paths):
        if draft.relations or draft.pair:
            return False
        has_spans |= bool(draft.spans) and draft.is_reviewed
    return has_spans


@contextmanager
def _as_input_error(kind: Format, origin: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, error.where or origin) from None
    except KeyError as error:
        raise InputError(f"The {kind.name} record lacks {error}.", origin) from None
    except MALFORMED as error:
        raise InputError(
            f"This is not laid out as a {kind.name} record is: {error}.", origin
        ) from None
