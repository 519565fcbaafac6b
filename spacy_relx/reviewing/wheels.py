"""A pipeline as a wheel, built with what is installed, and so with no network."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

from ..errors import OutputError
from ..formats.outputs import Output
from ..util.extras import require


def next_build(last: int) -> int:
    """Return the number of a new wheel: the time, or more than `last` if the clock is behind.

    A counter would begin again in a new project, whose wheel has the same name.
    """
    return max(int(datetime.now(UTC).strftime("%Y%m%d%H%M%S")), last + 1)


def build_wheel(pipeline: Path, folder: Path, build: int) -> Path:
    """Build a wheel whose version ends with the number `build`, so that pip sees an upgrade."""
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
        said = (done.stdout + done.stderr).strip()
        raise OutputError(f"The wheel cannot be built. {said[-400:]}")
