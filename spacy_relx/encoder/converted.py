"""Keeps the models that have been converted to ONNX, so that each is converted only once."""

import gc
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from ..errors import warn
from ..util.cache import cache_folder, digest
from .export import EXPORT_VERSION

#: What it takes to convert a model, and then to run it.
CONVERTING_LIBRARIES = ("onnx>=1.16", "onnxruntime>=1.20", "torch>=2.6")


def converted(key: object, convert: Callable[[], bytes]) -> Path | bytes:
    """Return the file that holds a converted model, or its content if no file can be written.

    Such a file has nothing of a user's text, so it is kept even when the cache is turned off.

    key: a plain value that changes whenever the model does.
    """
    path = cache_folder() / "models" / f"{digest(EXPORT_VERSION, key).hex()[:32]}.onnx"
    if os.path.isfile(path):  # noqa: PTH113, as `Path.is_file` raises in a forbidden folder
        return path
    graph = convert()
    gc.collect()  # the original's gigabyte of weights is held in reference cycles
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            Path(folder, path.name).write_bytes(graph)
            Path(folder, path.name).replace(path)
    except OSError as error:
        warn(
            f"A converted model cannot be kept in {path.parent} ({error.strerror}), so every run "
            "converts it again. Point RELX_CACHE at another folder."
        )
        return graph
    return path
