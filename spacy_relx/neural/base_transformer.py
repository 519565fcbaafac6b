"""Running a base pipeline's curated transformer in 8 bits, and keeping a middle layer's output."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model
from thinc.layers import pytorchwrapper

from ..corpus.fingerprint import weights_digest
from ..encoder.converted import converted
from ..encoder.export import export
from ..encoder.runtime import Runtime
from ..util.progress import NOTICE, logger

# The plugin reads 384 windows at a time, which takes gigabytes and is no quicker on a CPU.
BATCH_WINDOWS = 8


def middle_layer(n_outputs: int) -> int:
    """Return the position of the middle layer among a transformer's outputs: 8 for 12 layers.

    If only that layer and the last were kept, this is the first of the two.
    """
    return (n_outputs - 1) * 2 // 3


def adapt_transformer(model: Model, probe: Doc | None, keep_all_layers: bool) -> None:
    """Replace the innermost layer of a transformer's model with one that saves alike.

    probe: a Doc on which to calibrate an 8-bit copy, or None to run the original weights.
    keep_all_layers: whether to give the output of every layer, and not just the middle and last.
    """
    old = model.get_ref("transformer")
    forward = _Forward(model.get_ref("piece_encoder"), probe, keep_all_layers)
    dims = {name: old.maybe_get_dim(name) for name in old.dim_names}
    model.replace_node(old, Model(old.name, forward, dims=dims, shims=old.shims, attrs=old.attrs))


class _Forward:
    """Maps windows of piece ids to their vectors. Training is left to the original weights."""

    def __init__(self, piece_encoder: Model, probe: Doc | None, keep_all_layers: bool) -> None:
        self.piece_encoder, self.probe, self.keep_all_layers = piece_encoder, probe, keep_all_layers
        self._runtimes: dict[bytes, Runtime] = {}

    def __call__(self, model: Model, windows: list[Any], is_train: bool) -> tuple[Any, Callable]:
        if is_train:
            self.probe = None  # or every step would need a new copy
            return pytorchwrapper.forward(model, windows, is_train)
        from spacy_curated_transformers.models.output import TransformerModelOutput

        outputs = []
        if self.probe is not None and model.ops.device_type == "cpu":
            runtime = self._runtime_of(model.shims[0]._model)
            for ids in windows:
                outputs.append([rows[0] for rows in runtime(ids[None].astype(np.int64))])
        else:
            model.attrs["_all_layer_outputs"] = True
            for start in range(0, len(windows), BATCH_WINDOWS):
                found, _ = pytorchwrapper.forward(model, windows[start:][:BATCH_WINDOWS], False)
                outputs += map(self._kept, found.all_outputs)
        output = TransformerModelOutput(outputs=outputs, last_layer_only=not self.keep_all_layers)
        return output, lambda gradients: []

    def _kept(self, layers: Sequence[Any]) -> list[Any]:
        if self.keep_all_layers:
            return list(layers)
        return [layers[middle_layer(len(layers))], layers[-1]]

    def _runtime_of(self, encoder: Any) -> Runtime:
        """Return the 8-bit copy of a PyTorch module, which is converted if it is new."""
        # The last weights are few, and show whether others have been loaded since the last call.
        sign = list(encoder.parameters())[-1].detach().numpy().tobytes()
        if sign not in self._runtimes:
            key = weights_digest(encoder), self.keep_all_layers
            self._runtimes = {sign: Runtime(converted(key, lambda: self._convert(encoder)))}
        return self._runtimes[sign]

    def _convert(self, encoder: Any) -> bytes:
        logger.log(NOTICE, "Converting the base's transformer to 8 bits, which is done only once")
        (pieces,) = self.piece_encoder.predict([self.probe])
        return export(
            encoder,
            lambda ids: self._kept(encoder(ids).all_outputs),
            {"ids": pieces.dataXd[None].astype(np.int64)},
            "The base pipeline's transformer",
        )
