"""Gives each pair a prior from its argument types and their distance, before any words count."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..doc.candidates import Pairs
from ..doc.schema import Schema
from ..learn.label_powerset import UNRELATED, ClassColumns, LabelPowerset
from .pair_syntax import distance_penalty
from .token_table import TokenTable


@dataclass(frozen=True)
class Prior:
    """The prior that a set of labels gives.

    types: for each label, how often it was seen with each head type and tail type.
    usual_remoteness: the median `distance_penalty` of the labeled relations. A pair at that
        distance is neither favoured nor penalised.
    seen_types_only: whether types that a label was not seen with are forbidden, not just unlikely.
    """

    types: dict[str, dict[str, dict[str, int]]]
    usual_remoteness: float
    is_parsed: bool
    seen_types_only: bool

    @classmethod
    def fit(
        cls,
        pairs: Pairs,
        classes: np.ndarray,
        names: Sequence[str],
        distances: np.ndarray,
        is_parsed: bool,
        seen_types_only: bool,
    ) -> "Prior":
        """Count the argument types of labeled pairs, which are in text order.

        classes: boolean (pairs, classes).
        distances: each pair's `distance_penalty`.
        """
        type_pairs, index = pairs.type_pairs()
        types: dict[str, dict[str, dict[str, int]]] = {name: {} for name in names}
        columns = ClassColumns(names)
        for pair, column in np.argwhere(classes).tolist():
            if column == UNRELATED:
                continue
            label, forward = columns.label(column)
            head, tail = type_pairs[index[pair]][:: 1 if forward else -1]
            tails = types[label].setdefault(head, {})
            tails[tail] = tails.get(tail, 0) + 1
        usual = float(np.median(distances[classes[:, 1:].any(axis=1)]))
        return cls(types, usual, is_parsed, seen_types_only)

    def __call__(
        self,
        pairs: Pairs,
        outcomes: LabelPowerset,
        schema: Schema,
        distances: np.ndarray | None = None,
        table: TokenTable | None = None,
    ) -> np.ndarray:
        """Return the log prior, (pairs, outcomes). Distance does not count against a given pair."""
        type_pairs, index = pairs.type_pairs()
        of_classes = np.array([self._of_types(*each, schema) for each in type_pairs], np.float32)
        logs = np.where(outcomes.members[:, 1:], of_classes[:, None], 0).min(axis=2)[index]
        found = ~pairs.given
        apart = (
            distance_penalty(pairs[found], self.is_parsed, table)
            if distances is None
            else distances[found]
        )
        logs[found, UNRELATED] = apart - self.usual_remoteness
        return logs

    def has_seen(self, one: str, other: str) -> bool:
        """Return whether a labeled relation held between these types, either way round."""
        return any(
            other in seen.get(one, ()) or one in seen.get(other, ()) for seen in self.types.values()
        )

    def _of_types(self, first: str, second: str, schema: Schema) -> list[float]:
        """Return the log prior that two types give each label, forwards and then backwards.

        It is 0 if the label was seen with them, and -inf if the schema forbids them. Types that
        were merely not seen cost the chance of a new combination (Witten and Bell, 1991): little
        after a few varied labels, and much after many that all agree.
        """
        logs = []
        for head, tail in ((first, second), (second, first)):
            for name, seen in self.types.items():
                if not schema.allows(name, head, tail):
                    logs.append(-np.inf)
                elif tail in seen.get(head, ()):
                    logs.append(0.0)
                elif self.seen_types_only:
                    logs.append(0.0 if schema.lists(name) else -np.inf)
                else:
                    counts = [count for tails in seen.values() for count in tails.values()]
                    logs.append(math.log(len(counts) / (len(counts) + sum(counts))))
        return logs
