"""A hash that changes whenever some pipes would do something else with the same text."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from thinc.util import to_numpy


def fingerprint(nlp: Language, pipes: Iterable[Any]) -> bytes:
    """Of a pipe that cannot be serialized, only the name and the config are seen."""
    digest, names = hashlib.sha256(code_digest()), {id(p): name for name, p in nlp.components}
    vectors = nlp.vocab.vectors
    digest.update(f"{nlp.lang} {vectors.mode} {vectors.n_keys}".encode())
    digest.update(to_numpy(vectors.data).tobytes())
    for column in (vectors.key2row.keys(), vectors.key2row.values()):
        digest.update(np.fromiter(column, np.uint64).tobytes())
    if isinstance(nlp.tokenizer, Tokenizer):
        digest.update(nlp.tokenizer.to_bytes(exclude=["vocab"]))
    digest.update(nlp.vocab.lookups.to_bytes())
    for pipe in pipes:
        digest.update(repr(nlp.get_pipe_config(names[id(pipe)])).encode())
        if hasattr(pipe, "to_bytes"):
            digest.update(pipe.to_bytes(exclude=["vocab"]))
    return digest.digest()


@cache
def code_digest() -> bytes:
    """Of the code and its word lists, since an editable install keeps its version."""
    digest = hashlib.sha256(spacy.__version__.encode())  # type: ignore[attr-defined]
    for path in sorted(Path(__file__).parents[1].rglob("*.*")):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.read_bytes())
    return digest.digest()
