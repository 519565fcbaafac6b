"""Which relations can hold between which types of argument."""

from collections.abc import Sequence

import numpy as np

from ..doc.schema import Schema
from ..learn.outcomes import Outcomes

Kind = tuple[str, str]
#: For each label, how often it was seen with each head type and tail type.
TypeCounts = dict[str, dict[str, dict[str, int]]]


def count_types(names: Sequence[str], classes: np.ndarray, kinds: Sequence[Kind]) -> TypeCounts:
    """classes: (pairs, classes), boolean. kinds: each pair's types, in text order."""
    counts: TypeCounts = {name: {} for name in names}
    for pair, column in zip(*np.nonzero(classes[:, 1:]), strict=True):
        backward, label = divmod(column, len(names))
        head, tail = kinds[pair][:: -1 if backward else 1]
        tails = counts[names[label]].setdefault(head, {})
        tails[tail] = tails.get(tail, 0) + 1
    return counts


def log_prior(
    counts: TypeCounts, schema: Schema, outcomes: Outcomes, kinds: Sequence[Kind]
) -> np.ndarray:
    """(kinds, outcomes): 0 for types that a relation was seen with, and -inf if the schema forbids.

    Types that were merely not seen cost the chance of a new kind turning up (Witten and Bell,
    1991): little after a few varied labels, and much after many that all agree.
    """
    classes = np.zeros((len(kinds), 2, len(counts)), np.float32)
    for column, (name, seen) in enumerate(counts.items()):
        frequencies = [n for tails in seen.values() for n in tails.values()]
        novelty = np.log(len(frequencies) / (len(frequencies) + sum(frequencies)))
        for row, kind in enumerate(kinds):
            for direction, (head, tail) in enumerate((kind, kind[::-1])):
                if not schema.allows(name, head, tail):
                    classes[row, direction, column] = -np.inf
                elif tail not in seen.get(head, ()):
                    classes[row, direction, column] = novelty
    of_members = np.where(outcomes.members[:, 1:], classes.reshape(len(kinds), 1, -1), 0)
    return of_members.min(axis=2)
