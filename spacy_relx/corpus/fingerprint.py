"""A hash that changes whenever some pipes would do something else with the same text."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy import about
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.vectors import Vectors
from thinc.api import Model, to_numpy

from ..util.cache import digest

# Raise this when a change to `packing`, or to how `token_vectors` runs a transformer, changes a
# parse.
PARSE_VERSION = 2


def fingerprint(nlp: Language, pipes: Iterable[Any]) -> bytes:
    """Return a hash of the code, the tokenizer, the vectors and these pipes."""
    parts = [code_digest(), *_parts_of(nlp, pipes, nlp.vocab.vectors)]
    if isinstance(nlp.tokenizer, Tokenizer):
        parts.append(nlp.tokenizer.to_bytes(exclude=["vocab"]))
    return digest(*parts)


def parse_fingerprint(nlp: Language, pipes: Sequence[Any]) -> bytes:
    """Return a hash of all that a base pipeline's work on given tokens depends on.

    It leaves out this package's code, so that hours of parsing outlast an upgrade.
    """
    vectors = nlp.vocab.vectors if any(map(_reads_vectors, pipes)) else Vectors()
    return digest(PARSE_VERSION, *_parts_of(nlp, pipes, vectors))


def is_transformer(pipe: object) -> bool:
    """Return whether a component is a curated transformer, without importing that plugin."""
    return type(pipe).__module__.startswith("spacy_curated_transformers.")


def _reads_vectors(pipe: object) -> bool:
    model = getattr(pipe, "model", None)
    return isinstance(model, Model) and any(node.name == "static_vectors" for node in model.walk())


def _parts_of(nlp: Language, pipes: Iterable[Any], vectors: Vectors) -> Iterator[object]:
    """Yield what `digest` needs. Of a pipe that cannot be serialized, only the config is seen."""
    yield from (about.__version__, nlp.lang, vectors.mode, vectors.n_keys)
    yield to_numpy(vectors.data).tobytes()
    for column in (vectors.key2row.keys(), vectors.key2row.values()):
        yield np.fromiter(column, np.uint64).tobytes()
    yield nlp.vocab.lookups.to_bytes()
    names = {id(pipe): name for name, pipe in nlp.components}
    for pipe in pipes:
        yield srsly.json_dumps(nlp.get_pipe_config(names[id(pipe)]), sort_keys=True)
        if is_transformer(pipe):
            yield pipe.model.get_ref("piece_encoder").to_bytes()
            yield weights_digest(pipe.model.get_ref("transformer").shims[0]._model)
        elif hasattr(pipe, "to_bytes"):
            yield digest(pipe.to_bytes(exclude=["vocab"]))


def weights_digest(module: Any) -> bytes:
    """Hash a PyTorch module's weights in place, as `to_bytes` would copy them three times."""
    hashed = hashlib.sha256()
    for weights in module.state_dict().values():
        hashed.update(weights.cpu().contiguous().numpy())
    return hashed.digest()


@cache
def code_digest() -> bytes:
    """Return a hash of the package's files, since an editable install keeps its version."""
    paths = sorted(Path(__file__).parents[1].rglob("*.*"))
    files = (path for path in paths if path.is_file() and "__pycache__" not in path.parts)
    return digest(*map(Path.read_bytes, files))
