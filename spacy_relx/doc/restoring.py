"""Moving the annotations of a cleaned Doc back onto the original text."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from spacy.attrs import IDX, LENGTH, SPACY
from spacy.tokens import Doc

from .copying import annotation_names, copy_spans, tokens_over
from .hidden import BLOCK_BREAK, BLOCK_BREAK_ID, HIDDEN, HIDDEN_ID

_INSIDE, _OUTSIDE = 1, 2  # values of ENT_IOB


@dataclass(frozen=True)
class Alignment:
    """Records where each token of a cleaned Doc stands in the original.

    bounds: (n, 2), each token's characters in the original. An added full stop has none.
    offsets: (n,), each token's offset in the cleaned Doc, before any retokenizing.
    block_starts: the offsets in the original at which a block begins.
    """

    original: Doc
    bounds: np.ndarray
    offsets: np.ndarray
    block_starts: np.ndarray

    def restore(self, doc: Doc) -> Doc:
        """Return the original text with the annotations that the cleaned Doc has received."""
        starts, lengths = doc.to_array([IDX, LENGTH]).astype(np.int64).T
        starts, ends = self._in_original(starts, starts + lengths)
        real = np.flatnonzero(starts < ends)
        restored = _retokenized(self.original, starts[real], ends[real])
        offsets = restored.to_array(IDX).astype(np.int64)
        # An added full stop has the place of the token before it.
        places = np.searchsorted(offsets, np.where(starts < ends, starts, ends - 1), "right") - 1
        _copy_tokens(doc, restored, real, places, np.searchsorted(offsets, self.block_starts))
        copy_spans(doc, restored, lambda span: (places[span.start], places[span.end - 1] + 1))
        restored.cats.update(doc.cats)
        data: dict[Any, Any] = restored.user_data
        data.update((self._moved_key(key), value) for key, value in doc.user_data.items())
        return restored

    def _in_original(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Map offsets in the cleaned text to offsets in the original."""
        first = np.searchsorted(self.offsets, starts, "right") - 1
        last = np.searchsorted(self.offsets, ends, "left") - 1
        following = np.append(self.offsets[1:], np.iinfo(np.int32).max)[last]
        # Only a token that a component has split ends elsewhere than it did.
        is_split = (ends < following - 1) & (last < len(self.offsets) - 1)
        inner = self.bounds[last, 0] + ends - self.offsets[last]
        return (
            self.bounds[first, 0] + starts - self.offsets[first],
            np.where(is_split, inner, self.bounds[last, 1]),
        )

    def _moved_key(self, key: Any) -> Any:
        """Move the offsets in a key of `user_data`, where spaCy keeps extensions' values."""
        if not (isinstance(key, tuple) and len(key) > 3 and isinstance(key[2], int)):
            return key
        start, end = self._in_original(np.array(key[2]), np.array(key[3] or key[2] + 1))
        return (*key[:2], int(start), key[3] and int(end), *key[4:])


def _retokenized(doc: Doc, starts: np.ndarray, ends: np.ndarray) -> Doc:
    """Return the Doc with a token for each of these ranges, and its own tokens between them."""
    own, lengths, spaces = doc.to_array([IDX, LENGTH, SPACY]).astype(np.int64).T
    same = np.searchsorted(own, starts).clip(max=len(own) - 1)
    if np.array_equal(own[same], starts) and np.array_equal(own[same] + lengths[same], ends):
        return doc
    trailing = (own + lengths)[spaces == 1]
    total = own[-1] + lengths[-1] + spaces[-1]
    cuts = np.union1d(own, ends + np.isin(ends, trailing))
    within = np.searchsorted(starts, cuts, "left") - 1
    cuts = np.union1d(starts, cuts[(cuts < total) & ((within < 0) | (cuts >= ends[within]))])
    text, following = doc.text, np.append(cuts[1:], total)
    is_spaced = np.isin(following - 1, trailing) & (following - cuts > 1)
    words = [
        text[a:b] for a, b in zip(cuts.tolist(), (following - is_spaced).tolist(), strict=True)
    ]
    copy = Doc(doc.vocab, words, is_spaced.tolist(), user_data=doc.user_data)
    copy.cats, copy._context = doc.cats, doc._context
    copy_spans(doc, copy, partial(tokens_over, cuts))
    return copy


def _copy_tokens(
    doc: Doc, restored: Doc, real: np.ndarray, places: np.ndarray, block_starts: np.ndarray
) -> None:
    """Copy the annotations of the `real` tokens to their `places`, and mark all others as hidden.

    A hidden token hangs on the token before it, and is part of an entity only if it is inside one.
    """
    is_parsed = doc.has_annotation("DEP")
    names = annotation_names(doc)
    column = {name: number for number, name in enumerate(names)}
    found: Any = doc.to_array(names)
    visible, positions = places[real], np.arange(len(restored))
    hidden = np.delete(positions, visible)
    following = np.searchsorted(visible, hidden)
    columns: Any = np.zeros((len(restored), len(names)), np.uint64)
    columns[visible] = found[real]

    strings = restored.vocab.strings
    for name in (HIDDEN, BLOCK_BREAK, "dep", "ROOT"):
        strings.add(name)
    is_between = np.isin(following, [0, len(visible), *np.searchsorted(visible, block_starts)])
    columns[hidden, column["NORM"]] = np.where(is_between, BLOCK_BREAK_ID, HIDDEN_ID)
    for name, value in (("TAG", "_SP"), ("POS", "SPACE")):
        columns[hidden, column[name]] = strings.add(value) * doc.has_annotation(name)
    if doc.has_annotation("ENT_IOB"):
        entity = slice(column["ENT_IOB"], column["ENT_ID"] + 1)
        after = np.vstack([found[real, entity], np.zeros_like(found[:1, entity])])[following]
        columns[hidden, entity] = after * (after[:, :1] == _INSIDE)
        columns[hidden[after[:, 0] != _INSIDE], column["ENT_IOB"]] = _OUTSIDE
    if is_parsed:
        heads = positions.copy()
        heads[visible] = places[_real_heads(found[:, -1].astype(np.int64), real)]
        heads[hidden] = visible[np.maximum(following - 1, 0)]
        columns[hidden, column["DEP"]] = strings["dep"]
        columns[heads == positions, column["DEP"]] = strings["ROOT"]
        columns[:, -1] = (heads - positions).astype(np.uint64)
    restored.from_array(names, columns)
    if len(doc.tensor):
        # A hidden token gets the vector of the next visible one.
        restored.tensor = doc.tensor[
            real[np.searchsorted(visible, positions).clip(max=len(real) - 1)]
        ]


def _real_heads(offsets: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Return the heads of the real tokens. One that hung on an added stop becomes a root."""
    heads = real + offsets[real]
    return np.where(np.isin(heads, real), heads, real)
