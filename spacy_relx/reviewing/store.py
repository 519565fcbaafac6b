"""All that a user has decided, in SQLite: a log of changes, each of which can be undone."""

import json
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import ConflictError, InputError, OutputError

FORMAT_VERSION = 2
#: The kinds of entry, which docs/formats.md describes.
ANSWER, SKIP, VERDICT = "answer", "skip", "verdict"
MENTION, NAME = "mention", "name"
CLUSTER, RELATION, SETTING = "cluster", "relation", "setting"
KEY, DRAW, THRESHOLD = "key", "draw", "threshold"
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
_STANDING = """SELECT kind, subject, change, value FROM entries JOIN changes ON id = change
    WHERE NOT is_undone ORDER BY change"""
_ELSEWHERE = "This was changed in the meantime, perhaps in another tab. That change stands."

#: A kind, and what an entry of that kind is about.
Key = tuple[str, str]


class Entry(NamedTuple):
    """version: the change that wrote it."""

    version: int
    value: Any


class Row(NamedTuple):
    """An entry as the log holds it, whether or not it still stands."""

    id: int
    change: int
    is_undone: bool
    kind: str
    subject: str
    value: Any


#: By kind and subject.
Entries = Mapping[str, Mapping[str, Entry]]


class Store:
    """A change is on disk before it is seen. One process holds the file at a time.

    Readers take no lock, since a kind's entries are replaced whole and never altered.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.lock, self._revisions = path, threading.RLock(), Counter[str]()
        with self._guarded():
            if is_new := not path.exists():
                path.touch(0o600)
            self._database = sqlite3.connect(path, timeout=0, check_same_thread=False)
        try:
            with self._guarded():
                self.format_version = self._prepare(is_new)
                self.entries: Entries = self._read()
        except BaseException:
            self._database.close()
            raise

    def __getitem__(self, kind: str) -> Mapping[str, Entry]:
        """By subject, the oldest first."""
        return self.entries.get(kind, {})

    def value(self, kind: str, subject: str) -> Any:
        return entry.value if (entry := self[kind].get(subject)) else None

    def version(self, kind: str, subject: str) -> int:
        """0 if there is no such entry."""
        return entry.version if (entry := self[kind].get(subject)) else 0

    def revision(self, *kinds: str) -> int:
        """Grows whenever an entry of these kinds changes."""
        return sum(self._revisions[kind] for kind in kinds)

    @property
    def next_change(self) -> int:
        """The id that the next change will have, for a caller who holds the lock."""
        with self._guarded():
            return 1 + (self._database.execute("SELECT MAX(id) FROM changes").fetchone()[0] or 0)

    def history(self) -> list[Row]:
        """Return the whole log, the oldest row first."""
        query = """SELECT entries.rowid, change, is_undone, kind, subject, value
            FROM entries JOIN changes ON id = change ORDER BY change"""
        with self._guarded():
            rows = self._database.execute(query)
            return [Row._make([*row, json.loads(value)]) for *row, value in rows]

    def subjects_ever(self, kind: str) -> list[str]:
        """Also those that were removed or undone."""
        with self._guarded():
            query = "SELECT DISTINCT subject FROM entries WHERE kind = ?"
            return [subject for (subject,) in self._database.execute(query, [kind])]

    def with_values(self, values: Mapping[Key, Any], change: int = 0) -> Entries:
        """The entries as they would be after this change."""
        changed = {kind: dict(self[kind]) for kind in {kind for kind, _ in values}}
        for (kind, subject), value in values.items():
            _apply(changed[kind], subject, change, json.dumps(value))
        return {**self.entries, **changed}

    def documents(self) -> dict[str, dict[str, Any]]:
        with self._guarded():
            rows = self._database.execute("SELECT digest, record FROM documents ORDER BY rowid")
            return {digest: json.loads(record) for digest, record in rows}

    def require(self, expected: Mapping[Key, int]) -> None:
        """Raise a ConflictError unless these entries have these versions."""
        if any(self.version(*key) != seen for key, seen in expected.items()):
            raise ConflictError(_ELSEWHERE)

    def write(self, values: Mapping[Key, Any], expected: Mapping[Key, int] | None = None) -> int:
        """Write one change, and return its id. The value None removes an entry.

        expected: the versions that the writer saw. If one has moved on, nothing is written.
        """
        with self._guarded():
            self.require(expected or {})
            with self.transaction():
                database = self._database
                change = database.execute("INSERT INTO changes DEFAULT VALUES").lastrowid or 0
                rows = [(change, *key, json.dumps(value)) for key, value in values.items()]
                database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?)", rows)
            self.entries = self.with_values(values, change)
            self._revisions.update({kind for kind, _ in values})
        return change

    def rewrite(self, rows: Iterable[Row]) -> None:
        """Give rows of the log another subject or value. This is for a review that is opening."""
        changed = [(row.subject, json.dumps(row.value), row.id) for row in rows]
        with self.transaction():
            statement = "UPDATE entries SET subject = ?, value = ? WHERE rowid = ?"
            self._database.executemany(statement, changed)
            self.entries = self._read()

    def keep(self, documents: Mapping[str, dict[str, Any]]) -> None:
        """Store a copy of these records, each under the digest of its text."""
        rows = ((digest, json.dumps(data, default=str)) for digest, data in documents.items())
        with self.transaction():
            self._database.executemany("INSERT OR REPLACE INTO documents VALUES (?, ?)", rows)

    def forget(self, digests: Iterable[str]) -> None:
        """Delete the copies of these texts."""
        with self.transaction():
            self._database.executemany("DELETE FROM documents WHERE digest = ?", zip(digests))

    def mark_as_upgraded(self) -> None:
        with self.transaction():
            self._database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Put all that the block writes on disk together, or nothing if the block fails."""
        with self._guarded():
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
        """Only while no later change has built on it."""
        with self._guarded():
            query = self._database.execute
            keys = query("SELECT kind, subject FROM entries WHERE change = ?", [change]).fetchall()
            latest = {(kind, subject): id for kind, subject, id, _ in query(_STANDING)}
            if not keys or any(latest.get(key) != change for key in keys):
                raise ConflictError(_ELSEWHERE)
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

    def _read(self) -> dict[str, dict[str, Entry]]:
        entries: dict[str, dict[str, Entry]] = {}
        for kind, subject, change, value in self._database.execute(_STANDING):
            _apply(entries.setdefault(kind, {}), subject, change, value)
        return entries

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self.lock:
                yield
        except (OSError, sqlite3.Error, json.JSONDecodeError) as error:
            if getattr(error, "sqlite_errorname", None) == "SQLITE_BUSY":
                cause = "Another review has this project open. Use its page, or stop it first."
                raise OutputError(cause, self.path.parent) from None
            cause = f"The review's database cannot be used: {getattr(error, 'strerror', error)}."
            raise OutputError(cause, self.path) from None


def _apply(entries: dict[str, Entry], subject: str, change: int, encoded: str) -> None:
    if (value := json.loads(encoded)) is None:
        entries.pop(subject, None)
    else:
        entries[subject] = Entry(change, value)
