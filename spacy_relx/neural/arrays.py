"""Differentiable operations on arrays. Each returns its result and its backward pass.

Where there are `lengths`, the rows form consecutive groups of those sizes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from thinc.api import Ops

#: An array of the device that `ops` computes on.
Array = Any
Backward = Callable[[Any], Any]


def take(ops: Ops, rows: Array, indices: np.ndarray) -> tuple[Array, Backward]:
    """Select rows by index. A row that is taken several times gets the sum of their gradients."""
    chosen = ops.asarray1i(indices.astype("i"))

    def backward(gradient: Array) -> Array:
        total = ops.alloc2f(*rows.shape)
        ops.scatter_add(total, chosen, ops.as_contig(gradient))
        return total

    return rows[chosen], backward


def maximum(ops: Ops, rows: Array, lengths: np.ndarray) -> tuple[Array, Backward]:
    """Return the maximum of each column over each group, (groups, width)."""
    sizes = ops.asarray1i(lengths.astype("i"))
    best, which = ops.reduce_max(ops.as_contig(rows), sizes)
    return best, lambda gradient: ops.backprop_reduce_max(ops.as_contig(gradient), which, sizes)


def mean(ops: Ops, rows: Array, lengths: np.ndarray) -> tuple[Array, Backward]:
    """Return the mean of each group's rows, (groups, width)."""
    sizes = ops.asarray1i(lengths.astype("i"))
    means = ops.reduce_mean(ops.as_contig(rows), sizes)
    return means, lambda gradient: ops.backprop_reduce_mean(ops.as_contig(gradient), sizes)


def attend(ops: Ops, rows: Array, scores: Array, lengths: np.ndarray) -> tuple[Array, Backward]:
    """Return the sum of each group's rows, weighted by the softmax of their scores.

    rows: (n, width). scores: (n, 1). The result is (groups, width).
    The backward pass returns the gradients of the rows and of the scores.
    """
    sizes = ops.asarray1i(lengths.astype("i"))
    group = ops.asarray1i(np.repeat(np.arange(len(lengths), dtype="i"), lengths))
    weights = ops.xp.exp(scores - maximum(ops, scores, lengths)[0][group])
    weights /= ops.reduce_sum(weights, sizes)[group]
    sums = ops.reduce_sum(weights * rows, sizes)

    def backward(gradient: Array) -> tuple[Array, Array]:
        d_rows = weights * gradient[group]
        return d_rows, (d_rows * (rows - sums[group])).sum(axis=1, keepdims=True)

    return sums, backward


def concatenate(ops: Ops, parts: list[Array]) -> tuple[Array, Backward]:
    """Join the arrays along their columns. The backward pass returns a gradient for each."""
    cuts = np.cumsum([part.shape[1] for part in parts])[:-1].tolist()

    def backward(gradient: Array) -> list[Array]:
        return [ops.as_contig(each) for each in ops.xp.split(gradient, cuts, axis=1)]

    return ops.xp.hstack(parts), backward
