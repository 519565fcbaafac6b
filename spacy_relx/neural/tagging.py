"""Relations as tags: a place in a mention, a relation and a role (Zheng et al., 2017)."""

import numpy as np
from thinc.api import Dropout, Linear, Model, to_numpy, zero_init
from thinc.types import Ragged

from ..learn.label_powerset import UNRELATED
from .arrays import Array, Backward, side_by_side
from .encoders import by_steps, lstm, lstm_step
from .joint import Encoded, Head
from .marked import Marked, Wanted
from .schemes import NO_ROLE, OUTSIDE, PLACES, count_tags, places_of, to_links, to_roles


class RoleTagger(Head):
    """An LSTM of `width` that is fed each token's state and the tag before.

    The output layer also reads the state itself, without which a small corpus teaches it nothing.

    role_weight: how much more a token with a role counts in the loss than one without.
    """

    def __init__(self, width: int, role_weight: float) -> None:
        layers: list[Model] = [lstm(width), Dropout(), Linear(init_W=zero_init)]
        attrs = {"role_weight": role_weight}
        super().__init__("role_tagger", _tag, init=_init, layers=layers, attrs=attrs)

    def wanted(self, marked: Marked) -> Wanted:
        answers = marked.known
        links, ends, roles = _links(marked), marked.pairs.ends, _roles(marked)
        surest = np.zeros(len(roles))
        np.maximum.at(surest, ends, (answers.weights * links.any(axis=(1, 2)))[:, None])
        is_unrelated = answers.is_settled & (surest == 0)
        weights = np.where(roles == NO_ROLE, is_unrelated, self.attrs["role_weight"] * surest)
        return marked.tags(roles), marked.token_weights(weights)

    def probabilities(self, states: Ragged, marked: Marked) -> np.ndarray:
        outcomes, ends = marked.outcomes, marked.pairs.ends
        chances = self._decode(states, marked)[marked.bounds[:, 0]]
        roles = np.where(marked.is_flat, chances.argmax(axis=1) - 1, NO_ROLE)
        links = to_links(ends, roles, marked.gaps, len(outcomes.symmetric)).reshape(len(ends), -1)
        scores = np.sqrt(chances.max(axis=1)[ends].prod(axis=1, keepdims=True))
        # A mention has one role, so a pair has one label.
        found = scores * (links @ outcomes.members[:, 1:].T) * (outcomes.reported.sum(axis=1) == 1)
        found[:, UNRELATED] = 1 - found.sum(axis=1)
        return found

    def count_lost(self, marked: Marked) -> int:
        links, outcomes = _links(marked), marked.outcomes
        roles = np.where(marked.is_flat, _roles(marked), NO_ROLE)
        told = to_links(marked.pairs.ends, roles, marked.gaps, len(outcomes.symmetric))
        return int((links & ~told).sum())

    def _decode(self, states: Ragged, marked: Marked) -> np.ndarray:
        """(tokens, 1 + roles): from left to right, among the tags that agree with the mentions."""
        ops, xp, (decoder, _, output) = self.ops, self.ops.xp, self.layers
        order, steps = by_steps(to_numpy(states.lengths))
        places = places_of(marked.tags(np.zeros_like(marked.kinds)))[order, None]
        # For each token: outside, or its place in its mention with any role.
        in_roles = np.arange(1, output.get_dim("nO"), len(PLACES)) + places.clip(0)
        choices = xp.asarray(np.column_stack([np.full(len(order), OUTSIDE), in_roles]))
        is_barred = xp.asarray(places < 0) & (choices != OUTSIDE)
        of_state, of_tag = xp.split(decoder.get_param("W").T, [states.dataXd.shape[-1]])
        rows = states.dataXd[xp.asarray(order)]
        inputs = rows @ of_state + decoder.get_param("b")
        U, chances = decoder.get_param("U"), ops.alloc2f(*choices.shape)
        hidden = cells = ops.alloc2f(steps[0].stop, decoder.get_dim("nO"))
        tags = ops.alloc1i(len(hidden))
        for now in steps:
            going_on = xp.arange(now.stop - now.start)
            gates = inputs[now] + of_tag[tags[going_on]] + hidden[going_on] @ U.T
            hidden, cells = lstm_step(ops, gates, cells[going_on])
            logits = output.predict(xp.hstack([hidden, rows[now]]))[going_on[:, None], choices[now]]
            chances[now] = ops.softmax(xp.where(is_barred[now], -xp.inf, logits))
            tags = choices[now][going_on, chances[now].argmax(axis=1)]
        return to_numpy(chances)[np.argsort(order)]


def _links(marked: Marked) -> np.ndarray:
    answers = marked.known
    told = marked.outcomes.reported[answers.truth, 1:] & (answers.weights > 0)[:, None]
    return told.reshape(len(told), 2, len(marked.outcomes.symmetric))


def _roles(marked: Marked) -> np.ndarray:
    return to_roles(marked.pairs.ends, _links(marked), len(marked.bounds))


def _init(model: Model, X: Encoded | None = None, Y: object = None) -> None:
    assert X is not None
    ops, (decoder, _, output), (states, marked) = model.ops, model.layers, X
    n_tags = count_tags(2 * len(marked.outcomes.symmetric))
    n_in, one = states.dataXd.shape[-1], ops.asarray1i([1])
    decoder.initialize(X=Ragged(ops.alloc2f(1, n_in + n_tags), one))
    output.initialize(X=ops.alloc2f(1, decoder.get_dim("nO") + n_in), Y=ops.alloc2f(1, n_tags))


def _tag(model: Model, encoded: Encoded, is_train: bool) -> tuple[Array, Backward]:
    """For training, in which the tag before is the right one."""
    ops, (decoder, drop, output), (states, marked) = model.ops, model.layers, encoded
    before, lengths = np.roll(marked.tags(_roles(marked)), 1), to_numpy(states.lengths)
    before[np.cumsum(lengths) - lengths] = OUTSIDE
    fed = ops.asarray2f((before[:, None] == np.arange(output.get_dim("nO"))).astype("f"))
    inputs = Ragged(ops.xp.hstack([states.dataXd, fed]), states.lengths)
    decoded, back_decoder = decoder(inputs, is_train)
    kept, back_drop = drop(decoded.dataXd, is_train)
    both, split = side_by_side(ops, [kept, states.dataXd])
    logits, back_output = output(both, is_train)

    def backward(gradient: Array) -> Array:
        d_kept, d_states = split(back_output(gradient))
        d_inputs = back_decoder(Ragged(back_drop(d_kept), states.lengths))
        return d_states + d_inputs.dataXd[:, : d_states.shape[1]]

    return logits, backward
