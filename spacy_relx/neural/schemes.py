"""Spans as a tag for each token, and relations as a role for each span. Plain arrays.

Tag 0 is outside any span. Each kind of span then has four: begin, inside, end and single, which
is also known as BILOU. A kind is a mention's type, or its role in a relation.
"""

import numpy as np

from ..features.token_table import Slots
from .encoders import by_steps, going_on

OUTSIDE, NO_ROLE = 0, -1
BEGIN, INSIDE, END, SINGLE = PLACES = range(4)


def count_tags(n_kinds: int) -> int:
    return 1 + len(PLACES) * n_kinds


def places_of(tags: np.ndarray) -> np.ndarray:
    """BEGIN, INSIDE, END or SINGLE; and -1 outside."""
    return np.where(tags == OUTSIDE, -1, (tags - 1) % len(PLACES))


def without_overlaps(bounds: np.ndarray) -> np.ndarray:
    """Which of these (start, end) tags can hold: of two that overlap, the earlier or outer one."""
    is_kept, reached = np.zeros(len(bounds), bool), 0
    for index in np.lexsort((-bounds[:, 1], bounds[:, 0])).tolist():
        if bounds[index, 0] >= reached:
            is_kept[index], reached = True, bounds[index, 1]
    return is_kept


def to_tags(bounds: np.ndarray, kinds: np.ndarray, n_tokens: int) -> np.ndarray:
    """bounds: (spans, 2), which do not overlap."""
    within, tags = Slots.ranges(*bounds.T), np.full(n_tokens, OUTSIDE)
    starts, ends = bounds[within.rows].T
    is_first, is_last = within.tokens == starts, within.tokens == ends - 1
    places = np.select([is_first & is_last, is_first, is_last], [SINGLE, BEGIN, END], INSIDE)
    tags[within.tokens] = 1 + len(PLACES) * kinds[within.rows] + places
    return tags


def to_spans(tags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bounds and the kinds, from tags in which every span that begins also ends."""
    places = places_of(tags)
    starts, lasts = (np.flatnonzero(np.isin(places, (edge, SINGLE))) for edge in (BEGIN, END))
    return np.column_stack([starts, lasts + 1]), (tags[starts] - 1) // len(PLACES)


def best_tags(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """For each sequence, the well-formed tags with the greatest sum of scores (Viterbi).

    scores: (tokens, tags), the sequences end to end.
    """
    every = np.arange(scores.shape[1])
    places = places_of(every)
    continues, is_open = np.isin(places, (INSIDE, END)), np.isin(places, (BEGIN, INSIDE))
    begin = np.where(continues, every - places, OUTSIDE)
    inside = begin + continues

    def best_closed(totals: np.ndarray) -> np.ndarray:
        return np.where(is_open, -np.inf, totals).argmax(axis=1)

    order, steps = by_steps(lengths)
    totals, came_from = scores[order].astype(float), np.zeros(scores.shape, np.int32)
    totals[: np.count_nonzero(lengths), continues] = -np.inf
    moves = [(going_on(steps[i - 1], now), now) for i, now in enumerate(steps) if i]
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
    """Twice a relation's number for its head, and one more for its tail. A mention keeps its first.

    ends: (pairs, 2) mentions. links: (pairs, 2, relations), boolean: forwards, and backwards.
    """
    roles = np.full(n_mentions, NO_ROLE)
    for row, backward, label in np.argwhere(links).tolist():
        pair, wanted = ends[row], 2 * label + np.array([backward, 1 - backward])
        if ((roles[pair] == NO_ROLE) | (roles[pair] == wanted)).all():
            roles[pair] = wanted
    return roles


def to_links(ends: np.ndarray, roles: np.ndarray, gaps: np.ndarray, n_labels: int) -> np.ndarray:
    """Each mention with a role is linked to the nearest that has the other role of its relation.

    gaps: how far apart each pair is. The result is as `links` of `to_roles`.
    """
    first, second = roles[ends].T
    rows = np.flatnonzero((first != NO_ROLE) & (first ^ 1 == second))
    rows = rows[np.argsort(gaps[rows], kind="stable")]
    nearest = rows[np.unique(ends[rows].ravel(), return_index=True)[1] // 2]
    links = np.zeros((len(ends), 2, n_labels), bool)
    links[nearest, first[nearest] % 2, first[nearest] // 2] = True
    return links
