"""Lists all candidate pairs of a review as arrays, for one state of its mentions."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from ..doc.candidates import Candidates, Pairs
from ..doc.char_ranges import char_range
from ..doc.schema import Schema
from ..features.extractor import are_parsed
from ..features.pair_syntax import SyntaxFilter, distance_penalty
from ..training.active_learning import chances_of
from .pair_ids import PairClaim, PairId
from .texts import Texts


class Catalog:
    """Holds the candidate pairs in text order, and translates between their rows and ids.

    found: the candidates of each Doc, with the user's fixes applied.
    n_read: how many of the Docs had been read.
    earlier: the previous catalog. What it computed for unchanged Docs is reused.

    These arrays have an item for each pair:

    distances: its `distance_penalty`.
    chances: the prior probability that it is related, going by that distance.
    head_first: whether the syntax makes its first mention the head.
    is_listed: whether it is in the current corpus, and does not repeat an earlier pair.
    """

    def __init__(
        self,
        texts: Texts,
        found: Sequence[Candidates],
        syntax: SyntaxFilter,
        n_read: int,
        earlier: "Catalog | None" = None,
    ) -> None:
        self.texts, self.found, self.n_read = texts, found, n_read
        self.is_parsed: bool = earlier.is_parsed if earlier else are_parsed(texts.docs)
        as_given = Pairs.from_candidates(texts.docs, found)
        self.pairs = pairs = as_given.in_text_order()
        self.doc_index = pairs.doc_index
        self._edges = np.searchsorted(self.doc_index, np.arange(len(found) + 1))
        self._offsets = np.array(list(map(char_range, pairs.mentions)), int).reshape(-1, 2)
        self.distances, self.head_first = np.empty(len(pairs)), np.empty(len(pairs), bool)
        is_new = np.ones(len(pairs), bool)
        if earlier:
            is_same = np.array([a is b for a, b in zip(found, earlier.found, strict=True)])
            is_new, kept = ~is_same[self.doc_index], is_same[earlier.doc_index]
            self.distances[~is_new] = earlier.distances[kept]
            self.head_first[~is_new] = earlier.head_first[kept]
        self.distances[is_new] = distance_penalty(pairs[is_new], self.is_parsed)
        ends = syntax.oriented(as_given[is_new], self.is_parsed).ends
        self.head_first[is_new] = ends[:, 0] < ends[:, 1]
        self.chances = chances_of(pairs, self.distances)
        self._looked_up: dict[PairId, int | None] = {}
        self.is_listed = self.doc_index < texts.n_current
        for _, *copies in texts.indices.values():
            for row in chain.from_iterable(map(self.rows_of, copies)):
                self.is_listed[row] &= self.row(self.pair_id(row)) == row

    def __len__(self) -> int:
        return len(self.pairs)

    def __contains__(self, pair_id: PairId) -> bool:
        return self.row(pair_id) is not None

    def rows_of(self, index: int) -> range:
        """Return the rows of the Doc with this index."""
        return range(*self._edges[index : index + 2])

    @cached_property
    def is_learnable(self) -> np.ndarray:
        """Return whether each pair is listed, and is one that `train` would learn from.

        For a judge, entities are paired across sentences too.
        """
        if not self.texts.candidates.is_document_level:
            return self.is_listed
        first, second = self.sentences.T
        return self.is_listed & (first == second)

    @cached_property
    def sentences(self) -> np.ndarray:
        """Return a number for the sentence of each pair's two mentions: (pairs, 2)."""
        pairs, starts = self.pairs, self.texts.starts
        places = zip(pairs.doc_of.tolist(), pairs.bounds[:, 0].tolist(), strict=True)
        numbers = [(index << 32) + starts[index].searchsorted(at, "right") for index, at in places]
        return np.array(numbers, np.int64)[pairs.ends]

    def allows(self, schema: Schema, label: str, row: int, forward: bool) -> bool:
        """Return whether the schema allows this relation for a pair's types, in this direction."""
        first, second = self.pairs.spans(row)
        head, tail = (first, second) if forward else (second, first)
        return (not schema or label in schema) and schema.allows(label, head.label_, tail.label_)

    def admits(self, schema: Schema, claim: PairClaim) -> bool:
        """Return whether a claim is about a candidate pair, and the schema allows it."""
        pair_id, label, forward = claim
        row = self.row(pair_id)
        return row is not None and (label is None or self.allows(schema, label, row, forward))

    def pair_id(self, row: int) -> PairId:
        """Return the id of the pair in this row."""
        first, second = map(tuple, self._offsets[self.pairs.ends[row]].tolist())
        return PairId(self.texts.digests[self.doc_index[row]], first, second)

    def row(self, pair_id: PairId) -> int | None:
        """Return the first row that has this id, or None if the pair is not a candidate."""
        if pair_id not in self._looked_up:
            self._looked_up[pair_id] = next(self.rows(pair_id), None)
        return self._looked_up[pair_id]

    def rows(self, pair_id: PairId) -> Iterator[int]:
        """Yield the pair's row in each copy of its text."""
        for rows in map(self.rows_of, self.texts.indices.get(pair_id.digest, ())):
            offsets = self._offsets[self.pairs.ends[rows.start : rows.stop]]
            is_match = (offsets == pair_id.mentions).all(axis=(1, 2))
            yield from (rows[i] for i in np.flatnonzero(is_match))

    def find_rows(self, subjects: Iterable[str]) -> list[int]:
        """Return the rows of these stored pair ids, leaving out pairs that are not candidates."""
        rows = (self.row(PairId.parse(subject)) for subject in subjects)
        return [row for row in rows if row is not None]
