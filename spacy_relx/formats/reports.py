"""Scores and findings as a JSON file."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..errors import OutputError
from .outputs import Output


def report_output(
    path: str | os.PathLike[str] | None, command: str, inputs: Iterable[object]
) -> Output | None:
    """Return the guarded output for a command's optional JSON report."""
    if path is not None and Path(path).suffix.lower() != ".json":
        raise OutputError("The output's name must end in .json.", path)
    return None if path is None else Output(path, command, inputs)


def write_json(path: Path, scores: dict[str, Any]) -> None:
    path.write_text(json.dumps(scores, indent=2, ensure_ascii=False) + "\n", "utf-8")
