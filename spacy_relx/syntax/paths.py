"""Dependency paths between the arguments of many pairs at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

# How far up from each argument a path may go. Longer paths say nothing about a relation.
MAX_CLIMB = 12


@dataclass(frozen=True)
class DependencyPaths:
    """Holds each pair's path from its first argument to its second, as arcs in order.

    Per arc: `rows` (its pair), `child` (the lower token, which carries the arc's label) and `up`
    (whether the path climbs it). Per pair: `top`, the lowest common ancestor or -1 where the
    arguments are in different trees, and `length` in arcs.
    """

    rows: np.ndarray
    child: np.ndarray
    up: np.ndarray
    top: np.ndarray
    length: np.ndarray

    @cached_property
    def inner(self) -> np.ndarray:
        """Return the arcs that another arc of the same path follows."""
        return (self.rows[:-1] == self.rows[1:]).nonzero()[0]

    @property
    def climbs(self) -> np.ndarray:
        """Return for each pair how many of its arcs go up."""
        return np.bincount(self.rows[self.up], minlength=len(self.top))


def token_depths(heads: np.ndarray) -> np.ndarray:
    """Return each token's distance from its root, by pointer doubling."""
    depth = (heads != np.arange(len(heads))).astype(np.int64)
    for _ in range(len(heads).bit_length()):
        if not np.count_nonzero(above := depth[heads]):
            break
        depth, heads = depth + above, heads[heads]
    return depth


def first_conjuncts(heads: np.ndarray, is_conjunct: np.ndarray) -> np.ndarray:
    """Return for each token the first item of the list that it is in, or else itself."""
    first = np.where(is_conjunct, heads, np.arange(len(heads)))
    for _ in range(len(heads).bit_length()):
        if not np.count_nonzero((further := first[first]) != first):
            break
        first = further
    return first


def shortest_paths(heads: np.ndarray, ends: np.ndarray, firsts: np.ndarray) -> DependencyPaths:
    """Return the paths between the tokens `ends[:, 0]` and `ends[:, 1]`.

    An argument in a list stands where the list's first item does, so that in "Mira and Oren
    founded Quillon" both founders have the same path. Two items of one list keep their own.

    firsts: the tokens' `first_conjuncts`.
    """
    lifted = firsts[ends.T]
    levels = [np.where(lifted[0] == lifted[1], ends.T, lifted)]
    for _ in range(MAX_CLIMB):
        levels.append(heads[levels[-1]])
    one, other = chains = np.array(levels).transpose(1, 2, 0)  # (2, pairs, MAX_CLIMB + 1)
    meets, pairs = (one[:, :, None] == other[:, None]).reshape(len(ends), -1), np.arange(len(ends))
    lowest = meets.argmax(axis=1)
    is_joined = meets[pairs, lowest]
    # In separate trees each side climbs through its own root.
    to_root = np.minimum((chains[..., 1:] != chains[..., :-1]).sum(axis=2) + 1, MAX_CLIMB)
    n_up, n_down = np.where(is_joined, np.divmod(lowest, MAX_CLIMB + 1), to_root)

    steps = np.arange(MAX_CLIMB)
    children = np.concatenate([one[:, :-1], other[:, -2::-1]], axis=1)
    is_taken = np.concatenate([steps < n_up[:, None], steps[::-1] < n_down[:, None]], axis=1)
    rows, column = is_taken.nonzero()
    top = np.where(is_joined, one[pairs, n_up], -1)
    return DependencyPaths(rows, children[rows, column], column < MAX_CLIMB, top, n_up + n_down)
