"""Why the learner gave a relation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..errors import InputError
from ..learn.vectors import Vectors
from .examples import PairExample


@dataclass(frozen=True)
class FeatureEffect:
    """effect: how much the feature adds to the relation's log-odds; negative if it detracts."""

    group: str
    name: str
    effect: float


@dataclass(frozen=True)
class Explanation:
    """The nearest labeled examples, and the pair's features that counted most, strongest first."""

    examples: list[PairExample]
    features: list[FeatureEffect]

    def __str__(self) -> str:
        examples = [f"  {example}" for example in self.examples]
        features = [f"  {feature.effect:+.2f}  {feature.name}" for feature in self.features]
        return "\n".join(["Nearest examples:", *examples, "Features:", *features])


def find_pair(relation: Relation) -> tuple[Pairs, bool]:
    """The relation's candidate pair in text order, and whether its head comes first."""
    pairs = Pairs.of([relation.head.doc]).in_text_order()
    wanted = np.array([[span.start, span.end] for span in (relation.head, relation.tail)])
    for forward, bounds in ((True, wanted), (False, wanted[::-1])):
        if (matches := (pairs.bounds[pairs.ends] == bounds).all(axis=(1, 2))).any():
            return pairs[matches], forward
    raise InputError(f"{relation!r} is not one of its Doc's candidate pairs.")


def nearest_examples(
    similarities: np.ndarray, examples: Sequence[PairExample | None]
) -> list[PairExample]:
    """similarities: (the readings of one pair, examples)."""
    similarities = similarities.max(axis=0)
    nearest: dict[PairExample, float] = {}
    for landmark in np.argsort(-similarities, kind="stable").tolist():
        if (example := examples[landmark]) is not None:
            nearest.setdefault(example, round(float(similarities[landmark]), 4))
    return [replace(example, similarity=value) for example, value in nearest.items()]


def feature_effects(
    log_odds: Callable[[Vectors], np.ndarray],
    features: Sequence[tuple[str, str, np.ndarray]],
    vectors: Vectors,
) -> list[FeatureEffect]:
    """What one class's log-odds lose as each feature's columns are taken away in turn."""
    everything = np.arange(vectors.n_columns)
    variants = [vectors.without(np.isin(everything, columns)) for *_, columns in features]
    odds = log_odds(Vectors.concatenate([vectors, *variants]))
    effects = [
        FeatureEffect(group, name, round(float(odds[0] - without), 4))
        for (group, name, _), without in zip(features, odds[1:], strict=True)
    ]
    return sorted(
        (each for each in effects if each.effect), key=lambda feature: -abs(feature.effect)
    )
