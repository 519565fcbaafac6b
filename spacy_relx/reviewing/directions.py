"""Telling whether two groups of pairs state a relation the same way round."""

from collections import Counter
from functools import cached_property
from operator import eq

from ..doc.candidates import Pairs
from ..doc.storage import full_name

Counts = Counter[tuple[str, str]]


class Arguments:
    """How often each pair of types, and each pair of names, is head and tail in a group."""

    def __init__(self, headed: Pairs) -> None:
        self._spans = [headed.spans(row) for row in range(len(headed))]
        self.types = Counter((head.label_, tail.label_) for head, tail in self._spans)

    @cached_property
    def names(self) -> Counts:
        return Counter((full_name(head), full_name(tail)) for head, tail in self._spans)

    @property
    def usual_types(self) -> tuple[str, str] | None:
        return self.types.most_common(1)[0][0] if self.types else None

    def runs_against(self, other: "Arguments") -> bool:
        """Whether one group must be flipped to agree with the other.

        The types decide. If they cannot, as in "bought" and "was sold to", shared names do, and
        failing those, a type that is on different sides in the two groups.
        """
        for one, others in ((self.types, other.types), (self.names, other.names)):
            if (is_reversed := reversed_in(one, others)) is not None:
                return is_reversed
        own, theirs = self.usual_types or (), other.usual_types or ()
        return sum(map(eq, own, theirs[::-1])) > sum(map(eq, own, theirs))


def reversed_in(one: Counts, other: Counts) -> bool | None:
    """Whether the heads of one group are mostly the tails of the other; None if that is unclear."""
    same = opposite = either = 0
    for (head, tail), number in one.items():
        if head == tail:
            either += number * other[head, tail]
        else:
            same += number * other[head, tail]
            opposite += number * other[tail, head]
    return None if abs(same - opposite) <= either else opposite > same
