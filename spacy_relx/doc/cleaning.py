"""Giving a parser the prose of a text without its layout, and putting its annotations back.

Parsers and recognizers are trained on clean sentences. A line break, a bullet or a citation mark
throws them off, and so does a heading with no full stop. `clean` makes a Doc that has only the
sentences, and `Alignment.restore` moves what was found in it onto the original text.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.attrs import IDX, LENGTH, ORTH, SPACY
from spacy.tokens import Doc, Span, SpanGroup

from . import storage
from .hidden import BLOCK_BREAK, BLOCK_BREAK_ID, HIDDEN, HIDDEN_ID, OWN_ATTRIBUTES, like
from .hyphens import Hyphens
from .layout import blocks
from .marks import dateline_credit, marks
from .punctuation import ends_sentence, space

Tokenizer = Callable[[str], Doc]

# What becomes of each character of the text.
_KEPT, _SPACED, _DROPPED = 0, 1, 2
_LINE_BREAK = re.compile("[\n\r\v\f\x85\u2028](?:\\s|>(?!\\d))*")
_INSIDE, _OUTSIDE = 1, 2  # values of ENT_IOB


@dataclass(frozen=True)
class Alignment:
    """Where each token of a cleaned Doc stands in the original.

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
        for name, group in doc.spans.items():
            spans = [_moved(span, restored, places) for span in group]
            restored.spans[name] = SpanGroup(restored, name=name, attrs=group.attrs, spans=spans)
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
        """spaCy keeps the extensions of tokens and spans under keys that hold their offsets."""
        if not (isinstance(key, tuple) and len(key) > 3 and isinstance(key[2], int)):
            return key
        start, end = self._in_original(np.array(key[2]), np.array(key[3] or key[2] + 1))
        return (*key[:2], int(start), key[3] and int(end), *key[4:])


def clean(original: Doc, tokenizer: Tokenizer) -> tuple[Doc, Alignment] | None:
    """Make the cleaned Doc. Return None if the original is one block of prose, or has no words."""
    text = original.text
    if not (found := blocks(text)):
        return None
    given = _given_characters(original, len(text))
    found = [part for start, end in found for part in _apart_from_dateline(text, start, end, given)]
    fates = _fates(original, text, found, given)
    starts, lengths, spaces = original.to_array([IDX, LENGTH, SPACY]).astype(np.int64).T
    ends = starts + lengths
    # The single space after a token is no token, and can stay.
    n_changed = np.diff(np.append(0, np.cumsum(fates != _KEPT))[[starts, ends]], axis=0)[0]
    if len(found) == 1 and not n_changed.any() and not _needs_stop(text):
        return None

    words, bounds = _words(original, text, fates, starts, ends, n_changed, tokenizer)
    if not words:
        return None
    block_starts = np.array([start for start, _ in found])
    firsts = np.unique(np.searchsorted(bounds[:, 0], block_starts))
    firsts = np.union1d([0], firsts[firsts < len(words)])
    # Two words are spaced if the last character between them was: "Labs [1]." reads "Labs.".
    is_spaced = fates[np.maximum(bounds[1:, 0] - 1, 0)] == _SPACED
    n_spaces = np.append(0, np.cumsum(fates == _SPACED))
    is_word = np.array([word[0].isalnum() for word in words[1:]], bool)
    is_spaced |= is_word & (n_spaces[bounds[1:, 0]] > n_spaces[bounds[:-1, 1]])
    is_spaced[firsts[1:] - 1] = True
    spaces = np.append(is_spaced & (bounds[1:, 0] > bounds[:-1, 1]), False)

    edges = np.append(firsts, len(words)).tolist()
    open_ends = [end for end in edges[1:] if _needs_stop("".join(words[max(end - 4, 0) : end]))]
    after = np.array(open_ends, np.int64)
    stop_spaces, spaces[after - 1] = spaces[after - 1], False
    spaces = np.insert(spaces, after, stop_spaces)
    words = np.insert(np.array(words, object), after, ".").tolist()
    bounds = np.insert(bounds, after, bounds[after - 1, 1:], axis=0)
    firsts += np.searchsorted(after, firsts, "right")

    doc = Doc(original.vocab, words, spaces.tolist())
    _copy_presets(original, doc, np.searchsorted(starts, bounds[:, 0], "right") - 1, bounds)
    for first in firsts.tolist():
        doc[first].is_sent_start = True
    return doc, Alignment(original, bounds, doc.to_array(IDX).astype(np.int64), block_starts)


