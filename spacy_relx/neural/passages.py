"""Cutting a labeled corpus into short Docs, since a network learns from a few at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc

from ..corpus.corpus import Corpus
from ..doc import storage
from ..doc.relation import Relation
from ..doc.retokenizing import set_group
from ..doc.sentences import sentence_starts, sentences_around
from ..features.token_table import Slots
from ..labeling.label_matrix import LabelMatrix
from ..labeling.labels import NO_BAG
from ..learn.label_powerset import UNRELATED, ClassColumns
from ..learn.negatives import MINED_PER_POSITIVE, are_too_few
from ..learn.vectors import sample
from .excerpts import Cutter, shifted

MAX_BAG = 20
SAMPLED = f"mentions beyond {MAX_BAG} of one pair of names"


def with_assumed_negatives(matrix: LabelMatrix, random: np.random.Generator) -> LabelMatrix:
    """Label a sample of the unknown pairs as unrelated, if too few pairs are.

    A network that has seen only relations finds them everywhere.
    """
    is_known = (matrix.weights > 0) & ~matrix.is_dev
    n_unrelated = int(matrix.yes[is_known, UNRELATED].sum())
    n_related = int(is_known.sum()) - n_unrelated
    if not are_too_few(n_unrelated, n_related, int(matrix.is_positive_only.sum())):
        return matrix
    unknown = np.flatnonzero((matrix.weights == 0) & ~matrix.is_dev)
    assumed = sample(unknown, MINED_PER_POSITIVE * n_related, random)
    yes, weights = matrix.yes.copy(), matrix.weights.copy()
    yes[assumed, UNRELATED], weights[assumed] = True, matrix.weights[is_known].mean()
    return replace(matrix, yes=yes, weights=weights)


class Passages:
    """Makes a short Doc, a passage, of each stretch of a corpus that has labels.

    A passage keeps its parse, has its mentions as given, and is partial unless it was annotated.
    """

    def __init__(self, corpus: Corpus, matrix: LabelMatrix) -> None:
        self._corpus, self._matrix, self._pairs = corpus, matrix, matrix.pairs
        self._starts = cache(sentence_starts)
        self._cutter = Cutter()

    def all(self, in_bags: bool, random: np.random.Generator) -> Iterator[tuple[Doc, bool]]:
        """Yield each passage, and whether it is dev data.

        in_bags: whether the mentions of a known fact make one passage together.
        """
        matrix, corpus = self._matrix, self._corpus
        alone, bags = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
        known = np.flatnonzero(matrix.weights)
        for row, index in zip(known.tolist(), self._pairs.doc_index[known], strict=True):
            is_bagged = in_bags and matrix.bags[row] != NO_BAG
            (bags[matrix.bags[row] // 2] if is_bagged else alone[index]).append(row)
        n_annotated = corpus.n_annotated
        for index in sorted({*alone, *range(n_annotated)}):
            is_whole = index < n_annotated and not storage.get_state(corpus.docs[index], "partial")
            for passage in self._of_doc(index, np.array(alone[index], int), is_whole):
                yield passage, corpus.n_labeled <= index < n_annotated
        for rows in bags.values():
            corpus.skipped[SAMPLED] += max(len(rows) - MAX_BAG, 0)
            yield self._of_bag(sample(np.array(rows), MAX_BAG, random)), False

    def _of_doc(self, index: int, rows: np.ndarray, is_whole: bool) -> Iterator[Doc]:
        """Yield a Doc's sentences, joined where a labeled pair or a mention runs over several.

        rows: its labeled pairs.
        is_whole: whether all of it was annotated, so that a sentence with no pair is kept too.
        """
        pairs = self._pairs
        doc, own = pairs.docs[index], slice(*np.searchsorted(pairs.doc_of, [index, index + 1]))
        mentions, bounds = pairs.mentions[own], pairs.bounds[own]
        extents = pairs.bounds[pairs.ends[rows]]
        starts, ends = (
            np.r_[bounds[:, 0], extents[:, 0, 0]],
            np.r_[bounds[:, 1], extents[:, :, 1].max(axis=1)],
        )
        cuts = np.setdiff1d([*self._starts(doc), len(doc)], Slots.ranges(starts + 1, ends).tokens)
        is_listed = bool(storage.get_state(doc, "pairs"))
        # Where the pipeline found the mentions, they are all there, however few pairs are labeled.
        has_all = storage.GIVEN_MENTIONS not in doc.spans or not (
            is_listed or storage.get_state(doc, "partial")
        )
        labeled = defaultdict[int, list[int]](list)
        for row, number in zip(rows, np.searchsorted(cuts, extents[:, 0, 0], "right"), strict=True):
            labeled[number].append(row)
        for number, (start, end) in enumerate(pairwise(cuts.tolist()), 1):
            inside = np.array(labeled[number], int)
            if len(inside) or (is_whole and not is_listed):
                passage = self._cutter.joined([doc[start:end]])
                within = mentions[slice(*np.searchsorted(bounds[:, 0], [start, end]))]
                set_group(
                    passage, storage.GIVEN_MENTIONS, [shifted(m, passage, -start) for m in within]
                )
                self._label(passage, inside, [-start] * len(inside), is_listed)
                storage.set_state(passage, "partial", not is_whole)
                storage.set_state(passage, "all_mentions", has_all)
                yield passage

    def _of_bag(self, rows: np.ndarray) -> Doc:
        """Join the sentences of a bag, and list its pairs with the names in their usual order."""
        parts = []
        for first, second in map(self._pairs.spans, rows):
            both = first.doc[first.start : max(first.end, second.end)]
            parts.append(sentences_around(both, self._starts(first.doc)))
        passage, offsets = self._cutter.joined(parts), np.cumsum([0, *map(len, parts)]).tolist()
        order = self._matrix.bags[rows] % 2
        shifts = [offset - part.start for offset, part in zip(offsets, parts, strict=False)]
        self._label(passage, rows, shifts, True, order != np.bincount(order).argmax())
        set_group(
            passage,
            storage.GIVEN_MENTIONS,
            [m for pair in storage.get_pairs(passage) or () for m in pair],
        )
        storage.set_state(passage, "partial", True)
        storage.set_state(passage, "bag", True)
        return passage

    def _label(
        self,
        passage: Doc,
        rows: np.ndarray,
        shifts: Sequence[int],
        is_listed: bool,
        turned: np.ndarray | bool = False,
    ) -> None:
        """Put the labels of these pairs on a passage.

        shifts: for each pair, what to add to a token's position in its Doc.
        is_listed: whether the passage is limited to these pairs.
        turned: for each pair, whether to list its later mention first.
        """
        matrix, relations, listed = self._matrix, [], []
        columns = ClassColumns(matrix.names)
        for row, shift, is_turned in zip(
            rows, shifts, np.broadcast_to(turned, len(rows)), strict=True
        ):
            pair = [shifted(span, passage, shift) for span in self._pairs.spans(row)]
            listed.append(pair[::-1] if is_turned else pair)
            for column in np.flatnonzero(matrix.yes[row]).tolist():
                label, forward = columns.label(column) if column else (None, True)
                head, tail = pair if forward else pair[::-1]
                relations.append(Relation(head, tail, label, weight=float(matrix.weights[row])))
        storage.set_relations(passage, relations)
        if is_listed:
            storage.set_pairs(passage, listed)
