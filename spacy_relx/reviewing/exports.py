"""Writes the results of a review: the facts, the answers, the pipeline and its wheel."""

import json
import shlex
import subprocess
import sys
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import srsly

from ..api.facts import FACT_FILES
from ..errors import InputError, OutputError
from ..formats.jsonl import write_lines
from ..formats.outputs import Output
from ..formats.tables import write_rows
from ..util.extras import require
from .aliases import alias_rows
from .draft import Draft
from .final_model import FinalModel
from .fixed_terms import TERMS, terms_with_fixes, write_terms
from .records import training_records
from .store import SETTING
from .training_job import ANSWERS, PIPELINE
from .trust import Trust
from .wording import relation_type, schema_entry
from .workspace import Workspace

WHEEL, ALIASES, SCHEMA = "wheel", "aliases.csv", "schema.yml"
NAMES = (
    *(f"facts{suffix}" for suffix in FACT_FILES),
    ANSWERS,
    ALIASES,
    TERMS,
    SCHEMA,
    PIPELINE,
    WHEEL,
)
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
        draft: Draft,
        folder: Path,
        learner: str,
        options: dict[str, Any],
    ) -> None:
        self._workspace, self._trust, self._draft, self.folder = workspace, trust, draft, folder
        self._learner, self._options, self._lock = learner, options, threading.Lock()

    def write(self, name: str) -> Path:
        """Write the export with this name, which is one of `NAMES`, and return its path.

        The facts and the pipeline wait for the final model. With the answers come the other files
        that `command` reads.
        """
        if name not in NAMES:
            raise InputError(f"There is no export {name!r}. Choose from {', '.join(NAMES)}.")
        path, workspace = self.folder / name, self._workspace
        if name in (ANSWERS, ALIASES, TERMS, SCHEMA):
            workspace.wait_until_read()
            for each in (name, *(self._further_inputs().values() if name == ANSWERS else ())):
                with Output(self.folder / each, "review").writing() as scratch:
                    self._write_decisions(each, scratch)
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
        """Return the command that goes on from the exported answers, when it is run in `folder`.

        It is the `train` command that makes the same pipeline. For a draft, which is not trained,
        it opens another review with the same relations and answers.
        """
        model, options = self._trust.model, self._options
        chosen = {key: options[key] for key in _TRAIN_OPTIONS if options.get(key) is not None}
        chosen |= self._further_inputs()
        overrides = dict(options.get("overrides") or {})
        if self._draft.is_in_use:
            command = ["review", ANSWERS, "--import", "--project", "again"]
        else:
            command = ["train", ANSWERS, "--output", "model"]
            if (threshold := self._trust.threshold(model)) != model.threshold:
                overrides[f"components.{self._learner}.threshold"] = threshold
        chosen |= {key: json.dumps(value, default=str) for key, value in overrides.items()}
        words = [word for key, value in chosen.items() for word in (f"--{key}", str(value))]
        return shlex.join(["python", "-m", "spacy", "relx", *command, *words])

    def _further_inputs(self) -> dict[str, str]:
        """Return the exports that `command` reads beside the answers, by their options."""
        is_fixed = (
            terms_with_fixes(self._workspace) != self._workspace.texts.candidates.finder.terms.names
        )
        needed = {"terms": is_fixed and TERMS, "schema": self._draft.is_in_use and SCHEMA}
        return {option: name for option, name in needed.items() if name}

    def _write_decisions(self, name: str, path: Path) -> None:
        """Write one of the exports that need no model."""
        workspace = self._workspace
        if name == ANSWERS:
            with workspace.store.lock:
                records = list(training_records(workspace, workspace.catalog))
            write_lines(path, records)
        elif name == ALIASES:
            rows = alias_rows(workspace.store.entries)
            write_rows(path, ("alias", "name"), ({"alias": a, "name": b} for a, b in rows))
        elif name == TERMS:
            write_terms(workspace, path)
        else:
            stored = {label: relation_type(each) for label, each in workspace.relations.items()}
            relations = {**stored, **workspace.schema, **self._draft.schema}
            srsly.write_yaml(path, {label: schema_entry(each) for label, each in relations.items()})

    def _pipeline(self, model: FinalModel, threshold: float) -> Path:
        with Output(path := self.folder / PIPELINE, "review", is_folder=True).writing() as scratch:
            model.save(scratch, threshold)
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