def _needs_stop(text: str) -> bool:
    return not ends_sentence(text) and text.rstrip()[-1:] not in ":;,"


def _given_characters(doc: Doc, length: int) -> np.ndarray:
    """Mark the characters of the mentions that come with the Doc, which must stay visible."""
    given = np.zeros(length, bool)
    groups = [span for group in doc.spans.values() for span in group]
    pairs = [span for pair in storage.get_pairs(doc) or () for span in pair]
    for span in (*doc.ents, *groups, *pairs, *storage.get_arguments(doc)):
        given[span.start_char : span.end_char] = True
    return given


def _apart_from_dateline(
    text: str, start: int, end: int, given: np.ndarray
) -> list[tuple[int, int]]:
    credit = dateline_credit(text[start:end])
    if credit is None or given[start + credit[0] : start + credit[1]].any():
        return [(start, end)]
    return [(start, start + credit[0])] * (credit[0] > 0) + [(start + credit[1], end)]


def _fates(doc: Doc, text: str, found: Sequence[tuple[int, int]], given: np.ndarray) -> np.ndarray:
    """Decide for each character whether it is kept, read as a space, or dropped."""
    fates = np.full(len(text), _SPACED, np.uint8)
    hyphens = None
    for start, end in found:
        block, own = text[start:end], fates[start:end]
        own[:] = _KEPT
        for line_break in _LINE_BREAK.finditer(block):
            first, last = line_break.span()
            line, following = block[max(first - 40, 0) : first], block[last : last + 40]
            if line.rstrip().endswith(("-", "\xad", "–", "—")):
                hyphens = hyphens or Hyphens(text.splitlines(), doc.vocab.has_vector)
                joined = hyphens.leading_into(line.rstrip(), following)
            else:
                joined = line + space(line, following)
            # Joining the lines must not put the edge of a given mention inside a word.
            is_edge = given[start + first - 2] != given[start + last]
            if joined.endswith(" ") or is_edge:
                own[first:last] = _SPACED
            else:
                own[first - len(line) + len(joined) : last] = _DROPPED
        for first, last in marks(block):
            if not given[start + first : start + last].any():
                own[first:last] = _DROPPED
    is_space = np.char.isspace(np.frombuffer(text.encode("utf-32-le", "replace"), "<U1"))
    fates[(fates == _KEPT) & is_space] = _SPACED
    fates[(fates == _SPACED) & given & ~is_space] = _KEPT
    return fates


def _words(
    doc: Doc,
    text: str,
    fates: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    n_changed: np.ndarray,
    tokenizer: Tokenizer,
) -> tuple[list[str], np.ndarray]:
    """Return the words of the cleaned text, and their characters in the original.

    The Doc keeps its own tokens, but for those that lose a part ("Labs.[1") or that are joined
    across what was dropped ("ac-", "quired"). These are tokenized again.
    """
    visible = np.flatnonzero(n_changed < ends - starts)
    first, last = starts[visible], ends[visible]
    is_cut = n_changed[visible] > 0
    n_spaces = np.append(0, np.cumsum(fates == _SPACED))
    has_gap = (first[1:] > last[:-1]) | (fates[last[:-1] - 1] == _DROPPED)
    is_joined = has_gap & (n_spaces[first[1:]] == n_spaces[last[:-1]])
    is_new = is_cut | np.append(is_joined, False) | np.append(False, is_joined)

    strings = doc.vocab.strings
    kept = visible[~is_new]
    words = [strings[key] for key in doc.to_array(ORTH)[kept].tolist()]
    bounds = [np.column_stack([starts[kept], ends[kept]])]
    opens = first[is_new & ~np.append(False, is_joined)].tolist()
    closes = last[is_new & ~np.append(is_joined, False)].tolist()
    for start, end in zip(opens, closes, strict=True):
        for word, place in _tokenized(text, fates, start, end, tokenizer):
            words.append(word)
            bounds.append(np.array([place]))
    places = np.concatenate(bounds)
    order = np.argsort(places[:, 0], kind="stable")
    return [words[index] for index in order.tolist()] if opens else words, places[order]


def _tokenized(
    text: str, fates: np.ndarray, start: int, end: int, tokenizer: Tokenizer
) -> Iterator[tuple[str, tuple[int, int]]]:
    places = (start + np.flatnonzero(fates[start:end] != _DROPPED)).tolist()
    for token in tokenizer("".join(text[i] if fates[i] == _KEPT else " " for i in places)):
        if not token.is_space:
            yield token.text, (places[token.idx], places[token.idx + len(token) - 1] + 1)


