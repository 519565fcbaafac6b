"""Differentiable steps on rows that are grouped by length. Each returns its backward pass."""

from collections.abc import Callable
from typing import Any

import numpy as np
from thinc.api import Ops

#: An array of the device that `ops` computes on.
Array = Any
Backward = Callable[[Any], Any]


def take(ops: Ops, rows: Array, indices: np.ndarray) -> tuple[Array, Backward]:
    """Some rows, each any number of times."""
    chosen = ops.asarray1i(indices.astype("i"))

    def backward(gradient: Array) -> Array:
        total = ops.alloc2f(*rows.shape)
        ops.scatter_add(total, chosen, ops.as_contig(gradient))
        return total

    return rows[chosen], backward


def maximum(ops: Ops, rows: Array, lengths: np.ndarray) -> tuple[Array, Backward]:
    sizes = ops.asarray1i(lengths.astype("i"))
    best, which = ops.reduce_max(ops.as_contig(rows), sizes)
    return best, lambda gradient: ops.backprop_reduce_max(ops.as_contig(gradient), which, sizes)


def mean(ops: Ops, rows: Array, lengths: np.ndarray) -> tuple[Array, Backward]:
    sizes = ops.asarray1i(lengths.astype("i"))
    means = ops.reduce_mean(ops.as_contig(rows), sizes)
    return means, lambda gradient: ops.backprop_reduce_mean(ops.as_contig(gradient), sizes)


def attend(ops: Ops, rows: Array, scores: Array, lengths: np.ndarray) -> tuple[Array, Backward]:
    """Each group's rows, weighted by the softmax of their scores, which are one column.

    The backward pass gives the gradients of the rows and of the scores.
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


def side_by_side(ops: Ops, parts: list[Array]) -> tuple[Array, Backward]:
    """The backward pass gives a gradient for each part."""
    cuts = np.cumsum([part.shape[1] for part in parts])[:-1].tolist()

    def backward(gradient: Array) -> list[Array]:
        return [ops.as_contig(each) for each in ops.xp.split(gradient, cuts, axis=1)]

    return ops.xp.hstack(parts), backward
