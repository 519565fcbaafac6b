"""Tagging schemes on plain arrays: spans as BILOU tags, and relations as a role for each span.

The tags are those of `learn.bilou`. A span's label is a mention's type, or its role in a relation.
"""

import numpy as np

from ..learn.bilou import BEGIN, END, INSIDE, OUTSIDE, POSITIONS, SINGLE, positions_of
from .encoders import continuing, time_major

NO_ROLE = -1


def without_overlaps(bounds: np.ndarray) -> np.ndarray:
    """Return a mask of the spans to keep: of two that overlap, the earlier or the outer one."""
    is_kept, reached = np.zeros(len(bounds), bool), 0
    for index in np.lexsort((-bounds[:, 1], bounds[:, 0])).tolist():
        if bounds[index, 0] >= reached:
            is_kept[index], reached = True, bounds[index, 1]
    return is_kept


def to_spans(tags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the bounds and the label ids of the spans in well-formed tags."""
    positions = positions_of(tags)
    starts, lasts = (np.flatnonzero(np.isin(positions, (edge, SINGLE))) for edge in (BEGIN, END))
    return np.column_stack([starts, lasts + 1]), (tags[starts] - 1) // len(POSITIONS)


def viterbi(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return each sequence's well-formed tags with the highest total score (Viterbi decoding).

    scores: (tokens, tags), for the concatenated sequences.
    lengths: (sequences,), their numbers of tokens.
    """
    every = np.arange(scores.shape[1])
    positions = positions_of(every)
    continues, is_open = np.isin(positions, (INSIDE, END)), np.isin(positions, (BEGIN, INSIDE))
    # A tag that continues a span can follow only these two tags of its own label.
    begin = np.where(continues, every - positions, OUTSIDE)
    inside = begin + continues

    def best_closed(totals: np.ndarray) -> np.ndarray:
        return np.where(is_open, -np.inf, totals).argmax(axis=1)

    order, steps = time_major(lengths)
    totals, came_from = scores[order].astype(float), np.zeros(scores.shape, np.int32)
    totals[: np.count_nonzero(lengths), continues] = -np.inf
    moves = [(continuing(steps[i - 1], now), now) for i, now in enumerate(steps) if i]
    for before, now in moves:
        earlier = totals[before]
        best_open = np.where(earlier[:, begin] > earlier[:, inside], begin, inside)
        came_from[now] = np.where(continues, best_open, best_closed(earlier)[:, None])
        totals[now] += np.take_along_axis(earlier, came_from[now], axis=1)
    tags = best_closed(totals)  # which is right at each sequence's last token
    for before, now in reversed(moves):
        tags[before] = came_from[np.arange(now.start, now.stop), tags[now]]
    return tags[np.argsort(order)]


def to_roles(ends: np.ndarray, links: np.ndarray, n_mentions: int) -> np.ndarray:
    """Return each mention's role: 2r for the head of relation r, 2r + 1 for its tail, or NO_ROLE.

    A mention has one role, so a relation that conflicts with an earlier one is dropped.

    ends: (pairs, 2), the indices of each pair's mentions.
    links: (pairs, 2, relations), whether each relation holds forwards, and backwards.
    """
    roles = np.full(n_mentions, NO_ROLE)
    for row, backward, label in np.argwhere(links).tolist():
        pair, needed = ends[row], 2 * label + np.array([backward, 1 - backward])
        if ((roles[pair] == NO_ROLE) | (roles[pair] == needed)).all():
            roles[pair] = needed
    return roles


def to_links(ends: np.ndarray, roles: np.ndarray, gaps: np.ndarray, n_labels: int) -> np.ndarray:
    """Link each mention to the nearest one that has the other role of the same relation.

    This is the decoding of Zheng et al. (2017). It returns `links` as `to_roles` takes them.

    gaps: (pairs,), how far apart the mentions of each pair are.
    """
    first, second = roles[ends].T
    rows = np.flatnonzero((first != NO_ROLE) & (first ^ 1 == second))
    rows = rows[np.argsort(gaps[rows], kind="stable")]
    nearest = rows[np.unique(ends[rows].ravel(), return_index=True)[1] // 2]
    links = np.zeros((len(ends), 2, n_labels), bool)
    links[nearest, first[nearest] % 2, first[nearest] // 2] = True
    return links
