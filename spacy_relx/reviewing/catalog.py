"""All the pairs of a review as arrays, for one state of its mentions."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from ..doc.candidates import Candidates, Pairs
from ..doc.schema import Schema
from ..features.extractor import are_parsed
from ..features.reading import Syntax, distance_penalty
from ..training.active_learning import chances_of
from .places import Claim, Place, bounds_of
from .texts import Texts


class Catalog:
    """For each pair, in text order:

    distances: its `distance_penalty`. chances: of being related, going by that.
    head_first: whether syntax makes the first mention the head.
    is_listed: whether it is in the corpus, and is not the same as an earlier one.
    """

    def __init__(
        self,
        texts: Texts,
        found: Sequence[Candidates],
        syntax: Syntax,
        earlier: "Catalog | None" = None,
    ) -> None:
        self.texts, self.found = texts, found
        self.is_parsed: bool = earlier.is_parsed if earlier else are_parsed(texts.docs)
        as_given = Pairs.from_candidates(texts.docs, found)
        self.pairs = pairs = as_given.in_text_order()
        self.doc_index = pairs.doc_index
        self._edges = np.searchsorted(self.doc_index, np.arange(len(found) + 1))
        self._offsets = np.array(list(map(bounds_of, pairs.mentions)), int).reshape(-1, 2)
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
        self._looked_up: dict[Place, int | None] = {}
        self.is_listed = self.doc_index < texts.n_current
        for _, *copies in texts.indices.values():
            for row in chain.from_iterable(map(self.rows_of, copies)):
                self.is_listed[row] &= self.row(self.place(row)) == row

    def __len__(self) -> int:
        return len(self.pairs)

    def rows_of(self, index: int) -> range:
        """Those of one Doc."""
        return range(*self._edges[index : index + 2])

    def allows(self, schema: Schema, label: str, row: int, forward: bool) -> bool:
        """Whether the pair's types may have this relation, this way round."""
        first, second = self.pairs.spans(row)
        head, tail = (first, second) if forward else (second, first)
        return (not schema or label in schema) and schema.allows(label, head.label_, tail.label_)

    def admits(self, schema: Schema, claim: Claim) -> bool:
        """Whether a claim is about a candidate, and the schema allows it."""
        place, label, forward = claim
        row = self.row(place)
        return row is not None and (label is None or self.allows(schema, label, row, forward))

    def place(self, row: int) -> Place:
        first, second = map(tuple, self._offsets[self.pairs.ends[row]].tolist())
        return Place(self.texts.digests[self.doc_index[row]], first, second)

    def row(self, place: Place) -> int | None:
        """None if it is not a candidate."""
        if place not in self._looked_up:
            self._looked_up[place] = next(self.rows(place), None)
        return self._looked_up[place]

    def rows(self, place: Place) -> Iterator[int]:
        """One for each copy of its text."""
        for rows in map(self.rows_of, self.texts.indices.get(place.digest, ())):
            offsets = self._offsets[self.pairs.ends[rows.start : rows.stop]]
            yield from (
                rows[i] for i in np.flatnonzero((offsets == place.mentions).all(axis=(1, 2)))
            )
