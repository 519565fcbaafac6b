"""`--train-ner` takes the place of the base recognizer, and starts from what that one knows."""

import pytest
import spacy
from spacy.training import Example
from spacy.util import fix_random_seed

from spacy_relx.api.building import Recipe
from spacy_relx.formats.skipped import Skipped
from spacy_relx.formats.sources import Reader
from spacy_relx.training import recognizer
from tests.helpers import about_people, with_own_types

KNOWN = about_people("{P} founded {F} then.")
TEXT = "Mira Voss founded Quillon Labs then."


def trained(base, labeled):
    nlp = Recipe(base=base).build("label_propagation_rel")
    items = list(Reader().read(labeled))
    recognizer.train_recognizer(nlp.get_pipe("relation_candidates"), items, 0, Skipped())
    return nlp


def entities(nlp):
    with nlp.select_pipes(disable="label_propagation_rel"):
        return [(span.text, span.label_) for span in nlp(TEXT).ents]


@pytest.fixture(autouse=True)
def one_update(monkeypatch):
    """A recognizer that started from nothing would find nothing after this."""
    monkeypatch.setattr(recognizer, "MIN_UPDATES", 1)
    monkeypatch.setattr(recognizer, "MAX_UPDATES", 1)


@pytest.fixture(scope="module")
def listening_base(tmp_path_factory):
    """Like a transformer pipeline's, its recognizer has no encoder and no upper layer."""
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": {"width": 16, "depth": 1, "embed_size": 200}})
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 16}
    nlp.add_pipe("ner", config={"model": {"tok2vec": listener, "use_upper": False}})
    nlp.add_pipe("merge_entities")
    examples = [
        Example.from_dict(
            nlp.make_doc(d["text"]), {"entities": [(*s.values(),) for s in d["spans"]]}
        )
        for d in KNOWN
    ]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.02
    for _ in range(25):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(path := tmp_path_factory.mktemp("listening"))
    return path


@pytest.mark.parametrize("is_frozen", [False, True], ids=["tok2vec", "transformer"])
def test_a_listening_recognizer_keeps_what_it_knew(
    listening_base, is_frozen, monkeypatch, tmp_path
):
    if is_frozen:  # any encoder that is no Tok2Vec is treated as a transformer
        monkeypatch.setattr(recognizer, "Tok2Vec", type(None))
    trained(listening_base, with_own_types(KNOWN)).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert nlp.pipe_names[:6] == [
        *("text_cleaner", "tok2vec", "ner", "merge_entities", "text_restorer", "mention_linker")
    ]
    assert nlp.get_pipe("tok2vec").listening_components == ["ner"] * is_frozen
    assert entities(nlp) == [("Mira Voss", "Peop"), ("Quillon Labs", "Org")]


def test_a_base_without_a_recognizer_gets_one_before_the_restorer():
    assert trained("blank:en", KNOWN).pipe_names[:3] == ["text_cleaner", "ner", "text_restorer"]


def test_names_of_the_users_own_types_are_linked():
    nlp = trained("en_core_web_md", with_own_types(KNOWN))
    with nlp.select_pipes(disable="label_propagation_rel"):
        doc = nlp("Janet Cole founded Norvik Systems. She joined Halden Bank, Ms. Cole said.")
    names = {span.text: span._.relx_entity for span in doc.spans["relx_mentions"]}
    assert names["She"] == names["Cole"] == "Janet Cole"
