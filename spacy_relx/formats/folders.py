"""Which files of a folder are input."""

import os
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from .files import DISCOVERY_MARKER, MODEL_MARKERS
from .relation_table import is_relation_table

_EARLIER_RESULTS = "results of earlier runs"


def input_files(folder: Path, suffixes: Collection[str], skipped: Counter[str]) -> list[Path]:
    """The files in and below a folder, by name. What is passed over and not hidden is counted."""
    files = []
    walk = os.walk(folder, onerror=lambda _: skipped.update(["unreadable folders"]))
    for parent, folders, names in walk:
        for name in list(folders):
            path = Path(parent, name)
            if name.startswith(".") or name == "__MACOSX":
                folders.remove(name)
            elif path.is_symlink():
                skipped["links to folders"] += 1
            elif any(
                os.path.lexists(path / marker) for marker in (*MODEL_MARKERS, DISCOVERY_MARKER)
            ):
                folders.remove(name)
                skipped[_EARLIER_RESULTS] += 1
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            if path.suffix.lower() not in suffixes:
                skipped[f"files of an unknown kind ({path.suffix or 'no extension'})"] += 1
            elif is_relation_table(path):
                skipped[_EARLIER_RESULTS] += 1
            else:
                files.append(path)
    return sorted(files)
