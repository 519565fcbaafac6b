"""What a network is given: for each pair, a window of tokens."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from spacy.tokens import Doc

from ..doc.candidates import Pairs
from ..doc.sentences import sentence_starts
from ..features.batch import PairBatch
from ..features.token_table import Slots, TokenTable

# A window is the pair's sentences, but at most this many tokens before and after the pair, twice
# as many between, and as many of each argument. So the cost of a pair is bounded.
CONTEXT = 30


@dataclass(frozen=True)
class Instances:
    """A pair is read from its first argument to its second, whichever comes first in the text.

    docs: all that the pairs refer to. A listener needs the very batch that its encoder saw.
    bags: how many consecutive pairs each bag has.
    truth: in training, each bag's outcome.
    """

    docs: list[Doc]
    pairs: Pairs
    bags: np.ndarray
    truth: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        pairs: Pairs,
        bags: np.ndarray | None = None,
        truth: np.ndarray | None = None,
        all_docs: bool = False,
    ) -> "Instances":
        """By default each pair is a bag of its own, and only the Docs that have one are read."""
        docs = pairs.docs if all_docs else [pairs.docs[i] for i in np.unique(pairs.doc_index)]
        return cls(list(docs), pairs, np.ones(len(pairs), int) if bags is None else bags, truth)

    @cached_property
    def batch(self) -> PairBatch:
        return PairBatch(self.pairs, TokenTable(self.pairs, keep_hidden=True))

    @cached_property
    def windows(self) -> Slots:
        """Positions in `batch`."""
        batch = self.batch
        firsts = np.cumsum([0, *map(len, batch.docs)])
        starts = (
            sentence_starts(doc) + first for doc, first in zip(batch.docs, firsts, strict=False)
        )
        edges = np.unique(np.concatenate([*starts, firsts]))
        start, end = batch.starts.min(axis=1), batch.ends.max(axis=1)
        start = np.maximum(edges[np.searchsorted(edges, start, "right") - 1], start - CONTEXT)
        end = np.minimum(edges[np.searchsorted(edges, end)], end + CONTEXT)
        # Around each edge of an argument, in text order, with no token twice.
        anchors = np.sort(np.hstack([batch.starts, batch.ends]), axis=1)
        ends = np.minimum(anchors + CONTEXT, end[:, None])
        begins = np.maximum(anchors - CONTEXT, np.column_stack([start, ends[:, :-1]]))
        parts = Slots.ranges(begins.ravel(), ends.ravel())
        return Slots(parts.rows // 4, parts.tokens)

    @cached_property
    def lengths(self) -> np.ndarray:
        return self.windows.count(len(self.pairs))

    @cached_property
    def tokens(self) -> np.ndarray:
        """The windows' tokens, as positions in `docs` laid end to end."""
        firsts = dict(zip(map(id, self.docs), np.cumsum([0, *map(len, self.docs)]), strict=False))
        own = np.array([firsts[id(self.pairs.docs[index])] for index in self.pairs.doc_index])
        return self.windows.tokens + (own - self.batch.doc_bounds[:, 0])[self.windows.rows]

    @cached_property
    def distances(self) -> np.ndarray:
        """(window tokens, 2): from each argument; negative before it, and 0 within."""
        rows, tokens = self.windows.rows, self.windows.tokens[:, None]
        return np.minimum(tokens - self.batch.starts[rows], 0) + np.maximum(
            tokens + 1 - self.batch.ends[rows], 0
        )

    @cached_property
    def arguments(self) -> tuple[np.ndarray, np.ndarray]:
        """(pairs, 2) each: where the arguments start and end among the windows' tokens."""
        size = self.batch.doc_bounds.max() + 1
        keys, base = (
            self.windows.rows * size + self.windows.tokens,
            np.arange(len(self.pairs)) * size,
        )
        starts, ends = (
            np.searchsorted(keys, base[:, None] + each)
            for each in (self.batch.starts, self.batch.ends)
        )
        return starts, ends

    @cached_property
    def edges(self) -> np.ndarray:
        """(pairs, 2): where each window starts and ends."""
        ends = np.cumsum(self.lengths)
        return np.column_stack([ends - self.lengths, ends])

    @cached_property
    def on_path(self) -> np.ndarray:
        """For each window token, whether the dependency path passes through it."""
        size, path = self.batch.doc_bounds.max(), self.batch.on_path
        return np.isin(
            self.windows.rows * size + self.windows.tokens, path.rows * size + path.tokens
        )
