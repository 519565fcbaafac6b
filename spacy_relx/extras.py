"""Libraries that only some methods need."""

from importlib import import_module
from types import ModuleType

from .errors import ConfigError

EXTRAS = {"numba": "kernels"}


def require(library: str) -> ModuleType:
    try:
        return import_module(library)
    except ImportError as error:
        extra = EXTRAS[library]
        raise ConfigError(
            f"This method needs {library} ({error}). Run `pip install {library}`, or install "
            f'spacy-relx with its `{extra}` extra: in a clone, `pip install ".[{extra}]"`.'
        ) from None
