"""Copies parts of long Docs into short ones, so that a network's work per pair stays bounded."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from ..corpus.running import words_and_spaces
from ..doc.candidates import Pairs
from ..doc.copying import annotation_names

# In tokens. A Doc longer than LONG_DOC is read in stretches, each with a margin on either side.
# The margin holds a pair's window, that window's own context, and any sentence of ordinary length.
LONG_DOC, STRETCH, MARGIN = 1000, 500, 150


class Cutter:
    """Makes Docs out of spans. Unlike `Span.as_doc`, it reads each Doc's annotations only once."""

    def __init__(self) -> None:
        self._table = cache(lambda doc: doc.to_array(annotation_names(doc)))

    def joined(self, parts: Sequence[Span]) -> Doc:
        """Return a new Doc of these spans, one after another, with their annotations."""
        names, tables = annotation_names(parts[0].doc), []
        words, spaces = list[str](), list[bool]()
        for part in parts:
            table = self._table(part.doc)[part.start : part.end].copy()
            if names[-1] == "HEAD":  # an arc that leaves the part is cut
                heads = table[:, -1].astype(np.int64) + np.arange(len(table))
                table[(heads < 0) | (heads >= len(table)), -1] = 0
            else:  # the last column is SENT_START
                table[0, -1] = 1
            tables.append(table)
            own_words, own_spaces = words_and_spaces(part)
            words, spaces = words + own_words, [*spaces, *own_spaces[:-1], True]
        spaces[-1] = False
        columns: Any = np.vstack(tables)
        return Doc(parts[0].doc.vocab, words, spaces).from_array(names, columns)


def in_excerpts(pairs: Pairs) -> Pairs:
    """Return the same pairs, each pair of a long Doc moved into an excerpt around it."""
    is_long = np.array([len(pairs.docs[index]) > LONG_DOC for index in pairs.doc_index], bool)
    if not is_long.any():
        return pairs
    ends = pairs.in_text_order().ends
    bounds, types = pairs.bounds[ends], pairs.types[ends].ravel()
    stretch = is_long * (bounds[:, 0, 0] // STRETCH)
    excerpts, excerpt_of = np.unique(np.c_[pairs.doc_index, stretch], axis=0, return_inverse=True)
    excerpt_of, cutter, docs = excerpt_of.ravel(), Cutter(), []
    for number, (index, first) in enumerate((excerpts * [1, STRETCH]).tolist()):
        doc, rows = pairs.docs[index], excerpt_of == number
        if len(doc) > LONG_DOC:
            start = max(first - MARGIN, 0)
            end = max(first + STRETCH, bounds[rows].max()) + MARGIN
            tensor, doc = doc.tensor[start:end], cutter.joined([doc[start:end]])
            doc.tensor = tensor
            bounds[rows] -= start
        docs.append(doc)
    doc_of, bounds = np.repeat(excerpt_of, 2), bounds.reshape(-1, 2)
    mentions = [
        Span(docs[index], start, end, label)
        for index, (start, end), label in zip(doc_of, bounds, types.tolist(), strict=True)
    ]
    entities, confidences = pairs.entities[ends].ravel(), pairs.confidences[ends].ravel()
    new_ends = np.arange(len(mentions)).reshape(-1, 2)
    moved = Pairs(
        docs, mentions, doc_of, bounds, types, entities, confidences, new_ends, pairs.given
    )
    return moved.swapped(ends[:, 0] != pairs.ends[:, 0])


def shifted(span: Span, doc: Doc, shift: int) -> Span:
    """Return a copy of the span in another Doc, `shift` tokens further on."""
    return Span(doc, span.start + shift, span.end + shift, span.label)
