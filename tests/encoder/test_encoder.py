"""With tiny models of random weights, so that nothing is downloaded."""

import sys
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
import spacy
import srsly
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

import spacy_relx
from spacy_relx import RelxError
from spacy_relx.encoder import runtime
from spacy_relx.encoder.model import FILES, Encoder
from spacy_relx.encoder.prompts import BETWEEN, FIRST, FORWARD, PairInContext
from spacy_relx.util.cache import open_cache
from tests.helpers import SAMPLE, doc_of, triples, unlabeled

SIZE = {
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "intermediate_size": 48,
}
TEXT = "Mira Voss founded Quillon Labs in Oslo."
MIRA, QUILLON, OSLO = (0, 9), (18, 30), (34, 38)
MODEL = "components.relation_featurizer.encoder.model"


def tiny(folder, family="Bert", **tokens):
    tokenizer = Tokenizer(models.WordLevel(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    specials = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]"]
    texts = [TEXT, *(data["text"] for data in srsly.read_jsonl(SAMPLE / "train.jsonl"))]
    tokenizer.train_from_iterator(texts, trainers.WordLevelTrainer(special_tokens=specials))
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    tokens = {"pad_token": "[PAD]", "mask_token": "[MASK]", **tokens}
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **tokens).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    config = getattr(transformers, f"{family}Config")(
        vocab_size=tokenizer.get_vocab_size(),
        max_position_embeddings=64,
        pad_token_id=1,
        initializer_range=0.2,
        **SIZE,
    )
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    return str(folder)


def fetch(name):
    with open_cache(lasting=True) as store:
        return Encoder.fetch(name, None, store)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="module")
def trained(bert, tmp_path_factory):
    path = tmp_path_factory.mktemp("accurate") / "model"
    spacy_relx.train(
        SAMPLE / "train.jsonl", output=path, optimize="accuracy", overrides={MODEL: bert}
    )
    return path


@pytest.mark.parametrize(("family", "packs"), [("Bert", True), ("Roberta", True), ("MPNet", False)])
def test_eight_bits_give_what_pytorch_gives_whatever_the_batch(tmp_path, family, packs):
    encoder = fetch(tiny(tmp_path, family))
    assert encoder.layout.packs == packs
    long = PairInContext("Oslo " + "in " * 300 + TEXT, (0, 4), (905, 909))
    asked = [
        PairInContext(TEXT, MIRA, QUILLON),
        long,
        PairInContext(TEXT, QUILLON, OSLO),
        PairInContext(TEXT, (0, 4), MIRA),
    ]
    together, exact = encoder(asked), Encoder(encoder.files, device="cpu")(asked)
    np.testing.assert_allclose(together, exact, atol=0.2)
    np.testing.assert_allclose(together, [encoder([each])[0] for each in asked], atol=0.03)
    assert together[:3].any(axis=2).all()
    assert not together[3, BETWEEN].any()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no GPU.")
def test_a_gpu_encodes_as_the_cpu_does(bert):
    asked = [PairInContext(TEXT, MIRA, QUILLON), PairInContext(TEXT, QUILLON, OSLO)]
    on_gpu, on_cpu = (Encoder(fetch(bert).files, device)(asked) for device in ("cuda", "cpu"))
    np.testing.assert_allclose(on_gpu, on_cpu, atol=0.01)


def test_a_packed_prompt_is_the_model_with_that_attention(bert):
    encoder = Encoder(fetch(bert).files, device="cpu")
    found = encoder([PairInContext(TEXT, QUILLON, OSLO), PairInContext(TEXT, MIRA, QUILLON)])[1]
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(bert),
        encoder.masked_lm.model.base_model,
    )
    sentence = tokenizer(TEXT).input_ids
    ids = sentence + tokenizer("Mira Voss [MASK] Quillon Labs.", add_special_tokens=False).input_ids
    hidden = torch.zeros(1, 1, len(ids), len(ids))
    hidden[:, :, : len(sentence), len(sentence) :] = -1e4
    layers = model(torch.tensor([ids]), hidden, output_hidden_states=True).hidden_states
    np.testing.assert_allclose(found[FORWARD], layers[-1][0, len(sentence) + 2], atol=0.01)
    np.testing.assert_allclose(
        found[FIRST], torch.stack(layers[-3:])[:, 0, 1:3].mean((0, 1)), atol=0.01
    )


def test_the_mask_token_in_a_text_is_only_text(bert):
    encoder = fetch(bert)
    assert encoder.layout.mask not in encoder.tokenizer.encode("Mira [MASK] Oslo").ids


def test_a_saved_pipeline_runs_with_no_pytorch_and_no_model(trained, monkeypatch):
    for library in ("torch", "transformers", "huggingface_hub"):
        monkeypatch.setitem(sys.modules, library, None)
    nlp = spacy.load(trained)
    assert {"onnxruntime>=1.20", "tokenizers<1"} <= set(nlp.meta["requirements"])
    assert len(srsly.read_json(trained / "relation_featurizer" / "encoder.json")["revision"]) == 40
    texts = [data["text"] for data in srsly.read_jsonl(SAMPLE / "test.jsonl")][:12]
    alone = [[(r.span.text, r.label) for r in nlp(text)._.relations] for text in texts]
    assert sum(map(len, alone)) > 5
    assert [
        [(r.span.text, r.label) for r in doc._.relations] for doc in nlp.pipe(texts, n_process=2)
    ] == alone


