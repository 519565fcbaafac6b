"""Makes a spaCy project from the template, as `spacy relx init` does."""

import shutil
from pathlib import Path

from ..config.components import CONFIGS
from ..formats.outputs import Output
from .building import PathLike

TEMPLATE = Path(__file__).parent.parent / "template"


def init(directory: PathLike) -> Path:
    """Make a `spacy project` folder, with the default config and sample data to replace."""
    path = Path(directory)
    with Output(path, "init", is_folder=True, is_final=True).writing() as folder:
        shutil.copytree(TEMPLATE, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        (folder / "configs").mkdir()
        shutil.copyfile(CONFIGS / "default.cfg", folder / "configs" / "default.cfg")
    return path
