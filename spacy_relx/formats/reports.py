"""Scores and findings as a JSON file."""

import json
import os
from pathlib import Path
from typing import Any

from ..errors import OutputError
from .files import writing_file


def check_output(output: str | os.PathLike[str] | None) -> Path | None:
    if output is not None and Path(output).suffix.lower() != ".json":
        raise OutputError("The output's name must end in .json.", output)
    return None if output is None else Path(output)


def write_json(path: Path, scores: dict[str, Any]) -> None:
    with writing_file(path) as scratch:
        scratch.write_text(json.dumps(scores, indent=2, ensure_ascii=False) + "\n", "utf-8")
