"""Fitting one learner when spaCy initializes it, as `spacy assemble` and `spacy train` do."""

from collections.abc import Iterable

from spacy.training import Example

from ..corpus.parsing import Resources
from ..doc import storage
from ..formats.docs import DocItem
from ..formats.sources import Reader
from ..labeling.tables import Tables
from ..pipeline.learner import PairLearner
from .fitting import fit_pipeline

# What `Language.initialize` passes when it was given no examples.
_DUMMY_TEXT = "x y z"


def initialize_learner(
    learner: PairLearner,
    examples: Iterable[Example],
    labeled: str | None,
    unlabeled: str | None,
    *,
    seeds: str | None,
    kb: str | None,
    aliases: str | None,
) -> None:
    """Fit a learner on the file `labeled`, or on the examples if there is none."""
    docs = [each.reference for each in examples if each.reference.text.strip() != _DUMMY_TEXT]
    items = [DocItem(d, f"example {n}", n, storage.is_labeled(d)) for n, d in enumerate(docs)]
    fit_pipeline(
        learner.nlp,
        labeled or items,
        unlabeled,
        reader=Reader(),
        skip=learner.candidates.disabled_on_purpose,
        resources=Resources(cache=True),
        only=learner,
        tables=Tables(seeds, kb, aliases),
    )
