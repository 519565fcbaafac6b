"""Warns of signs that a model has not learned what its user meant."""

from collections import Counter
from collections.abc import Callable, Iterable

from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..errors import warn
from ..learn.training_pairs import UNKNOWN, TrainingPairs

COLLAPSE_SHARE = 0.95
MIN_SAMPLE, MAX_SAMPLE = 50, 500


def warn_of_no_negatives(name: str, data: TrainingPairs) -> None:
    """Warn if the data has neither an unrelated pair nor unlabeled ones to find some among."""
    if not data.is_unrelated.any() and not (data.truth == UNKNOWN).any():
        warn(
            f"{name} saw no unrelated pair, so it gives a relation to every pair whose "
            "types fit. Label some unrelated pairs, or add unlabeled text."
        )


def warn_of_collapse(
    name: str, predict: Callable[[Pairs], Iterable[tuple[int, Relation]]], unlabeled: Pairs
) -> None:
    """Warn if a component gives a sample of the unlabeled pairs no relation, or all the same."""
    sample = unlabeled[:: len(unlabeled) // MAX_SAMPLE + 1]
    if len(sample) < MIN_SAMPLE:
        return
    counts = Counter(relation.label for _, relation in predict(sample))
    if not counts:
        warn(f"{name} finds no relation in a sample of {len(sample)} unlabeled pairs.")
    elif (top := counts.most_common(1)[0])[1] >= COLLAPSE_SHARE * len(sample):
        warn(
            f"{name} gives nearly every unlabeled pair the label {top[0]!r}. "
            "Label some unrelated pairs, and more examples of the other relations."
        )