def _copy_presets(original: Doc, doc: Doc, rows: np.ndarray, bounds: np.ndarray) -> None:
    """Pass on what was set before cleaning, such as entities, spans and sentence starts."""
    names = [*OWN_ATTRIBUTES, "SENT_START"]
    columns: Any = original.to_array([IDX, LENGTH, *names])[rows]
    is_same = (columns[:, 0] == bounds[:, 0]) & (columns[:, 0] + columns[:, 1] == bounds[:, 1])
    is_entity_attribute = np.char.startswith(names, "ENT_")
    presets: Any = np.where(is_same[:, None] | is_entity_attribute, columns[:, 2:], np.uint64(0))
    presets[bounds[:, 0] == bounds[:, 1]] = 0
    doc.from_array(names, presets)
    for name, group in original.spans.items():
        spans = [_like_at(span, doc, bounds[:, 0]) for span in group]
        doc.spans[name] = SpanGroup(doc, name=name, attrs=group.attrs, spans=spans)
    data: dict[Any, Any] = doc.user_data
    data.update((k, v) for k, v in original.user_data.items() if _is_about_whole_doc(k))


def _is_about_whole_doc(key: Any) -> bool:
    return not isinstance(key, tuple) or key[2:] == (None, None)


def _retokenized(doc: Doc, starts: np.ndarray, ends: np.ndarray) -> Doc:
    """Return the Doc with a token for each of these ranges, and its own tokens between them."""
    own, lengths, spaces = doc.to_array([IDX, LENGTH, SPACY]).astype(np.int64).T
    trailing = (own + lengths)[spaces == 1]
    total = own[-1] + lengths[-1] + spaces[-1]
    cuts = np.union1d(own, ends + np.isin(ends, trailing))
    within = np.searchsorted(starts, cuts, "left") - 1
    cuts = np.union1d(starts, cuts[(cuts < total) & ((within < 0) | (cuts >= ends[within]))])
    if np.array_equal(cuts, own):
        return doc
    text, following = doc.text, np.append(cuts[1:], total)
    is_spaced = np.isin(following - 1, trailing) & (following - cuts > 1)
    words = [
        text[a:b] for a, b in zip(cuts.tolist(), (following - is_spaced).tolist(), strict=True)
    ]
    copy = Doc(doc.vocab, words, is_spaced.tolist(), user_data=doc.user_data)
    copy.cats = doc.cats
    for name, group in doc.spans.items():
        spans = [_like_at(span, copy, cuts) for span in group]
        copy.spans[name] = SpanGroup(copy, name=name, attrs=group.attrs, spans=spans)
    return copy


def _copy_tokens(
    doc: Doc, restored: Doc, real: np.ndarray, places: np.ndarray, block_starts: np.ndarray
) -> None:
    """Copy the annotations of the `real` tokens to their `places`, and mark all others as hidden.

    A hidden token hangs on the token before it, and is part of an entity only if it is inside one.
    """
    is_parsed = doc.has_annotation("DEP")
    names = [*OWN_ATTRIBUTES, *(("DEP", "HEAD") if is_parsed else ("SENT_START",))]
    column = {name: number for number, name in enumerate(names)}
    found: Any = doc.to_array(names)
    visible, positions = places[real], np.arange(len(restored))
    hidden = np.setdiff1d(positions, visible, assume_unique=True)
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
        after = np.vstack([found[real], np.zeros_like(found[:1])])[following, entity]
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
        restored.tensor = doc.tensor[
            real[np.searchsorted(visible, positions).clip(max=len(real) - 1)]
        ]


def _real_heads(offsets: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Return the heads of the real tokens. One that hung on an added stop becomes a root."""
    heads = real + offsets[real]
    return np.where(np.isin(heads, real), heads, real)


def _moved(span: Span, doc: Doc, places: np.ndarray) -> Span:
    start, last = places[[span.start, max(span.end - 1, span.start)]].tolist()
    return like(span, doc, start, last + 1)


def _like_at(span: Span, doc: Doc, starts: np.ndarray) -> Span:
    """Return the span over the same characters of a Doc whose tokens start at these offsets."""
    start, end = np.searchsorted(starts, [span.start_char + 1, span.end_char]).tolist()
    return like(span, doc, max(start - 1, 0), end)
