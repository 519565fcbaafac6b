"""Trains the model that is audited and exported: the one that `train` makes of the answers."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from thinc.api import Config

from ..errors import RelxError, TrainingError, WorkerError
from ..formats.files import cannot_write
from ..formats.jsonl import write_lines
from ..formats.outputs import RECEIPT
from . import training_job
from .audit import Prediction, in_random_order, read_predictions
from .fixed_terms import TERMS, write_terms
from .records import corpus_records, training_records
from .store import ANSWER, DRAW, MENTION, NAME
from .workspace import TRAINING_KINDS, Workspace

_SUPERSEDED = "The answers changed while the model was trained. Try again."


@dataclass(frozen=True, eq=False)
class FinalModel:
    """Holds the model that is audited and exported, with its predictions on the corpus.

    save: writes its pipeline into a folder, with a threshold.
    threshold: its own.
    predictions: in the order in which to audit them.
    taught: further ones, about entities that an answer was about. They are not audited.
    unfound_types: the mention types of the answers that its pipeline mostly fails to find.
    log: the warnings of its training, as `train` prints them.
    """

    save: Callable[[Path, float], None]
    threshold: float
    predictions: list[Prediction]
    taught: Sequence[Prediction] = ()
    unfound_types: Sequence[str] = ()
    log: Sequence[str] = ()


def in_audit_order(
    workspace: Workspace, predictions: Iterable[Prediction], by_relation: bool = False
) -> list[Prediction]:
    """Return the predictions about current pairs, in the order of their random numbers.

    by_relation: whether a pair often has several, which must then not be drawn together.
    """
    catalog = workspace.catalog
    current = (each for each in predictions if each.claim.pair_id in catalog)
    draws = {pair: first_id for pair, (_, first_id) in workspace.store[DRAW].items()}
    keys: dict[str | None, int] = {name: each.key for name, each in workspace.identities.items()}
    return in_random_order(current, workspace.learner.seed, draws, keys if by_relation else None)


class FinalModelTrainer:
    """Trains the final model in another process whenever it is needed and out of date.

    The latest model is kept in a subfolder that is named by a hash of all that it was made from.

    learner: the name of the component that is trained.
    options: the keyword arguments for `train`.
    input_hash: a hash of the corpus, the base pipeline and those options.
    """

    def __init__(
        self,
        workspace: Workspace,
        folder: Path,
        learner: str,
        options: dict[str, Any],
        input_hash: str,
    ) -> None:
        self._workspace, self._folder, self._learner = workspace, folder, learner
        self._options, self._input_hash = options, input_hash
        self._latest: tuple[str, Future[FinalModel]] | None = None
        self._lock, self._runner = threading.Lock(), ThreadPoolExecutor(1, "relx-train")
        self._process: subprocess.Popen[bytes] | None = None
        self._is_open = True

    def is_ready(self) -> bool:
        """Return whether `current` would return at once. This starts training if it is needed."""
        return self._workspace.texts.is_read and self._training().done()

    def current(self) -> FinalModel:
        """Return the model of the answers as they stand, and wait for it if need be.

        A failure is raised once. The next call tries again.
        """
        self._workspace.wait_until_read()
        while True:
            training = self._training()
            try:
                return training.result()
            except CancelledError:
                continue
            except RelxError:
                if self._training() is not training:
                    continue  # a new answer has started another training
                with self._lock:
                    if self._latest and self._latest[1] is training:
                        self._latest = None
                raise

    def close(self) -> None:
        """Stop any training, and refuse to start another."""
        with self._lock:
            self._latest, self._is_open = None, False
            self._interrupt()
        self._runner.shutdown(cancel_futures=True)

    def _training(self) -> Future[FinalModel]:
        """Return the training on the current answers, starting it and stopping any older one."""
        with self._lock:
            if not self._is_open:
                raise WorkerError("The review has stopped.")
            input_hash = self._current_hash()
            if not self._latest or self._latest[0] != input_hash:
                self._interrupt()
                self._latest = input_hash, self._runner.submit(self._load_or_train, input_hash)
            return self._latest[1]

    def _interrupt(self) -> None:
        if self._process:
            self._process.kill()

    def _current_hash(self) -> str:
        """Return a hash of the inputs and of all the decisions that training depends on."""
        workspace, store = self._workspace, self._workspace.store

        def digest() -> str:
            parts: list[Any] = [self._input_hash, sorted(workspace.schema.symmetric)]
            for kind in (ANSWER, MENTION, NAME):
                parts.append({subject: entry.value for subject, entry in store[kind].items()})
            parts.append(workspace.named_clusters())
            return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]

        return workspace.cached("model hash", store.revision(*TRAINING_KINDS), digest)

    def _load_or_train(self, input_hash: str) -> FinalModel:
        folder = self._folder / input_hash
        with suppress(OSError, ValueError, KeyError):
            return self._read(folder)
        try:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            self._train(input_hash, folder)
            for other in set(self._folder.iterdir()) - {folder}:
                shutil.rmtree(other, ignore_errors=True)
            return self._read(folder)
        except OSError as error:
            raise cannot_write(error, folder) from None

    def _train(self, input_hash: str, folder: Path) -> None:
        """Write the job's input files, and run it."""
        workspace = self._workspace
        with workspace.store.lock:
            if self._current_hash() != input_hash:
                raise WorkerError(_SUPERSEDED)
            catalog = workspace.catalog
            if not any(label.name for label in workspace.labels(catalog)):
                raise TrainingError(
                    "There is no relation to learn yet. Name a cluster, or accept a pair."
                )
            records, options = list(training_records(workspace, catalog)), dict(self._options)
            if write_terms(workspace, folder / TERMS):
                options["terms"] = folder / TERMS
        write_lines(folder / training_job.ANSWERS, records)
        write_lines(folder / training_job.CORPUS, corpus_records(catalog))
        try:
            self._run_job(input_hash, folder, options)
        finally:
            (folder / training_job.CORPUS).unlink()

    def _run_job(self, input_hash: str, folder: Path, options: dict[str, Any]) -> None:
        """Run `training_job` on this folder, and raise its last line of output if it fails."""
        command = [sys.executable, "-P", "-m", training_job.__name__]
        request = json.dumps([folder, options], default=str).encode() + b"\n"
        with tempfile.TemporaryFile() as log:
            with self._lock:
                if not self._latest or self._latest[0] != input_hash:
                    raise WorkerError(_SUPERSEDED)
                process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log)
                self._process = process
            with suppress(BrokenPipeError), process:
                assert process.stdin is not None
                process.stdin.write(request)
                process.stdin.flush()
                process.wait()
            if not process.wait():
                return
            log.seek(0)
            lines = log.read().decode(errors="replace").splitlines()
        if process.returncode < 0 or not lines:
            raise WorkerError("Training was stopped, perhaps for lack of memory.")
        raise WorkerError(lines[-1])

    def _read(self, folder: Path) -> FinalModel:
        result = json.loads((folder / training_job.RESULT).read_bytes())
        return FinalModel(
            partial(self._save, folder, result["threshold"]),
            result["threshold"],
            in_audit_order(self._workspace, read_predictions(result["findings"])),
            unfound_types=result["unfound_types"],
            log=result["warnings"],
        )

    def _save(self, trained: Path, own_threshold: float, folder: Path, threshold: float) -> None:
        """Copy a model's pipeline into a folder, with this threshold in its config."""
        pipeline, receipt = trained / training_job.PIPELINE, shutil.ignore_patterns(RECEIPT)
        shutil.copytree(pipeline, folder, ignore=receipt, dirs_exist_ok=True)
        if threshold != own_threshold:
            config = Config().from_disk(folder / "config.cfg", interpolate=False)
            config["components"][self._learner]["threshold"] = threshold
            config.to_disk(folder / "config.cfg", interpolate=False)
