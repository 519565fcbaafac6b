"""What is trained on a GPU answers the same there and on a CPU."""

import pytest
import spacy
import srsly
from spacy.cli.train import train as spacy_train
from thinc.compat import has_cupy_gpu

import spacy_relx
from spacy_relx.config.components import CONFIGS, JOINT
from tests.helpers import SAMPLE
from tests.neural.helpers import MILLER, NAMES, TEXTS, TOY, answers, is_right, scores

pytestmark = [
    pytest.mark.skipif(not has_cupy_gpu, reason="It needs a GPU and CuPy."),
    pytest.mark.filterwarnings(r"ignore:\[W036\]", "ignore:The pipeline has no vectors"),
]


@pytest.fixture(autouse=True)
def gpu(small_base):
    spacy.require_gpu()
    yield
    spacy.require_cpu()


def assert_a_cpu_agrees(path, texts=TEXTS):
    on_gpu = list(spacy.load(path).pipe(texts))
    spacy.require_cpu()
    on_cpu = list(spacy.load(path).pipe(texts))
    assert any(answers(on_cpu)) and answers(on_gpu) == answers(on_cpu)
    assert scores(on_gpu) == pytest.approx(scores(on_cpu), abs=1e-2)


@pytest.mark.parametrize("config", NAMES)
def test_a_network_under_spacy_train(by_spacy, tmp_path, config):
    steadier = {"training.max_steps": 121, "training.optimizer.learn_rate": 0.005}
    assert is_right(by_spacy(config, steadier, use_gpu=0))
    assert_a_cpu_agrees(tmp_path / "out" / "model-best")


@pytest.mark.parametrize("config", ["syntax_cnn", "lin2016_attention", MILLER])
def test_a_network_under_fit(train, tmp_path, config):
    assert is_right(train(config).nlp)
    assert_a_cpu_agrees(tmp_path / "model")


@pytest.mark.parametrize(
    "config", ["zheng2017_tagging", "katiyar2017_pointer", "joint_transformer"]
)
def test_a_joint_tagger_under_spacy_train(small_transformer, tmp_path, config):
    srsly.write_jsonl(toy := tmp_path / "toy.jsonl", TOY)
    settings = {"paths.train": str(toy), "paths.dev": str(toy)}
    settings |= {"training.max_steps": 101, "training.eval_frequency": 100}
    if config == "joint_transformer":
        settings[f"components.{JOINT}.model.tok2vec.name"] = str(small_transformer)
        settings[f"components.{JOINT}.model.tok2vec.rate"] = 1.0
    spacy_train(CONFIGS / f"{config}.cfg", tmp_path, use_gpu=0, overrides=settings)
    assert_a_cpu_agrees(tmp_path / "model-best")


@pytest.mark.parametrize("config", [None, "zeng2014_cnn"])
def test_a_base_pipeline_with_vectors(tmp_path, config):
    spacy_relx.train(SAMPLE / "train.jsonl", config=config, output=tmp_path / "model")
    assert_a_cpu_agrees(tmp_path / "model")
