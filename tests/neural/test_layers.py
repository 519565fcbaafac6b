"""The hand-written layers, against numerical gradients and naive loops."""

import numpy as np
import pytest
from scipy.special import expit
from spacy.util import fix_random_seed
from thinc.api import NumpyOps, noop
from thinc.types import Ragged

from spacy_relx.doc.candidates import Pairs
from spacy_relx.neural import arrays, bags
from spacy_relx.neural.encoders import bilstm, convolution, lstm
from spacy_relx.neural.instances import Instances
from spacy_relx.neural.pooling import attention_pooling, pooling
from spacy_relx.neural.relations import relation_model
from spacy_relx.neural.tokens import token_input, word_embedding
from spacy_relx.neural.transformer import marked_transformer, transformer_tok2vec
from tests.helpers import doc_of, unlabeled

OPS = NumpyOps()
LENGTHS = np.array([3, 1, 5, 2], "i")
STEP = 2e-3


@pytest.fixture(autouse=True)
def seeded():
    fix_random_seed(0)


def noise(*shape):
    return np.random.normal(size=shape).astype("f")


def assert_is_gradient(gradient, of, loss):
    """At the entries where it is steepest, and at some others."""
    steepest = np.argsort(-abs(gradient), axis=None)[:4]
    found, expected = [], []
    for flat in (*steepest, *np.random.randint(of.size, size=8)):
        at, losses = np.unravel_index(flat, of.shape), []
        value = of[at]
        for of[at] in (value - STEP, value + STEP, value):
            losses.append(float(loss()))
        below, above = (losses[2] - losses[0]) / STEP, (losses[1] - losses[2]) / STEP
        if abs(above - below) < 0.02 * (1 + abs(above)):  # else a maximum or a ReLU turns here
            found.append(gradient[at])
            expected.append((above + below) / 2)
    assert len(found) >= 6
    assert found == pytest.approx(expected, rel=0.02, abs=0.015)


def parameters(model):
    return [(node, name) for node in model.walk() for name in node.param_names]


def scrambled(model):
    """Output layers start at zero, which would hide every gradient before them."""
    for node, name in parameters(model):
        node.set_param(name, 0.4 * noise(*node.get_param(name).shape))
    return model


def assert_parameter_gradients(model, loss):
    for node, name in parameters(model):
        assert_is_gradient(node.get_grad(name).copy(), node.get_param(name), loss)


@pytest.fixture
def instances(blank):
    blank.add_pipe("relation_candidates")
    texts = [
        "Then [Mira Voss|PERSON] left [Quillon|ORG] for [Esker|ORG].",
        "It rained. [Oren|PERSON] [Galt|ORG]",
    ]
    pairs = Pairs.of([blank(doc_of(blank, unlabeled(text))) for text in texts])
    return Instances.of(pairs.swapped(np.arange(4) == 1), np.array([3, 1]), np.array([2, 0]))


@pytest.mark.parametrize(
    ("step", "argument"),
    [(arrays.take, np.array([0, 4, 4, 10])), (arrays.maximum, LENGTHS), (arrays.mean, LENGTHS)],
)
def test_the_gradient_of_a_step(step, argument):
    rows, wanted = noise(11, 3), noise(4, 3)
    gradient = step(OPS, rows, argument)[1](wanted)
    assert_is_gradient(gradient, rows, lambda: (step(OPS, rows, argument)[0] * wanted).sum())


def test_the_gradients_of_attention():
    given, wanted = (noise(11, 3), noise(11, 1)), noise(4, 3)
    for gradient, of in zip(arrays.attend(OPS, *given, LENGTHS)[1](wanted), given, strict=True):
        assert_is_gradient(
            gradient, of, lambda: (arrays.attend(OPS, *given, LENGTHS)[0] * wanted).sum()
        )


@pytest.mark.parametrize("make", [lambda: convolution(3, [1, 2, 5]), lambda: bilstm(3)])
def test_the_gradients_of_an_encoder(make):
    rows = Ragged(noise(11, 4), LENGTHS)
    model = scrambled(make().initialize(X=rows))
    outputs, backward = model.begin_update(rows)
    gradient = backward(Ragged(wanted := noise(*outputs.dataXd.shape), LENGTHS))

    def loss():
        return (model.predict(rows).dataXd * wanted).sum()

    assert_is_gradient(gradient.dataXd, rows.dataXd, loss)
    assert_parameter_gradients(model, loss)


