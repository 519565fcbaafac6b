"""What a joint network is given: Docs with their mentions, and in training the answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..doc.candidates import Pairs
from ..features.token_table import Slots
from ..learn.label_powerset import LabelPowerset
from .schemes import to_tags, without_overlaps

#: The right column for each row of some logits, and its weight, which is 0 where it is unknown.
Wanted = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Answers:
    """truth, weights: each pair's outcome, and how much it counts.

    is_complete: for each Doc, whether all its mentions are marked.
    is_settled: for each mention, whether all its pairs are labeled.
    """

    truth: np.ndarray
    weights: np.ndarray
    is_complete: np.ndarray
    is_settled: np.ndarray


@dataclass(frozen=True)
class Marked:
    """pairs: in text order. types, outcomes: all that the network can tell."""

    pairs: Pairs
    types: Sequence[str]
    outcomes: LabelPowerset
    answers: Answers | None = None

    @property
    def known(self) -> Answers:
        assert self.answers is not None, "only training has them"
        return self.answers

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.array(list(map(len, self.pairs.docs)), int)

    @cached_property
    def bounds(self) -> np.ndarray:
        """Of the mentions, in the Docs laid end to end."""
        return self.pairs.bounds + (np.cumsum(self.sizes) - self.sizes)[self.pairs.doc_of, None]

    @cached_property
    def kinds(self) -> np.ndarray:
        """Each mention's position in `types`, or -1."""
        numbers = {name: number for number, name in enumerate(self.types)}
        return np.array([numbers.get(each.label_, -1) for each in self.pairs.mentions], int)

    @cached_property
    def gaps(self) -> np.ndarray:
        """The number of tokens between each pair."""
        first, second = self.pairs.ends.T
        return np.maximum(self.bounds[second, 0] - self.bounds[first, 1], 0)

    @cached_property
    def is_flat(self) -> np.ndarray:
        """For each mention, whether tags can hold it."""
        return without_overlaps(self.bounds)

    def tags(self, kinds: np.ndarray) -> np.ndarray:
        """From a kind for each mention. One below 0 leaves the mention out."""
        kept = self.is_flat & (kinds >= 0)
        return to_tags(self.bounds[kept], kinds[kept], self.sizes.sum())

    def token_weights(self, of_mentions: np.ndarray) -> np.ndarray:
        """A token in no mention counts only where all mentions are marked."""
        weights = np.repeat(self.known.is_complete, self.sizes).astype(float)
        within = Slots.ranges(*self.bounds[self.is_flat].T)
        weights[within.tokens] = of_mentions[self.is_flat][within.rows]
        return weights
