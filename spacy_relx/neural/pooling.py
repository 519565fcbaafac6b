"""Pooling: from the rows of the windows, and the Instances that they are of, to a vector a pair."""

from typing import Literal

import numpy as np
from thinc.api import Linear, Model

from ..features.token_table import Slots
from .arrays import Array, Backward, attend, maximum, mean, take
from .instances import Instances

Part = Literal["all", "pieces", "arguments", "starts", "neighbors"]
Windows = tuple[Array, Instances]


def pooling(reduce: Literal["max", "mean"], over: list[Part]) -> Model:
    """A vector for each range of tokens, side by side.

    over: "all" is the window. "pieces" are before, between and after the arguments, each with the
        arguments that bound it. "starts" are the arguments' first tokens, and "neighbors" the
        token on either side of each.
    """
    return Model("pooling", _pool, attrs={"reduce": reduce, "over": over})


def _pool(model: Model, windows: Windows, is_train: bool) -> tuple[Array, Backward]:
    rows, instances = windows
    ranges = [_ranges(instances, part) for part in model.attrs["over"]]
    starts, ends = (np.hstack(each).ravel() for each in zip(*ranges, strict=True))
    taken, back_to_rows = take(model.ops, rows, Slots.ranges(starts, ends).tokens)
    reduce = maximum if model.attrs["reduce"] == "max" else mean
    pooled, back = reduce(model.ops, taken, ends - starts)
    return pooled.reshape(len(instances.pairs), -1), lambda d: back_to_rows(
        back(d.reshape(pooled.shape))
    )


def _ranges(instances: Instances, part: Part) -> tuple[np.ndarray, np.ndarray]:
    """Their starts and their ends, a row a pair. None is empty."""
    (starts, ends), (first, last) = instances.arguments, np.hsplit(instances.edges, 2)
    if part == "pieces":
        return np.hstack([first, np.sort(starts)]), np.hstack([np.sort(ends), last])
    if part == "neighbors":
        beside = np.hstack([starts - 1, ends]).clip(first, last - 1)
        return beside, beside + 1
    return {"all": (first, last), "arguments": (starts, ends), "starts": (starts, starts + 1)}[part]


def attention_pooling() -> Model:
    """The window's rows, weighted by softmax(w · tanh(row)) (Zhou et al., 2016)."""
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
