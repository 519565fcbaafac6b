"""Running a curated transformer over windows of word pieces, with little padding or overlap.

The plugin's own layer starts a window at every stride, even if the one before reached the end of
the text, and pads 384 windows at a time to the longest. That nearly doubles the work on short
documents, and takes gigabytes on long ones.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

from thinc.api import Model, Ragged

from ..corpus.running import by_length

# The least number of pieces that two neighbouring windows share.
OVERLAP = 32
# Larger batches are no quicker on a CPU.
BATCH_PIECES = 1000


class Window(NamedTuple):
    """The pieces that the transformer reads together, and those of them whose vectors are kept."""

    read: range
    kept: range


def windows_over(length: int, size: int) -> list[Window]:
    """Cover a sequence with the fewest windows of at most this size, which are equally long.

    Each piece is kept from the window in which it has the most context.
    """
    overlap = min(OVERLAP, size // 2)
    number = max(ceil((length - overlap) / (size - overlap)), 1)
    size = ceil((length + (number - 1) * overlap) / number)
    starts = [index * (length - size) // max(number - 1, 1) for index in range(number)]
    cuts = [0, *((start + size + following) // 2 for start, following in pairwise(starts)), length]
    return [
        Window(range(start, start + size), range(*kept))
        for start, kept in zip(starts, pairwise(cuts), strict=True)
    ]


def middle_layer(n_outputs: int) -> int:
    """Return the position of the middle layer among a transformer's outputs: 8 for 12 layers.

    If only that layer and the last were kept, this is the first of the two.
    """
    return (n_outputs - 1) * 2 // 3


def use_even_windows(model: Model, keep_all_layers: bool) -> None:
    """Replace the plugin's layer of windows in a transformer's model with one that saves alike.

    keep_all_layers: whether to give the output of every layer, and not just the middle and last.
    """
    old = next(node for node in model.walk() if node.name == "with_strided_spans")
    forward = _Forward(old, keep_all_layers)
    model.replace_node(
        old, Model(old.name, forward, init=old.init, layers=old.layers, attrs=old.attrs)
    )


class _Forward(NamedTuple):
    """Maps each Doc's piece ids to its pieces' vectors. Training is left to the `original`."""

    original: Model
    keep_all_layers: bool

    def __call__(
        self, model: Model, docs: Sequence[Ragged], is_train: bool
    ) -> tuple[Any, Callable]:
        if is_train:
            return self.original(docs, is_train)
        from spacy_curated_transformers.models.output import TransformerModelOutput

        transformer, size = model.layers[0], model.attrs["window"]
        transformer.attrs["_all_layer_outputs"] = True
        windows = [
            (number, window)
            for number, doc in enumerate(docs)
            for window in windows_over(len(doc.dataXd), size)
        ]
        windows.sort(key=lambda each: len(each[1].read))
        outputs: list[list[Ragged]] = [[] for _ in docs]
        for batch in by_length(windows, lambda each: len(each[1].read), BATCH_PIECES):
            ids = [docs[number].dataXd[read.start : read.stop] for number, (read, _) in batch]
            found = transformer.predict(ids).all_outputs
            for (number, (read, kept)), layers in zip(batch, found, strict=True):
                if not self.keep_all_layers:
                    layers = [layers[middle_layer(len(layers))], layers[-1]]
                doc = docs[number]
                outputs[number] = outputs[number] or [
                    Ragged(model.ops.alloc2f(len(doc.dataXd), layer.shape[1]), doc.lengths)
                    for layer in layers
                ]
                own = slice(kept.start - read.start, kept.stop - read.start)
                for whole, layer in zip(outputs[number], layers, strict=True):
                    whole.data[kept.start : kept.stop] = layer[own]
        output = TransformerModelOutput(outputs=outputs, last_layer_only=not self.keep_all_layers)
        return output, lambda gradients: []
