"""A size-bounded store on disk for results that are slow to compute, keyed by their inputs."""

import hashlib
import os
import sqlite3
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_dir

from ..errors import OutputError, warn
from .progress import track

Item = TypeVar("Item")

MAX_BYTES = 2 * 2**30
_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, value BLOB)"
_SIZE = """SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
_EVICT = """DELETE FROM entries WHERE rowid IN
    (SELECT rowid FROM entries ORDER BY rowid LIMIT 1 + (SELECT count(*) FROM entries) / 10)"""


@dataclass
class Cache:
    """A table of byte strings in SQLite, which `open_cache` opens.

    is_optional: whether a fault, such as a full disk, turns it off with a warning and no error.
    """

    database: sqlite3.Connection
    path: Path
    is_optional: bool = False
    _is_off: bool = False

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Return the entries of those keys that are present and undamaged."""
        query, found = "SELECT key, value FROM entries WHERE key = ?", dict[bytes, bytes]()
        with self._guarded():
            for key in () if self._is_off else keys:
                found.update(self.database.execute(query, [key]).fetchall())
        return {key: value[4:] for key, value in found.items() if value[:4] == _checksum(value[4:])}

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        """Store the entries, and drop the oldest tenth while the cache exceeds `MAX_BYTES`."""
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


def digest(*parts: object) -> bytes:
    """Return a SHA-256 key for these inputs.

    parts: byte strings, or plain values that their `repr` identifies (which an array's does not).
    """
    hashed = hashlib.sha256()
    for part in parts:
        content = part if isinstance(part, bytes) else ascii(part).encode()
        hashed.update(len(content).to_bytes(8))  # or ("ab", "c") would equal ("a", "bc")
        hashed.update(content)
    return hashed.digest()


def get_or_compute(
    cache: Cache | None,
    items: Mapping[bytes, Item],
    compute: Callable[[list[Item]], Iterable[bytes]],
    batch_size: int = 1,
    stage: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> dict[bytes, bytes]:
    """Return the value of each key, computing and storing those that the cache lacks.

    items: what to compute each key's value from, in the order in which to compute them.
    compute: gives one value for each item of a batch.
    batch_size: each batch is stored when it is done, so an interrupted run loses at most one.
    stage: the name of a progress bar, if one is wanted.
    max_bytes: a larger value is returned but not stored, as it would push out too many others.
    """
    values = cache.get(list(items)) if cache else {}
    missing = [key for key in items if key not in values]
    starts = range(0, len(missing), batch_size)
    for start in track(starts, stage, "batches") if stage and missing else starts:
        keys = missing[start : start + batch_size]
        computed = dict(zip(keys, compute([items[key] for key in keys]), strict=True))
        if cache:
            cache.put({key: value for key, value in computed.items() if len(value) <= max_bytes})
        values |= computed
    return values


def cache_folder() -> Path:
    """Return `RELX_CACHE`, or else the user's cache folder."""
    return Path(os.environ.get("RELX_CACHE") or user_cache_dir("spacy-relx"))


@contextmanager
def open_cache(lasting: bool, is_optional: bool = False) -> Iterator[Cache]:
    """Open the cache in the `cache_folder`.

    lasting: if false, open a temporary cache that is deleted when the block ends.
    """
    with ExitStack() as stack:
        folder = cache_folder() if lasting else stack.enter_context(tempfile.TemporaryDirectory())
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
    """Open the lasting cache, or give None if it is not wanted or cannot be opened.

    This is for work that can go on without a cache, as it must where the home folder is read-only.
    """
    with ExitStack() as stack:
        try:
            cache = stack.enter_context(open_cache(True, is_optional=True)) if is_wanted else None
        except OutputError as error:
            warn(str(error))
            cache = None
        yield cache


def _checksum(value: bytes) -> bytes:
    """Return a CRC of the value, since SQLite itself does not notice a damaged one."""
    return zlib.crc32(value).to_bytes(4)


def _unusable(error: Exception, path: Path) -> OutputError:
    return OutputError(
        f"The cache cannot be used: {getattr(error, 'strerror', error)}. Delete it, point "
        "RELX_CACHE at another folder, or pass --no-cache.",
        path,
    )
