"""Says in the page's words what is amiss with a model, and what the user can do about it."""

from collections import Counter
from collections.abc import Iterator

from ..inspection.diagnostics import COLLAPSE_SHARE, MIN_SAMPLE
from ..util.words import some_of
from ..viz.plain_words import type_in_words
from .final_model import FinalModel
from .workspace import Workspace


def advice_on(workspace: Workspace, model: FinalModel) -> Iterator[str]:
    """Yield a sentence or two for each sign that the model does not do what the user meant."""
    found = Counter(each.claim.label for each in (*model.predictions, *model.taught))
    n_pairs = int(workspace.catalog.is_listed.sum())
    if absent := [name for name in workspace.relations if not found[name]]:
        yield (
            f"The model finds nothing of {some_of(absent, 20)} by itself. Answer more questions "
            "about it, or put it in other words."
        )
    for name, number in found.most_common(1) if n_pairs >= MIN_SAMPLE else ():
        if number >= COLLAPSE_SHARE * n_pairs:
            yield f"The model takes nearly every pair for {name}. Reject some that are wrong."
    if types := model.unfound_types:
        yield (
            "In new text, the model would miss most names of the type "
            f"{some_of(list(map(type_in_words, types)), 20)}. Mark the commonest of them in all "
            "documents, under Read."
        )
