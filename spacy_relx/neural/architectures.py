"""Registers the layers under the names that a config uses for them.

spaCy imports this module for every pipeline, so each layer is imported only when one is made.
"""

from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal

from pydantic import Field, InstanceOf
from spacy.util import registry
from thinc.api import Model, noop

from ..config.checks import checked
from ..config.ranges import Count, CountOrZero, Positive
from ..errors import ConfigError

TokenRanges = list[Literal["all", "pieces", "arguments", "starts", "neighbors"]]
Builder = Callable[..., Model]


def _architecture(name: str) -> Callable[[Builder], Builder]:
    """Register a function whose settings are checked against the ranges in its signature."""

    def register(build: Builder) -> Builder:
        @wraps(build)
        def build_checked(**settings: Any) -> Model:
            for key, kind in build.__annotations__.items():
                if key in settings:
                    expected = InstanceOf[Model] if kind is Model else kind
                    checked(expected, settings[key], name, key, strict=True)
            return build(**settings)

        return registry.architectures.register(name, func=build_checked)

    return register


@_architecture("spacy_relx.RelationModel.v1")
def make_relation_model(
    tokens: Model, encoder: Model, pooling: Model, bags: Model, lexical: TokenRanges
) -> Model:
    from .relations import relation_model

    return relation_model(tokens, encoder, pooling, bags, lexical)


@_architecture("spacy_relx.WordEmbedding.v1")
def make_word_embedding(
    attrs: list[str], rows: list[Count], width: Count, static_vectors: bool
) -> Model:
    from .tokens import word_embedding

    return word_embedding(attrs, rows, width, static_vectors)


@_architecture("spacy_relx.TokenInput.v1")
def make_token_input(
    tok2vec: Model,
    position_width: CountOrZero,
    max_position: CountOrZero,
    type_width: CountOrZero,
    path_width: CountOrZero,
) -> Model:
    from .tokens import token_input

    return token_input(tok2vec, position_width, max_position, type_width, path_width)


@_architecture("spacy_relx.MarkedTransformer.v1")
def make_marked_transformer(name: str, rate: float) -> Model:
    from .transformer import marked_transformer

    return marked_transformer(name, rate)


@_architecture("spacy_relx.TransformerTok2Vec.v1")
def make_transformer_tok2vec(name: str, rate: float) -> Model:
    from .transformer import transformer_tok2vec

    return transformer_tok2vec(name, rate)


@_architecture("spacy_relx.NoEncoder.v1")
def make_no_encoder() -> Model:
    return noop()


@_architecture("spacy_relx.Convolution.v1")
def make_convolution(width: Count, windows: Annotated[list[Count], Field(min_length=1)]) -> Model:
    from .encoders import convolution

    return convolution(width, windows)


@_architecture("spacy_relx.BiLSTM.v1")
def make_bilstm(width: Count) -> Model:
    from .encoders import bilstm

    return bilstm(width)


@_architecture("spacy_relx.Pooling.v1")
def make_pooling(
    reduce: Literal["max", "mean"], over: Annotated[TokenRanges, Field(min_length=1)]
) -> Model:
    from .pooling import pooling

    return pooling(reduce, over)


@_architecture("spacy_relx.AttentionPooling.v1")
def make_attention_pooling() -> Model:
    from .pooling import attention_pooling

    return attention_pooling()


@_architecture("spacy_relx.Bags.v1")
def make_bags(
    method: Literal["each_mention", "best_instance", "selective_attention", "max_over_instances"],
) -> Model:
    from . import bags

    return getattr(bags, method)()


@_architecture("spacy_relx.JointModel.v1")
def make_joint_model(tok2vec: Model, encoder: Model, head: Model) -> Model:
    from .joint import Head, joint_model

    if not isinstance(head, Head):
        raise ConfigError("`head` must be spacy_relx.Pointer.v1 or spacy_relx.RoleTagger.v1.")
    return joint_model(tok2vec, encoder, head)


@_architecture("spacy_relx.Pointer.v1")
def make_pointer(width: Count) -> Model:
    from .pointer import Pointer

    return Pointer(width)


@_architecture("spacy_relx.RoleTagger.v1")
def make_role_tagger(width: Count, role_weight: Positive) -> Model:
    from .tagging import RoleTagger

    return RoleTagger(width, role_weight)
