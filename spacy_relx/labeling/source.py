"""The interface of every source of labels, and how the labels of several are combined."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from spacy.tokens import Doc

from ..corpus.corpus import Corpus
from ..errors import TrainingError
from ..mentions.generator import CandidateGenerator
from .labels import Label, Labels


class LabelSource(ABC):
    """Labels some of a corpus's candidate pairs.

    A subclass has a `name` and defines `labels`. Its other attributes are all that a learner knows
    of it.
    """

    #: What reports and messages call the source.
    name: str
    #: Where sources disagree on a pair, the higher number wins. People's labels have 100.
    trust: float = 90
    #: Whether it finds relations, but says little or nothing of which pairs are unrelated. The
    #: learner then looks for unrelated pairs in the unlabeled text.
    positive_only: bool = False
    #: Whether it picks pairs by the words that link them. Cross-validation then keeps the pairs of
    #: one pattern together, or a model would be scored on what it has memorized.
    grouped_by_pattern: bool = False
    #: The mention types that it needs, which are kept even if the labeled documents lack them.
    mention_types: Collection[str] = ()

    def add_mentions(self, docs: Sequence[Doc], candidates: CandidateGenerator) -> None:  # noqa: B027
        """Make further names into mentions, once the Docs are parsed and before they are paired."""

    @abstractmethod
    def labels(self, corpus: Corpus, known: "Supervision") -> Iterable[Label]:
        """Return labels for any of `corpus.training_rows`. Pairs that get none stay unknown.

        known: what the more trusted sources have said.
        """


#: Sources, each with the labels that it gave.
BySource = Sequence[tuple[LabelSource, Sequence[Label]]]


@dataclass(frozen=True)
class Supervision:
    """Holds what some sources say of one corpus, which is what a learner is fitted with.

    is_dev: for each pair of the corpus, whether it is in a dev Doc.
    by_source: from the most trusted source to the least, before any disagreement is settled.
    """

    is_dev: np.ndarray
    by_source: BySource = ()

    def given_by(self, kind: type[LabelSource]) -> list[Label]:
        """Return the labels from the sources of one class, even those that are overruled."""
        return [
            label for source, own in self.by_source if isinstance(source, kind) for label in own
        ]

    @cached_property
    def resolved(self) -> BySource:
        """Return the labels that are not overruled.

        The first source that says what holds for a pair decides it. A label that denies a relation
        overrules only that relation.
        """
        resolved, decided, denied = [], set[int](), set[object]()
        for source, labels in self.by_source:
            kept = [
                label for label in labels if label.pair not in decided and label.claim not in denied
            ]
            decided.update(label.pair for label in kept if label.probability)
            denied.update(label.claim for label in kept if not label.probability)
            resolved.append((source, kept))
        return resolved

    @cached_property
    def relations(self) -> set[str]:
        """Return the relations that have a label outside the dev Docs, and so can be learned."""
        return {name for counts in self.counts.values() for name in counts if name}

    @cached_property
    def labels(self) -> Labels:
        """Return the resolved labels, without those of relations that cannot be learned."""
        usable = {None, *self.relations}
        return Labels([label for _, own in self.resolved for label in own if label.name in usable])

    @cached_property
    def counts(self) -> dict[str, Counter[str | None]]:
        """Count the training pairs that each source gives each relation, and None."""
        counts: dict[str, Counter[str | None]] = {}
        for source, labels in self.resolved:
            held = (
                (label.pair, label.name)
                for label in labels
                if label.probability and not self.is_dev[label.pair]
            )
            for _, name in dict.fromkeys(held):
                counts.setdefault(source.name, Counter())[name] += 1
        return counts

    def related_by(self, is_chosen: Callable[[LabelSource], bool]) -> list[int]:
        """Return the rows of the pairs that have a learnable relation from the chosen sources."""
        labels = (label for source, own in self.resolved if is_chosen(source) for label in own)
        return sorted({c.pair for c in labels if c.probability and c.name in self.relations})


def collect_labels(
    sources: Iterable[LabelSource], corpus: Corpus, known: Supervision | None = None
) -> Supervision:
    """Ask each source for its labels, the most trusted first. Of equals, the earlier wins.

    known: the labels of sources that have been asked already.
    """
    known = known or Supervision(corpus.is_dev)
    for source in sorted(sources, key=lambda source: -source.trust):
        labels = [_checked(label, source, corpus) for label in source.labels(corpus, known)]
        by_trust = sorted([*known.by_source, (source, labels)], key=lambda each: -each[0].trust)
        known = Supervision(corpus.is_dev, by_trust)
    return known


def _checked(label: Label, source: LabelSource, corpus: Corpus) -> Label:
    """Return the label if it is well formed. NumPy would take a row of -1 for the last pair."""
    if not isinstance(label, Label):
        fault = "It must be a `spacy_relx.Label`."
    elif not (isinstance(label.pair, int | np.integer) and 0 <= label.pair < len(corpus.pairs)):
        fault = f"Its pair must be the row of one of the {len(corpus.pairs):,} candidate pairs."
    elif not (label.name is None or (isinstance(label.name, str) and label.name)):
        fault = "Its name must be a relation's, or None for an unrelated pair."
    elif not (0 <= label.probability <= 1 + 1e-6 and label.weight >= 0):
        fault = "Its probability must be from 0 to 1, and its weight 0 or more."
    else:
        return label
    raise TrainingError(f"The source {source.name!r} gave the label {label!r}. {fault}")
