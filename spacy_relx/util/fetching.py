"""Installs one of spaCy's pipelines, which are not on PyPI and so cannot be dependencies."""

import importlib.util
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.metadata import Distribution
from pathlib import Path

from ..errors import ModelError
from .progress import NOTICE, logger


def fetch_pipeline(name: str) -> None:
    """Install a pipeline if it is missing: with `spacy download`, or else from conda-forge."""
    if importlib.util.find_spec(name):
        return
    logger.log(NOTICE, "Installing %s, which is done only once", name)
    if not (_from_spacy(name) or _from_conda_forge(name)):
        raise ModelError(
            f"It is not installed. `python -m spacy download {name}` failed, and so did "
            "conda-forge, which needs micromamba, mamba or conda on the PATH.",
            name,
        )
    importlib.invalidate_caches()


def _from_spacy(name: str) -> bool:
    command = [sys.executable, "-m", "spacy", "download", name]
    try:
        return subprocess.run(command, capture_output=True, timeout=600).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def _from_conda_forge(name: str) -> bool:
    """Install the package without its dependencies, which would bring a second spaCy."""
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        return False
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "env")
        options = ["--yes", "--quiet", "--no-deps", "--channel", "conda-forge", "--prefix"]
        if subprocess.run([conda, "create", *options, prefix, f"spacy-model-{name}"]).returncode:
            return False
        metadata = next(prefix.rglob(f"{name}-*.dist-info"))
        # Such as the plugin of a transformer, which `spacy download` would install too.
        if requirements := Distribution.at(metadata).requires:
            pip = [sys.executable, "-m", "pip", "install", "--quiet"]
            if subprocess.run([*pip, *requirements]).returncode:
                raise ModelError(f"It needs {', '.join(requirements)}, which pip failed on.", name)
        for folder in (metadata.with_name(name), metadata):
            _copy_whole(folder, Path(sysconfig.get_path("purelib")))
    return True


def _copy_whole(folder: Path, parent: Path) -> None:
    """Copy a folder into another, so that an interruption leaves no part of it there."""
    try:
        with tempfile.TemporaryDirectory(dir=parent) as staging:
            shutil.copytree(folder, Path(staging, folder.name)).replace(parent / folder.name)
    except OSError as error:
        raise ModelError(f"It cannot be installed in {parent}: {error}", folder.name) from None
