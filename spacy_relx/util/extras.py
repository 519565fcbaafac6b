"""Imports the optional libraries, which only some methods need."""

import os
from importlib import import_module
from types import ModuleType

from ..errors import ConfigError

EXTRAS = {
    "numba": "kernels",
    "distributed": "dask",
    **dict.fromkeys(("docx", "pypdfium2", "trafilatura"), "documents"),
    **dict.fromkeys(("networkx", "pandas", "pyarrow", "rdflib"), "exports"),
    **dict.fromkeys(("onnx", "onnxruntime", "tokenizers", "torch", "transformers"), "accuracy"),
    **dict.fromkeys(("build", "fastapi", "uvicorn"), "review"),
    "huggingface_hub": "accuracy",
    "openai": "llm",
    "spacy_curated_transformers": "trf",
}


def require(library: str, extra: str | None = None) -> ModuleType:
    """Import an optional library, or raise an error that names the extra to install.

    extra: the extra to name, if several include the library.
    """
    # ONNX Runtime reports its use to its makers unless it is told not to. That must be said before
    # it is imported, which another of these libraries may do.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        return import_module(library)
    except ImportError as error:
        extra = extra or EXTRAS[library.partition(".")[0]]
        raise ConfigError(f"This needs {library} ({error}). {how_to_install(extra)}") from None


def how_to_install(extra: str) -> str:
    """Return the sentence that tells how to install an extra."""
    return f'Add the `{extra}` extra: `pip install "spacy-relx[{extra}]"`.'
