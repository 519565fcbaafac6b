"""Output layers for multi-instance learning: from a vector for each pair to logits for each bag.

A bag holds the mentions of one known fact. For a bag of one pair, each is a plain linear layer.
"""

from collections.abc import Callable

import numpy as np
from thinc.api import Linear, Model, to_numpy, zero_init

from .arrays import Array, Backward, attend, maximum, take
from .instances import Instances

PairVectors = tuple[Array, Instances]


def each_mention() -> Model:
    """Build the layer that uses no bags: every mention of a known fact is taken to state it."""
    return _output("each_mention", _best_instance, uses_bags=False)


def best_instance() -> Model:
    """Build the layer that scores a bag by its most confident mention (Zeng et al., 2015)."""
    return _output("best_instance", _best_instance)


def selective_attention() -> Model:
    """Build the layer in which each outcome has its own attention over a bag (Lin et al., 2016)."""
    return _output("selective_attention", _selective_attention, n_layers=2)


def max_over_instances() -> Model:
    """Build the layer that max-pools a bag, with a sigmoid per outcome (Jiang et al., 2016)."""
    return _output("max_over_instances", _max_over_instances, is_exclusive=False)


def _output(
    name: str,
    forward: Callable[..., tuple[Array, Backward]],
    n_layers: int = 1,
    uses_bags: bool = True,
    is_exclusive: bool = True,
) -> Model:
    layers = [Linear(init_W=zero_init) for _ in range(n_layers)]
    attrs = {"uses_bags": uses_bags, "is_exclusive": is_exclusive}
    return Model(name, forward, init=_init, layers=layers, attrs=attrs)


def _init(model: Model, X: PairVectors | None = None, Y: Array = None) -> None:
    for layer in model.layers:
        layer.initialize(X=X and X[0], Y=Y)


def _best_instance(model: Model, inputs: PairVectors, is_train: bool) -> tuple[Array, Backward]:
    vectors, instances = inputs
    logits, back_to_vectors = model.layers[0](vectors, is_train)
    probabilities, bag = to_numpy(model.ops.softmax(logits)), _bag_of(instances)
    confidence = (
        probabilities[:, 1:].max(axis=1)
        if instances.truth is None
        else probabilities[np.arange(len(bag)), instances.truth[bag]]
    )
    best = np.lexsort((-confidence, bag))[np.cumsum(instances.bags) - instances.bags]
    chosen, back = take(model.ops, logits, best)
    return chosen, lambda gradient: back_to_vectors(back(gradient))


def _selective_attention(
    model: Model, inputs: PairVectors, is_train: bool
) -> tuple[Array, Backward]:
    (vectors, instances), ops = inputs, model.ops
    (logits, back_logits), (scores, back_scores) = (
        layer(vectors, is_train) for layer in model.layers
    )
    if instances.truth is None:
        return _predict_each_outcome(model, logits, scores, instances.bags), lambda gradient: None
    gold_mask = ops.asarray2f(
        np.eye(logits.shape[1], dtype="f")[instances.truth[_bag_of(instances)]]
    )
    pooled, back = attend(
        ops, logits, (scores * gold_mask).sum(axis=1, keepdims=True), instances.bags
    )

    def backward(gradient: Array) -> Array:
        d_logits, d_score = back(gradient)
        return back_logits(d_logits) + back_scores(d_score * gold_mask)

    return pooled, backward


def _predict_each_outcome(model: Model, logits: Array, scores: Array, bags: np.ndarray) -> Array:
    """Return each outcome's log-probability under its own attention, (bags, outcomes).

    Training attends with the gold outcome's scores. In prediction, each outcome has to be tried.
    """
    ops = model.ops
    columns = [
        ops.softmax(attend(ops, logits, scores[:, [column]], bags)[0])[:, column]
        for column in range(logits.shape[1])
    ]
    return ops.xp.log(ops.xp.column_stack(columns).clip(1e-30))


def _max_over_instances(
    model: Model, inputs: PairVectors, is_train: bool
) -> tuple[Array, Backward]:
    pooled, back = maximum(model.ops, inputs[0], inputs[1].bags)
    logits, back_to_pooled = model.layers[0](pooled, is_train)
    return logits, lambda gradient: back(back_to_pooled(gradient))


def _bag_of(instances: Instances) -> np.ndarray:
    """Return the index of each pair's bag."""
    return np.repeat(np.arange(len(instances.bags)), instances.bags)
