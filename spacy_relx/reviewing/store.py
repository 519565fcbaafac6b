"""Stores all that a user has decided in SQLite, as a log of changes that can each be undone."""

import json
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import ConflictError, InputError, OutputError

FORMAT_VERSION = 3
#: The kinds of entry, which docs/formats.md describes.
ANSWER, SKIP, VERDICT = "answer", "skip", "verdict"
MENTION, NAME = "mention", "name"
CLUSTER, RELATION, SETTING = "cluster", "relation", "setting"
KEY, DRAW, THRESHOLD = "key", "draw", "threshold"
ALIAS, APART, PASSAGE = "alias", "apart", "passage"
_SCHEMA = f"""
BEGIN;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    is_undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE entries (
    change INTEGER NOT NULL REFERENCES changes,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (change, kind, subject)
);
CREATE TABLE documents (digest TEXT PRIMARY KEY, record TEXT NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_SELECT_LOG = """SELECT kind, subject, change, value FROM entries JOIN changes ON id = change
    WHERE NOT is_undone ORDER BY change"""
_CONFLICT = "This was changed in the meantime, perhaps in another tab. That change stands."

#: An entry's kind, and its subject: the pair, cluster or other thing that it is about.
EntryKey = tuple[str, str]


class StoredEntry(NamedTuple):
    """Holds an entry's current value, and as its version the id of the change that wrote it."""

    version: int
    value: Any


class LogRow(NamedTuple):
    """Holds one row of the log, which may have been undone or overwritten since."""

    id: int
    change: int
    is_undone: bool
    kind: str
    subject: str
    value: Any


#: The current entries, by kind and then by subject.
Entries = Mapping[str, Mapping[str, StoredEntry]]


