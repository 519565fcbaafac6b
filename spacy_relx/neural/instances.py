"""The input of a relation network: a window of tokens for each pair."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from spacy.tokens import Doc

from ..doc.candidates import Pairs
from ..doc.sentences import sentence_starts
from ..features.batch import PairBatch
from ..features.token_table import Slots, TokenTable

# A window holds those tokens of the pair's sentences that lie at most this far from the start or
# the end of an argument, which bounds the cost of a pair.
CONTEXT = 30


@dataclass(frozen=True)
class Instances:
    """A batch of pairs, grouped into bags, with the positions of their windows.

    A pair is read from its first argument to its second, whichever comes first in the text.

    docs: the Docs to encode. A listener needs the very batch that its `tok2vec` saw.
    bags: (bags,), the number of consecutive pairs in each bag.
    truth: (bags,), each bag's gold outcome, in training.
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
        """Make a batch of these pairs.

        bags: by default, each pair is a bag of its own.
        all_docs: whether to encode also the Docs that have none of the pairs.
        """
        docs = pairs.docs if all_docs else pairs.used_docs()
        return cls(list(docs), pairs, np.ones(len(pairs), int) if bags is None else bags, truth)

    @cached_property
    def batch(self) -> PairBatch:
        return PairBatch(self.pairs, TokenTable(self.pairs, keep_hidden=True))

    @cached_property
    def windows(self) -> Slots:
        """Return the tokens of each pair's window, as positions in `batch`."""
        batch = self.batch
        doc_starts = np.cumsum([0, *map(len, batch.docs)])
        starts = (
            sentence_starts(doc) + first for doc, first in zip(batch.docs, doc_starts, strict=False)
        )
        edges = np.unique(np.concatenate([*starts, doc_starts]))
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
        """Return the number of tokens in each window."""
        return self.windows.count(len(self.pairs))

    @cached_property
    def tokens(self) -> np.ndarray:
        """Return the tokens of all windows, as positions in the concatenated `docs`."""
        doc_starts = dict(
            zip(map(id, self.docs), np.cumsum([0, *map(len, self.docs)]), strict=False)
        )
        offsets = np.array(
            [doc_starts[id(self.pairs.docs[index])] for index in self.pairs.doc_index]
        )
        return self.windows.tokens + (offsets - self.batch.doc_bounds[:, 0])[self.windows.rows]

    @cached_property
    def distances(self) -> np.ndarray:
        """Return each window token's distance from each argument, (window tokens, 2).

        It is negative before the argument, and 0 within it.
        """
        rows, tokens = self.windows.rows, self.windows.tokens[:, None]
        before = np.minimum(tokens - self.batch.starts[rows], 0)
        after = np.maximum(tokens + 1 - self.batch.ends[rows], 0)
        return before + after

    @cached_property
    def arguments(self) -> tuple[np.ndarray, np.ndarray]:
        """Return where the arguments start and end among the window tokens, each (pairs, 2)."""
        size = self.batch.doc_bounds.max() + 1
        keys = self.windows.rows * size + self.windows.tokens  # sorted by pair, then by token
        base = np.arange(len(self.pairs))[:, None] * size
        starts = np.searchsorted(keys, base + self.batch.starts)
        ends = np.searchsorted(keys, base + self.batch.ends)
        return starts, ends

    @cached_property
    def edges(self) -> np.ndarray:
        """Return where each window starts and ends among the window tokens, (pairs, 2)."""
        ends = np.cumsum(self.lengths)
        return np.column_stack([ends - self.lengths, ends])

    @cached_property
    def on_path(self) -> np.ndarray:
        """Return whether each window token lies on its pair's dependency path."""
        size, path = self.batch.doc_bounds.max(), self.batch.on_path
        return np.isin(
            self.windows.rows * size + self.windows.tokens, path.rows * size + path.tokens
        )
