"""Dependency paths between the arguments of many pairs at once."""

from dataclasses import dataclass

import numpy as np

# How far up from each argument a path may go. Longer paths say nothing about a relation.
MAX_CLIMB = 12


@dataclass(frozen=True)
class Paths:
    """Each pair's path from its first argument to its second, as arcs in order.

    Per arc: `rows` (its pair), `child` (the lower token, which carries the arc's label) and `up`
    (whether the path climbs it). Per pair: `top`, the lowest common ancestor or -1 where the
    arguments are in different trees, and `length` in arcs.
    """

    rows: np.ndarray
    child: np.ndarray
    up: np.ndarray
    top: np.ndarray
    length: np.ndarray

    @property
    def inner(self) -> np.ndarray:
        """The arcs that another arc of the same path follows."""
        return np.flatnonzero(self.rows[:-1] == self.rows[1:])

    @property
    def climbs(self) -> np.ndarray:
        """For each pair, how many of its arcs go up."""
        return np.bincount(self.rows[self.up], minlength=len(self.top))


def token_depths(heads: np.ndarray) -> np.ndarray:
    """Each token's distance from its root, by pointer doubling."""
    depth = (heads != np.arange(len(heads))).astype(np.int64)
    for _ in range(len(heads).bit_length()):
        if not depth[heads].any():
            break
        depth, heads = depth + depth[heads], heads[heads]
    return depth


def first_conjuncts(heads: np.ndarray, is_conjunct: np.ndarray) -> np.ndarray:
    """For each token the first item of the list that it is in, or else itself."""
    first = np.where(is_conjunct, heads, np.arange(len(heads)))
    for _ in range(len(heads).bit_length()):
        if np.array_equal(further := first[first], first):
            break
        first = further
    return first


def shortest_paths(heads: np.ndarray, ends: np.ndarray, is_conjunct: np.ndarray) -> Paths:
    """The paths between the tokens `ends[:, 0]` and `ends[:, 1]`.

    An argument in a list stands where the list's first item does, so that in "Mira and Oren
    founded Quillon" both founders have the same path. Two items of one list keep their own.
    """
    lifted = first_conjuncts(heads, is_conjunct)[ends]
    ends = np.where(lifted[:, :1] == lifted[:, 1:], ends, lifted)
    chains = np.empty((len(ends), 2, MAX_CLIMB + 1), np.int64)
    chains[:, :, 0] = ends
    for step in range(MAX_CLIMB):
        chains[:, :, step + 1] = heads[chains[:, :, step]]
    meets = chains[:, 0, :, None] == chains[:, 1, None, :]
    joined = meets.any(axis=(1, 2))
    climbs = np.column_stack(np.divmod(meets.reshape(len(ends), -1).argmax(axis=1), MAX_CLIMB + 1))
    # In separate trees each side climbs through its own root.
    to_root = (chains[:, :, 1:] != chains[:, :, :-1]).sum(axis=2) + 1
    climbs = np.where(joined[:, None], climbs, np.minimum(to_root, MAX_CLIMB))

    steps = np.arange(MAX_CLIMB)
    children = np.hstack([chains[:, 0, :-1], chains[:, 1, -2::-1]])
    taken = np.hstack([steps < climbs[:, :1], steps[::-1] < climbs[:, 1:]])
    rows, column = np.nonzero(taken)
    top = np.where(joined, chains[np.arange(len(ends)), 0, climbs[:, 0]], -1)
    return Paths(rows, children[rows, column], column < MAX_CLIMB, top, climbs.sum(axis=1))
