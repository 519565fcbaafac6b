"""Lets a network listen to a shared `tok2vec`, and checks that it is the right one.

A network that is given another encoder's vectors would predict nonsense with no error.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline.tok2vec import Tok2Vec, Tok2VecListener
from spacy.tokens import Doc
from thinc.api import Model, to_numpy

from ..corpus.running import run_components
from ..doc.cleaning import clean
from ..errors import ConfigError, ModelError

# Enough tokens to recompute the first one's vector: far more than its receptive field.
PROBE_TOKENS = 40


def listeners_in(model: Model) -> list[Tok2VecListener]:
    return [node for node in model.walk() if isinstance(node, Tok2VecListener)]


def relink(nlp: Language, name: str, model: Model) -> None:
    """Connect a pipe's new model to its `tok2vec`, which spaCy skips while that is disabled."""
    for _, pipe in nlp.components:
        if isinstance(pipe, Tok2Vec) and name in pipe.listener_map:
            pipe.listener_map[name] = listeners_in(model)


def send_no_gradient(model: Model, docs: list[Doc]) -> None:
    """Send a zero gradient for a batch with no labels, as a `tok2vec` waits for every listener."""
    for listener in listeners_in(model):
        vectors, backward = listener.begin_update(docs)
        backward([each * 0 for each in vectors])


def forget_batch(encoder: Tok2Vec) -> None:
    """Clear the last training batch from the encoder's listeners, since it cannot be pickled."""
    for listener in encoder.listeners:
        listener.receive(None, None, None)  # type: ignore[arg-type]


def upstream_encoder(nlp: Language, model: Model) -> Tok2Vec | None:
    """Return the `tok2vec` that the model listens to, or None if it has no listener."""
    if not (listeners := listeners_in(model)):
        return None
    listener = listeners[0]
    for name, pipe in nlp.components:
        if isinstance(pipe, Tok2Vec) and listener.upstream_name in ("*", name):
            if (width := pipe.model.maybe_get_dim("nO")) not in (None, listener.get_dim("nO")):
                raise ConfigError(
                    f"This tok2vec has the width {width}. Set the listener's `width` to that.", name
                )
            return pipe
    raise ConfigError(
        f"The network listens to a tok2vec, {listener.upstream_name!r}, which the pipeline lacks."
    )


def pipes_sharing(nlp: Language, encoder: Tok2Vec) -> list[Any]:
    """Return the encoder and the pipes that listen to it, in the pipeline's order."""
    return [
        pipe
        for name, pipe in nlp.components
        if pipe is encoder or name in encoder.listening_components
    ]


def weights_digest(encoder: Tok2Vec) -> str:
    digest = hashlib.sha256()
    for node in encoder.model.walk():
        for name in filter(node.has_param, node.param_names):
            digest.update(to_numpy(node.get_param(name)).tobytes())
    return digest.hexdigest()[:16]


def check_tensors(nlp: Language, encoder: Tok2Vec, docs: Sequence[Doc], name: str) -> None:
    """Check that the Docs have this encoder's vectors, and not those of another pipeline.

    A Doc with no tensor, such as one whose parse came from the cache or a worker, is given one.
    """
    foreign = [doc for doc in docs if doc.tensor.size and doc.vocab is not nlp.vocab]
    list(run_components([encoder], [doc for doc in docs if not doc.tensor.size]))
    if not foreign:
        return
    doc = min(foreign, key=len)
    found, start = to_numpy(doc.tensor[0]), doc[:PROBE_TOKENS].as_doc()
    # The encoder read the text either as it stands, or as `text_cleaner` gave it.
    variants = [start, *(clean(start, nlp.tokenizer) or ())[:1]]
    expected = (to_numpy(vectors[0]) for vectors in encoder.predict(variants))
    if not any(e.shape == found.shape and np.allclose(found, e, atol=1e-2) for e in expected):
        raise wrong_encoder_error(name)


def wrong_encoder_error(name: str) -> ModelError:
    """Return the error for a network that runs after the wrong `tok2vec`."""
    return ModelError(
        "This network was trained with another tok2vec than the one that runs before it. Keep "
        "the two together, or train it with an embedding layer of its own.",
        name,
    )
