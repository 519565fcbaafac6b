"""Install a spaCy pipeline with `spacy download`, or from conda-forge where that is unreachable.

Usage: python scripts/install_base.py [NAME]
"""

import importlib.util
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.metadata import Distribution
from pathlib import Path


def from_spacy(name: str) -> bool:
    command = [sys.executable, "-m", "spacy", "download", name]
    try:
        return subprocess.run(command, capture_output=True, timeout=600).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def from_conda_forge(name: str) -> bool:
    """Without its dependencies, as conda-forge's package would bring a second spaCy."""
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        return False
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "env")
        options = ["--yes", "--quiet", "--no-deps", "--channel", "conda-forge", "--prefix", prefix]
        if subprocess.run([conda, "create", *options, f"spacy-model-{name}"]).returncode:
            return False
        metadata = next(prefix.rglob(f"{name}-*.dist-info"))
        # Such as the plugin of a transformer, which `spacy download` would install too.
        if requirements := Distribution.at(metadata).requires:
            pip = [sys.executable, "-m", "pip", "install", "--quiet"]
            if subprocess.run([*pip, *requirements]).returncode:
                sys.exit(f"{name} needs {', '.join(requirements)}, which pip could not install.")
        for folder in (metadata.with_name(name), metadata):
            target = Path(sysconfig.get_path("purelib"), folder.name)
            shutil.copytree(folder, target, dirs_exist_ok=True)
    return True


def main(name: str = "en_core_web_md") -> None:
    if importlib.util.find_spec(name):
        return
    print(f"Installing {name}...", flush=True)
    if not (from_spacy(name) or from_conda_forge(name)):
        sys.exit(
            f"Could not get {name}: `python -m spacy download {name}` failed, and so did "
            "conda-forge, which needs micromamba, mamba or conda on the PATH."
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
