"""A bounded store on disk for what is slow to compute. Its keys are hashes of all that went in."""

import os
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_dir

from ..errors import OutputError, warn

MAX_BYTES = 2 * 2**30
_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, value BLOB)"
_SIZE = """SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
_EVICT = """DELETE FROM entries WHERE rowid IN
    (SELECT rowid FROM entries ORDER BY rowid LIMIT 1 + (SELECT count(*) FROM entries) / 10)"""


@dataclass
class Cache:
    """is_optional: whether a fault, such as a full disk, only turns it off."""

    database: sqlite3.Connection
    path: Path
    is_optional: bool = False
    _is_off: bool = False

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        query, found = "SELECT key, value FROM entries WHERE key = ?", dict[bytes, bytes]()
        with self._guarded():
            for key in () if self._is_off else keys:
                found.update(self.database.execute(query, [key]).fetchall())
        return {key: value[4:] for key, value in found.items() if value[:4] == _checksum(value[4:])}

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        """Past the bound, the oldest tenth goes."""
        if self._is_off:
            return
        with self._guarded(), self.database as database:
            rows = ((key, _checksum(value) + value) for key, value in entries.items())
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", rows)
            while database.execute(_SIZE).fetchone()[0] > MAX_BYTES:
                database.execute(_EVICT)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if not self.is_optional:
                raise _unusable(error, self.path) from None
            self._is_off = True
            warn(str(_unusable(error, self.path)))


@contextmanager
def open_cache(lasting: bool, is_optional: bool = False) -> Iterator[Cache]:
    """In `RELX_CACHE` or the user's cache folder; or, if not lasting, only for this block."""
    with ExitStack() as stack:
        if lasting:
            folder = os.environ.get("RELX_CACHE") or user_cache_dir("spacy-relx")
        else:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
        path = Path(folder, "cache.sqlite")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)  # parses and encodings say much about their text
            database = stack.enter_context(closing(sqlite3.connect(path, timeout=120)))
            database.execute(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            raise _unusable(error, path) from None
        yield Cache(database, path, is_optional)


@contextmanager
def optional_cache(is_wanted: bool) -> Iterator[Cache | None]:
    """For work that goes on without one, as it must where the home folder is read-only."""
    with ExitStack() as stack:
        try:
            cache = stack.enter_context(open_cache(True, is_optional=True)) if is_wanted else None
        except OutputError as error:
            warn(str(error))
            cache = None
        yield cache


def _checksum(value: bytes) -> bytes:
    """SQLite does not notice a damaged value. With this, it is as good as absent."""
    return zlib.crc32(value).to_bytes(4)


def _unusable(error: Exception, path: Path) -> OutputError:
    return OutputError(
        f"The cache cannot be used: {getattr(error, 'strerror', error)}. Delete it, point "
        "RELX_CACHE at another folder, or pass --no-cache.",
        path,
    )
