"""Lists the files of a folder that are input."""

import os
from collections.abc import Collection
from pathlib import Path

from ..errors import InputError
from .annotations import brat
from .annotations.registry import annotations_of
from .files import (
    COMPARISON_MARKER,
    DISCOVERY_MARKER,
    MODEL_MARKERS,
    NEO4J_MARKER,
    REVIEW_MARKER,
    suffix_of,
)
from .relation_table import is_relation_table
from .skipped import Skipped

_EARLIER_RESULTS = "results of earlier runs"
_FOLDER_MARKERS = (*MODEL_MARKERS, COMPARISON_MARKER, DISCOVERY_MARKER, NEO4J_MARKER, REVIEW_MARKER)
_PAGE_MARKER = b'<meta name="generator" content="spacy-relx">'


def input_files(folder: Path, suffixes: Collection[str], skipped: Skipped) -> list[Path]:
    """List the input files in and below a folder, and count the visible ones that are skipped."""
    files = []
    walk = os.walk(folder, onerror=lambda error: skipped.add("unreadable folders", error.filename))
    for parent, folders, names in walk:
        for name in list(folders):
            path = Path(parent, name)
            if name.startswith(".") or name == "__MACOSX":
                folders.remove(name)
            elif path.is_symlink():
                skipped.add("links to folders", path)
            elif any(os.path.lexists(path / marker) for marker in _FOLDER_MARKERS):
                folders.remove(name)
                skipped.add(_EARLIER_RESULTS, path)
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if path.name in brat.SETTINGS or annotations_of(path):
                continue
            if suffix_of(path) not in suffixes:
                skipped.add(f"files of an unknown kind ({path.suffix or 'no extension'})", path)
            elif path.name.startswith("~$"):
                skipped.add("lock files of Word and Excel", path)
            elif _is_result(path):
                skipped.add(_EARLIER_RESULTS, path)
            else:
                files.append(path)
    return sorted(files)


def _is_result(path: Path) -> bool:
    try:
        if path.suffix == ".html":
            with path.open("rb") as page:
                return _PAGE_MARKER in page.read(500)
        return is_relation_table(path)
    except (InputError, OSError):  # reading it will say what is wrong
        return False
