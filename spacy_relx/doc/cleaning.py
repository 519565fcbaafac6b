"""Giving a parser the prose of a text without its layout.

Parsers and recognizers are trained on clean sentences. A line break, a bullet or a citation mark
throws them off, and so does a heading with no full stop. `clean` makes a Doc that has only the
sentences, so that the same words get the same annotations however they were laid out.

It also splits the tokens in which the tokenizer has fused the edge of a mention with what follows.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import IDX, LENGTH, ORTH
from spacy.strings import StringStore
from spacy.tokens import Doc

from . import storage
from .copying import OWN_ATTRIBUTES, copy_spans, tokens_over
from .prose import DROPPED, KEPT, SPACED, Prose, is_plain_prose, read_prose
from .punctuation import ends_sentence
from .restoring import Alignment

Tokenizer = Callable[[str], Doc]

# The marks that must be tokens of their own. Matching the mark first makes the search quick.
_FUSED_MARK = re.compile(
    r"""[-–—−.)](?:
        (?<=\d{3}[–—−])(?=\d)                       # 1751–1834
      | (?<=\d{4}[-−])(?=\s*\))                     # (1952-)
      | (?<=\dm\.)(?!\w)                            # It cost £328m.
      | (?<=\w\))(?=-[a-z]) | (?<=\w\)-)(?=[a-z])   # zidovudine (AZT)-induced
      | (?<=[a-z]{4}-)(?=,|[ ](?:and|or)\b)         # cocaine- and heroin-induced
    )""",
    re.VERBOSE,
)


def clean(original: Doc, tokenizer: Tokenizer, split: bool = True) -> tuple[Doc, Alignment] | None:
    """Make the cleaned Doc. Return None if the original needs no cleaning, or has no words.

    split: whether to split the tokens that hold a fused mark.
    """
    text = original.text
    cuts = _cuts(original, text) if split else []
    if is_plain_prose(text) and not _lacks_stop(text) and not cuts:
        return None
    prose = read_prose(text, _given_characters(original, len(text)), original.vocab.has_vector)
    starts, lengths = original.to_array([IDX, LENGTH]).astype(np.int64).reshape(-1, 2).T
    n_kept = prose.count(KEPT, starts, starts + lengths)
    is_plain = len(prose.block_starts) == 1 and (n_kept == lengths).all() and not _lacks_stop(text)
    if (is_plain and not cuts) or not n_kept.any():
        return None
    words, bounds = _words(original, prose, np.flatnonzero(n_kept), tokenizer)
    if cuts:
        words, bounds = _split(words, bounds, cuts, text, original.vocab.strings)
    words, bounds = _with_full_stops(words, bounds, prose, original.vocab.strings)
    firsts = _first_words(bounds, prose)
    # A space stands where the last character between two words is one: "Labs [1]." reads "Labs.".
    following = bounds[1:, 0]
    spaces = np.append((prose.fates[following - 1] == SPACED) & (following > bounds[:-1, 1]), False)
    spaces[firsts[1:] - 1] = True
    doc = Doc(original.vocab, words.tolist(), spaces.tolist())
    doc._context = original._context  # what `nlp.pipe(as_tuples=True)` passes along
    _copy_presets(original, doc, bounds, firsts)
    return doc, Alignment(original, bounds, doc.to_array(IDX).astype(np.int64), prose.block_starts)


def _given_characters(doc: Doc, length: int) -> np.ndarray:
    """Mark the characters of the mentions that come with the Doc, which must stay visible."""
    given = np.zeros(length, bool)
    groups = [span for group in doc.spans.values() for span in group]
    pairs = [span for pair in storage.get_pairs(doc) or () for span in pair]
    for span in (*doc.ents, *groups, *pairs, *storage.get_arguments(doc)):
        given[span.start_char : span.end_char] = True
    return given


def _cuts(doc: Doc, text: str) -> list[int]:
    """Return the offsets at which a token must be split. The user's mentions keep their tokens."""
    if not (edges := {edge for mark in _FUSED_MARK.finditer(text) for edge in mark.span()}):
        return []
    starts, lengths = doc.to_array([IDX, LENGTH]).T
    cuts = edges.difference(starts.tolist(), (starts + lengths).tolist())
    is_given = _given_characters(doc, len(text))
    return [cut for cut in sorted(cuts) if not is_given[cut]]


def _split(
    words: np.ndarray, bounds: np.ndarray, cuts: list[int], text: str, strings: StringStore
) -> tuple[np.ndarray, np.ndarray]:
    """Split the words at these offsets in the original, unless a word reads otherwise there."""
    inner: dict[int, list[int]] = {}
    for cut, index in zip(cuts, np.searchsorted(bounds[:, 0], cuts).tolist(), strict=True):
        start, end = bounds[index - 1]
        if start < cut < end and strings[words[index - 1]] == text[start:end]:
            inner.setdefault(index - 1, []).append(cut)
    parts = [
        part for n, own in inner.items() for part in pairwise([bounds[n, 0], *own, bounds[n, 1]])
    ]
    is_kept = ~np.isin(np.arange(len(words)), list(inner))
    return _merged(
        words[is_kept], bounds[is_kept], [(strings.add(text[a:b]), (a, b)) for a, b in parts]
    )