class Store:
    """Reads and writes a review's database, and holds its current entries in memory.

    A change is on disk before it is visible, and one process has the file open at a time. Readers
    take no lock, since the entries of a kind are replaced whole and never altered.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.lock, self._revisions = path, threading.RLock(), Counter[str]()
        with self._locked():
            if is_new := not path.exists():
                path.touch(0o600)
            self._database = sqlite3.connect(path, timeout=0, check_same_thread=False)
        try:
            with self._locked():
                self.format_version = self._prepare(is_new)
                self.entries: Entries = self._read()
        except BaseException:
            self._database.close()
            raise

    def __getitem__(self, kind: str) -> Mapping[str, StoredEntry]:
        """Return the entries of one kind by subject, the oldest first."""
        return self.entries.get(kind, {})

    def value(self, kind: str, subject: str) -> Any:
        """Return an entry's value, or None if there is no such entry."""
        return entry.value if (entry := self[kind].get(subject)) else None

    def version(self, kind: str, subject: str) -> int:
        """Return the id of the change that wrote an entry, or 0 if there is no such entry."""
        return entry.version if (entry := self[kind].get(subject)) else 0

    def revision(self, *kinds: str) -> int:
        """Return a number that grows whenever an entry of these kinds changes."""
        return sum(self._revisions[kind] for kind in kinds)

    @property
    def next_change(self) -> int:
        """Return the id that the next change will have. The caller must hold `lock`."""
        with self._locked():
            return 1 + (self._database.execute("SELECT MAX(id) FROM changes").fetchone()[0] or 0)

    def history(self) -> list[LogRow]:
        """Return the whole log, the oldest row first."""
        query = """SELECT entries.rowid, change, is_undone, kind, subject, value
            FROM entries JOIN changes ON id = change ORDER BY change"""
        with self._locked():
            rows = self._database.execute(query)
            return [LogRow._make([*row, json.loads(value)]) for *row, value in rows]

    def subjects_ever(self, kind: str) -> list[str]:
        """Return every subject that this kind ever had, also if it was removed or undone."""
        with self._locked():
            query = "SELECT DISTINCT subject FROM entries WHERE kind = ?"
            return [subject for (subject,) in self._database.execute(query, [kind])]

    def with_values(self, values: Mapping[EntryKey, Any], change: int = 0) -> Entries:
        """Return the entries as they would be after writing these values."""
        changed = {kind: dict(self[kind]) for kind in {kind for kind, _ in values}}
        for (kind, subject), value in values.items():
            _apply(changed[kind], subject, change, json.dumps(value))
        return {**self.entries, **changed}

    def documents(self) -> dict[str, dict[str, Any]]:
        """Return the stored copies of the records, by the digest of their text."""
        with self._locked():
            rows = self._database.execute("SELECT digest, record FROM documents ORDER BY rowid")
            return {digest: json.loads(record) for digest, record in rows}

    def require(self, expected: Mapping[EntryKey, int]) -> None:
        """Raise a ConflictError unless these entries have these versions."""
        if any(self.version(*key) != seen for key, seen in expected.items()):
            raise ConflictError(_CONFLICT)

    def write(
        self, values: Mapping[EntryKey, Any], expected: Mapping[EntryKey, int] | None = None
    ) -> int:
        """Write one change, and return its id. The value None removes an entry.

        expected: the versions that the writer saw. If one has changed, a ConflictError is raised.
        """
        with self._locked():
            self.require(expected or {})
            with self.transaction():
                database = self._database
                change = database.execute("INSERT INTO changes DEFAULT VALUES").lastrowid or 0
                rows = [(change, *key, json.dumps(value)) for key, value in values.items()]
                database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?)", rows)
            self.entries = self.with_values(values, change)
            self._revisions.update({kind for kind, _ in values})
        return change

    def rewrite(self, rows: Iterable[LogRow]) -> None:
        """Give rows of the log another subject or value. Use this only while a review opens."""
        changed = [(row.subject, json.dumps(row.value), row.id) for row in rows]
        with self.transaction():
            statement = "UPDATE entries SET subject = ?, value = ? WHERE rowid = ?"
            self._database.executemany(statement, changed)
            self.entries = self._read()

    def add_documents(self, documents: Mapping[str, dict[str, Any]]) -> None:
        """Store a copy of these records, each under the digest of its text."""
        rows = ((digest, json.dumps(data, default=str)) for digest, data in documents.items())
        with self.transaction():
            self._database.executemany("INSERT OR REPLACE INTO documents VALUES (?, ?)", rows)

    def delete_documents(self, digests: Iterable[str]) -> None:
        """Delete the copies of these texts."""
        with self.transaction():
            self._database.executemany("DELETE FROM documents WHERE digest = ?", zip(digests))

    def mark_as_upgraded(self) -> None:
        with self.transaction():
            self._database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Put all that the block writes on disk together, or nothing if the block fails."""
        with self._locked():
            if self._database.in_transaction:
                yield
                return
            entries = self.entries
            try:
                with self._database:
                    self._database.execute("BEGIN")
                    yield
            except BaseException:
                self.entries = entries
                raise

    def undo(self, change: int) -> None:
        """Undo a change, or raise a ConflictError if a later one has overwritten any of it."""
        with self._locked():
            query = self._database.execute
            keys = query("SELECT kind, subject FROM entries WHERE change = ?", [change]).fetchall()
            latest = {(kind, subject): id for kind, subject, id, _ in query(_SELECT_LOG)}
            if not keys or any(latest.get(key) != change for key in keys):
                raise ConflictError(_CONFLICT)
            with self._database:
                query("UPDATE changes SET is_undone = 1 WHERE id = ?", [change])
            self.entries = self._read()
            self._revisions.update({kind for kind, _ in keys})

    def close(self) -> None:
        with self.lock:
            self._database.close()

    def _prepare(self, is_new: bool) -> int:
        """Lock the file, and return its format version."""
        database = self._database
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL;")
        if is_new:
            database.executescript(_SCHEMA)
        if not (version := database.execute("PRAGMA user_version").fetchone()[0]):
            raise InputError(
                "The file is empty or is not a review's database, so your answers are not in it. "
                "Put back a copy that has them, or name a new folder to start again.",
                self.path,
            )
        if version > FORMAT_VERSION:
            raise InputError(
                f"The review has format version {version}, and this spacy-relx reads up to version "
                f"{FORMAT_VERSION}. It was made by a newer release: upgrade spacy-relx.",
                self.path,
            )
        database.executescript("BEGIN EXCLUSIVE; COMMIT;")
        return version

    def _read(self) -> dict[str, dict[str, StoredEntry]]:
        entries: dict[str, dict[str, StoredEntry]] = {}
        for kind, subject, change, value in self._database.execute(_SELECT_LOG):
            _apply(entries.setdefault(kind, {}), subject, change, value)
        return entries

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Hold the lock, and turn the database's failures into errors that name the file."""
        try:
            with self.lock:
                yield
        except (OSError, sqlite3.Error, json.JSONDecodeError) as error:
            if getattr(error, "sqlite_errorname", None) == "SQLITE_BUSY":
                cause = "Another review has this project open. Use its page, or stop it first."
                raise OutputError(cause, self.path.parent) from None
            cause = f"The review's database cannot be used: {getattr(error, 'strerror', error)}."
            raise OutputError(cause, self.path) from None


def _apply(entries: dict[str, StoredEntry], subject: str, change: int, encoded: str) -> None:
    if (value := json.loads(encoded)) is None:
        entries.pop(subject, None)
    else:
        entries[subject] = StoredEntry(change, value)
