"""A relation head that tags each token with a relation and a role (Zheng et al., 2017)."""

import numpy as np
from thinc.api import Dropout, Linear, Model, to_numpy, zero_init
from thinc.types import Ragged

from ..learn.bilou import OUTSIDE, POSITIONS, count_tags, positions_of
from ..learn.label_powerset import UNRELATED
from .arrays import Array, Backward, concatenate
from .encoders import lstm, lstm_step, time_major
from .joint import Encoded, Head
from .joint_batch import JointBatch, LossTargets
from .schemes import NO_ROLE, to_links, to_roles


class RoleTagger(Head):
    """Decodes role tags with an LSTM that reads each token's state and the previous tag.

    The output layer also reads the state itself. Without that, it learns nothing on a small corpus.

    width: the size of the LSTM.
    role_weight: how much more a token with a role counts in the loss than one without.
    """

    def __init__(self, width: int, role_weight: float) -> None:
        layers: list[Model] = [lstm(width), Dropout(), Linear(init_W=zero_init)]
        attrs = {"role_weight": role_weight}
        super().__init__("role_tagger", _tag, init=_init, layers=layers, attrs=attrs)

    def loss_targets(self, batch: JointBatch) -> LossTargets:
        gold = batch.training_gold
        links, ends, roles = _links(batch), batch.pairs.ends, _roles(batch)
        best_weight = np.zeros(len(roles))
        np.maximum.at(best_weight, ends, (gold.weights * links.any(axis=(1, 2)))[:, None])
        is_unrelated = gold.is_settled & (best_weight == 0)
        weights = np.where(roles == NO_ROLE, is_unrelated, self.attrs["role_weight"] * best_weight)
        return batch.tags(roles), batch.token_weights(weights)

    def probabilities(self, states: Ragged, batch: JointBatch) -> np.ndarray:
        outcomes, ends = batch.outcomes, batch.pairs.ends
        probabilities = self._decode(states, batch)[batch.bounds[:, 0]]
        roles = np.where(batch.is_flat, probabilities.argmax(axis=1) - 1, NO_ROLE)
        links = to_links(ends, roles, batch.gaps, len(outcomes.symmetric)).reshape(len(ends), -1)
        scores = np.sqrt(probabilities.max(axis=1)[ends].prod(axis=1, keepdims=True))
        # A mention has one role, so a pair has one label.
        found = scores * (links @ outcomes.members[:, 1:].T) * (outcomes.reported.sum(axis=1) == 1)
        found[:, UNRELATED] = 1 - found.sum(axis=1)
        return found

    def count_inexpressible(self, batch: JointBatch) -> int:
        links, outcomes = _links(batch), batch.outcomes
        roles = np.where(batch.is_flat, _roles(batch), NO_ROLE)
        expressed = to_links(batch.pairs.ends, roles, batch.gaps, len(outcomes.symmetric))
        return int((links & ~expressed).sum())

    def _decode(self, states: Ragged, batch: JointBatch) -> np.ndarray:
        """Return each token's probabilities of no role and of each role, (tokens, 1 + roles).

        Decoding is greedy, from left to right, among the tags that agree with the mentions' bounds.
        """
        ops, xp, (decoder, _, output) = self.ops, self.ops.xp, self.layers
        order, steps = time_major(to_numpy(states.lengths))
        positions = positions_of(batch.tags(np.zeros_like(batch.type_ids)))[order, None]
        # A token's choices are outside, or its own BILOU position with any role.
        in_roles = np.arange(1, output.get_dim("nO"), len(POSITIONS)) + positions.clip(0)
        choices = xp.asarray(np.column_stack([np.full(len(order), OUTSIDE), in_roles]))
        is_barred = xp.asarray(positions < 0) & (choices != OUTSIDE)
        state_weights, tag_weights = xp.split(decoder.get_param("W").T, [states.dataXd.shape[-1]])
        rows = states.dataXd[xp.asarray(order)]
        inputs = rows @ state_weights + decoder.get_param("b")
        U, probabilities = decoder.get_param("U"), ops.alloc2f(*choices.shape)
        hidden = cells = ops.alloc2f(steps[0].stop, decoder.get_dim("nO"))
        tags = ops.alloc1i(len(hidden))
        for now in steps:
            active = xp.arange(now.stop - now.start)
            gates = inputs[now] + tag_weights[tags[active]] + hidden[active] @ U.T
            hidden, cells = lstm_step(ops, gates, cells[active])
            logits = output.predict(xp.hstack([hidden, rows[now]]))[active[:, None], choices[now]]
            probabilities[now] = ops.softmax(xp.where(is_barred[now], -xp.inf, logits))
            tags = choices[now][active, probabilities[now].argmax(axis=1)]
        return to_numpy(probabilities)[np.argsort(order)]


def _links(batch: JointBatch) -> np.ndarray:
    """Return the gold relations, as the `links` that `to_roles` takes."""
    gold = batch.training_gold
    links = batch.outcomes.reported[gold.truth, 1:] & (gold.weights > 0)[:, None]
    return links.reshape(len(links), 2, len(batch.outcomes.symmetric))


def _roles(batch: JointBatch) -> np.ndarray:
    return to_roles(batch.pairs.ends, _links(batch), len(batch.bounds))


def _init(model: Model, X: Encoded | None = None, Y: object = None) -> None:
    assert X is not None
    ops, (decoder, _, output), (states, batch) = model.ops, model.layers, X
    n_tags = count_tags(2 * len(batch.outcomes.symmetric))
    n_in, one = states.dataXd.shape[-1], ops.asarray1i([1])
    decoder.initialize(X=Ragged(ops.alloc2f(1, n_in + n_tags), one))
    output.initialize(X=ops.alloc2f(1, decoder.get_dim("nO") + n_in), Y=ops.alloc2f(1, n_tags))


def _tag(model: Model, encoded: Encoded, is_train: bool) -> tuple[Array, Backward]:
    """Run the forward pass of training, which feeds the LSTM the gold previous tag."""
    ops, (decoder, drop, output), (states, batch) = model.ops, model.layers, encoded
    before, lengths = np.roll(batch.tags(_roles(batch)), 1), to_numpy(states.lengths)
    before[np.cumsum(lengths) - lengths] = OUTSIDE
    one_hot = ops.asarray2f((before[:, None] == np.arange(output.get_dim("nO"))).astype("f"))
    inputs = Ragged(ops.xp.hstack([states.dataXd, one_hot]), states.lengths)
    decoded, back_decoder = decoder(inputs, is_train)
    kept, back_drop = drop(decoded.dataXd, is_train)
    both, split = concatenate(ops, [kept, states.dataXd])
    logits, back_output = output(both, is_train)

    def backward(gradient: Array) -> Array:
        d_kept, d_states = split(back_output(gradient))
        d_inputs = back_decoder(Ragged(back_drop(d_kept), states.lengths))
        return d_states + d_inputs.dataXd[:, : d_states.shape[1]]

    return logits, backward
