"""Input layers on a fine-tuned transformer: run on each pair with markers, or once on a Doc."""

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Ragged

from ..doc.sentences import sentence_parts
from ..util.words import words_of
from .arrays import Array, Backward, take
from .finetuned import EncoderShim
from .instances import Instances

# Punctuation that the encoder knows already, so that no embedding is new (Zhou and Chen, 2022).
MARKERS = ("@", "*"), ("#", "^")
MAX_TYPE_WORDS, MAX_WORDS = 3, 200


def marked_transformer(name: str, rate: float) -> Model:
    """Build the layer that encodes each window with typed markers around its arguments.

    An argument's first token gets the state of its opening marker (Baldini Soares et al., 2019).
    """
    return Model("marked_transformer", _read_marked, init=_init, shims=[EncoderShim(name, rate)])


def transformer_tok2vec(name: str, rate: float) -> Model:
    """Build a `tok2vec` that encodes each sentence alone, and a very long one in parts."""
    return Model("transformer_tok2vec", _read_docs, init=_init, shims=[EncoderShim(name, rate)])


def _init(model: Model, X: object = None, Y: object = None) -> None:
    shim = model.shims[0]
    assert isinstance(shim, EncoderShim)
    shim.load()


def _encode(model: Model, sequences: list[list[str]], is_train: bool) -> tuple[Array, Backward]:
    model.shims[0].to_device(model.ops.device_type, model.ops.device_id)
    return model.shims[0](sequences, is_train)


def _read_marked(model: Model, instances: Instances, is_train: bool) -> tuple[Ragged, Backward]:
    batch, (starts, ends) = instances.batch, instances.arguments
    words = [[batch.text(key)] for key in batch["ORTH"][instances.windows.tokens].tolist()]
    for row, types in enumerate(batch.types.tolist()):
        for side, (edge, around_type) in enumerate(MARKERS):
            type_words = words_of(batch.text(types[side])).split()[:MAX_TYPE_WORDS]
            words[starts[row, side]][:0] = [edge, around_type, *type_words, around_type]
            words[ends[row, side] - 1].append(edge)
    sequences = [
        [word for each in words[start:end] for word in each] for start, end in instances.edges
    ]
    states, back = _encode(model, sequences, is_train)
    sizes = np.array(list(map(len, words)))
    rows, back_to_states = take(model.ops, states, np.cumsum(sizes) - sizes)
    lengths = model.ops.asarray1i(instances.lengths.astype("i"))
    return Ragged(rows, lengths), lambda gradient: back(back_to_states(gradient.dataXd))


def _read_docs(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Array], Backward]:
    sequences = [
        [token.text for token in doc[start:end]]
        for doc in docs
        for start, end in sentence_parts(doc, MAX_WORDS)
    ]
    states, back = _encode(model, sequences or [["_"]], is_train)
    *arrays, _ = model.ops.xp.split(states, np.cumsum(list(map(len, docs))).tolist())

    def backward(gradients: list[Array]) -> None:
        if sequences:
            back(model.ops.xp.concatenate(gradients))

    return arrays, backward
