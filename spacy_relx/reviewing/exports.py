"""Writes the results of a review: the facts, the answers, the pipeline and its wheel."""

import json
import shlex
import shutil
import subprocess
import sys
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from thinc.api import Config

from ..api.facts import FACT_FILES
from ..errors import InputError, OutputError
from ..formats.jsonl import write_lines
from ..formats.outputs import RECEIPT, Output
from ..util.extras import require
from .final_model import FinalModel
from .records import training_records
from .store import SETTING
from .training_job import ANSWERS, PIPELINE
from .trust import Trust
from .workspace import Workspace

WHEEL = "wheel"
NAMES = (*(f"facts{suffix}" for suffix in FACT_FILES), ANSWERS, PIPELINE, WHEEL)
_TRAIN_OPTIONS = ("base", "optimize", "config", "mentions", "terms", "schema", "seed")


class Exports:
    """Writes the exports into a folder. This is `ReviewSession.exports`.

    learner: the name of the component that is trained.
    options: the keyword arguments for `train`.
    """

    def __init__(
        self,
        workspace: Workspace,
        trust: Trust,
        folder: Path,
        learner: str,
        options: dict[str, Any],
    ) -> None:
        self._workspace, self._trust, self.folder = workspace, trust, folder
        self._learner, self._options, self._lock = learner, options, threading.Lock()

    def write(self, name: str) -> Path:
        """Write the export with this name, which is one of `NAMES`, and return its path.

        All but the answers wait until the final model is trained.
        """
        if name not in NAMES:
            raise InputError(f"There is no export {name!r}. Choose from {', '.join(NAMES)}.")
        path, workspace = self.folder / name, self._workspace
        if name == ANSWERS:
            with workspace.store.lock:
                records = list(training_records(workspace, workspace.catalog))
            with Output(path, "review").writing() as scratch:
                write_lines(scratch, records)
            return path
        threshold = self._trust.threshold(model := self._trust.model)
        with self._lock:
            if name == WHEEL:
                build = next_build(workspace.store.value(SETTING, "wheel") or 0)
                workspace.store.write({(SETTING, "wheel"): build})
                return build_wheel(self._pipeline(model, threshold), self.folder, build)
            if name == PIPELINE:
                return self._pipeline(model, threshold)
            self._trust.facts(model, threshold, output=path)
        return path

    def command(self) -> str:
        """Return the `train` command that makes the same pipeline, when run in `folder`."""
        model, options = self._trust.model, self._options
        chosen = {key: options[key] for key in _TRAIN_OPTIONS if options.get(key) is not None}
        overrides = dict(options.get("overrides") or {})
        if (threshold := self._trust.threshold(model)) != model.threshold:
            overrides[f"components.{self._learner}.threshold"] = threshold
        chosen |= {key: json.dumps(value, default=str) for key, value in overrides.items()}
        words = [word for key, value in chosen.items() for word in (f"--{key}", str(value))]
        return shlex.join(
            ["python", "-m", "spacy", "relx", "train", ANSWERS, "--output", "model", *words]
        )

    def _pipeline(self, model: FinalModel, threshold: float) -> Path:
        """Copy the model's pipeline into the exports, with this threshold in its config."""
        path, receipt = self.folder / PIPELINE, shutil.ignore_patterns(RECEIPT)
        with Output(path, "review", is_folder=True).writing() as scratch:
            shutil.copytree(model.folder / PIPELINE, scratch, ignore=receipt, dirs_exist_ok=True)
            if threshold != model.threshold:
                config = Config().from_disk(scratch / "config.cfg", interpolate=False)
                config["components"][self._learner]["threshold"] = threshold
                config.to_disk(scratch / "config.cfg", interpolate=False)
        return path


def next_build(last: int) -> int:
    """Return the number of a new wheel: the time, or more than `last` if the clock is behind.

    A counter would begin again in a new project, whose wheel has the same name.
    """
    return max(int(datetime.now(UTC).strftime("%Y%m%d%H%M%S")), last + 1)


def build_wheel(pipeline: Path, folder: Path, build: int) -> Path:
    """Build a pipeline's wheel with what is installed, and so without the network.

    build: the number that ends the version, so that pip sees an upgrade.
    """
    require("build")
    meta = json.loads((pipeline / "meta.json").read_bytes())
    version = f"{meta['version'].rpartition('.')[0]}.{build}"
    path = folder / f"{meta['lang']}_{meta['name']}-{version}-py3-none-any.whl"
    with Output(path, "review").writing() as scratch:
        _run("spacy", "package", pipeline, scratch.parent, "--build", "none", "--version", version)
        (package,) = scratch.parent.iterdir()
        _run("build", "--wheel", "--no-isolation", "--outdir", scratch.parent, package)
    return path


def _run(module: str, *words: str | Path) -> None:
    command = [sys.executable, "-P", "-m", module, *words]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        output = (done.stdout + done.stderr).strip()
        raise OutputError(f"The wheel cannot be built. {output[-400:]}")
