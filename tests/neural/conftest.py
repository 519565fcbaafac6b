import pytest
import spacy
import srsly
from spacy.cli.train import train as spacy_train
from spacy.training import Example
from spacy.util import fix_random_seed

import spacy_relx
from spacy_relx.api.overrides import read_overlay
from spacy_relx.config.components import CONFIGS, default_config
from tests.neural.helpers import MILLER, MODEL, TEXTS, TOY, TRAINING, TRANSFORMER, WIDTH


@pytest.fixture(autouse=True)
def few_updates(monkeypatch):
    monkeypatch.setattr("spacy_relx.neural.training_loop.MIN_UPDATES", 45)


@pytest.fixture(scope="session")
def small_base(tmp_path_factory):
    """A folder with the pipes of en_core_web_md, which have learned the toy data and no more."""
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.tokenizer.rules = {}  # the toy texts need no exceptions, which are slow to load
    encoder = {
        "@architectures": "spacy.HashEmbedCNN.v2",
        **{"width": WIDTH, "depth": 1, "embed_size": 200, "window_size": 1, "maxout_pieces": 2},
        **{"subword_features": False, "pretrained_vectors": None},
    }
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": WIDTH, "upstream": "tok2vec"}
    nlp.add_pipe("tok2vec", config={"model": encoder})
    nlp.add_pipe("tagger", config={"model": {"tok2vec": listener}})
    nlp.add_pipe("parser", config={"model": {"tok2vec": listener}, "min_action_freq": 1})
    nlp.add_pipe("attribute_ruler")
    nlp.add_pipe("attribute_ruler", "lemmatizer")
    nlp.add_pipe("ner", config={"model": {"tok2vec": encoder}})
    examples = []
    for data in TOY:
        doc = nlp.make_doc(data["text"])
        annotations = {
            "tags": ["NNP" if token.is_title else "X" for token in doc],
            "heads": [2] * len(doc),
            "deps": ["ROOT" if token.i == 2 else "dep" for token in doc],
            "entities": [(s["start"], s["end"], s["label"]) for s in data["spans"]],
        }
        examples.append(Example.from_dict(doc, annotations))
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.02
    for _ in range(25):
        nlp.update(examples, sgd=optimizer)
    assert all(len(doc.ents) == 2 for doc in nlp.pipe(TEXTS))
    nlp.to_disk(path := tmp_path_factory.mktemp("base"))
    return path


@pytest.fixture(scope="session")
def small_transformer(tmp_path_factory):
    """A folder with a random BERT of 32 positions, which spells out the words that it lacks."""
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    words = sorted({word for text in TEXTS for word in text[:-1].split()})
    pieces = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", *".@*#^_x", "##x", *words]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    path = tmp_path_factory.mktemp("transformer")
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(path)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        max_position_embeddings=32,
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        initializer_range=0.2,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
    )
    transformers.AutoModel.from_config(config).save_pretrained(path)
    return path


@pytest.fixture
def small(request):
    """Overrides that shrink a config."""

    def overrides(config):
        found = {f"components.neural_rel.training.{key}": v for key, v in TRAINING.items()}
        settings = read_overlay(config).settings
        found |= {key: 12 for key in settings if key.endswith("width") and settings[key]}
        if config == TRANSFORMER:
            found[f"{MODEL}.tokens.name"] = str(request.getfixturevalue("small_transformer"))
            found[f"{MODEL}.tokens.rate"] = 1.0
        if config == MILLER:
            found[f"{MODEL}.tokens.tok2vec.width"] = WIDTH
        return found

    return overrides


@pytest.fixture
def train(small, small_base, tmp_path):
    def trained(config, labeled=TOY, overrides=None, **options):
        overrides = small(config) | (overrides or {})
        if "kb" not in options:
            overrides |= {
                f"sources.kb.{k}": v for k, v in default_config()["sources"]["kb"].items()
            }
        options = {"output": tmp_path / "model", "base": small_base, **options}
        return spacy_relx.train(labeled, config=config, overrides=overrides, **options)

    return trained


@pytest.fixture
def by_spacy(small, small_base, tmp_path):
    def trained(config, overrides=None, use_gpu=-1, **paths):
        srsly.write_jsonl(toy := tmp_path / "toy.jsonl", TOY)
        paths = {"base": small_base, "train": toy, "dev": toy, **paths}
        settings = {f"paths.{key}": path and str(path) for key, path in paths.items()}
        settings |= {"training.max_steps": 31, "training.eval_frequency": 30, **small(config)}
        settings["training.optimizer.learn_rate"] = TRAINING["learn_rate"]
        if config == MILLER:
            settings["components.ner.model.tok2vec.width"] = WIDTH
        output = tmp_path / "out"
        settings |= overrides or {}
        spacy_train(CONFIGS / f"{config}.cfg", output, use_gpu=use_gpu, overrides=settings)
        return spacy.load(output / "model-best")

    return trained
