"""The functions through which spaCy's own commands train a relation pipeline.

spaCy imports this module for every pipeline, so each function imports what it needs when called.
"""

from collections.abc import Callable
from typing import Any, Literal

from spacy.util import registry

from ..config.components import INITIALIZER


@registry.misc(INITIALIZER)
def make_initializer() -> Callable[..., None]:
    """Return the function that fits a component when spaCy calls its `initialize`."""
    from .spacy_commands import initialize_learner

    return initialize_learner


@registry.readers("spacy_relx.TrainingCorpus.v1")
def make_training_corpus(
    path: str | None, unlabeled: str | None = None, kb: str | None = None
) -> Any:
    """Return the reader of a network's training data."""
    from .spacy_commands import training_corpus

    return training_corpus(path, unlabeled, kb)


@registry.readers("spacy_relx.ScoringCorpus.v1")
def make_scoring_corpus(path: str | None, mentions: Literal["given", "predicted"]) -> Any:
    """Return the reader of a network's dev data."""
    from .spacy_commands import scoring_corpus

    return scoring_corpus(path, mentions)