@pytest.mark.parametrize(
    ("make_pooling", "make_bags"),
    [
        (lambda: pooling("max", ["pieces"]), bags.best_instance),
        (lambda: pooling("mean", ["all", "starts"]), bags.selective_attention),
        (attention_pooling, bags.max_over_instances),
    ],
)
def test_the_gradients_of_a_whole_network(instances, make_pooling, make_bags):
    tokens = token_input(word_embedding(["NORM", "SHAPE"], [20, 10], 3, False), 2, 4, 2, 2)
    lexical = ["arguments", "neighbors"]
    model = relation_model(tokens, convolution(4, [3]), make_pooling(), make_bags(), lexical)
    scrambled(model.initialize(X=instances, Y=(wanted := noise(2, 3))))
    model.begin_update(instances)[1](wanted)
    assert_parameter_gradients(model, lambda: (model.predict(instances) * wanted).sum())


@pytest.mark.parametrize("is_marked", [True, False])
def test_the_gradient_reaches_a_transformer(instances, small_transformer, monkeypatch, is_marked):
    monkeypatch.setattr("torch.cpu.get_capabilities", dict, raising=False)  # no bfloat16
    make = marked_transformer if is_marked else transformer_tok2vec
    tokens = make(str(small_transformer), 1.0)
    tokens = tokens if is_marked else token_input(tokens, 0, 0, 0, 0)
    model = relation_model(tokens, noop(), pooling("mean", ["starts"]), bags.best_instance(), [])
    scrambled(model.initialize(X=instances, Y=(wanted := noise(2, 3))))
    model.begin_update(instances)[1](wanted)
    (shim,) = (shim for node in model.walk() for shim in node.shims)
    weights = shim._model.encoder.layer[0].attention.self.value.weight
    assert_is_gradient(
        weights.grad.numpy(),
        weights.detach().numpy(),
        lambda: (model.predict(instances) * wanted).sum(),
    )


def sequences(rows):
    return np.split(rows, np.cumsum(LENGTHS)[:-1])


@pytest.mark.parametrize("window", [1, 2, 3, 4, 7, 30])
def test_a_convolution_is_a_sum_over_a_padded_window(window):
    rows = Ragged(noise(11, 4), LENGTHS)
    model = scrambled(convolution(3, [window]).initialize(X=rows))
    filters, expected = model.get_param("W").reshape(window, 3, 4), []
    for sequence in sequences(rows.dataXd):
        padded = np.pad(sequence, [((window - 1) // 2, window // 2), (0, 0)])
        for start in range(len(sequence)):
            total = sum(filters[k] @ padded[start + k] for k in range(window))
            expected.append(np.maximum(total + model.get_param("b"), 0))
    np.testing.assert_allclose(model.predict(rows).dataXd, expected, atol=1e-5)


@pytest.mark.parametrize("way", [1, -1])
def test_an_lstm_is_the_textbooks(way):
    rows = Ragged(noise(11, 4), LENGTHS)
    model = scrambled(lstm(3, reverse=way < 0).initialize(X=rows))
    (W, U, b), expected = map(model.get_param, "WUb"), []
    for sequence in sequences(rows.dataXd):
        state, cell, states = np.zeros(3), np.zeros(3), []
        for row in sequence[::way]:
            let_in, keep, let_out, content = np.split(W @ row + U @ state + b, 4)
            cell = expit(keep) * cell + expit(let_in) * np.tanh(content)
            states.append(state := expit(let_out) * np.tanh(cell))
        expected += states[::way]
    np.testing.assert_allclose(model.predict(rows).dataXd, expected, atol=1e-5)


def test_pieces_are_bounded_by_the_arguments_within_their_sentence(instances):
    positions = instances.tokens[:, None].astype("f")
    last = pooling("max", ["pieces"]).predict((positions, instances))
    first = -pooling("max", ["pieces"]).predict((-positions, instances))
    assert first.tolist() == [[0, 1, 4], [0, 1, 6], [0, 4, 6], [11, 11, 12]]
    assert last.tolist() == [[2, 4, 7], [2, 6, 7], [4, 6, 7], [11, 12, 12]]
