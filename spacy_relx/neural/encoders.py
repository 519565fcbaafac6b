"""Encoders: from a vector for each token to one that knows its context.

Sequences lie end to end, and no step reaches across from one to the next.
"""

from collections.abc import Iterator

import numpy as np
from thinc.api import Model, Ops, glorot_uniform_init, to_numpy
from thinc.types import Ragged

from .arrays import Array, Backward


def convolution(width: int, windows: list[int]) -> Model:
    """`width` filters of each window size, side by side, and then a ReLU."""
    return Model(
        "convolution",
        _convolve,
        init=_init_convolution,
        dims={"nO": width * len(windows), "nI": None},
        params={"W": None, "b": None},
        attrs={"windows": windows},
    )


def _init_convolution(model: Model, X: Ragged | None = None, Y: object = None) -> None:
    assert X is not None
    model.set_dim("nI", n_in := X.dataXd.shape[-1])
    width = model.get_dim("nO") // len(windows := model.attrs["windows"])
    filters = (glorot_uniform_init(model.ops, (width, size * n_in)) for size in windows)
    model.set_param("W", model.ops.xp.vstack([each.reshape((-1, n_in)) for each in filters]))
    model.set_param("b", model.ops.alloc1f(model.get_dim("nO")))


def _convolve(model: Model, X: Ragged, is_train: bool) -> tuple[Ragged, Backward]:
    """One product gives what each token adds at each offset, and these are then shifted."""
    ops, rows, weights = model.ops, X.dataXd, model.get_param("W")
    parts, outputs = rows @ weights.T, ops.alloc2f(len(rows), model.get_dim("nO"))
    taps = list(_taps(model, to_numpy(X.lengths)))
    for to, source, is_inside in taps:
        outputs[to] += parts[source] * is_inside
    outputs = ops.xp.maximum(outputs + model.get_param("b"), 0)

    def backward(gradient: Ragged) -> Ragged:
        d_outputs, d_parts = gradient.dataXd * (outputs > 0), ops.alloc2f(*parts.shape)
        for to, source, is_inside in taps:
            d_parts[source] = d_outputs[to] * is_inside
        model.inc_grad("b", d_outputs.sum(axis=0))
        model.inc_grad("W", d_parts.T @ rows)
        return Ragged(d_parts @ weights, X.lengths)

    return Ragged(outputs, X.lengths), backward


