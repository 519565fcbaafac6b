"""Building and fitting a pipeline in Python."""

from typing import Any

from spacy.language import Language

from ..errors import TrainingError
from ..formats.sources import Reader, Source
from ..pipeline.fitting import FitReport, fit_pipeline
from .building import PathLike, Recipe
from .settings import LEARNERS


def build(config: PathLike | None = None, **recipe: Any) -> Language:
    """The base pipeline with the components of a config, ready for `fit`.

    recipe: `base`, `optimize`, `mentions`, `terms`, `schema`, `seed` and `overrides`: see `Recipe`.
    """
    plan = Recipe(config=config, **recipe)
    return plan.build(plan.learner(LEARNERS))


def fit(
    nlp: Language,
    labeled: Source | None = None,
    unlabeled: Source | None = None,
    *,
    dev: Source | None = None,
    text_column: str = "text",
    id_column: str | None = None,
    cache: bool = True,
) -> FitReport:
    """Fit the relation components of a pipeline, in place. If it fails, they stay as they were.

    Each source is a path, or a list of Docs, records or texts. They are copied and run through
    the upstream pipes, and keep the mentions that they come with. In a labeled document, pairs with
    no relation are unrelated.

    A clusterer that has named clusters is kept as it is, and teaches the other learners.

    dev: labeled documents to calibrate the scores on, instead of cross-validating.
    text_column, id_column: the columns to read from a CSV or TSV file.
    cache: whether to keep the encoder's work on disk for later runs.
    """
    if labeled is None and unlabeled is None:
        raise TrainingError("Give `fit` labeled documents, unlabeled ones, or both.")
    reader = Reader(text_column, id_column)
    return fit_pipeline(nlp, labeled, unlabeled, dev, reader=reader, skip=nlp.disabled, cache=cache)
