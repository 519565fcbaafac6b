"""What a pair's argument types and their distance say of it, before any wording."""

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
    """types: for each label, how often it was seen with each head type and tail type.

    usual_remoteness: that of the labeled relations, which counts neither for a pair nor against.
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
        """Count the types of labeled pairs in text order, given their (pairs, classes)."""
        kinds, kind = pairs.type_pairs()
        types: dict[str, dict[str, dict[str, int]]] = {name: {} for name in names}
        columns = ClassColumns(names)
        for pair, column in np.argwhere(classes).tolist():
            if column == UNRELATED:
                continue
            label, forward = columns.label(column)
            head, tail = kinds[kind[pair]][:: 1 if forward else -1]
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
        """The log prior, (pairs, outcomes). Distance does not count against a given pair."""
        kinds, kind = pairs.type_pairs()
        of_classes = np.array([self._of_types(*each, schema) for each in kinds], np.float32)
        logs = np.where(outcomes.members[:, 1:], of_classes[:, None], 0).min(axis=2)[kind]
        found = ~pairs.given
        apart = (
            distance_penalty(pairs[found], self.is_parsed, table)
            if distances is None
            else distances[found]
        )
        logs[found, UNRELATED] = apart - self.usual_remoteness
        return logs

    def has_seen(self, one: str, other: str) -> bool:
        """Whether a labeled relation held between these types, either way round."""
        return any(
            other in seen.get(one, ()) or one in seen.get(other, ()) for seen in self.types.values()
        )

    def _of_types(self, first: str, second: str, schema: Schema) -> list[float]:
        """For each label forwards, then backwards: 0 if seen so, and -inf if the schema forbids it.

        Types that were merely not seen cost the chance of a new kind turning up (Witten and Bell,
        1991): little after a few varied labels, and much after many that all agree.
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
