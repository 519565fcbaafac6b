"""A hash that changes whenever some pipes would do something else with the same text."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from thinc.util import to_numpy

from ..util.cache import digest


def fingerprint(nlp: Language, pipes: Iterable[Any]) -> bytes:
    """Return a hash of the code, the tokenizer, the vectors and these pipes.

    Of a pipe that cannot be serialized, only the config is seen.
    """
    vectors, names = nlp.vocab.vectors, {id(pipe): name for name, pipe in nlp.components}
    parts: list[object] = [code_digest(), nlp.lang, vectors.mode, vectors.n_keys]
    parts.append(to_numpy(vectors.data).tobytes())
    for column in (vectors.key2row.keys(), vectors.key2row.values()):
        parts.append(np.fromiter(column, np.uint64).tobytes())
    if isinstance(nlp.tokenizer, Tokenizer):
        parts.append(nlp.tokenizer.to_bytes(exclude=["vocab"]))
    parts.append(nlp.vocab.lookups.to_bytes())
    for pipe in pipes:
        parts.append(nlp.get_pipe_config(names[id(pipe)]))
        if hasattr(pipe, "to_bytes"):
            parts.append(digest(pipe.to_bytes(exclude=["vocab"])))
    return digest(*parts)


@cache
def code_digest() -> bytes:
    """Return a hash of the package's files, since an editable install keeps its version."""
    paths = sorted(Path(__file__).parents[1].rglob("*.*"))
    files = (path for path in paths if path.is_file() and "__pycache__" not in path.parts)
    return digest(spacy.__version__, *map(Path.read_bytes, files))  # type: ignore[attr-defined]
