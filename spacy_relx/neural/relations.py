"""The network of `neural_rel`: token input, encoder, pooling, and an output layer over bags."""

from thinc.api import Dropout, Model
from thinc.types import Ragged

from .arrays import Array, Backward, concatenate
from .instances import Instances
from .pooling import TokenRange, pooling


def relation_model(
    tokens: Model, encoder: Model, pool: Model, bags: Model, lexical: list[TokenRange]
) -> Model:
    """Build the network, from `Instances` to logits of the shape (bags, outcomes).

    lexical: ranges of tokens, as for `pooling`, whose mean input bypasses the encoder.
    """
    layers = [tokens, Dropout(), encoder, pool, pooling("mean", lexical), Dropout(), bags]
    return Model("relation_model", _forward, init=_init, layers=layers, refs={"bags": bags})


def _init(model: Model, X: Instances | None = None, Y: Array = None) -> None:
    tokens, _, encoder, pool, lexical, _, bags = model.layers
    inputs = tokens.initialize(X=X).predict(X)
    windows = encoder.initialize(X=inputs).predict(inputs).dataXd, X
    parts = [pool.initialize(X=windows).predict(windows)]
    parts += [lexical.predict((inputs.dataXd, X))] if lexical.attrs["over"] else []
    bags.initialize(X=(model.ops.xp.hstack(parts), X), Y=Y)


def _forward(model: Model, instances: Instances, is_train: bool) -> tuple[Array, Backward]:
    tokens, drop_inputs, encoder, pool, lexical, drop_vectors, bags = model.layers
    inputs, back_tokens = tokens(instances, is_train)
    rows, back_rows = drop_inputs(inputs.dataXd, is_train)
    encoded, back_encoder = encoder(Ragged(rows, inputs.lengths), is_train)
    pooled = [pool((encoded.dataXd, instances), is_train)]
    pooled += [lexical((rows, instances), is_train)] if lexical.attrs["over"] else []
    joined, split = concatenate(model.ops, [part for part, _ in pooled])
    vectors, back_vectors = drop_vectors(joined, is_train)
    logits, back_bags = bags((vectors, instances), is_train)

    def backward(d_logits: Array) -> Instances:
        parts = zip(pooled, split(back_vectors(back_bags(d_logits))), strict=True)
        d_encoded, *d_lexical = (back(gradient) for (_, back), gradient in parts)
        d_rows = sum(d_lexical, back_encoder(Ragged(d_encoded, inputs.lengths)).dataXd)
        return back_tokens(Ragged(back_rows(d_rows), inputs.lengths))

    return logits, backward
