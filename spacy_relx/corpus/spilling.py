"""Keeping the token vectors of a whole corpus on disk, so that training's memory stays bounded."""

import tempfile
from collections.abc import Iterable
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..doc.token_vectors import drop_transformer_output, get_token_vectors
from ..errors import OutputError


def held_lightly(docs: Iterable[Doc]) -> list[Doc]:
    """Collect parsed Docs without their tensors, which would be most of their memory.

    A transformer's vectors are needed later, so they move to a temporary file that is mapped into
    memory. The file has no name, and is gone with the last of the Docs.
    """
    collected = []
    shapes: list[tuple[Any, tuple[int, ...]]] = []
    with tempfile.TemporaryFile(buffering=0) as file:
        for doc in docs:
            if (vectors := get_token_vectors(doc)) is not None:
                shapes.append((doc, vectors.shape))
                try:
                    vectors.tofile(file)
                except OSError as error:
                    cause = f"The token vectors cannot be written ({error}). Point TMPDIR at a "
                    raise OutputError(f"{cause}folder with more room.", tempfile.tempdir) from None
            doc.tensor = np.zeros((0,), np.float32)
            drop_transformer_output(doc)
            collected.append(doc)
        values = np.asarray(np.memmap(file, np.float16, "r") if file.tell() else [], np.float16)
    for owner, (length, width) in shapes:
        owner.tensor = values[: length * width].reshape(length, width)
        values = values[length * width :]
    return collected
