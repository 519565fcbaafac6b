"""Convolutional and recurrent encoders, which give each token a vector that reflects its context.

The sequences of a batch are concatenated, and no layer reaches from one into the next.
"""

from collections.abc import Iterator

import numpy as np
from thinc.api import Model, Ops, glorot_uniform_init, to_numpy
from thinc.types import Ragged

from .arrays import Array, Backward


def convolution(width: int, windows: list[int]) -> Model:
    """Build a convolution with `width` filters for each window size, followed by a ReLU.

    It maps (tokens, n_in) to (tokens, width * len(windows)).
    """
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
    """Compute what each token adds at each offset in one product, then shift and sum the terms."""
    ops, rows, weights = model.ops, X.dataXd, model.get_param("W")
    terms, outputs = rows @ weights.T, ops.alloc2f(len(rows), model.get_dim("nO"))
    taps = list(_taps(model, to_numpy(X.lengths)))
    for to, source, is_inside in taps:
        outputs[to] += terms[source] * is_inside
    outputs = ops.xp.maximum(outputs + model.get_param("b"), 0)

    def backward(gradient: Ragged) -> Ragged:
        d_outputs, d_terms = gradient.dataXd * (outputs > 0), ops.alloc2f(*terms.shape)
        for to, source, is_inside in taps:
            d_terms[source] = d_outputs[to] * is_inside
        model.inc_grad("b", d_outputs.sum(axis=0))
        model.inc_grad("W", d_terms.T @ rows)
        return Ragged(d_terms @ weights, X.lengths)

    return Ragged(outputs, X.lengths), backward


def _taps(
    model: Model, lengths: np.ndarray
) -> Iterator[tuple[tuple[slice, slice], tuple[slice, slice], Array]]:
    """Yield, for each offset of each window, which terms are added to which outputs.

    Each item has the slices of the outputs, the slices of the terms, and a mask that is false where
    the offset would reach into another sequence.
    """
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
    """Build a bidirectional LSTM, from (tokens, n_in) to (tokens, 2 * width)."""
    return Model(
        "bilstm",
        _forward_bilstm,
        init=_init_bilstm,
        layers=[lstm(width), lstm(width, reverse=True)],
    )


def _init_bilstm(model: Model, X: Ragged | None = None, Y: object = None) -> None:
    for layer in model.layers:
        layer.initialize(X=X)


def _forward_bilstm(model: Model, X: Ragged, is_train: bool) -> tuple[Ragged, Backward]:
    (one, back_one), (other, back_other) = (layer(X, is_train) for layer in model.layers)

    def backward(gradient: Ragged) -> Ragged:
        d_one, d_other = (
            Ragged(d, X.lengths) for d in model.ops.xp.split(gradient.dataXd, 2, axis=1)
        )
        return Ragged(back_one(d_one).dataXd + back_other(d_other).dataXd, X.lengths)

    return Ragged(model.ops.xp.hstack([one.dataXd, other.dataXd]), X.lengths), backward


def lstm(width: int, reverse: bool = False) -> Model:
    """Build an LSTM, from (tokens, n_in) to (tokens, width).

    W, (4 * width, n_in), weighs the input, and U, (4 * width, width), the previous state.
    """
    return Model(
        "lstm",
        _forward_lstm,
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
    # The forget gate's bias starts at 1, so that a new network keeps its cells.
    model.set_param("b", ops.asarray1f(np.repeat(np.array([0, 1, 0, 0], "f"), width)))


def time_major(lengths: np.ndarray, reverse: bool = False) -> tuple[np.ndarray, list[slice]]:
    """Order concatenated sequences by time step, with the longest sequence first in each step.

    Returns the order of the rows, and the slice of that order for each step. The sequences that
    reach a step are thus the first ones of the step before, as in PyTorch's packed sequences.
    """
    longest = np.argsort(-lengths, kind="stable")
    sizes, starts = lengths[longest], (np.cumsum(lengths) - lengths)[longest]
    step, sequence = np.nonzero(np.arange(sizes.max(initial=0))[:, None] < sizes)
    order = starts[sequence] + (sizes[sequence] - 1 - step if reverse else step)
    ends = np.cumsum(np.bincount(step)).tolist()
    return order, list(map(slice, [0, *ends], ends))


def continuing(before: slice, now: slice) -> slice:
    """Return the rows of the step `before` whose sequences continue in the step `now`."""
    return slice(before.start, before.start + now.stop - now.start)


def lstm_step(ops: Ops, gates: Array, cells: Array) -> tuple[Array, Array]:
    """Compute one time step, and return the new states and cells, each (sequences, width).

    gates: (sequences, 4 * width), for the input, forget and output gates and the candidate cells.
        Their activation functions are applied in place.
    """
    xp, width = ops.xp, cells.shape[1]
    # sigmoid(x) = (tanh(x / 2) + 1) / 2, so one call of tanh serves all four.
    gates[:, : 3 * width] *= 0.5
    xp.tanh(gates, out=gates)
    gates[:, : 3 * width] = 0.5 * gates[:, : 3 * width] + 0.5
    input_gate, forget_gate, output_gate, candidate = (
        gates[:, k * width : (k + 1) * width] for k in range(4)
    )
    cells = forget_gate * cells + input_gate * candidate
    return output_gate * xp.tanh(cells), cells


def _forward_lstm(model: Model, X: Ragged, is_train: bool) -> tuple[Ragged, Backward]:
    ops, xp, width = model.ops, model.ops.xp, model.get_dim("nO")
    W, U = model.get_param("W"), model.get_param("U")
    order, steps = time_major(to_numpy(X.lengths), model.attrs["reverse"])
    inputs, restore = X.dataXd[ops.asarray(order)], ops.asarray(np.argsort(order))
    gates = inputs @ W.T + model.get_param("b")
    states, cells, previous_states, previous_cells = (
        ops.alloc2f(len(order), width) for _ in range(4)
    )
    for before, now in zip([None, *steps], steps, strict=False):
        if before:
            last = continuing(before, now)
            previous_states[now], previous_cells[now] = states[last], cells[last]
            gates[now] += previous_states[now] @ U.T
        states[now], cells[now] = lstm_step(ops, gates[now], previous_cells[now])

    def backward(gradient: Ragged) -> Ragged:
        input_gate, forget_gate, output_gate, candidate = xp.split(gates, 4, axis=1)
        tanh_cells = xp.tanh(cells)
        to_cells = output_gate * (1 - tanh_cells**2)
        d_gates = xp.hstack(
            [
                candidate * input_gate * (1 - input_gate),
                previous_cells * forget_gate * (1 - forget_gate),
                tanh_cells * output_gate * (1 - output_gate),
                input_gate * (1 - candidate**2),
            ]
        )
        d_states, d_cells = gradient.dataXd[ops.asarray(order)], ops.alloc2f(len(order), width)
        for before, now in reversed(list(zip([None, *steps], steps, strict=False))):
            d_cell = d_cells[now] + d_states[now] * to_cells[now]
            d_gates[now] *= xp.hstack([d_cell, d_cell, d_states[now], d_cell])
            if before:
                last = continuing(before, now)
                d_states[last] += d_gates[now] @ U
                d_cells[last] = d_cell * forget_gate[now]
        model.inc_grad("W", d_gates.T @ inputs)
        model.inc_grad("U", d_gates.T @ previous_states)
        model.inc_grad("b", d_gates.sum(axis=0))
        return Ragged((d_gates @ W)[restore], X.lengths)

    return Ragged(states[restore], X.lengths), backward
