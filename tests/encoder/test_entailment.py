"""The 8-bit entailment model, with a tiny DeBERTa of random weights."""

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

from spacy_relx import RelxError
from spacy_relx.encoder.converted import converted
from spacy_relx.encoder.deberta import narrow_relative_attention
from spacy_relx.encoder.entailment import Entailment

CASES = [
    ("Mira founded Quillon .", "Mira left Quillon ."),
    ("Tom left Oslo .", "Tom founded Quillon ."),
    ("Tom left Oslo and Mira founded Quillon in Oslo .", "Mira left ."),
]


def deberta(labels=("entailment", "neutral", "contradiction")):
    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        vocab_size=32,
        hidden_size=32,
        pooler_hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=48,
        initializer_range=0.2,
        relative_attention=True,
        position_biased_input=False,
        position_buckets=16,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        id2label=dict(enumerate(labels)),
    )
    return transformers.DebertaV2ForSequenceClassification(config).eval()


def saved(model, folder):
    tokenizer = Tokenizer(models.WordLevel(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    trainer = trainers.WordLevelTrainer(special_tokens=["[PAD]", "[CLS]", "[SEP]", "[UNK]"])
    tokenizer.train_from_iterator([" ".join(case) for case in CASES], trainer)
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    model.save_pretrained(folder)
    return tokenizer


@pytest.mark.parametrize("n_tokens", [2, 7, 60])
@torch.no_grad()
def test_narrowed_attention_gives_the_same_logits(n_tokens):
    model = deberta()
    ids = torch.randint(1, 32, (3, n_tokens))
    before = model(input_ids=ids).logits
    narrow_relative_attention(model)
    assert torch.allclose(model(input_ids=ids).logits, before, atol=1e-4)


@torch.no_grad()
def test_a_verdict_is_the_log_odds_of_entailment_whatever_the_batch(tmp_path):
    tokenizer = saved(model := deberta(), tmp_path)
    inputs = (torch.tensor([tokenizer.encode(*case).ids]) for case in CASES)
    exact = [model(input_ids=ids).logits.softmax(1)[0, 0].logit().item() for ids in inputs]
    together, singly = Entailment(str(tmp_path))(CASES), Entailment(str(tmp_path))
    assert np.allclose(together, exact, atol=0.15)
    assert np.allclose(together, [singly([case])[0] for case in CASES], atol=1e-5)


def test_a_classifier_of_something_else_is_refused(tmp_path):
    saved(deberta(["positive", "negative"]), tmp_path)
    with pytest.raises(RelxError, match="needs the label 'entailment'"):
        Entailment(str(tmp_path)).prepare()


def test_a_model_is_converted_once_for_each_key(tmp_path, monkeypatch):
    monkeypatch.setenv("RELX_CACHE", str(tmp_path))
    found = [converted(key, lambda n=n: bytes([n])) for n, key in enumerate("aba")]
    assert [path.read_bytes() for path in found] == [b"\0", b"\1", b"\0"]


def test_a_model_that_cannot_be_kept_is_used_all_the_same(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("RELX_CACHE", str(tmp_path / "file"))
    with pytest.warns(UserWarning, match="converts it again"):
        assert converted("key", lambda: b"graph") == b"graph"
