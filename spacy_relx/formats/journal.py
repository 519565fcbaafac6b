"""Writes an output shard by shard, so that a later run can resume it."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from .files import cannot_write
from .outputs import Output
from .staging import RESUMABLE


class Journal:
    """Appends shards to a file, and a line for each to a log.

    A shard's key is a hash of all that it was made from. Its line has a checksum of the key, the
    content and the summary together, so a shard that is stale or damaged is simply made again.
    """

    def __init__(self, file: BinaryIO, log: BinaryIO) -> None:
        self._file, self._log = file, log
        self._size = file.seek(0, os.SEEK_END)
        self._end = self._log_end = 0
        self._is_replaying = True
        file.seek(0)
        log.seek(0)

    def replay(self, key: bytes) -> Any:
        """Return the next shard's summary if an earlier run wrote just this shard, or else None."""
        if self._is_replaying:
            line = self._log.readline()
            try:
                size, summary, _ = json.loads(line)
                content = self._file.read(min(max(size, 0), self._size))
            except (ValueError, TypeError):
                content, summary = b"", None
            self._is_replaying = line == _line(key, content, summary)
        if not self._is_replaying:
            return None
        self._advance(content, line)
        return summary

    def append(self, key: bytes, content: bytes, summary: Any) -> None:
        """Write a shard and its line in the log."""
        self.cut()
        line = _line(key, content, summary)
        for file, data in ((self._file, content), (self._log, line)):
            file.write(data)
            file.flush()
        self._advance(content, line)

    def cut(self) -> None:
        """Discard whatever an earlier run wrote from here on."""
        self._is_replaying = False
        for file, end in ((self._file, self._end), (self._log, self._log_end)):
            file.seek(end)
            file.truncate()

    def _advance(self, content: bytes, line: bytes) -> None:
        self._end += len(content)
        self._log_end += len(line)


def _line(key: bytes, content: bytes, summary: Any) -> bytes:
    digest = hashlib.sha256(key + json.dumps(summary).encode() + content).hexdigest()
    return f"{json.dumps([len(content), summary, digest])}\n".encode()


@contextmanager
def journaling(
    output: Output, finish: Callable[[Path, Path], None] | None = None
) -> Iterator[Journal]:
    """Yield a journal whose shards become the output if the block succeeds, and else are kept.

    finish: writes the output from the file of the shards, where that is not the output itself.
    """
    with output.staged() as new:
        shards, log = (output.staging_folder / name for name in (RESUMABLE, "journal"))
        try:
            with shards.open("a+b") as file, log.open("a+b") as lines:
                yield (journal := Journal(file, lines))
                journal.cut()
                os.fsync(file.fileno())
            if finish is not None:
                finish(shards, new)
            output.publish(shards if finish is None else new)
            shards.unlink(missing_ok=True)
        except OSError as error:
            advice = " Once that is fixed, the same command resumes from here."
            raise cannot_write(error, output.path, advice * _has_lines(log)) from None
        finally:
            if not _has_lines(log):
                shards.unlink(missing_ok=True)


def _has_lines(log: Path) -> bool:
    return log.is_file() and log.stat().st_size > 0
