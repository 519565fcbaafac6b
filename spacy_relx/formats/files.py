"""Opening users' files with clear errors, and writing results whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import OutputError

# The entries by which the output folders of `train`, `discover`, `compare` and others are known.
MODEL_MARKERS = (
    "label_propagation_rel/state.json",
    "relation_classifier/state.json",
    "neural_rel/state.json",
    "joint_rel_tagger/state.json",
    "relation_ruler/ruler.json",
)
DISCOVERY_MARKER = "model/spectral_rel_clusterer/state.json"
COMPARISON_MARKER = "curves.svg"
NEO4J_MARKER = ".relx-neo4j"
REVIEW_MARKER = "review.sqlite"


def suffix_of(path: Path) -> str:
    """What tells a file's kind: ".json" for "dev.JSON.gz"."""
    name = path.name.lower().removesuffix(".gz")
    return ".apf.xml" if name.endswith(".apf.xml") else Path(name).suffix


def refuse_folder(path: Path) -> None:
    if path.is_dir():
        raise OutputError("This is a folder. Name a file to write.", path)


def cannot_write(error: Exception, path: Path, advice: str = "") -> OutputError:
    cause = getattr(error, "strerror", None) or error
    return OutputError(f"Cannot write here: {cause}.{advice}", path)


@contextmanager
def writing_file(path: Path) -> Iterator[Path]:
    """A scratch path whose content replaces `path` only if the block succeeds."""
    with _scratch_beside(path) as scratch:
        refuse_folder(path)
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextmanager
def writing_folder(path: Path, markers: Iterable[str], stale: Iterable[str] = ()) -> Iterator[Path]:
    """A scratch folder whose entries move into `path` only if the block succeeds.

    `path` must be new, empty, or an earlier result, which is known by one of its `markers`. Of
    an earlier result, the `stale` entries go, and those that the user added stay.
    """
    with _scratch_beside(path) as scratch:
        is_free = not path.exists() or (path.is_dir() and set(path.iterdir()) <= {scratch})
        if not is_free and not any((path / marker).exists() for marker in markers):
            raise OutputError(
                "This is neither empty nor an earlier result. Name a new folder.", path
            )
        (new := scratch / "new").mkdir()
        (old := scratch / "old").mkdir()
        yield new
        if not path.exists():
            new.rename(path)
            return
        replaced = {*stale, *(entry.name for entry in new.iterdir())}
        for entry in list(path.iterdir()):
            if entry.name in replaced:
                entry.rename(old / entry.name)
        for entry in list(new.iterdir()):
            entry.rename(path / entry.name)


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    """A hidden folder on the same file system as `path`, so that renaming out of it is atomic."""
    try:
        parent = path if path.is_dir() else path.parent
        if os.path.lexists(parent) and not parent.is_dir():
            raise OutputError(f"{parent} is a file, not a folder.", path)
        parent.mkdir(parents=True, exist_ok=True)
        scratch = parent / Path(tempfile.mkdtemp(prefix=".relx-", dir=parent)).name
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise cannot_write(error, path) from None
