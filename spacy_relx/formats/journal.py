"""An output that is written shard by shard, and that a later run can go on with."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import OutputError
from .files import cannot_write, refuse_folder


class Journal:
    """A shard's key is a hash of all that it was made from, so a stale one is never reused."""

    def __init__(self, file: BinaryIO, database: sqlite3.Connection) -> None:
        self._file, self._database = file, database
        self._size = file.seek(0, os.SEEK_END)
        self._end = self.n_shards = 0
        self._is_replaying = True

    def replay(self, key: bytes) -> Any:
        """The summary of the next shard, if an earlier run wrote just this one there; or None."""
        query = "SELECT end, summary FROM shards WHERE number = ? AND key = ? AND end <= ?"
        row = self._database.execute(query, (self.n_shards, key, self._size)).fetchone()
        if not (self._is_replaying and row):
            self._is_replaying = False
            return None
        self._end, self.n_shards = row[0], self.n_shards + 1
        return json.loads(row[1])

    def append(self, key: bytes, content: bytes, summary: Any) -> None:
        """The content is on the disk before the journal says so."""
        self.cut()
        self._file.write(content)
        self._file.flush()
        os.fsync(self._file.fileno())
        with self._database as database:
            row = (self.n_shards, key, self._end + len(content), json.dumps(summary))
            database.execute("INSERT INTO shards VALUES (?, ?, ?, ?)", row)
        self._end, self.n_shards = row[2], self.n_shards + 1

    def cut(self) -> None:
        """Forget whatever an earlier run wrote from here on."""
        with self._database as database:
            database.execute("DELETE FROM shards WHERE number >= ?", [self.n_shards])
        self._file.truncate(self._end)


@contextmanager
def journaling(path: Path) -> Iterator[Journal]:
    """`path` appears, whole, if the block succeeds. Until then, shards wait in a hidden folder."""
    refuse_folder(path)
    folder = path.with_name(f".{path.name}.unfinished")
    is_spent = False
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(folder / "journal.sqlite", timeout=0)) as database:
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; CREATE TABLE IF NOT EXISTS "
                "shards (number INTEGER PRIMARY KEY, key, end, summary); COMMIT"
            )
            try:
                with (folder / "shards").open("ab") as file:
                    yield (journal := Journal(file, database))
                    journal.cut()
                (folder / "shards").replace(path)
            finally:
                is_spent = not (folder / "shards").is_file() or not _has_shards(database)
    except (OSError, sqlite3.Error) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise OutputError("Another run is writing this file.", path) from None
        kept = " The same command will go on from here." * (folder.is_dir() and not is_spent)
        raise cannot_write(error, path, kept) from None
    finally:
        if is_spent:
            shutil.rmtree(folder, ignore_errors=True)


def _has_shards(database: sqlite3.Connection) -> bool:
    return bool(database.execute("SELECT 1 FROM shards LIMIT 1").fetchone())
