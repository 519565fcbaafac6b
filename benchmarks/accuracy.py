"""Measures accuracy with the default settings. Training never sees the test text."""

import random
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

import spacy_relx

from . import corpora

Figures = Iterator[tuple[str, str]]
SEEDS = range(5)
ACCURATE: dict[str, Any] = {"optimize": "accuracy", "base": "en_core_web_trf"}


def pipeline(learner: str = "label_propagation_rel", **config: Any) -> Language:
    nlp = spacy.load("en_core_web_md")
    nlp.add_pipe("text_cleaner", first=True)
    nlp.add_pipe("text_restorer")
    nlp.add_pipe("mention_linker")
    nlp.add_pipe("relation_candidates")
    nlp.add_pipe("relation_featurizer")
    nlp.add_pipe(learner, config=config)
    return nlp


def given_scores(nlp: Language, test: list[dict]) -> dict[str, Any]:
    return spacy_relx.evaluate(nlp, test, mentions=["given"])["given"]


def draw_labels(train: list[dict], count: int, seed: int) -> tuple[list[dict], list[dict]]:
    """Return `count` random records, and the rest without their labels."""
    labeled = random.Random(seed).sample(train, count)
    chosen = set(map(id, labeled))
    return labeled, corpora.unlabeled([record for record in train if id(record) not in chosen])


def few_labels(
    nlp: Language, train: list[dict], test: list[dict], count: int
) -> list[dict[str, Any]]:
    """Return the scores for each seed, with `count` records labeled and the rest unlabeled."""
    results = []
    for seed in SEEDS:
        spacy_relx.fit(nlp, *draw_labels(train, count, seed))
        results.append(given_scores(nlp, test))
    return results


def all_labels(nlp: Language, train: list[dict], test: list[dict]) -> dict[str, Any]:
    spacy_relx.fit(nlp, train)
    return given_scores(nlp, test)


def print_figures(figures: Figures) -> None:
    """Print each figure as soon as it is measured."""
    for figure, value in figures:
        print(f"{figure:<71} {value}", flush=True)


def percent(*values: float) -> str:
    mean = f"{100 * statistics.mean(values):.1f}"
    return f"{mean} ± {100 * statistics.stdev(values):.1f}" if len(values) > 1 else mean


def conll04() -> Figures:
    nlp, train, test = pipeline(), corpora.conll04("train"), corpora.conll04("test")
    few = few_labels(nlp, train, test, 50)
    yield "CoNLL04 F1, 50 sentences", percent(*(scores["micro"]["f1"] for scores in few))
    few = few_labels(nlp, [{**record, "partial": True} for record in train], test, 50)
    yield "CoNLL04 F1, 50 sentences, positives only", percent(*(s["micro"]["f1"] for s in few))
    yield "CoNLL04 F1, all sentences", percent(all_labels(nlp, train, test)["micro"]["f1"])


def conll04_raw() -> Figures:
    train, test = corpora.conll04("train"), corpora.conll04("test")
    for name, options in {"default": {}, "accurate": ACCURATE}.items():
        with tempfile.TemporaryDirectory() as folder:
            spacy_relx.train(train, output=Path(folder), **options)
            scores = spacy_relx.evaluate(folder, test, mentions=["predicted"])["predicted"]
        yield f"CoNLL04 F1 from raw text, {name}", percent(scores["micro"]["f1"])


def scierc() -> Figures:
    nlp, train, test = pipeline(), corpora.scierc("train"), corpora.scierc("test")
    nlp.get_pipe("relation_candidates").set_schema(corpora.scierc_schema())
    yield "SciERC F1, all sentences", percent(all_labels(nlp, train, test)["micro"]["f1"])


def discovered(records: list[dict], **config: Any) -> dict[str, Any]:
    nlp = pipeline("spectral_rel_clusterer", **config)
    spacy_relx.fit(nlp, unlabeled=corpora.unlabeled(records))
    return given_scores(nlp, records)["clusters"]


def conll04_discovery() -> Figures:
    for n_clusters, name in ((None, "number not given"), (40, "--n-clusters 40")):
        runs = [discovered(corpora.conll04("train"), n_clusters=n_clusters, seed=s) for s in SEEDS]
        counts = sorted({run["n_clusters"] for run in runs})
        yield (
            f"CoNLL04 discovery F1, {name}",
            f"{percent(*(r['majority_f1'] for r in runs))} {counts}",
        )


def fewrel() -> Figures:
    scores = discovered(corpora.fewrel())
    yield "FewRel B³", f"{percent(scores['b_cubed']['f1'])} [{scores['n_clusters']}]"
