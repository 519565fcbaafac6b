"""Opening users' files with clear errors, and writing results whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..errors import InputError, OutputError


@contextmanager
def reading(path: Path) -> Iterator[TextIO]:
    """A UTF-8 file, with or without a BOM and with any line ends."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError as error:
        context = error.object[max(error.start - 20, 0) : error.end + 20]
        raise InputError(
            f"The file is not UTF-8, at {context!r}. Save it as UTF-8.", path
        ) from None
    except OSError as error:
        raise InputError(f"Cannot read the file: {error.strerror}.", path) from None


@contextmanager
def writing_file(path: Path) -> Iterator[Path]:
    """A scratch path whose content replaces `path` only if the block succeeds."""
    if path.is_dir():
        raise OutputError("This is a folder. Name a file to write.", path)
    with _scratch_beside(path) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextmanager
def writing_folder(path: Path, marker: str) -> Iterator[Path]:
    """A scratch folder whose entries move into `path` only if the block succeeds.

    `path` must be new, empty, or an earlier result, which is known by its entry `marker`.
    Entries that the user added to an earlier result stay.
    """
    if path.exists() and not (path / marker).exists() and (path.is_file() or any(path.iterdir())):
        raise OutputError("This exists, and is not an earlier result. Name a new folder.", path)
    with _scratch_beside(path) as scratch:
        (new := scratch / "new").mkdir()
        (old := scratch / "old").mkdir()
        yield new
        if not path.exists():
            new.rename(path)
            return
        for entry in new.iterdir():
            if os.path.lexists(path / entry.name):
                (path / entry.name).rename(old / entry.name)
            entry.rename(path / entry.name)


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    """A hidden folder on the same file system as `path`, so that renaming out of it is atomic."""
    parent = path if path.is_dir() else path.parent
    try:
        parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".relx-", dir=parent))
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise OutputError(f"Cannot write here: {error.strerror or error}.", path) from None
