"""The contextual vectors that a transformer base gives a Doc's tokens.

They are kept in `Doc.tensor`, which spaCy keeps in step with the tokens and leaves out of a DocBin.
Each value is rounded to one of 255 levels, so that it takes one byte in the cache and comes back
from there unchanged.
"""

from typing import Any

import numpy as np
from spacy.tokens import Doc

# A `tok2vec` writes to `Doc.tensor` too, so this entry of `user_data` says which width is ours.
_WIDTH = ("._.", "relx_vector_width", None, None)
_TRANSFORMER_OUTPUT = ("._.", "trf_data", None, None)
# Most values are below 1, but a few dimensions reach 30. So the levels are evenly spaced near zero,
# and 4% apart far from it.
_UNIT, _STEPS = 0.25, 23.0
_LEVELS = (_UNIT * np.sinh(np.arange(-127, 128) / _STEPS)).astype(np.float16)


def has_token_vectors(doc: Doc) -> bool:
    """Return whether a transformer has given the Doc's tokens their vectors."""
    data: dict[Any, Any] = doc.user_data
    return doc.tensor.shape[1:] == (data.get(_WIDTH),)


def get_token_vectors(doc: Doc) -> np.ndarray | None:
    """Return the transformer's vector of each token, or None if the Doc has none.

    The array has the shape (tokens, width) and holds float16, so convert the rows that you use. The
    first half of a row is from a middle layer, and the second half from the last. A token that was
    merged has the vector of its last part. One that was split, or is white space, may have zeros.
    """
    if not has_token_vectors(doc):
        return None
    # Splitting a token converts the tensor to float32, and leaves a spare row at its end.
    return np.asarray(doc.tensor[: len(doc)], np.float16)


def set_token_vectors(doc: Doc, codes: np.ndarray) -> None:
    """Store vectors on a Doc, given as `to_codes` returns them."""
    data: dict[Any, Any] = doc.user_data
    doc.tensor, data[_WIDTH] = _LEVELS[codes], codes.shape[1]


def to_codes(vectors: np.ndarray) -> np.ndarray:
    """Return the number of each value's nearest level, as an array of bytes of the same shape."""
    steps = np.rint(_STEPS * np.arcsinh(vectors.astype(np.float32) / _UNIT))
    return (steps.clip(-127, 127) + 127).astype(np.uint8)


def drop_transformer_output(doc: Doc) -> None:
    """Remove `Doc._.trf_data`, which holds several kilobytes for each word piece."""
    data: dict[Any, Any] = doc.user_data
    data.pop(_TRANSFORMER_OUTPUT, None)
