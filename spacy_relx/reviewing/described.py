"""Finding the first examples of a relation by its name and description."""

from collections import Counter
from collections.abc import Collection
from itertools import chain, zip_longest

import numpy as np

from ..learn.sampling import diverse
from ..util.words import words_of
from .active_learner import ActiveLearner, Fit
from .search import likeness_to
from .workspace import Workspace

# A relation is looked for by its description until it has so many examples, or was tried so often.
ENOUGH_EXAMPLES, N_DESCRIBED = 3, 12
MAX_SEARCHED = 50_000


def described_pairs(
    workspace: Workspace, guide: ActiveLearner, fit: Fit | None, closed: Collection[int]
) -> list[tuple[int, str]]:
    """For the relations with too few examples, in turn: the rows that their words bring up."""
    n_taught, lists = Counter(label.name for label in (fit.labels if fit else ())), []
    for name, relation in workspace.relations.items():
        if n_taught[name] < (ENOUGH_EXAMPLES if relation["description"] else 1):
            rows = _fitting(workspace, guide, name, relation["description"])
            lists.append([(row, name) for row in rows if row not in closed])
    # The relation with most tries left comes first, so that they take turns between fits too.
    lists.sort(key=len, reverse=True)
    return [each for each in chain(*zip_longest(*lists)) if each]


def _fitting(workspace: Workspace, guide: ActiveLearner, name: str, description: str) -> list[int]:
    def find(_: object) -> list[int]:
        catalog, schema, rows = guide.catalog, workspace.schema, np.sort(guide.drawn[:MAX_SEARCHED])
        doc = workspace.parse(f"{description}\n\n{words_of(name)}")
        kinds, kind = catalog.pairs[rows].type_pairs()
        is_allowed = np.array(
            [schema.allows(name, a, b) or schema.allows(name, b, a) for a, b in kinds]
        )
        merit = likeness_to(doc, catalog, rows) ** 2 * catalog.chances[rows] * is_allowed[kind]
        best = np.argsort(-merit, kind="stable")[: min(4 * N_DESCRIBED, np.count_nonzero(merit))]
        if not len(best):
            return []
        points = guide.vectors(rows[best])[::2].dense
        varied = best[diverse(points, merit[best], N_DESCRIBED, guide.learner.seed)]
        return rows[varied[np.argsort(-merit[varied], kind="stable")]].tolist()

    return workspace.kept(f"described {name}", (guide, description), find)
