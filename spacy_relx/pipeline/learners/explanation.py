"""Why the learner gave a relation."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from operator import attrgetter

import numpy as np
from spacy.tokens import Span

from ...doc import storage
from ...doc.candidates import Pairs
from ...doc.relation import Relation
from ...errors import InputError
from ...formats.sources import Reader, Source
from ...learn.vectors import Vectors


@dataclass(frozen=True)
class PairExample:
    """A pair in the training corpus. A model keeps where it is, and not what it says.

    id: the document's id, or else its position.
    head, tail: character offsets in the document.
    labels: its relations; none if it is unrelated.
    checksum: of the document's text, to find it again.
    similarity: to the pair that is being explained.
    text: the passage from one argument to the other, once the corpus has been handed over.
    """

    id: str | int | None
    head: tuple[int, int]
    tail: tuple[int, int]
    labels: tuple[str, ...]
    checksum: int
    similarity: float | None = None
    text: str | None = None

    def __str__(self) -> str:
        similarity = None if self.similarity is None else f"{self.similarity:.2f}"
        parts = (similarity, self.id, ", ".join(self.labels) or "unrelated", self.text)
        return "  ".join(str(part) for part in parts if part is not None)


class ExampleMaker:
    """Makes examples, and reads each Doc's id and checksum only once."""

    def __init__(self) -> None:
        self.identify = cache(lambda doc: (storage.get_state(doc, "id"), text_checksum(doc.text)))

    def __call__(self, head: Span, tail: Span, labels: tuple[str, ...] = ()) -> PairExample:
        (id, checksum), offsets = self.identify(head.doc), attrgetter("start_char", "end_char")
        return PairExample(id, offsets(head), offsets(tail), labels, checksum)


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


def text_checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def with_texts(examples: list[PairExample], corpus: Source) -> list[PairExample]:
    """The examples with their text filled in, where the corpus has their document."""
    wanted = {example.checksum for example in examples}
    texts = {
        checksum: text
        for item in Reader().read(corpus)
        if (checksum := text_checksum(text := item.text)) in wanted
    }
    return [
        replace(e, text=texts[e.checksum][min(e.head + e.tail) : max(e.head + e.tail)])
        if e.checksum in texts
        else e
        for e in examples
    ]
