"""The network of `joint_rel_tagger`: one encoder under a mention tagger and a relation head."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc
from thinc.api import Dropout, Linear, Model, to_numpy, zero_init
from thinc.types import Ragged

from ..doc.sentences import sentence_parts
from ..learn.bilou import BEGIN, END, SINGLE, count_tags, positions_of
from .arrays import Array, Backward
from .joint_batch import JointBatch, LossTargets
from .schemes import to_spans, viterbi
from .transformer import MAX_WORDS

#: The encoder's state for each token, sentence by sentence, and the batch that they belong to.
Encoded = tuple[Ragged, JointBatch]


class Head(Model):
    """The base class of relation heads, which map `Encoded` to logits.

    A head's backward pass returns the gradient of the token states, (tokens, width).
    """

    def loss_targets(self, batch: JointBatch) -> LossTargets:
        """Return the gold column and the weight of each row of the head's logits."""
        raise NotImplementedError

    def probabilities(self, states: Ragged, batch: JointBatch) -> np.ndarray:
        """Return the probability of each outcome for each pair, (pairs, outcomes)."""
        raise NotImplementedError

    def count_inexpressible(self, batch: JointBatch) -> int:
        """Count the labeled relations that this head cannot express."""
        return 0


def joint_model(tok2vec: Model, encoder: Model, head: Head) -> Model:
    """Build the network, from a `JointBatch` to the logits of the mention tags and of the head."""
    layers = [tok2vec, Dropout(), encoder, Dropout()]
    reader: Model = Model("reader", _read, init=_init_reader, layers=layers)
    tagger = Linear(init_W=zero_init)
    refs: dict[str, Model | None] = {"reader": reader, "tagger": tagger, "head": head}
    return Model("joint_model", _forward, init=_init, layers=[reader, tagger, head], refs=refs)


def find_mentions(
    model: Model, states: Ragged, docs: Sequence[Doc]
) -> tuple[np.ndarray, np.ndarray]:
    """Decode the mentions, none of which starts or ends with a whitespace token.

    Returns their bounds in the concatenated Docs, (mentions, 2), and their type ids.
    """
    scores = to_numpy(model.get_ref("tagger").predict(states.dataXd))
    is_space = np.concatenate([doc.to_array("IS_SPACE") for doc in docs]) > 0
    is_edge = np.isin(positions_of(np.arange(scores.shape[1])), (BEGIN, END, SINGLE))
    scores[np.ix_(is_space, is_edge)] = -np.inf
    return to_spans(viterbi(scores, to_numpy(states.lengths)))


def head_of(model: Model) -> Head:
    head = model.get_ref("head")
    assert isinstance(head, Head)
    return head


def loss_targets(model: Model, batch: JointBatch) -> list[LossTargets]:
    """Return the targets of the model's two outputs: the mention tags, and the head."""
    mentions = batch.tags(batch.type_ids), batch.token_weights(batch.type_ids >= 0)
    return [mentions, head_of(model).loss_targets(batch)]


def _init(model: Model, X: JointBatch | None = None, Y: object = None) -> None:
    assert X is not None
    (reader, tagger, head), docs = model.layers, list(X.pairs.docs)
    states = reader.initialize(X=docs).predict(docs)
    tagger.initialize(X=states.dataXd, Y=model.ops.alloc2f(1, count_tags(len(X.types))))
    head.initialize(X=(states, X))


def _forward(model: Model, batch: JointBatch, is_train: bool) -> tuple[list[Array], Backward]:
    reader, tagger, head = model.layers
    states, back_reader = reader(list(batch.pairs.docs), is_train)
    tags, back_tagger = tagger(states.dataXd, is_train)
    logits, back_head = head((states, batch), is_train)
    return [tags, logits], lambda d: back_reader(back_tagger(d[0]) + back_head(d[1]))


def _init_reader(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    tok2vec, _, encoder, _ = model.layers
    rows = model.ops.asarray2f(tok2vec.initialize(X=X).predict(X)[0])
    encoder.initialize(X=Ragged(rows, model.ops.asarray1i([len(rows)])))


def _read(model: Model, docs: list[Doc], is_train: bool) -> tuple[Ragged, Backward]:
    ops, (tok2vec, drop_inputs, encoder, drop_states) = model.ops, model.layers
    vectors, back_to_docs = tok2vec(docs, is_train)
    joined = ops.xp.concatenate([ops.asarray2f(each) for each in vectors if len(each)])
    rows, back_rows = drop_inputs(joined, is_train)
    sizes = [end - start for doc in docs for start, end in sentence_parts(doc, MAX_WORDS)]
    lengths = ops.asarray1i(sizes)
    encoded, back_encoder = encoder(Ragged(rows, lengths), is_train)
    states, back_states = drop_states(encoded.dataXd, is_train)

    def backward(gradient: Array) -> list[Doc]:
        d_rows = back_rows(back_encoder(Ragged(back_states(gradient), lengths)).dataXd)
        return back_to_docs(ops.xp.split(d_rows, np.cumsum(list(map(len, docs)))[:-1].tolist()))

    return Ragged(states, lengths), backward
