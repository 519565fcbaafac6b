"""Measures each shipped config, and what the default learner gains from their parts."""

import random
from dataclasses import replace
from statistics import mean

from spacy_relx.doc.storage import get_relations

from . import corpora
from .accuracy import Figures, percent
from .parsed import (
    DISCOVERY,
    SUPERVISED,
    clustered,
    learner,
    parsed,
    related_pairs,
    scores,
    supervised_corpora,
)

GROUPS = "relation_featurizer.groups"


def supervised() -> Figures:
    for corpus, trials in supervised_corpora():
        for config in SUPERVISED:
            yield (
                f"{corpus} F1, {config}",
                percent(*scores(corpus, trials, learner(trials, config))),
            )


def proteins() -> Figures:
    for corpus in ("AIMed", "LLL"):
        splits = (corpora.interactions(corpus, split) for split in ("train", "test"))
        with parsed(*splits, schema={"interacts": {"symmetric": corpus == "AIMed"}}) as trials:
            for config in ("default", "bunescu2006_subsequence", "bunescu2005_path"):
                yield (
                    f"{corpus} F1, {config}",
                    percent(*scores(corpus, trials, learner(trials, config))),
                )


def discovery() -> Figures:
    with parsed(corpora.fewrel()) as trials:
        some = replace(trials, labeled=random.Random(0).sample(trials.labeled, 2000))
        for config in ("default", *DISCOVERY):
            found = clustered(trials, config)
            figure = f"{percent(found['b_cubed']['f1'])} [{found['n_clusters']}]"
            yield f"FewRel B³, number not given, {config}", figure
            yield "  one-to-one F1", percent(found["one_to_one"]["f1"])
            found = clustered(some, config, n_clusters=16)
            yield "  B³ on 2,000 pairs, --n-clusters 16", percent(found["b_cubed"]["f1"])
            yield "  one-to-one F1 there", percent(found["one_to_one"]["f1"])


def additions() -> Figures:
    """Add or remove WordNet, feature selection and a tree kernel, on the tuning splits.

    The unlabeled pairs are limited to as many as a kernel can take.
    """
    variants = {
        "with WordNet": {},
        "without WordNet": {f"{GROUPS}.wordnet_arguments": 0},
        "with WordNet and feature selection": {"relation_featurizer.select": True},
        "with WordNet and a tree kernel": {f"{GROUPS}.dependency_tree": 1},
    }
    for corpus, trials in supervised_corpora(tuning=True):
        for name, settings in variants.items():
            component = learner(
                trials,
                "default",
                settings
                | {
                    "label_propagation_rel.max_unlabeled": 3000,
                    "relation_featurizer.noun_groups": [],
                },
            )
            for size in ({"CoNLL04": 50, "SemEval": 80}[corpus], None):
                found = scores(corpus, trials, component, size, draws=5)
                yield f"{corpus} tuning F1, {size or 'all'} labeled, {name}", percent(*found)


def cluster_counts() -> Figures:
    """Compare the ways to choose the number of clusters, on the tuning data."""
    methods = {
        "merging": {},
        "merging, without WordNet": {"given_weights__wordnet_arguments": 0},
        "stability": {"partition__name": "kmeans", "partition__max_count": 40},
        "elongated k-means": {"partition__name": "elongated"},
    }
    found: dict[str, list[dict]] = {name: [] for name in methods}
    for records, counts in (
        (corpora.semeval("train"), (3, 5, 7, 9)),
        (corpora.scierc("train"), (7,)),
    ):
        with parsed(related_pairs(records)) as trials:
            names = sorted({r.label for doc in trials.labeled for r in get_relations(doc)})
            for count in counts:
                kept = random.Random(count).sample(names, count)
                docs = [doc for doc in trials.labeled if get_relations(doc)[0].label in kept]
                for name, settings in methods.items():
                    found[name].append(
                        clustered(replace(trials, labeled=docs), "default", **settings)
                    )
    for name, runs in found.items():
        b_cubed, one_to_one = (
            percent(mean(r[key]["f1"] for r in runs)) for key in ("b_cubed", "one_to_one")
        )
        figure = f"{b_cubed} / {one_to_one} {[run['n_clusters'] for run in runs]}"
        yield f"B³ / one-to-one F1, for 3, 5, 7, 9, 7 types, {name}", figure