def test_hopeless_pairs_are_not_encoded(trained, monkeypatch):
    nlp, asked = spacy.load(trained), []
    encode = Encoder._encode
    monkeypatch.setattr(
        Encoder, "_encode", lambda self, some: asked.extend(some) or encode(self, some)
    )
    doc = nlp(
        doc_of(
            nlp,
            unlabeled(
                "[Mira|PERSON] founded [Quillon|ORG], but it rained in [Oslo|GPE] and [Rome|GPE]."
            ),
        )
    )
    assert ("Mira", "founded", "Quillon") in triples(doc)
    assert 1 <= len(asked) < 6


@pytest.mark.parametrize("cache", [True, False])
def test_a_pair_is_encoded_once_and_kept_only_if_wanted(bert, tmp_path, monkeypatch, cache):
    monkeypatch.setenv("RELX_CACHE", str(tmp_path / "cache"))
    asked, encode = [], Encoder._encode
    monkeypatch.setattr(
        Encoder, "_encode", lambda self, some: asked.extend(some) or encode(self, some)
    )
    nlp = spacy_relx.build(
        "naive_bayes", base="blank:en", optimize="accuracy", overrides={MODEL: bert}
    )
    with pytest.warns(spacy_relx.RelxWarning):
        for _ in range(2):
            spacy_relx.fit(nlp, SAMPLE / "test.jsonl", cache=cache)
    assert "encoded_mask" in nlp.get_pipe("relation_classifier").state.space.weights
    assert len(asked) == len(set(asked)) * (1 if cache else 2) > 0
    assert (tmp_path / "cache").exists() == cache


def test_discovery_uses_it_too(bert, tmp_path):
    found = spacy_relx.discover(
        SAMPLE / "train.jsonl", output=tmp_path, optimize="accuracy", overrides={MODEL: bert}
    )
    assert "encoded_mask" in found.nlp.get_pipe("spectral_rel_clusterer").state.space.weights
    assert any("found" in cluster.label for cluster in found.clusters)


def test_a_refit_takes_the_model_that_the_settings_name(trained, tmp_path):
    nlp = spacy.load(trained, config={MODEL: (other := tiny(tmp_path, "Roberta"))})
    spacy_relx.fit(nlp, SAMPLE / "test.jsonl")
    encoder = nlp.get_pipe("relation_featurizer").encoder
    assert encoder.card["name"] == other
    tiny(tmp_path)
    with pytest.raises(RelxError, match="folder has changed"):
        _ = Encoder(encoder.files).masked_lm


def test_damaged_files_are_refused(bert):
    with pytest.raises(RelxError, match="damaged or missing"):
        Encoder({**fetch(bert).files, "encoder.onnx": b"cut short"})


def test_a_model_with_no_mask_token(tmp_path):
    with pytest.raises(RelxError, match="no mask token"):
        fetch(tiny(tmp_path, mask_token=None))


def test_an_unreachable_hub(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(RelxError, match=r"someone/some-model: .*give its folder"):
        fetch("someone/some-model")


def test_a_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(RelxError, match=r'pip install "spacy-relx\[accuracy\]"'):
        spacy_relx.fit(
            spacy_relx.build(base="blank:en", optimize="accuracy"), SAMPLE / "test.jsonl"
        )


def test_a_cache_that_is_no_database(bert, tmp_path, monkeypatch):
    monkeypatch.setenv("RELX_CACHE", str(tmp_path))
    (tmp_path / "cache.sqlite").write_text("not a database" * 99)
    with pytest.raises(RelxError, match="The cache cannot be used"):
        fetch(bert)


def test_the_german_run_of_the_manual(tmp_path):
    pytest.importorskip("de_core_news_sm", reason="Run scripts/install_base.py de_core_news_sm")
    examples, model = (
        SAMPLE.parents[2] / "examples",
        "distilbert/distilbert-base-multilingual-cased",
    )
    with pytest.warns(spacy_relx.RelxWarning, match="no vectors"):
        spacy_relx.train(
            examples / "german-train.jsonl",
            output=tmp_path,
            base="de_core_news_sm",
            optimize="accuracy",
            overrides={MODEL: model},
        )
    nlp = spacy.load(tmp_path)
    assert spacy_relx.evaluate(nlp, examples / "german-test.jsonl")["given"]["micro"]["f1"] > 0.7
    assert triples(nlp("Werner Siemens gründete die Siemens AG.")) == {
        ("Werner Siemens", "gründete", "Siemens AG")
    }


def test_every_product_has_the_zero_points_that_onnx_runtime_needs_without_vnni(bert, monkeypatch):
    with zipfile.ZipFile(Path(__file__).parents[1] / "released/0.1.0/encoder.zip") as zipped:
        stored = Encoder({name: zipped.read(f"relation_featurizer/{name}") for name in FILES})
    opened, open_session = [], runtime.open_session
    encoders = [stored, fetch(bert)]
    monkeypatch.setattr(runtime, "open_session", lambda g: opened.append(g) or open_session(g))
    for encoder in encoders:
        encoder([PairInContext(TEXT, MIRA, QUILLON)])
        graph = onnx.load_from_string(opened.pop()).graph
        arrays = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
        products = [node for node in graph.node if node.op_type == "MatMulIntegerToFloat"]
        assert len(products) > 10
        for node in products:
            weights, zeros = arrays[node.input[1]], arrays[node.input[5]]
            assert zeros.dtype == np.int8
            assert zeros.tolist() == [0] * weights.shape[1]
