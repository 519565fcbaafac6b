"""The model that is audited and taken away: the one that `train` makes of the answers."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import OutputError, TrainingError, WorkerError
from ..formats.jsonl import write_lines
from . import job
from .audit import Finding, in_random_order
from .places import Claim, Place
from .records import corpus_records, training_records
from .store import ANSWER, CLUSTER, MENTION, NAME
from .workspace import TEACHING, Workspace


@dataclass(frozen=True)
class Model:
    """findings: what it reports in the corpus, in the order in which to audit them."""

    stamp: str
    folder: Path
    threshold: float
    warnings: list[str]
    findings: list[Finding]


class Models:
    """Each is kept in a folder that is named for all that it was made from.

    options: for `train`. stamp: of the corpus, the base pipeline and those options.
    """

    def __init__(
        self, workspace: Workspace, folder: Path, options: dict[str, Any], stamp: str
    ) -> None:
        self._workspace, self._folder, self._options, self._stamp = (
            workspace,
            folder,
            options,
            stamp,
        )
        self._latest: tuple[str, Future[Model]] | None = None
        self._lock, self._runner = threading.Lock(), ThreadPoolExecutor(1, "relx-train")
        self._process: subprocess.Popen[bytes] | None = None

    def current(self) -> Future[Model]:
        """That of the answers as they stand. Training starts if it must, and ends any older one."""
        with self._lock:
            stamp = self._workspace.kept(
                "stamp", self._workspace.store.revision(*TEACHING), self._stamp_now
            )
            if not self._latest or self._latest[0] != stamp:
                self._latest = stamp, Future()
                self._interrupt()
                self._latest = stamp, self._runner.submit(self._made, stamp)
            return self._latest[1]

    def retry(self) -> None:
        """Forget a failure."""
        with self._lock:
            if self._latest and self._latest[1].done() and self._latest[1].exception():
                self._latest = None

    def close(self) -> None:
        with self._lock:
            self._latest = None
            self._interrupt()
        self._runner.shutdown(cancel_futures=True)

    def _interrupt(self) -> None:
        if self._process:
            self._process.kill()

    def _stamp_now(self, _: object) -> str:
        store = self._workspace.store
        entries = [{k: v.value for k, v in store[kind].items()} for kind in (ANSWER, MENTION, NAME)]
        named = [each for _, each in store[CLUSTER].values() if each["name"]]
        parts = [self._stamp, entries, named, sorted(self._workspace.schema.symmetric)]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]

    def _made(self, stamp: str) -> Model:
        folder = self._folder / stamp
        with suppress(OSError, ValueError, KeyError):
            return self._read(stamp, folder)
        try:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            self._train(stamp, folder)
            for other in set(self._folder.iterdir()) - {folder}:
                shutil.rmtree(other, ignore_errors=True)
            return self._read(stamp, folder)
        except OSError as error:
            raise OutputError(f"Cannot write here: {error.strerror}.", folder) from None

    def _train(self, stamp: str, folder: Path) -> None:
        workspace, catalog = self._workspace, self._workspace.catalog
        if not any(label.name for label in workspace.labels(catalog)):
            raise TrainingError(
                "There is no relation to learn yet. Name a cluster, or accept a pair."
            )
        write_lines(folder / job.ANSWERS, training_records(workspace, catalog))
        write_lines(folder / job.CORPUS, corpus_records(catalog))
        with tempfile.TemporaryFile() as log:
            with self._lock:
                if not self._latest or self._latest[0] != stamp or self._stamp_now(None) != stamp:
                    raise WorkerError("The answers changed while the model was trained. Try again.")
                command = [sys.executable, "-P", "-m", job.__name__]
                self._process = process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=log, stderr=log
                )
            with process, suppress(BrokenPipeError):
                assert process.stdin is not None
                process.stdin.write(
                    json.dumps([folder, self._options], default=str).encode() + b"\n"
                )
                process.stdin.flush()
                process.wait()
            log.seek(0)
            lines = log.read().decode(errors="replace").splitlines()
        (folder / job.CORPUS).unlink()
        if process.returncode:
            was_killed = process.returncode < 0 or not lines
            raise WorkerError(
                "Training was stopped, by a new answer or for lack of memory."
                if was_killed
                else lines[-1]
            )

    def _read(self, stamp: str, folder: Path) -> Model:
        result = json.loads((folder / job.RESULT).read_bytes())
        catalog, findings = self._workspace.catalog, {}
        for written, label, forward, score, modality in result["findings"]:
            if catalog.row(place := Place.read(written)) is not None:
                findings[place, label] = Finding(Claim(place, label, forward), score, modality)
        ordered = in_random_order(findings.values(), self._workspace.learner.seed)
        return Model(stamp, folder, result["threshold"], result["warnings"], ordered)
