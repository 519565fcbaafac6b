"""Every setting changes something, and unknown or senseless ones are refused."""

import threading

import numpy as np
import pytest
import srsly
from confection import ConfigValidationError

import spacy_relx
from spacy_relx import RelxError
from spacy_relx.config.components import defaults
from tests.helpers import SAMPLE, about_people, add_pipes, fitted, found_in

ARTICLES = sorted((SAMPLE / "articles").iterdir())[:8]
COMMON = {
    "n_neighbors": 3,
    "n_landmarks": 40,
    "shared_weight": 0.8,
    "min_similarity": 0.9,
    "seed": 1,
}
CHANGES = {
    "relation_candidates": {
        "mentions": "chunks",
        "revise_entities": False,
        "learn_mentions": "always",
        "sentence_window": 1,
        "max_distance": 1,
        "n_salient": 0,
    },
    "relation_featurizer": {
        "groups": {"layout": 9.0},
        "settings": {"outer_words": {"window": 5}},
        "similarity": "jensen_shannon",
        "normalize": "whole",
        "idf_power": 2.0,
        "min_count": 20,
        "select": True,
        "noun_groups": [],
        "document_groups": {"layout": 9.0},
    },
    "relation_classifier": {
        "threshold": 0.99,
        "detect": False,
        "seen_types_only": False,
        "max_unlabeled": 5,
        "seed": 1,
        "weights": {"layout": 9.0},
        "estimator": {"C": 0.1},
        "bootstrap": {"rounds": 1},
    },
    "label_propagation_rel": {
        **COMMON,
        "threshold": 0.95,
        "alpha": 0.9,
        "diffusion_weight": 0.0,
        "ridge": 2.0,
        "document_ridge": 2.0,
        "skip_steps": ["graph"],
        "max_unlabeled": 5,
        "weights": {"layout": 9.0},
        "method": {"name": "clamped"},
    },
    "spectral_rel_clusterer": {
        **COMMON,
        "n_clusters": 2,
        "max_clusters": 2,
        "diffusion_time": 500.0,
        "max_path_length": 2,
        "value_types": ["PERSON"],
        "ignored_types": ["ORG"],
        "max_pairs": 20,
        "weights": {"layout": 9.0},
        "given_weights": {"layout": 9.0},
        "partition": {"name": "kmeans", "resamples": 2},
        "grouping": "none",
        "min_mentions": 1,
        "naming": "dcm",
    },
}
NO_VECTORS = {name: 0 for name in defaults("relation_featurizer")["groups"] if "vector" in name}
# What a setting needs beside it to count.
BESIDE = {
    "seed": {"n_landmarks": 40},  # it counts only where something is sampled
    "similarity": {"groups": NO_VECTORS},
    ("relation_classifier", "seed"): {},
    ("relation_classifier", "max_unlabeled"): {"bootstrap": {"rounds": 1}},
    ("spectral_rel_clusterer", "partition"): {"grouping": "none", "max_clusters": 6},
}


def with_facts(records):
    """Join sentences into one document, which gives their relations as facts."""
    text, spans, facts = "", [], []
    for data in records:
        names = [data["text"][span["start"] : span["end"]] for span in data["spans"]]
        for span, name in zip(data["spans"], names, strict=True):
            place = {key: len(text) + span[key] for key in ("start", "end")}
            spans.append({**span, **place, "entity": name})
        facts += [
            {**r, "head": names[r["head"]], "tail": names[r["tail"]]} for r in data["relations"]
        ]
        text += f"{data['text']} "
    return {"text": text, "spans": spans, "facts": facts}


def outcome(nlp, component, config, corpus, labeled=SAMPLE / "test.jsonl"):
    """What a pipeline with these settings finds."""
    discovers = component == "spectral_rel_clusterer"
    names = (
        "relation_candidates",
        "relation_featurizer",
        component if discovers or component == "relation_classifier" else "label_propagation_rel",
    )
    for name in names:
        nlp.add_pipe(name, config=config if name == component else {})
    spacy_relx.fit(nlp, None if discovers else labeled, corpus)
    found = [nlp(path.read_text())._.relx_json for path in ARTICLES[:3]]
    for name in names:
        nlp.remove_pipe(name)
    return found


@pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")
@pytest.mark.parametrize("component", CHANGES)
def test_every_setting_has_an_effect(nlp, component):
    # The encoder, the bags, the rescorer, the checks and `set_ents` have tests of their own.
    assert set(CHANGES[component]) == set(defaults(component)) - {
        "encoder",
        "bags",
        "rescorer",
        "check_language",
        "check_parties",
        "set_ents",
    }
    corpus = SAMPLE / "train.jsonl" if component == "spectral_rel_clusterer" else ARTICLES
    default = outcome(nlp, component, {}, corpus)
    for key, value in CHANGES[component].items():
        if beside := BESIDE.get((component, key), BESIDE.get(key)):
            first, second = (
                outcome(nlp, component, beside | more, corpus) for more in ({}, {key: value})
            )
        elif key in ("given_weights", "diffusion_weight"):
            given = [
                {**data, "pairs": [[0, 1]]} for data in srsly.read_jsonl(SAMPLE / "train.jsonl")
            ]
            first, second = (
                outcome(nlp, component, config, given) for config in ({}, {key: value})
            )
        elif key in ("n_salient", "document_groups", "document_ridge"):
            records = list(srsly.read_jsonl(SAMPLE / "test.jsonl"))
            labeled = [with_facts(records[start::12]) for start in range(12)]
            first, second = (
                outcome(nlp, component, config, None, labeled) for config in ({}, {key: value})
            )
        else:
            first, second = default, outcome(nlp, component, {key: value}, corpus)
        assert first != second, key


@pytest.mark.parametrize("component", CHANGES)
def test_unknown_settings_are_refused(blank, component):
    with pytest.raises(ConfigValidationError, match="no_such_setting"):
        blank.add_pipe(component, config={"no_such_setting": 1})


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"alpha": 1.0}, "`alpha` must be"),
        ({"threshold": 7.0}, "`threshold` must be"),
        ({"weights": {"typo": 1.0}}, "no feature group 'typo'"),
        ({"featurizer": {"settings": {"layout": {"window": 3}}}}, "`settings.layout` is wrong"),
        ({"method": {"name": "typo"}}, "`method.name` must be one of"),
        (
            {"method": {"name": "clamped", "width": "wide"}},
            "`method.width` must be a valid number, not 'wide'",
        ),
        ({"method": {"name": "clamped", "n_neighbors": 0}}, "`method.n_neighbors` must be greater"),
        ({"method": {"name": "clamped", "sigma": 1}}, "no setting `method.sigma`. Choose from"),
        ({"method": {"name": "clamped"}, "alpha": 0.2}, "`alpha` has no effect"),
        ({"featurizer": {"similarity": "dice"}}, "`similarity` must be"),
        (
            {"featurizer": {"settings": {"shallow_tree": {"decay": 2}}}},
            "shallow_tree.decay` must be",
        ),
        ({"featurizer": {"settings": {"between_lemmas": {"bigrams": "False"}}}}, "valid boolean"),
        ({"candidates": {"sentence_window": -1}}, "`sentence_window` must be"),
    ],
)
def test_senseless_settings_are_refused(blank, config, message):
    with pytest.raises(RelxError, match=message):
        add_pipes(blank, "label_propagation_rel", **config)


@pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")
def test_a_users_group_may_hold_and_be_annotated_with_anything(blank):
    class Lexicon:
        def __init__(self):
            self.lock = threading.Lock()  # it cannot be copied

        def features(self, batch, weights: np.ndarray | list[float] | None = None):
            return [[first.text] for first, _ in batch.spans()]

    spacy_relx.feature_group("test_lexicon")(Lexicon().features)
    featurizer = {"groups": {"test_lexicon": 0.1}, "settings": {"test_lexicon": {"weights": [1.0]}}}
    labels = [*about_people("{P} founded {F}.", "0 founded 1"), *about_people("{P} saw {F}.")]
    fitted(blank, labels, featurizer=featurizer)
    assert found_in(blank, "[Mira Voss|PERSON] founded [Quillon Labs|ORG].")
