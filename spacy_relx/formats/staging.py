"""Prepares an output in a hidden folder, and moves it into place whole or not at all."""

import os
import shutil
import sqlite3
import stat
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from ..errors import OutputError

#: The entry of a staging folder that outlasts a failed run, so that the next can resume.
RESUMABLE = "shards"
_LOCK = "lock"


@contextmanager
def staging(folder: Path, output: Path) -> Iterator[Path]:
    """Yield an empty, private folder within `folder`, which no other run can use meanwhile.

    The lock ends with its process, so whatever a killed run left here is simply cleared.
    """
    folder.mkdir(parents=True, exist_ok=True)
    is_ours = False
    try:
        with closing(_locked(folder / _LOCK, output)):
            is_ours = True
            # On Windows, what is made in a folder that was created private (as by `mkdtemp`) stays
            # private after it is moved out. There `chmod` leaves the access rights alone.
            with suppress(OSError):  # not every file system has modes
                folder.chmod(folder.stat().st_mode & ~(stat.S_IRWXG | stat.S_IRWXO))
            shutil.rmtree(work := folder / "work", ignore_errors=True)
            work.mkdir()
            try:
                yield work
            finally:
                shutil.rmtree(work, ignore_errors=True)
    finally:
        # Windows cannot delete the lock until it is closed.
        if is_ours and not (folder / RESUMABLE).exists():
            shutil.rmtree(folder, ignore_errors=True)


def _locked(path: Path, output: Path) -> sqlite3.Connection:
    """Lock a file through SQLite, which does that alike on every platform."""
    if path.is_file() and path.stat().st_size:  # nothing is ever written to it, so this is damage
        path.unlink()
    with ExitStack() as on_failure:
        try:
            lock = on_failure.enter_context(closing(sqlite3.connect(path, timeout=0.2)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise OutputError("Another run is writing this output.", output) from None
            raise OSError(f"{path} cannot be locked ({error})") from None
        on_failure.pop_all()
    return lock


def files_in(path: Path) -> list[str]:
    """Return the relative paths of the files in and below a folder, or ["."] for a file."""
    if not path.is_dir():
        return ["."]
    return sorted(each.relative_to(path).as_posix() for each in path.rglob("*") if each.is_file())


def copy_permissions(old: Path, new: Path) -> None:
    """Give a file the mode of the one that it will replace, and its group where that is allowed."""
    with suppress(OSError, AttributeError):  # Windows has no groups
        os.chown(new, -1, old.stat().st_gid)
    with suppress(OSError):  # not every file system has modes
        shutil.copymode(old, new)


def copy_folders(source: Path, target: Path) -> None:
    """Make the folders of `source` in `target`, since a component may save an empty one."""
    for folder in source.rglob("*/"):
        (target / folder.relative_to(source)).mkdir(parents=True, exist_ok=True)


def exchange(folder: Path, old: Collection[str], new: Mapping[str, Path], aside: Path) -> None:
    """Move the `old` files out of a folder, and the `new` ones in. A failure undoes every move.

    It goes file by file, so the folders keep their modes and whatever else is in them.
    """
    with ExitStack() as undo:
        outgoing = [(folder / name, aside / name) for name in old]
        for source, target in (*outgoing, *((path, folder / name) for name, path in new.items())):
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()
    for parent in sorted({each for name in old for each in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):  # it is not empty
            (folder / parent).rmdir()
