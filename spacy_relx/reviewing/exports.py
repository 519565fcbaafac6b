"""Taking away: the facts, the answers and the pipeline."""

import json
import shlex
import shutil
import threading
from pathlib import Path
from typing import Any

from thinc.api import Config

from ..api.facts import FACT_FILES
from ..errors import InputError
from ..formats.jsonl import write_lines
from ..formats.outputs import RECEIPT, Output
from .job import ANSWERS, PIPELINE
from .models import Model
from .records import training_records
from .store import SETTING
from .trust import Trust
from .wheels import build_wheel, next_build
from .workspace import Workspace

WHEEL = "wheel"
NAMES = (*(f"facts{suffix}" for suffix in FACT_FILES), ANSWERS, PIPELINE, WHEEL)
_TRAIN_OPTIONS = ("base", "optimize", "config", "mentions", "terms", "schema", "seed")


class Exports:
    """learner: the name of the component that is trained. options: those for `train`."""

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
        """One of `NAMES`, in `folder`. All but the answers wait for the model."""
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
        """That which makes the same pipeline, when run in the folder of the answers."""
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

    def _pipeline(self, model: Model, threshold: float) -> Path:
        path, receipt = self.folder / PIPELINE, shutil.ignore_patterns(RECEIPT)
        with Output(path, "review", is_folder=True).writing() as scratch:
            shutil.copytree(model.folder / PIPELINE, scratch, ignore=receipt, dirs_exist_ok=True)
            if threshold != model.threshold:
                config = Config().from_disk(scratch / "config.cfg", interpolate=False)
                config["components"][self._learner]["threshold"] = threshold
                config.to_disk(scratch / "config.cfg", interpolate=False)
        return path
