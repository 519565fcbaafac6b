"""Spans as BILOU tags, and their probabilities under a linear-chain conditional random field.

Tag 0 is outside any span. Each label then has four tags, one for each position in a span: begin,
inside, end and single. The chain has no weights of its own: it only rules out ill-formed tags.
"""

from functools import cache

import numpy as np

OUTSIDE = 0
BEGIN, INSIDE, END, SINGLE = POSITIONS = range(4)
# No tag is less likely than this, in nats, so that products of them stay within float32.
_SCORE_RANGE = 25


def count_tags(n_labels: int) -> int:
    return 1 + len(POSITIONS) * n_labels


def positions_of(tags: np.ndarray) -> np.ndarray:
    """Return each tag's position in its span: BEGIN, INSIDE, END, SINGLE, or -1 for outside."""
    return np.where(tags == OUTSIDE, -1, (tags - 1) % len(POSITIONS))


def to_tags(bounds: np.ndarray, labels: np.ndarray, n_tokens: int) -> np.ndarray:
    """Return a tag for each token.

    bounds: (spans, 2), the starts and ends of spans that do not overlap.
    labels: (spans,), their label ids.
    """
    tags = np.full(n_tokens, OUTSIDE)
    for (start, end), label in zip(bounds.tolist(), labels.tolist(), strict=True):
        positions = [BEGIN, *[INSIDE] * (end - start - 2), END] if end - start > 1 else [SINGLE]
        tags[start:end] = [count_tags(label) + position for position in positions]
    return tags


def marginals(scores: np.ndarray, reach: int) -> np.ndarray:
    """Return each token's probability of each tag, given that the tags are well formed.

    This is the forward-backward algorithm, with all tokens passing their messages at once. So it
    takes `reach` steps however long the text is, and is exact for the tokens within that distance.

    scores: (tokens, tags), the log-potentials. The result has the same shape.
    """
    allowed = _allowed_transitions(scores.shape[1])
    potentials = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -_SCORE_RANGE))
    forward, backward = np.ones_like(potentials), np.ones_like(potentials)
    for _ in range(reach):
        forward[1:] = _normalized((forward[:-1] * potentials[:-1]) @ allowed)
        backward[:-1] = _normalized((backward[1:] * potentials[1:]) @ allowed.T)
    return _normalized(forward * potentials * backward + 1e-30)


def probable_spans(scores: np.ndarray, least: float, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """Return every span whose probability is at least `least`. They may overlap.

    scores: (tokens, tags), as for `marginals`.

    The result is the spans' bounds, (spans, 2), and their probability by label, (spans, labels).
    """
    n_tokens = len(scores)
    edge = np.where(np.arange(scores.shape[1]) == OUTSIDE, 0, -np.inf).astype(scores.dtype)
    tags = marginals(np.vstack([edge, scores, edge]), reach)[1:-1, 1:]
    tags = tags.reshape(n_tokens, tags.shape[1] // len(POSITIONS), len(POSITIONS))
    # The tags form a Markov chain, in which an open span either ends or goes on at each token.
    ending = tags[..., END] / (tags[..., END] + tags[..., INSIDE])
    starts, still_open, length = np.arange(n_tokens), tags[..., BEGIN], 1
    found = [(starts, starts + 1, tags[..., SINGLE])]
    while len(starts):
        is_kept = (still_open.sum(axis=1) >= least) & (starts + length < n_tokens)
        starts, still_open = starts[is_kept], still_open[is_kept]
        ended = still_open * ending[starts + length]
        still_open, length = still_open - ended, length + 1
        found.append((starts, starts + length, ended))
    starts, ends, probabilities = map(np.concatenate, zip(*found, strict=True))
    is_kept = probabilities.sum(axis=1) >= least
    return np.column_stack([starts, ends])[is_kept], probabilities[is_kept]


@cache
def _allowed_transitions(n_tags: int) -> np.ndarray:
    """Return 1 where the tag of a column may follow that of a row, and else 0."""
    tags = np.arange(n_tags)
    positions, labels = positions_of(tags), (tags - 1) // len(POSITIONS)
    is_open, continues = np.isin(positions, (BEGIN, INSIDE)), np.isin(positions, (INSIDE, END))
    has_same_label = labels[:, None] == labels
    return np.where(is_open[:, None], continues & has_same_label, ~continues).astype(np.float32)


def _normalized(rows: np.ndarray) -> np.ndarray:
    # On short rows, a matrix product is several times as fast as `sum`.
    return rows / (rows @ np.ones((rows.shape[1], 1), rows.dtype))
