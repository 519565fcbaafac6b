"""A bounded store on disk for what is slow to compute. Its keys are hashes of all that went in."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import OutputError
from ..extras import require

MAX_BYTES = 2 * 2**30
_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, value BLOB)"
_SIZE = """SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
_EVICT = """DELETE FROM entries WHERE rowid IN
    (SELECT rowid FROM entries ORDER BY rowid LIMIT 1 + (SELECT count(*) FROM entries) / 10)"""


@dataclass(frozen=True)
class Cache:
    database: sqlite3.Connection

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        query = "SELECT key, value FROM entries WHERE key = ?"
        return dict(row for key in keys for row in self.database.execute(query, [key]).fetchall())

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        """Past the bound, the oldest tenth goes."""
        with self.database as database:
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries.items())
            while database.execute(_SIZE).fetchone()[0] > MAX_BYTES:
                database.execute(_EVICT)


@contextmanager
def open_cache(lasting: bool) -> Iterator[Cache]:
    """In `RELX_CACHE` or the user's cache folder; or, if not lasting, only for this block."""
    with ExitStack() as stack:
        if lasting:
            folder = os.environ.get("RELX_CACHE") or require("platformdirs").user_cache_dir(
                "spacy-relx"
            )
        else:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
        path = Path(folder, "cache.sqlite")
        try:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(0o600)  # encodings say much about their text
            except OSError as error:
                raise sqlite3.OperationalError(error.strerror) from None
            database = stack.enter_context(closing(sqlite3.connect(path, timeout=120)))
            database.execute(_SCHEMA)
            yield Cache(database)
        except sqlite3.Error as error:
            raise OutputError(
                f"The cache cannot be used: {error}. Delete it, point RELX_CACHE at another "
                "folder, or pass --no-cache.",
                path,
            ) from None
