"""Toy data, and networks of a size that trains in a moment."""

import spacy

import spacy_relx
from spacy_relx.api.overrides import read_overlay
from spacy_relx.config.components import CONFIGS, NEURAL
from tests.helpers import FIRMS, PEOPLE, about_people, doc_of

NAMES = sorted(p.stem for p in CONFIGS.glob("*.cfg") if NEURAL in read_overlay(p).learners)
MILLER, TRANSFORMER = "miller2000_joint", "transformer_markers"
MODEL = f"components.{NEURAL}.model"
WIDTH = 16  # of the small base's encoder
TOY = [
    *about_people("{P} founded {F} then.", "0 founded 1"),
    *about_people("{F} hired {P} then.", "1 works_for 0"),
    *about_people("{P} read about {F} then."),
]
TEXTS = [data["text"] for data in TOY]
TRAINING = {"epochs": 1, "batch_size": 6, "learn_rate": 0.02, "dropout": 0.0}
SMALL = {
    "tokens": {"tok2vec": {"width": 8, "rows": [200, 20, 20, 20]}},
    "encoder": {"width": 16},
}


def with_names():
    """A blank pipeline that finds the toy names."""
    nlp = spacy.blank("en")
    names = [(name, "PERSON") for name in PEOPLE] + [(name, "ORG") for name in FIRMS]
    nlp.add_pipe("entity_ruler").add_patterns([{"pattern": n, "label": t} for n, t in names])
    return nlp


def add_network(nlp, candidates=None, **config):
    nlp.add_pipe("relation_candidates", config=candidates or {})
    return nlp.add_pipe(NEURAL, config={"model": SMALL, "training": TRAINING, **config})


def fitted(records=TOY, nlp=None, **config):
    add_network(nlp := nlp or with_names(), **config)
    spacy_relx.fit(nlp, records)
    return nlp


def gold(data):
    names = [data["text"][span["start"] : span["end"]] for span in data["spans"]]
    return {(names[r["head"]], r["label"], names[r["tail"]]) for r in data["relations"]}


def answers(docs):
    return [[(r.head.text, r.label, r.tail.text) for r in doc._.relations] for doc in docs]


def scores(docs):
    return [r.score for doc in docs for r in doc._.relations]


def run(nlp, records):
    """With their mentions given."""
    bare = ({key: value for key, value in d.items() if key != "relations"} for d in records)
    return list(nlp.pipe(doc_of(nlp, data) for data in bare))


def learned(nlp, records=TOY):
    return list(map(set, answers(run(nlp, records)))) == list(map(gold, records))


def is_right(nlp):
    """From raw text."""
    return list(map(set, answers(nlp.pipe(TEXTS)))) == list(map(gold, TOY))
