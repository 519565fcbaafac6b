"""The part of a parse that links two mentions, as a tree, and as a table for the kernels."""

import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .instances import Argument, Instance, Phrase, meeting

# Each node, with the tree of its children in text order.
Tree = dict[Any, "Tree"]
# What stands above two mentions that are in different sentences.
TOP = Phrase(-1, "TOP")


def smallest_tree(ends: Sequence[list[Any]], chains: Iterable[list[Any]], top: Hashable) -> Tree:
    """The tree under the lowest node that two chains share, made of those that pass through it.

    Each chain goes up from a leaf. `top` is the root if the two never meet.
    """
    root = meeting(*ends)[1]
    tree: Tree = {}
    for chain in chains:
        if root is None or root in chain:
            node = tree
            for each in reversed([*chain, top] if root is None else chain[: chain.index(root) + 1]):
                node = node.setdefault(each, {})
    return tree


def dependency_tree(pair: Instance, window: int) -> Tree:
    """Its nodes are tokens, and -1 for the top. A mention is its head alone."""
    (left, right), climb = pair.in_text_order, pair.parse.climb
    tokens = [*pair.before(window)[::-1], left.head, *pair.between, right.head, *pair.after(window)]
    return smallest_tree([climb(left.head), climb(right.head)], map(climb, tokens), top=-1)


def enclosed_tree(pair: Instance, leaves: Iterable[int]) -> Tree:
    """Constituents from one mention to the other, over the two `Argument`s and these tokens."""

    def chain(leaf: int | Argument) -> list[Any]:
        return [leaf, *pair.parse.constituents(leaf if isinstance(leaf, int) else leaf.head)]

    left, right = map(chain, pair.in_text_order)
    return smallest_tree([left, right], [left, *map(chain, leaves), right], TOP)


def tree_table(tree: Tree, describe: Callable[[Any, Tree], Sequence[str]]) -> np.ndarray:
    """A row for each node, breadth first: its first child, its number of children, its features."""
    queue, rows = list(tree.items()), []
    for node, children in queue:
        rows.append([len(queue), len(children), *map(hashed, describe(node, children))])
        queue += children.items()
    return np.array(rows, np.uint32)


def table(rows: Iterable[Sequence[str]], width: int) -> np.ndarray:
    return np.array([list(map(hashed, row)) for row in rows], np.uint32).reshape(-1, width)


@lru_cache(100_000)
def hashed(feature: str) -> int:
    """0 for the empty string, which is no feature."""
    return zlib.crc32(feature.encode("utf-8", "surrogatepass"))
