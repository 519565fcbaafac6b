"""The input of a joint network: Docs with their mentions, and in training their gold labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..doc.candidates import Pairs
from ..features.token_table import Slots
from ..learn.bilou import to_tags
from ..learn.label_powerset import LabelPowerset
from .schemes import without_overlaps

#: For each row of some logits, the gold column and a weight, which is 0 where the gold is unknown.
LossTargets = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class JointGold:
    """The gold labels of a batch.

    truth: (pairs,), each pair's outcome.
    weights: (pairs,), how much each pair counts in the loss.
    is_complete: (Docs,), whether all the Doc's mentions are annotated.
    is_settled: (mentions,), whether all the mention's pairs are labeled.
    """

    truth: np.ndarray
    weights: np.ndarray
    is_complete: np.ndarray
    is_settled: np.ndarray


@dataclass(frozen=True)
class JointBatch:
    """A batch of Docs, with their mentions and candidate pairs.

    pairs: each in text order.
    types, outcomes: the mention types and the label sets that the network can predict.
    """

    pairs: Pairs
    types: Sequence[str]
    outcomes: LabelPowerset
    gold: JointGold | None = None

    @property
    def training_gold(self) -> JointGold:
        assert self.gold is not None, "only a training batch has gold labels"
        return self.gold

    @cached_property
    def sizes(self) -> np.ndarray:
        """Return the number of tokens in each Doc."""
        return np.array(list(map(len, self.pairs.docs)), int)

    @cached_property
    def bounds(self) -> np.ndarray:
        """Return each mention's start and end in the concatenated Docs, (mentions, 2)."""
        return self.pairs.bounds + (np.cumsum(self.sizes) - self.sizes)[self.pairs.doc_of, None]

    @cached_property
    def type_ids(self) -> np.ndarray:
        """Return each mention's index in `types`, or -1 if its type is not there."""
        numbers = {name: number for number, name in enumerate(self.types)}
        return np.array([numbers.get(each.label_, -1) for each in self.pairs.mentions], int)

    @cached_property
    def gaps(self) -> np.ndarray:
        """Return the number of tokens between the two mentions of each pair."""
        first, second = self.pairs.ends.T
        return np.maximum(self.bounds[second, 0] - self.bounds[first, 1], 0)

    @cached_property
    def is_flat(self) -> np.ndarray:
        """Return a mask of the mentions that remain when overlaps are removed, as tags need."""
        return without_overlaps(self.bounds)

    def tags(self, labels: np.ndarray) -> np.ndarray:
        """Return each token's BILOU tag, given a label id for each mention. Below 0 omits it."""
        kept = self.is_flat & (labels >= 0)
        return to_tags(self.bounds[kept], labels[kept], self.sizes.sum())

    def token_weights(self, mention_weights: np.ndarray) -> np.ndarray:
        """Return each token's weight in the loss, given that of each mention.

        A token outside all mentions counts only in a Doc whose mentions are all annotated.
        """
        weights = np.repeat(self.training_gold.is_complete, self.sizes).astype(float)
        within = Slots.ranges(*self.bounds[self.is_flat].T)
        weights[within.tokens] = mention_weights[self.is_flat][within.rows]
        return weights
