import pytest
import spacy
from spacy.training import Example
from spacy.util import fix_random_seed

from tests.neural.helpers import TEXTS, TOY, WIDTH


@pytest.fixture(autouse=True)
def few_updates(monkeypatch):
    monkeypatch.setattr("spacy_relx.pipeline.networks.descent.MIN_UPDATES", 45)


@pytest.fixture(scope="session")
def small_base(tmp_path_factory):
    """A folder with the pipes of en_core_web_md, which have learned the toy data and no more."""
    fix_random_seed(0)
    nlp = spacy.blank("en")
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
