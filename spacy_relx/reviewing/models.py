"""The model that is audited and taken away: the one that `train` makes of the answers."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import RelxError, TrainingError, WorkerError
from ..formats.files import cannot_write
from ..formats.jsonl import write_lines
from . import job
from .audit import Finding, in_random_order, read_findings
from .records import corpus_records, training_records
from .store import ANSWER, DRAW, MENTION, NAME
from .workspace import TEACHING, Workspace

_OVERTAKEN = "The answers changed while the model was trained. Try again."


@dataclass(frozen=True)
class Model:
    """findings: what it reports in the corpus, in the order in which to audit them."""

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
        self._workspace, self._folder = workspace, folder
        self._options, self._stamp = options, stamp
        self._latest: tuple[str, Future[Model]] | None = None
        self._lock, self._runner = threading.Lock(), ThreadPoolExecutor(1, "relx-train")
        self._process: subprocess.Popen[bytes] | None = None
        self._is_open = True

    def is_ready(self) -> bool:
        """Whether `current` would not wait. Training starts if it must."""
        return self._training().done()

    def current(self) -> Model:
        """That of the answers as they stand. A failure is reported once, and then tried again."""
        while True:
            training = self._training()
            try:
                return training.result()
            except CancelledError:
                continue
            except RelxError:
                if self._training() is not training:
                    continue  # a new answer overtook it
                with self._lock:
                    if self._latest and self._latest[1] is training:
                        self._latest = None
                raise

    def close(self) -> None:
        with self._lock:
            self._latest, self._is_open = None, False
            self._interrupt()
        self._runner.shutdown(cancel_futures=True)

    def _training(self) -> Future[Model]:
        """It starts if it must, and ends any older one."""
        with self._lock:
            if not self._is_open:
                raise WorkerError("The review has stopped.")
            stamp = self._current_stamp()
            if not self._latest or self._latest[0] != stamp:
                self._interrupt()
                self._latest = stamp, self._runner.submit(self._made, stamp)
            return self._latest[1]

    def _interrupt(self) -> None:
        if self._process:
            self._process.kill()

    def _current_stamp(self) -> str:
        workspace, store = self._workspace, self._workspace.store

        def digest(_: object) -> str:
            parts: list[Any] = [self._stamp, sorted(workspace.schema.symmetric)]
            for kind in (ANSWER, MENTION, NAME):
                parts.append({subject: entry.value for subject, entry in store[kind].items()})
            parts.append(workspace.named_clusters())
            return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]

        return workspace.kept("stamp", store.revision(*TEACHING), digest)

    def _made(self, stamp: str) -> Model:
        folder = self._folder / stamp
        with suppress(OSError, ValueError, KeyError):
            return self._read(folder)
        try:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            self._train(stamp, folder)
            for other in set(self._folder.iterdir()) - {folder}:
                shutil.rmtree(other, ignore_errors=True)
            return self._read(folder)
        except OSError as error:
            raise cannot_write(error, folder) from None

    def _train(self, stamp: str, folder: Path) -> None:
        workspace = self._workspace
        with workspace.store.lock:
            if self._current_stamp() != stamp:
                raise WorkerError(_OVERTAKEN)
            catalog = workspace.catalog
            if not any(label.name for label in workspace.labels(catalog)):
                raise TrainingError(
                    "There is no relation to learn yet. Name a cluster, or accept a pair."
                )
            records = list(training_records(workspace, catalog))
        write_lines(folder / job.ANSWERS, records)
        write_lines(folder / job.CORPUS, corpus_records(catalog))
        try:
            self._run_job(stamp, folder)
        finally:
            (folder / job.CORPUS).unlink()

    def _run_job(self, stamp: str, folder: Path) -> None:
        command = [sys.executable, "-P", "-m", job.__name__]
        order = json.dumps([folder, self._options], default=str).encode() + b"\n"
        with tempfile.TemporaryFile() as log:
            with self._lock:
                if not self._latest or self._latest[0] != stamp:
                    raise WorkerError(_OVERTAKEN)
                process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log)
                self._process = process
            with suppress(BrokenPipeError), process:
                assert process.stdin is not None
                process.stdin.write(order)
                process.stdin.flush()
                process.wait()
            if not process.wait():
                return
            log.seek(0)
            lines = log.read().decode(errors="replace").splitlines()
        if process.returncode < 0 or not lines:
            raise WorkerError("Training was stopped, perhaps for lack of memory.")
        raise WorkerError(lines[-1])

    def _read(self, folder: Path) -> Model:
        result = json.loads((folder / job.RESULT).read_bytes())
        workspace = self._workspace
        catalog, findings = workspace.catalog, read_findings(result["findings"])
        current = (each for each in findings if catalog.row(each.claim.place) is not None)
        draws = {pair: first_id for pair, (_, first_id) in workspace.store[DRAW].items()}
        ordered = in_random_order(current, workspace.learner.seed, draws)
        return Model(folder, result["threshold"], result["warnings"], ordered)
