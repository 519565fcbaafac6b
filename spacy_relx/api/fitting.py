"""Building and fitting a pipeline in Python."""

from collections.abc import Sequence
from typing import Any, Unpack

from spacy.language import Language

from ..config.options import FitOptions, with_shared_options
from ..corpus.parsing import Resources
from ..errors import TrainingError
from ..formats.facts import Table
from ..formats.sources import Reader, Source
from ..labeling.source import LabelSource
from ..labeling.tables import Tables
from ..training.fitting import fit_pipeline
from ..training.inputs import TrainingData
from ..training.reporting import FitReport
from .building import PathLike, Recipe
from .overrides import LEARNERS


def build(config: PathLike | None = None, **recipe: Any) -> Language:
    """Return the base pipeline with the components of a config, ready for `fit`.

    recipe: the other fields of `Recipe`, such as `base`, `optimize`, `schema` and `rules`.
    """
    plan = Recipe(config=config, **recipe)
    return plan.build(plan.learner(LEARNERS))


@with_shared_options
def fit(
    nlp: Language,
    labeled: Source | None = None,
    unlabeled: Source | None = None,
    *,
    dev: Source | None = None,
    seeds: Table | None = None,
    kb: Table | None = None,
    aliases: Table | None = None,
    held_out: float | None = None,
    sources: Sequence[LabelSource] = (),
    **options: Unpack[FitOptions],
) -> FitReport:
    """Fit the relation components of a pipeline, in place. If it fails, they stay as they were.

    Each input is a path, or a list of Docs, records or texts. They are copied and run through
    the upstream pipes, and keep the mentions that they come with. In a labeled document, pairs with
    no relation are unrelated.

    A clusterer that has named clusters is kept as it is, and labels pairs for the other learners.
    So does a `relation_ruler`, less any rule that the labels contradict.

    dev: labeled documents to calibrate the scores on, instead of cross-validating.
    seeds, kb, aliases, held_out: as for `train`.
    sources: sources of labels of your own, to learn from beside the others.
    """
    if labeled is None and unlabeled is None:
        raise TrainingError("Give `fit` labeled documents, unlabeled ones, or both.")
    tables = Tables(seeds, kb, aliases, held_out)
    data = TrainingData(labeled, unlabeled, dev, tables, sources, Reader.of(options))
    return fit_pipeline(nlp, data, Resources.of(options))