def _merged(
    words: np.ndarray, bounds: np.ndarray, new: list[tuple[int, tuple[int, int]]]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the words and their bounds with new ones among them, in text order."""
    words = np.append(words, np.array([word for word, _ in new], np.uint64))
    bounds = np.vstack([bounds, *(place for _, place in new)])
    order = np.argsort(bounds[:, 0])
    return words[order], bounds[order]


def _words(
    doc: Doc, prose: Prose, visible: np.ndarray, tokenizer: Tokenizer
) -> tuple[np.ndarray, np.ndarray]:
    """Return the string ids of the cleaned text's words, and their characters in the original.

    The Doc keeps its own `visible` tokens, but for those that lose a part ("Labs.[1") or that are
    joined across what was dropped ("ac-", "quired"). These are tokenized again.
    """
    orths, starts, lengths = doc.to_array([ORTH, IDX, LENGTH])[visible].T
    starts, ends = starts.astype(np.int64), (starts + lengths).astype(np.int64)
    is_cut = prose.count(KEPT, starts, ends) < ends - starts
    for index in np.flatnonzero(is_cut).tolist():  # a merged token may keep its plain spaces
        word, fates = doc.vocab.strings[orths[index]], prose.fates[starts[index] : ends[index]]
        is_cut[index] = word.count(" ") != (fates != KEPT).sum() or word != word.strip()
    gaps = ends[:-1] - 1, starts[1:] + 1
    is_joined = (prose.count(DROPPED, *gaps) > 0) & (prose.count(SPACED, *gaps) == 0)
    joins_next, joins_last = np.append(is_joined, False), np.append(False, is_joined)
    is_new = is_cut | joins_next | joins_last
    runs = zip(starts[is_new & ~joins_last], ends[is_new & ~joins_next], strict=True)
    new = [each for start, end in runs for each in _tokenized(prose, start, end, tokenizer)]
    return _merged(orths[~is_new], np.column_stack([starts, ends])[~is_new], new)


def _tokenized(
    prose: Prose, start: int, end: int, tokenizer: Tokenizer
) -> Iterator[tuple[int, tuple[int, int]]]:
    """Yield the words of a stretch of prose, with their characters in the original."""
    places = (start + np.flatnonzero(prose.fates[start:end] != DROPPED)).tolist()
    text = "".join(prose.text[place] if prose.fates[place] == KEPT else " " for place in places)
    for token in tokenizer(text):
        if not token.is_space:
            yield token.orth, (places[token.idx], places[token.idx + len(token) - 1] + 1)


def _with_full_stops(
    words: np.ndarray, bounds: np.ndarray, prose: Prose, strings: StringStore
) -> tuple[np.ndarray, np.ndarray]:
    """Add a full stop, which has no characters in the original, to each block that lacks one."""
    stop, ends = strings.add("."), np.append(_first_words(bounds, prose)[1:], len(words))
    lacking = [
        end
        for end in ends[words[ends - 1] != stop].tolist()
        if _lacks_stop("".join(strings[key] for key in words[max(end - 4, 0) : end].tolist()))
    ]
    places = np.array(lacking, np.int64)
    return np.insert(words, places, stop), np.insert(bounds, places, bounds[places - 1, 1:], axis=0)


def _lacks_stop(text: str) -> bool:
    return not ends_sentence(text) and text.rstrip()[-1:] != ":"


def _first_words(bounds: np.ndarray, prose: Prose) -> np.ndarray:
    """Return the position of each block's first word."""
    firsts = np.searchsorted(bounds[:, 1], prose.block_starts, "right")
    return np.union1d([0], firsts[firsts < len(bounds)])


def _copy_presets(original: Doc, doc: Doc, bounds: np.ndarray, firsts: np.ndarray) -> None:
    """Pass on what was set before cleaning, such as entities, and start a sentence at `firsts`."""
    preset = filter(original.has_annotation, OWN_ATTRIBUTES)
    names = [*preset, "SENT_START"]
    rows = np.searchsorted(original.to_array(IDX).astype(np.int64), bounds[:, 0], "right") - 1
    is_same = original.to_array(ORTH)[rows] == doc.to_array(ORTH)
    is_copied = is_same[:, None] | np.char.startswith(names, "ENT_")
    presets: Any = np.where(is_copied, original.to_array(names)[rows], np.uint64(0))
    presets[bounds[:, 0] == bounds[:, 1]] = 0
    presets[firsts, -1] = 1
    doc.from_array(names, presets)
    copy_spans(original, doc, partial(tokens_over, bounds[:, 0]))
    # The extensions of tokens and spans stay behind, since their keys hold offsets.
    data: dict[Any, Any] = original.user_data
    doc.user_data = {
        key: value
        for key, value in data.items()
        if not isinstance(key, tuple) or key[2:] == (None, None)
    }
