"""Registers the layers under the names that a config uses for them.

spaCy imports this module for every pipeline, so each layer is imported only when one is made.
"""

from typing import Literal

from spacy.util import registry
from thinc.api import Model, noop

from ..errors import ConfigError

TokenRanges = list[Literal["all", "pieces", "arguments", "starts", "neighbors"]]


def _at_least(minimum: int, **settings: int) -> None:
    for name, value in settings.items():
        if value < minimum:
            raise ConfigError(f"`{name}` must be {minimum} or more, not {value}.")


@registry.architectures("spacy_relx.RelationModel.v1")
def make_relation_model(
    tokens: Model, encoder: Model, pooling: Model, bags: Model, lexical: TokenRanges
) -> Model:
    from .relations import relation_model

    return relation_model(tokens, encoder, pooling, bags, lexical)


@registry.architectures("spacy_relx.WordEmbedding.v1")
def make_word_embedding(
    attrs: list[str], rows: list[int], width: int, static_vectors: bool
) -> Model:
    from .tokens import word_embedding

    _at_least(1, width=width, rows=min(rows, default=1))
    return word_embedding(attrs, rows, width, static_vectors)


@registry.architectures("spacy_relx.TokenInput.v1")
def make_token_input(
    tok2vec: Model, position_width: int, max_position: int, type_width: int, path_width: int
) -> Model:
    from .tokens import token_input

    _at_least(
        0,
        position_width=position_width,
        max_position=max_position,
        type_width=type_width,
        path_width=path_width,
    )
    return token_input(tok2vec, position_width, max_position, type_width, path_width)


@registry.architectures("spacy_relx.MarkedTransformer.v1")
def make_marked_transformer(name: str, rate: float) -> Model:
    from .transformer import marked_transformer

    return marked_transformer(name, rate)


@registry.architectures("spacy_relx.TransformerTok2Vec.v1")
def make_transformer_tok2vec(name: str, rate: float) -> Model:
    from .transformer import transformer_tok2vec

    return transformer_tok2vec(name, rate)


@registry.architectures("spacy_relx.NoEncoder.v1")
def make_no_encoder() -> Model:
    return noop()


@registry.architectures("spacy_relx.Convolution.v1")
def make_convolution(width: int, windows: list[int]) -> Model:
    from .encoders import convolution

    _at_least(1, width=width, windows=min(windows, default=0))
    return convolution(width, windows)


@registry.architectures("spacy_relx.BiLSTM.v1")
def make_bilstm(width: int) -> Model:
    from .encoders import bilstm

    _at_least(1, width=width)
    return bilstm(width)


@registry.architectures("spacy_relx.Pooling.v1")
def make_pooling(reduce: Literal["max", "mean"], over: TokenRanges) -> Model:
    from .pooling import pooling

    if not over:
        raise ConfigError("`over` must name at least one range of tokens.")
    return pooling(reduce, over)


@registry.architectures("spacy_relx.AttentionPooling.v1")
def make_attention_pooling() -> Model:
    from .pooling import attention_pooling

    return attention_pooling()


@registry.architectures("spacy_relx.Bags.v1")
def make_bags(
    method: Literal["each_mention", "best_instance", "selective_attention", "max_over_instances"],
) -> Model:
    from . import bags

    return getattr(bags, method)()


@registry.architectures("spacy_relx.JointModel.v1")
def make_joint_model(tok2vec: Model, encoder: Model, head: Model) -> Model:
    from .joint import Head, joint_model

    if not isinstance(head, Head):
        raise ConfigError("`head` must be spacy_relx.Pointer.v1 or spacy_relx.RoleTagger.v1.")
    return joint_model(tok2vec, encoder, head)


@registry.architectures("spacy_relx.Pointer.v1")
def make_pointer(width: int) -> Model:
    from .pointer import Pointer

    _at_least(1, width=width)
    return Pointer(width)


@registry.architectures("spacy_relx.RoleTagger.v1")
def make_role_tagger(width: int, role_weight: float) -> Model:
    from .tagging import RoleTagger

    _at_least(1, width=width)
    if role_weight <= 0:
        raise ConfigError(f"`role_weight` must be above 0, not {role_weight}.")
    return RoleTagger(width, role_weight)
