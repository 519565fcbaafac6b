"""Libraries that only some methods need."""

from importlib import import_module
from types import ModuleType

from .errors import ConfigError

EXTRAS = {
    "numba": "kernels",
    **dict.fromkeys(("onnx", "onnxruntime", "tokenizers", "torch", "transformers"), "accuracy"),
    **dict.fromkeys(("huggingface_hub", "platformdirs"), "accuracy"),
}


def require(library: str) -> ModuleType:
    try:
        return import_module(library)
    except ImportError as error:
        extra = EXTRAS[library]
        raise ConfigError(
            f"This method needs {library} ({error}). Install spacy-relx with its `{extra}` extra: "
            f'in a clone, `pip install ".[{extra}]"`.'
        ) from None
