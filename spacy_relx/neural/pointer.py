"""A relation head in which each mention points at earlier ones (Katiyar and Cardie, 2017)."""

import numpy as np
from thinc.api import Dropout, Linear, Maxout, Model, to_numpy, zero_init
from thinc.types import Ragged

from ..features.batch import MAX_BETWEEN
from ..features.token_table import Slots
from .arrays import Array, Backward, concatenate, maximum, take
from .joint import Encoded, Head
from .joint_batch import JointBatch, LossTargets

# Bounds the memory of a prediction, however many pairs a Doc has.
PAIRS_AT_ONCE = 256
# The bucket edges for the distance between two mentions: in tokens, and in mentions.
TOKEN_GAPS, MENTION_GAPS = (1, 2, 3, 5, 8, 12, 20), (2, 3, 4)


class Pointer(Head):
    """Scores a pair as V·f(W1·earlier + W2·later + W3·between), with a logit for each outcome.

    Each pair has a softmax of its own, so a mention can have any number of relations.

    width: the size of the hidden layer.
    """

    def __init__(self, width: int) -> None:
        # The paper's f is tanh, which saturates in the first updates and is then slow to learn.
        hidden = Maxout(width, nP=2, normalize=True)
        layers: list[Model] = [hidden, Dropout(), Linear(init_W=zero_init)]
        super().__init__("pointer", _point, init=_init, layers=layers)

    def loss_targets(self, batch: JointBatch) -> LossTargets:
        return batch.training_gold.truth, batch.training_gold.weights

    def probabilities(self, states: Ragged, batch: JointBatch) -> np.ndarray:
        parts = (slice(at, at + PAIRS_AT_ONCE) for at in range(0, len(batch.pairs), PAIRS_AT_ONCE))
        logits = [_point(self, (states, batch), False, rows)[0] for rows in parts]
        return to_numpy(self.ops.softmax(self.ops.xp.vstack(logits)))


def _init(model: Model, X: Encoded | None = None, Y: object = None) -> None:
    assert X is not None
    (hidden, _, output), inputs = model.layers, _pair_features(model, *X, slice(1))[0]
    hidden.initialize(X=inputs)
    output.initialize(X=hidden.predict(inputs), Y=model.ops.alloc2f(1, len(X[1].outcomes)))


def _point(
    model: Model, encoded: Encoded, is_train: bool, rows: slice = slice(None)
) -> tuple[Array, Backward]:
    ops, (hidden, drop, output), (states, batch) = model.ops, model.layers, encoded
    if not len(batch.pairs):
        return ops.alloc2f(0, output.get_dim("nO")), lambda _: ops.alloc2f(*states.dataXd.shape)
    inputs, back_inputs = _pair_features(model, states, batch, rows)
    mixed, back_hidden = hidden(inputs, is_train)
    kept, back_drop = drop(mixed, is_train)
    logits, back_output = output(kept, is_train)
    return logits, lambda d: back_inputs(back_hidden(back_drop(back_output(d))))


def _pair_features(
    model: Model, states: Ragged, batch: JointBatch, rows: slice
) -> tuple[Array, Backward]:
    """Return a vector for each of these pairs.

    It joins the states of the two mentions' last tokens, the maximum of the states from the earlier
    mention to the later one, the one-hot types, and the bucketed distances.
    """
    ops, ends = model.ops, batch.pairs.ends[rows]
    lasts, later_start = batch.bounds[ends, 1] - 1, batch.bounds[ends[:, 1], 0]
    between = np.minimum(lasts[:, 0], later_start).clip(later_start - MAX_BETWEEN)
    starts, stops = np.column_stack([lasts, between]), np.column_stack([lasts, later_start]) + 1
    taken, back_taken = take(ops, states.dataXd, Slots.ranges(starts.ravel(), stops.ravel()).tokens)
    pooled, back_pooled = maximum(ops, taken, (stops - starts).ravel())
    features = [
        batch.type_ids[ends[:, :1]] == np.arange(len(batch.types)),
        batch.type_ids[ends[:, 1:]] == np.arange(len(batch.types)),
        batch.gaps[rows, None] >= TOKEN_GAPS,
        np.diff(ends) >= MENTION_GAPS,
    ]
    inputs, split = concatenate(
        ops, [pooled.reshape(len(ends), -1), ops.asarray2f(np.hstack(features).astype("f"))]
    )
    return inputs, lambda d: back_taken(back_pooled(split(d)[0].reshape(pooled.shape)))
