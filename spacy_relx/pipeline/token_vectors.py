"""The `token_vectors` component, which lets the relation components share a base's transformer."""

from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from thinc.api import Ragged, get_current_ops, to_numpy

from ..corpus.fingerprint import is_transformer
from ..doc.token_vectors import set_token_vectors, to_codes
from ..encoder.export import PROBE_TEXT
from ..errors import ConfigError
from ..neural.base_transformer import adapt_transformer, middle_layer

_MISPLACED = (
    "Add `token_vectors` directly after a `curated_transformer`, such as that of en_core_web_trf: "
    '`nlp.add_pipe("token_vectors", after="transformer")`.'
)


class TokenVectors(Pipe):
    """Gives each token the mean of its word pieces' vectors, from a middle layer and the last.

    Adding it also makes the transformer keep that middle layer.

    quantize: whether the transformer runs in 8 bits, where it is on the CPU.
    """

    #: It counts as a part of the base pipeline, whose work is cached and done in workers.
    is_plain = True

    def __init__(self, nlp: Language, name: str, quantize: bool) -> None:
        self.name = name
        transformers: list[Any] = [pipe for _, pipe in nlp.components if is_transformer(pipe)]
        if not transformers:
            raise ConfigError(_MISPLACED, name)
        model, keep_all_layers = transformers[0].model, transformers[0].all_layer_outputs
        adapt_transformer(model, nlp.make_doc(PROBE_TEXT) if quantize else None, keep_all_layers)
        self._width = model.get_dim("nO")

    def __call__(self, doc: Doc) -> Doc:
        output, ops = getattr(doc._, "trf_data", None), get_current_ops()
        if output is None or len(output.all_outputs[-1]) != len(doc):
            raise ConfigError(_MISPLACED, self.name)
        if not output.all_outputs[-1].data.size:
            # White space has no pieces, and the listeners fail on a batch that has nothing else.
            zeros = Ragged(ops.alloc2f(len(doc), self._width), ops.alloc1i(len(doc)) + 1)
            output.all_outputs = [zeros] * max(output.num_outputs, 2)
        if output.num_outputs < 2:
            raise ConfigError(_MISPLACED, self.name)
        layers = output.all_outputs[middle_layer(output.num_outputs)], output.all_outputs[-1]
        means = np.hstack([to_numpy(ops.reduce_mean(each.data, each.lengths)) for each in layers])
        set_token_vectors(doc, to_codes(means.reshape(len(doc), 2 * self._width)))
        return doc