def _taps(
    model: Model, lengths: np.ndarray
) -> Iterator[tuple[tuple[slice, slice], tuple[slice, slice], Array]]:
    """For each offset of each window: the outputs, the parts, and where no edge is between."""
    sequence, windows = np.repeat(np.arange(len(lengths)), lengths), model.attrs["windows"]
    width, size = model.get_dim("nO") // len(windows), len(sequence)
    offsets = [(number, k - (n - 1) // 2) for number, n in enumerate(windows) for k in range(n)]
    for tap, (number, offset) in enumerate(offsets):
        early, late = slice(0, max(size - abs(offset), 0)), slice(abs(offset), size)
        to, source = (early, late) if offset > 0 else (late, early)
        is_inside = model.ops.asarray((sequence[to] == sequence[source])[:, None])
        columns, own = (slice(each * width, (each + 1) * width) for each in (number, tap))
        yield (to, columns), (source, own), is_inside


def bilstm(width: int) -> Model:
    """An LSTM of `width` in each direction, side by side."""
    return Model(
        "bilstm", _both_ways, init=_init_both, layers=[lstm(width), lstm(width, reverse=True)]
    )


def _init_both(model: Model, X: Ragged | None = None, Y: object = None) -> None:
    for layer in model.layers:
        layer.initialize(X=X)


def _both_ways(model: Model, X: Ragged, is_train: bool) -> tuple[Ragged, Backward]:
    (one, back_one), (other, back_other) = (layer(X, is_train) for layer in model.layers)

    def backward(gradient: Ragged) -> Ragged:
        d_one, d_other = (
            Ragged(d, X.lengths) for d in model.ops.xp.split(gradient.dataXd, 2, axis=1)
        )
        return Ragged(back_one(d_one).dataXd + back_other(d_other).dataXd, X.lengths)

    return Ragged(model.ops.xp.hstack([one.dataXd, other.dataXd]), X.lengths), backward


def lstm(width: int, reverse: bool = False) -> Model:
    """Its weights are W, for the input, and U, for the state before."""
    return Model(
        "lstm",
        _recur,
        init=_init_lstm,
        dims={"nO": width},
        params={"W": None, "U": None, "b": None},
        attrs={"reverse": reverse},
    )


def _init_lstm(model: Model, X: Ragged | None = None, Y: object = None) -> None:
    assert X is not None
    ops, width = model.ops, model.get_dim("nO")
    model.set_param("W", glorot_uniform_init(ops, (4 * width, X.dataXd.shape[-1])))
    model.set_param("U", glorot_uniform_init(ops, (4 * width, width)))
    # It starts out remembering.
    model.set_param("b", ops.asarray1f(np.repeat(np.array([0, 1, 0, 0], "f"), width)))


def by_steps(lengths: np.ndarray, reverse: bool = False) -> tuple[np.ndarray, list[slice]]:
    """The rows in the order of time, with the longest sequence first; and each step's part of them.

    The sequences that go on at a step are thus the first of those at the step before.
    """
    longest = np.argsort(-lengths, kind="stable")
    sizes, starts = lengths[longest], (np.cumsum(lengths) - lengths)[longest]
    step, sequence = np.nonzero(np.arange(sizes.max(initial=0))[:, None] < sizes)
    order = starts[sequence] + (sizes[sequence] - 1 - step if reverse else step)
    ends = np.cumsum(np.bincount(step)).tolist()
    return order, list(map(slice, [0, *ends], ends))


def going_on(before: slice, now: slice) -> slice:
    """Of a step of `by_steps`, the rows whose sequences reach the next."""
    return slice(before.start, before.start + now.stop - now.start)


def lstm_step(ops: Ops, gates: Array, cells: Array) -> tuple[Array, Array]:
    """The states and cells. `gates` (input, forget, output, content) are squashed in place."""
    xp, width = ops.xp, cells.shape[1]
    gates[:, : 3 * width] *= 0.5
    xp.tanh(gates, out=gates)
    gates[:, : 3 * width] = 0.5 * gates[:, : 3 * width] + 0.5
    let_in, keep, let_out, content = (gates[:, k * width : (k + 1) * width] for k in range(4))
    cells = keep * cells + let_in * content
    return let_out * xp.tanh(cells), cells


def _recur(model: Model, X: Ragged, is_train: bool) -> tuple[Ragged, Backward]:
    ops, xp, width = model.ops, model.ops.xp, model.get_dim("nO")
    W, U = model.get_param("W"), model.get_param("U")
    order, steps = by_steps(to_numpy(X.lengths), model.attrs["reverse"])
    inputs, restore = X.dataXd[ops.asarray(order)], ops.asarray(np.argsort(order))
    gates = inputs @ W.T + model.get_param("b")
    states, cells, earlier_states, earlier_cells = (
        ops.alloc2f(len(order), width) for _ in range(4)
    )
    for before, now in zip([None, *steps], steps, strict=False):
        if before:
            last = going_on(before, now)
            earlier_states[now], earlier_cells[now] = states[last], cells[last]
            gates[now] += earlier_states[now] @ U.T
        states[now], cells[now] = lstm_step(ops, gates[now], earlier_cells[now])

    def backward(gradient: Ragged) -> Ragged:
        let_in, keep, let_out, content = xp.split(gates, 4, axis=1)
        squashed = xp.tanh(cells)
        to_cells = let_out * (1 - squashed**2)
        d_gates = xp.hstack(
            [
                content * let_in * (1 - let_in),
                earlier_cells * keep * (1 - keep),
                squashed * let_out * (1 - let_out),
                let_in * (1 - content**2),
            ]
        )
        d_states, d_cells = gradient.dataXd[ops.asarray(order)], ops.alloc2f(len(order), width)
        for before, now in reversed(list(zip([None, *steps], steps, strict=False))):
            d_cell = d_cells[now] + d_states[now] * to_cells[now]
            d_gates[now] *= xp.hstack([d_cell, d_cell, d_states[now], d_cell])
            if before:
                last = going_on(before, now)
                d_states[last] += d_gates[now] @ U
                d_cells[last] = d_cell * keep[now]
        model.inc_grad("W", d_gates.T @ inputs)
        model.inc_grad("U", d_gates.T @ earlier_states)
        model.inc_grad("b", d_gates.sum(axis=0))
        return Ragged((d_gates @ W)[restore], X.lengths)

    return Ragged(states[restore], X.lengths), backward
