from functools import cache

import catalogue
import pytest
import spacy
from hypothesis import settings

import spacy_relx
from spacy_relx.encoder import entailment
from tests.helpers import SAMPLE

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Each call of srsly's msgpack searches all entry points again, in a list that never changes.
catalogue.Registry._get_entry_points = cache(catalogue.Registry._get_entry_points)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RELX_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def base():
    return spacy.load("en_core_web_md")


@pytest.fixture
def nlp(base):
    """The base pipeline. What a test adds to it is taken off again."""
    names = list(base.component_names)
    yield base
    for name in set(base.component_names) - set(names):
        base.remove_pipe(name)


@pytest.fixture
def blank():
    return spacy.blank("en")


@pytest.fixture(scope="session")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "model"
    spacy_relx.train(SAMPLE / "train.jsonl", unlabeled=SAMPLE / "articles", output=path)
    return path


@pytest.fixture(scope="session")
def model(model_path):
    """Trained on the sample corpus, saved and loaded. Tests must leave it as it is."""
    return spacy.load(model_path)


@pytest.fixture(scope="session")
def discovered(tmp_path_factory):
    """The folder that `discover` writes for the sample articles. Copy it to edit it."""
    path = tmp_path_factory.mktemp("discovered") / "found"
    spacy_relx.discover(SAMPLE / "articles", output=path)
    return path


@pytest.fixture
def stand_in_judge(monkeypatch):
    """Replace the entailment models with a function that says whether a premise entails a claim.

    The call returns a list, which gets each model's name with each case that it is asked about.
    """

    def install(entails):
        cases = []

        def log_odds(self, batch):
            cases.extend((self.name, *case) for case in batch)
            return [8.0 if entails(*case) else -8.0 for case in batch]

        monkeypatch.setattr(entailment.Entailment, "_log_odds", log_odds)
        monkeypatch.setattr(entailment.Entailment, "prepare", lambda self: None)
        monkeypatch.setattr(entailment, "find_revision", lambda name: entails.__qualname__)
        return cases

    entailment.entailment_model.cache_clear()  # each model remembers its recent verdicts
    yield install
    entailment.entailment_model.cache_clear()


@pytest.fixture
def asked(stand_in_judge):
    """The cases put to a judge that confirms a claim if the premise has it word for word."""
    return stand_in_judge(lambda premise, claim: claim.rstrip(".") in premise)
