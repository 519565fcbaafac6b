"""A tiny pipeline that is built like en_core_web_trf, with random weights in its transformer."""

import json
import string

import pytest
import spacy
from spacy.training import Example
from spacy.util import fix_random_seed

from spacy_relx.api.building import add_text_cleaning
from tests.helpers import FIRMS, PEOPLE

WIDTH = 16


@pytest.fixture(scope="session")
def tiny_path(tmp_path_factory):
    """Its untrained tagger and parser listen to the transformer. A ruler finds the names."""
    pytest.importorskip("spacy_curated_transformers", reason="`make test` installs the plugin")
    folder = tmp_path_factory.mktemp("tiny")
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "Ġ", *string.printable[:94]]
    (folder / "vocab.json").write_text(json.dumps({piece: n for n, piece in enumerate(pieces)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    plugin = "spacy-curated-transformers"
    model = {
        "@architectures": f"{plugin}.RobertaTransformer.v1",
        "vocab_size": len(pieces),
        "hidden_width": WIDTH,
        "intermediate_width": WIDTH,
        "num_attention_heads": 2,
        "num_hidden_layers": 3,
        "piece_encoder": {"@architectures": f"{plugin}.ByteBpeEncoder.v1"},
        "with_spans": {"@architectures": f"{plugin}.WithStridedSpans.v1"},
    }
    listener = {
        "@architectures": f"{plugin}.LastTransformerLayerListener.v1",
        "width": WIDTH,
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("curated_transformer", "transformer", config={"model": model})
    for name in ("tagger", "parser"):
        nlp.add_pipe(name, config={"model": {"tok2vec": listener}})
    nlp.config["initialize"]["components"]["transformer"] = {
        "piecer_loader": {
            "@model_loaders": f"{plugin}.ByteBpeLoader.v1",
            "vocab_path": str(folder / "vocab.json"),
            "merges_path": str(folder / "merges.txt"),
        }
    }
    parse = {"tags": ["NNP", "VBD"], "heads": [1, 1], "deps": ["nsubj", "ROOT"]}
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("Mira left"), parse)])
    nlp.add_pipe("sentencizer", first=True, config={"punct_chars": ["."]})
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": "PERSON", "pattern": name} for name in PEOPLE]
        + [{"label": "ORG", "pattern": name} for name in FIRMS]
    )
    nlp.to_disk(folder / "base")
    return folder / "base"


@pytest.fixture
def tiny(tiny_path):
    """The tiny pipeline, as the commands prepare a base."""
    add_text_cleaning(nlp := spacy.load(tiny_path))
    return nlp
