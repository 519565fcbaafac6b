"""Pooling layers, which reduce the token vectors of each pair's window to one vector."""

from typing import Literal

import numpy as np
from thinc.api import Linear, Model

from ..features.token_table import Slots
from .arrays import Array, Backward, attend, maximum, mean, take
from .instances import Instances

TokenRange = Literal["all", "pieces", "arguments", "starts", "neighbors"]
Windows = tuple[Array, Instances]


def pooling(reduce: Literal["max", "mean"], over: list[TokenRange]) -> Model:
    """Build a layer that pools each of some ranges of tokens, and concatenates the results.

    over: "all" is the window. "pieces" are before, between and after the arguments, each with the
        arguments that bound it (Zeng et al., 2015). "arguments" are the two mentions, "starts"
        their first tokens, and "neighbors" the token on either side of each.
    """
    return Model("pooling", _pool, attrs={"reduce": reduce, "over": over})


def _pool(model: Model, windows: Windows, is_train: bool) -> tuple[Array, Backward]:
    rows, instances = windows
    ranges = [_ranges(instances, token_range) for token_range in model.attrs["over"]]
    starts, ends = (np.hstack(each).ravel() for each in zip(*ranges, strict=True))
    taken, back_to_rows = take(model.ops, rows, Slots.ranges(starts, ends).tokens)
    reduce = maximum if model.attrs["reduce"] == "max" else mean
    pooled, back = reduce(model.ops, taken, ends - starts)
    vectors = pooled.reshape(len(instances.pairs), -1)
    return vectors, lambda gradient: back_to_rows(back(gradient.reshape(pooled.shape)))


def _ranges(instances: Instances, token_range: TokenRange) -> tuple[np.ndarray, np.ndarray]:
    """Return the starts and the ends of the ranges, each (pairs, ranges). No range is empty."""
    (starts, ends), (first, last) = instances.arguments, np.hsplit(instances.edges, 2)
    if token_range == "pieces":
        return np.hstack([first, np.sort(starts)]), np.hstack([np.sort(ends), last])
    if token_range == "neighbors":
        beside = np.hstack([starts - 1, ends]).clip(first, last - 1)
        return beside, beside + 1
    if token_range == "starts":
        return starts, starts + 1
    return (starts, ends) if token_range == "arguments" else (first, last)


def attention_pooling() -> Model:
    """Build a layer that sums a window's rows by softmax(w · tanh(row)) (Zhou et al., 2016)."""
    return Model("attention_pooling", _attend, init=_init_attention, layers=[Linear(1)])


def _init_attention(model: Model, X: Windows | None = None, Y: object = None) -> None:
    model.layers[0].initialize(X=X and X[0])


def _attend(model: Model, windows: Windows, is_train: bool) -> tuple[Array, Backward]:
    rows, instances = windows
    scores, back_to_squashed = model.layers[0](squashed := model.ops.xp.tanh(rows), is_train)
    pooled, back = attend(model.ops, rows, scores, instances.lengths)

    def backward(gradient: Array) -> Array:
        d_rows, d_scores = back(gradient)
        return d_rows + back_to_squashed(d_scores) * (1 - squashed**2)

    return pooled, backward
