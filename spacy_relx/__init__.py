"""Relation extraction for spaCy, from a handful of labels or none."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .doc.extensions import register_extensions, rename_extension
from .doc.relation import Relation
from .errors import RelxError, RelxWarning
from .features.batch import PairBatch
from .features.registry import feature_group
from .features.terms import Terms
from .linking.resolver import Entity, LinkOptions, Resolver
from .mentions.sources import MentionSource
from .pipeline import factories as _factories  # noqa: F401 - registers the components
from .pipeline.rescorer import Rescorer
from .training import registry as _registry  # noqa: F401 - registers what `spacy train` calls

if TYPE_CHECKING:
    from .api.asking import ask
    from .api.checking import check
    from .api.comparison import compare
    from .api.conversion import convert
    from .api.discovery import discover
    from .api.evaluation import evaluate, evaluate_facts
    from .api.extract.extraction import extract
    from .api.facts import facts
    from .api.fitting import build, fit
    from .api.project import init
    from .api.suggestion import suggest
    from .api.training import train
    from .labeling.labels import Label
    from .labeling.source import LabelSource
    from .reviewing.server.serving import review
    from .reviewing.session import ReviewSession
    from .viz.arcs import render

__all__ = [
    "Entity",
    "Label",
    "LabelSource",
    "LinkOptions",
    "MentionSource",
    "PairBatch",
    "Relation",
    "RelxError",
    "RelxWarning",
    "Rescorer",
    "Resolver",
    "ReviewSession",
    "Terms",
    "ask",
    "build",
    "check",
    "compare",
    "convert",
    "discover",
    "evaluate",
    "evaluate_facts",
    "extract",
    "facts",
    "feature_group",
    "fit",
    "init",
    "rename_extension",
    "render",
    "review",
    "suggest",
    "train",
]

# spaCy imports this package for every pipeline, so whatever needs SciPy waits until it is used.
_LAZY = {
    "Label": "labeling.labels",
    "LabelSource": "labeling.source",
    "ReviewSession": "reviewing.session",
    "ask": "api.asking",
    "build": "api.fitting",
    "check": "api.checking",
    "compare": "api.comparison",
    "convert": "api.conversion",
    "discover": "api.discovery",
    "evaluate": "api.evaluation",
    "evaluate_facts": "api.evaluation",
    "extract": "api.extract.extraction",
    "facts": "api.facts",
    "fit": "api.fitting",
    "init": "api.project",
    "render": "viz.arcs",
    "review": "reviewing.server.serving",
    "suggest": "api.suggestion",
    "train": "api.training",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LAZY[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__


register_extensions()
