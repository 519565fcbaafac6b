"""A pipeline as a wheel, built with what is installed, and so with no network."""

import json
import subprocess
import sys
from pathlib import Path

from ..errors import OutputError
from ..extras import require
from ..formats.files import writing_file


def build_wheel(pipeline: Path, folder: Path) -> Path:
    require("build")
    meta = json.loads((pipeline / "meta.json").read_bytes())
    path = folder / f"{meta['lang']}_{meta['name']}-{meta['version']}-py3-none-any.whl"
    with writing_file(path) as scratch:
        _run("spacy", "package", pipeline, scratch.parent, "--build", "none")
        (package,) = scratch.parent.iterdir()
        _run("build", "--wheel", "--no-isolation", "--outdir", scratch.parent, package)
    return path


def _run(module: str, *words: str | Path) -> None:
    command = [sys.executable, "-P", "-m", module, *words]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = (done.stdout + done.stderr).strip()
        raise OutputError(f"The wheel cannot be built. {said[-400:]}")
