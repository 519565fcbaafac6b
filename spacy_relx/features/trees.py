"""Extracts the subtree that links two mentions, and encodes it as a table for the tree kernels."""

import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .instances import Argument, Instance, Phrase, split_at_ancestor

#: Maps each node to the tree of its children, in text order.
Tree = dict[Any, "Tree"]
#: The root that joins two mentions which are in different sentences.
TOP = Phrase(-1, "TOP")


def smallest_tree(ends: Sequence[list[Any]], chains: Iterable[list[Any]], top: Hashable) -> Tree:
    """Return the tree under the lowest common ancestor of two leaves.

    A chain is a leaf and its ancestors, from the bottom up.

    ends: the chains of the two leaves.
    chains: those of the tree's leaves, in text order. One that misses the ancestor is left out.
    top: the root to use if the two leaves have no common ancestor.
    """
    root = split_at_ancestor(*ends)[1]
    tree: Tree = {}
    for chain in chains:
        if root is not None and root not in chain:
            continue
        up_to_root = [*chain, top] if root is None else chain[: chain.index(root) + 1]
        node = tree
        for each in reversed(up_to_root):
            node = node.setdefault(each, {})
    return tree


def dependency_tree(pair: Instance, window: int) -> Tree:
    """Return the smallest dependency subtree that holds both mentions.

    Its nodes are token indices, with -1 as the root over two sentences. A mention is its head
    alone.

    window: how many words on either side of the pair the tree may hold.
    """
    (left, right), path_to_root = pair.in_text_order, pair.parse.path_to_root
    tokens = [*pair.before(window)[::-1], left.head, *pair.between, right.head, *pair.after(window)]
    return smallest_tree(
        [path_to_root(left.head), path_to_root(right.head)], map(path_to_root, tokens), top=-1
    )


def enclosed_tree(pair: Instance, leaves: Iterable[int]) -> Tree:
    """Return the smallest constituent tree over the two `Argument`s and these other leaves."""

    def chain(leaf: int | Argument) -> list[Any]:
        return [leaf, *pair.parse.constituents(leaf if isinstance(leaf, int) else leaf.head)]

    left, right = map(chain, pair.in_text_order)
    return smallest_tree([left, right], [left, *map(chain, leaves), right], TOP)


def tree_table(tree: Tree, describe: Callable[[Any, Tree], Sequence[str]]) -> np.ndarray:
    """Encode a tree as a row for each node, breadth first: (n_nodes, 2 + n_features).

    A row has the index of the node's first child, its number of children, and its hashed features.

    describe: returns the features of a node, given the node and its children.
    """
    queue, rows = list(tree.items()), []
    for node, children in queue:
        rows.append([len(queue), len(children), *map(hashed, describe(node, children))])
        queue += children.items()
    return np.array(rows, np.uint32)


def feature_table(rows: Iterable[Sequence[str]], width: int) -> np.ndarray:
    """Return the hashes of these features: (n_rows, width)."""
    return np.array([list(map(hashed, row)) for row in rows], np.uint32).reshape(-1, width)


@lru_cache(100_000)
def hashed(feature: str) -> int:
    """Return a feature's hash. The empty string gives 0, which the kernels take for no feature."""
    return zlib.crc32(feature.encode("utf-8", "surrogatepass"))
