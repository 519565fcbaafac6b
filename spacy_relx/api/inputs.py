"""Lists the files and folders that a recipe reads, which an output must not replace."""

import os
from collections.abc import Iterator
from pathlib import Path

from spacy.util import is_package

from .building import Recipe
from .overrides import PATHS, read_overlay


def recipe_inputs(plan: Recipe) -> Iterator[object]:
    """Yield the paths that a recipe names in its options, its config and its overrides.

    A name such as "builtin" or "snowball" stands for a shipped file, so a folder that happens to
    have it is no input. Nor is a folder with the name of an installed pipeline.
    """
    rules = plan.rules if isinstance(plan.rules, list | tuple) else [plan.rules]
    settings = {} if plan.config is None else read_overlay(plan.config).settings
    given = (layer.get(key) for layer in (settings, plan.overrides) for key in PATHS)
    for each in (plan.config, *rules):
        if isinstance(each, str | os.PathLike) and Path(each).is_file():
            yield each
    for each in (plan.base, plan.terms, plan.schema, *given):
        if not (isinstance(each, str) and each.isidentifier() and is_package(each)):
            yield each
