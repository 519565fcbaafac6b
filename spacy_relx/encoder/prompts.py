"""Packs a sentence and the prompts of all its pairs into one input sequence.

A pair has two prompts, "first [MASK] second." and "second [MASK] first.". Each prompt attends to
the sentence and to itself, and all prompts have the same position ids. The sentence attends only to
itself. So a pair's vectors do not depend on the other pairs, and the sentence is encoded only once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

# A pair's vectors: at the masks of its two prompts, over each mention, and over the words between.
FORWARD, BACKWARD, FIRST, SECOND, BETWEEN = range(N_VECTORS := 5)
MAX_ARGUMENT_TOKENS = 8
MAX_PROMPT_TOKENS = 2 * MAX_ARGUMENT_TOKENS + 3
# Attention is quadratic, so beyond these a sentence is windowed, or repeated for further prompts.
MAX_WINDOW, MAX_PACKED_TOKENS = 160, 160


class PairInContext(NamedTuple):
    """A sentence, and the character offsets of two mentions in it, the earlier one first."""

    text: str
    first: tuple[int, int]
    second: tuple[int, int]


@dataclass(frozen=True)
class Layout:
    """The special tokens and the limits of a model's input. It is stored in the encoder's card.

    prefix, suffix: the ids of the special tokens around a text.
    packs: whether the model accepts our attention mask, so that prompts can share a sequence.
    """

    prefix: list[int]
    suffix: list[int]
    mask: int
    padding: int
    max_length: int
    packs: bool


@dataclass
class InputRow:
    """One input sequence: a sentence, followed by one or more prompts.

    segments: for each token, 0 in the sentence, and a different number in each prompt.
    readouts: a pair's index, which of its vectors, and the tokens to average for that vector.
    """

    ids: list[int]
    positions: list[int]
    segments: list[int]
    readouts: list[tuple[int, int, Any]] = field(default_factory=list)


class _TokenizedPair(NamedTuple):
    """A pair in the window of its sentence.

    number: its position among all the pairs.
    spans: for each mention, the positions of its tokens in the window.
    names: for each mention, the token ids that stand for it in a prompt.
    """

    number: int
    spans: list[np.ndarray]
    names: list[list[int]]


def pack_prompts(
    pairs: Sequence[PairInContext], tokenizer: Any, layout: Layout
) -> Iterator[InputRow]:
    """Yield the input sequences. Pairs with the same window of the same sentence share them."""

    def encode(text: str) -> Any:
        return tokenizer.encode(text, add_special_tokens=False)

    by_text = defaultdict(list)
    for number, (text, *mentions) in enumerate(pairs):
        by_text[text].append((number, mentions))
    overhead = len(layout.prefix) + len(layout.suffix) + MAX_PROMPT_TOKENS
    width, full_stop = min(MAX_WINDOW, layout.max_length - overhead), encode(".").ids[-1:]
    for text, in_text in by_text.items():
        encoding, by_window = encode(text), defaultdict(list)
        starts, ends = np.array(encoding.offsets).reshape(-1, 2).T
        for number, mentions in in_text:
            first, second = ((starts < end) & (ends > start) for start, end in mentions)
            kept = window(first, second, width)
            spans = [np.flatnonzero(first[kept]), np.flatnonzero(second[kept])]
            names = [encode(f" {text[a:b]}").ids[:MAX_ARGUMENT_TOKENS] for a, b in mentions]
            by_window[kept.tobytes()].append(_TokenizedPair(number, spans, names))
        for mask, in_window in by_window.items():
            sentence = np.array(encoding.ids)[np.frombuffer(mask, bool)].tolist()
            yield from _rows(sentence, in_window, full_stop, layout)


def window(first: np.ndarray, second: np.ndarray, width: int) -> np.ndarray:
    """Return a mask of at most `width` tokens: both arguments, then the tokens nearest to them.

    Tokens between the arguments go before those outside. If they do not all fit, the middle is cut.

    first, second: (tokens,), boolean masks of the arguments.
    """
    if len(first) <= width:
        return np.ones(len(first), bool)
    tokens, is_argument = np.arange(len(first)), first | second
    edges = [edge for span in (first, second) if span.any() for edge in tokens[span][[0, -1]]]
    distance = abs(tokens[:, None] - np.array(edges or [0])).min(axis=1)
    is_outside = (tokens < min(edges, default=len(tokens))) | (tokens > max(edges, default=0))
    return np.isin(tokens, np.lexsort((distance, is_outside, ~is_argument))[:width])


def as_arrays(
    rows: Sequence[InputRow], layout: Layout
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the padded token ids and position ids, (rows, tokens), and the attention mask."""

    def padded(values: Callable[[InputRow], list[int]], filler: int) -> np.ndarray:
        length = max(len(row.ids) for row in rows)
        return np.array(
            [values(row) + [filler] * (length - len(row.ids)) for row in rows], np.int64
        )

    ids = padded(lambda row: row.ids, layout.padding)
    positions = padded(lambda row: row.positions, 0)
    return ids, positions, attention_mask(padded(lambda row: row.segments, -1))


def attention_mask(segments: np.ndarray) -> np.ndarray:
    """Return (rows, tokens, tokens), with 1 where a token attends to another.

    segments: (rows, tokens). A token attends to its own segment and to segment 0.
    """
    queries, keys = segments[:, :, None], segments[:, None, :]
    return ((keys == 0) | (keys == queries)).astype(np.float32)


def _rows(
    sentence: list[int], pairs: list[_TokenizedPair], full_stop: list[int], layout: Layout
) -> Iterator[InputRow]:
    """Yield the sentence with the prompts of its pairs, repeating it whenever a row is full."""
    shared = layout.prefix + sentence + layout.suffix
    row = None
    for number, spans, names in pairs:
        first, second = (len(layout.prefix) + span for span in spans)
        between = range(first[-1] + 1, second[0]) if len(first) and len(second) else range(0)
        for vector, (head, tail) in ((FORWARD, names), (BACKWARD, names[::-1])):
            if row and (not layout.packs or len(row.ids) > len(shared) + MAX_PACKED_TOKENS):
                yield row
                row = None
            row = row or InputRow(list(shared), list(range(len(shared))), [0] * len(shared))
            prompt, start = [*head, layout.mask, *tail, *full_stop], len(row.ids)
            row.readouts.append((number, vector, [start + len(head)]))
            if vector == FORWARD:
                row.readouts += [
                    (number, FIRST, first),
                    (number, SECOND, second),
                    (number, BETWEEN, between),
                ]
            row.segments += [start if layout.packs else 0] * len(prompt)
            row.positions += range(len(shared), len(shared) + len(prompt))
            row.ids += prompt
    if row:
        yield row
