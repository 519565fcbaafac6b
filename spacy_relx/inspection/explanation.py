"""Explains why a learner gave a relation, by its nearest examples and by its features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..errors import InputError
from ..features.prediction import Predictor
from ..learn.label_powerset import ClassColumns, LabelPowerset
from ..learn.training_pairs import UNKNOWN
from ..learn.vectors import Vectors
from .examples import ExampleMaker, PairExample


@dataclass(frozen=True)
class FeatureEffect:
    """What one feature did for a relation.

    effect: how much the feature adds to the relation's log-odds; negative if it detracts.
    """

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


def explain_relation(
    relation: Relation,
    predictor: Predictor,
    labels: Sequence[str],
    examples: Sequence[PairExample | None],
) -> Explanation:
    """Rank all of a model's examples, and all of a pair's features, for one relation.

    examples: the model's `kept_examples`.
    """
    (pair, forward), model, space = _find_pair(relation), predictor.model, predictor.space
    vectors, column = predictor.vectors(pair), ClassColumns(labels).column(relation.label, forward)
    log_odds = partial(model.log_odds, log_prior=predictor.log_prior(pair), column=column)
    directed = pair.swapped(predictor.both_ways and not forward)
    features = space.describe(predictor.extractor_for(space, pair), directed)
    return Explanation(
        _nearest_examples(model.similarities(vectors), examples),
        _feature_effects(log_odds, features, vectors),
    )


def kept_examples(
    pairs: Pairs,
    truth: np.ndarray,
    kept_pairs: np.ndarray,
    outcomes: LabelPowerset,
    labels: Sequence[str],
) -> list[PairExample | None]:
    """Return, for each row that a model keeps, the labeled pair that it is, or None."""
    make, columns = ExampleMaker(), ClassColumns(labels)

    def example(row: int) -> PairExample:
        found = [columns.label(int(each)) for each in np.flatnonzero(outcomes.reported[truth[row]])]
        head, tail = pairs.spans(row)[:: -1 if found and not found[0][1] else 1]
        return make(head, tail, tuple(label for label, _ in found))

    return [None if UNKNOWN in (row, truth[row]) else example(row) for row in kept_pairs.tolist()]


def _find_pair(relation: Relation) -> tuple[Pairs, bool]:
    """Return the relation's candidate pair in text order, and whether its head comes first."""
    pairs = Pairs.of([relation.head.doc]).in_text_order()
    wanted = np.array([[span.start, span.end] for span in (relation.head, relation.tail)])
    for forward, bounds in ((True, wanted), (False, wanted[::-1])):
        if (matches := (pairs.bounds[pairs.ends] == bounds).all(axis=(1, 2))).any():
            return pairs[matches], forward
    raise InputError(f"{relation!r} is not one of its Doc's candidate pairs.")


def _nearest_examples(
    similarities: np.ndarray, examples: Sequence[PairExample | None]
) -> list[PairExample]:
    """Rank the examples, the nearest first.

    similarities: (the rows of one pair, examples).
    """
    similarities = similarities.max(axis=0)
    nearest: dict[PairExample, float] = {}
    for landmark in np.argsort(-similarities, kind="stable").tolist():
        if (example := examples[landmark]) is not None:
            nearest.setdefault(example, round(float(similarities[landmark]), 4))
    return [replace(example, similarity=value) for example, value in nearest.items()]


def _feature_effects(
    log_odds: Callable[[Vectors], np.ndarray],
    features: Sequence[tuple[str, str, np.ndarray]],
    vectors: Vectors,
) -> list[FeatureEffect]:
    """Measure what one class's log-odds lose as each feature's columns are taken away in turn."""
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
