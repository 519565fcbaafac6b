"""Laying a sentence and the prompts of all its pairs out as one sequence.

A pair has two prompts, "first [MASK] second." and "second [MASK] first.". Each sees the sentence
and itself, and stands at the same positions. The sentence sees only itself. So a pair's vectors do
not depend on which other pairs are there, and the sentence is encoded once for all of them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

# The vectors of a pair, in this order.
FORWARD, BACKWARD, FIRST, SECOND, BETWEEN = range(N_VECTORS := 5)
MAX_ARGUMENT_TOKENS = 8
MAX_PROMPT_TOKENS = 2 * MAX_ARGUMENT_TOKENS + 3
# Attention is quadratic, so beyond these a sentence is windowed, or repeated for further prompts.
MAX_WINDOW, MAX_PROMPTS_TOKENS = 160, 160


class Question(NamedTuple):
    """A sentence, and the characters of two mentions in it, the earlier one first."""

    text: str
    first: tuple[int, int]
    second: tuple[int, int]


@dataclass(frozen=True)
class Layout:
    """What a model needs around a text. packs: whether it lets us choose who attends to whom."""

    prefix: list[int]
    suffix: list[int]
    mask: int
    padding: int
    max_length: int
    packs: bool


@dataclass
class Row:
    """One input sequence.

    parts: 0 for the sentence, and a number of its own for each prompt.
    reads: a question, one of its vectors, and the tokens whose mean that is.
    """

    ids: list[int]
    positions: list[int]
    parts: list[int]
    reads: list[tuple[int, int, Any]] = field(default_factory=list)


def lay_out(questions: Sequence[Question], tokenizer: Any, layout: Layout) -> Iterator[Row]:
    def encode(text: str) -> Any:
        return tokenizer.encode(text, add_special_tokens=False)

    by_text = defaultdict(list)
    for number, question in enumerate(questions):
        by_text[question.text].append(number)
    overhead = len(layout.prefix) + len(layout.suffix) + MAX_PROMPT_TOKENS
    width, stop = min(MAX_WINDOW, layout.max_length - overhead), encode(".").ids[-1:]
    for text, numbers in by_text.items():
        encoding, by_window = encode(text), defaultdict(list)
        ids, (starts, ends) = np.array(encoding.ids), np.array(encoding.offsets).reshape(-1, 2).T
        for number in numbers:
            spans = [(starts < end) & (ends > start) for start, end in questions[number][1:]]
            kept = window(spans[0], spans[1], width)
            names = [
                encode(f" {text[a:b]}").ids[:MAX_ARGUMENT_TOKENS] for a, b in questions[number][1:]
            ]
            by_window[kept.tobytes()].append((number, [span[kept] for span in spans], names))
        for kept_bytes, asked in by_window.items():
            yield from _rows(ids[np.frombuffer(kept_bytes, bool)].tolist(), asked, stop, layout)


def window(first: np.ndarray, second: np.ndarray, width: int) -> np.ndarray:
    """A mask of at most `width` tokens: both arguments, and then the tokens nearest to them.

    What lies between comes before what lies outside. If even that is too long, its middle goes.
    """
    if len(first) <= width:
        return np.ones(len(first), bool)
    tokens, inside = np.arange(len(first)), np.flatnonzero(first | second)
    edges = [
        edge for span in (first, second) for edge in np.flatnonzero(span)[[0, -1] * int(span.any())]
    ]
    distance = abs(tokens[:, None] - np.array(edges or [0])).min(axis=1)
    is_outside = (tokens < inside.min(initial=len(first))) | (tokens > inside.max(initial=0))
    return np.isin(tokens, np.lexsort((distance, is_outside, ~(first | second)))[:width])


def as_arrays(rows: Sequence[Row], layout: Layout) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Padded ids and positions, and for each token the tokens that it attends to."""

    def padded(values: Callable[[Row], list[int]], filler: int) -> np.ndarray:
        length = max(len(row.ids) for row in rows)
        return np.array(
            [values(row) + [filler] * (length - len(row.ids)) for row in rows], np.int64
        )

    parts = padded(lambda row: row.parts, -1)
    sees = (parts[:, None, :] == 0) | (parts[:, None, :] == parts[:, :, None])
    ids, positions = (
        padded(lambda row: row.ids, layout.padding),
        padded(lambda row: row.positions, 0),
    )
    return ids, positions, sees.astype(np.float32)


def _rows(sentence: list[int], asked: list[Any], stop: list[int], layout: Layout) -> Iterator[Row]:
    shared = layout.prefix + sentence + layout.suffix
    row = None
    for number, spans, names in asked:
        first, second = (len(layout.prefix) + np.flatnonzero(span) for span in spans)
        between = range(first[-1] + 1, second[0]) if len(first) and len(second) else range(0)
        for vector, (one, other) in ((FORWARD, names), (BACKWARD, names[::-1])):
            if row and (not layout.packs or len(row.ids) > len(shared) + MAX_PROMPTS_TOKENS):
                yield row
                row = None
            row = row or Row(list(shared), list(range(len(shared))), [0] * len(shared))
            prompt = [*one, layout.mask, *other, *stop]
            row.reads.append((number, vector, [len(row.ids) + len(one)]))
            if vector == FORWARD:
                row.reads += [
                    (number, FIRST, first),
                    (number, SECOND, second),
                    (number, BETWEEN, between),
                ]
            row.parts += [len(row.ids) * layout.packs] * len(prompt)
            row.positions += range(len(shared), len(shared) + len(prompt))
            row.ids += prompt
    if row:
        yield row
