"""Measures `--optimize accuracy`, `suggest`, and learning from descriptions."""

import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from spacy_relx.doc.candidates import Pairs
from spacy_relx.doc.char_ranges import char_range
from spacy_relx.doc.storage import get_relations
from spacy_relx.scoring.relations import RelationScorer
from spacy_relx.training.active_learning import choose
from spacy_relx.training.sources import descriptions_for
from spacy_relx.viz.curves import write_curves

from . import corpora
from .accuracy import SEEDS, Figures, percent
from .parsed import Trials, clustered, learner, parsed, scores

ENCODER = "relation_featurizer.encoder"
ACCURACY = {f"{ENCODER}.enabled": True}
ROUNDS = (40, 80, 200, 400, 800)
CONLL04_SCHEMA = {
    label: {"head": head, "tail": tail, "description": description}
    for label, head, tail, description in [
        ("Work_For", "Peop", "Org", "The person works for the organization."),
        ("Kill", "Peop", "Peop", "The first person killed the second."),
        ("OrgBased_In", "Org", "Loc", "The organization is based in the place."),
        ("Live_In", "Peop", "Loc", "The person lives in or comes from the place."),
        ("Located_In", "Loc", "Loc", "The first place lies within the second."),
    ]
}
# As their authors report them. The first had five examples of each relation.
PUBLISHED = {
    "Llama-3-70B, prompted": {95: [0.747]},
    "DualRE": {800: [0.66]},
    "BERT-large, fine-tuned": {8000: [0.895]},
}


def semeval() -> Figures:
    """Compare random labels with those that `suggest` chooses, with and without the encoder."""
    curves: dict[str, dict[int, list[float]]] = {}
    with parsed(corpora.semeval("train"), corpora.semeval("test")) as trials:
        for name, settings in (("accuracy", ACCURACY), ("efficiency", {})):
            component = learner(trials, "default", settings)
            drawn = curves[f"{name}, random"] = {8000: scores("SemEval", trials, component)}
            yield f"SemEval F1, {name}, all labels", percent(*drawn[8000])
            chosen = curves[f"{name}, suggest"] = {size: [] for size in ROUNDS}
            for seed in SEEDS:
                component = learner(
                    trials, "default", settings | {"label_propagation_rel.seed": seed}
                )
                for size, score in zip(ROUNDS, _active_learning(trials, component), strict=True):
                    chosen[size].append(score)
            component = learner(trials, "default", settings)
            for size in (80, 400, 800):
                drawn[size] = scores("SemEval", trials, component, size, len(SEEDS))
                figure = f"{percent(*drawn[size])} / {percent(*chosen[size])}"
                yield f"SemEval F1, {name}, {size} labels: random / chosen", figure
        alone = []
        for seed in SEEDS:
            few = replace(trials, labeled=[trials.labeled[i] for i in trials.draw(80, seed)])
            alone += scores("SemEval", few, component)
        yield (
            "SemEval, efficiency: gain from the unlabeled text at 80",
            percent(*np.subtract(drawn[80], alone).tolist()),
        )
    Path("output").mkdir(exist_ok=True)
    write_curves(
        Path("output", "semeval.svg"),
        curves | PUBLISHED,
        "SemEval-2010 Task 8",
        "labels",
        "macro-F1",
    )


def conll04() -> Figures:
    with parsed(corpora.conll04("train"), corpora.conll04("test")) as trials:
        component = learner(trials, "default", ACCURACY)
        yield "CoNLL04 F1, accuracy, all sentences", percent(*scores("CoNLL04", trials, component))
        yield (
            "CoNLL04 F1, accuracy, 50 sentences",
            percent(*scores("CoNLL04", trials, component, 50, len(SEEDS))),
        )
        errors = []
        for seed in SEEDS:
            trials.fit(component, trials.draw(100, seed))
            errors.append(_calibration_error(trials, component))
        yield "CoNLL04 calibration error, 100 sentences", f"{np.mean(errors):.3f}"


def conll04_descriptions() -> Figures:
    with parsed(corpora.conll04("train"), corpora.conll04("test"), CONLL04_SCHEMA) as trials:
        found = trials.score(_from_descriptions(trials), [])["micro"]
        figure = " ".join(percent(found[key]) for key in ("f1", "precision", "recall"))
        yield "CoNLL04 F1, precision and recall from descriptions and types", figure


def fewrel() -> Figures:
    with parsed(corpora.fewrel()) as trials:
        found = clustered(trials, "default", ACCURACY)
        figure = f"{percent(found['b_cubed']['f1'])} [{found['n_clusters']}]"
        yield "FewRel B³, accuracy, number not given", figure


def fewrel_descriptions() -> Figures:
    names, records = corpora.fewrel_names(), corpora.fewrel()
    for relation in (relation for record in records for relation in record["relations"]):
        relation["label"] = names[relation["label"]][0]
    used = {record["relations"][0]["label"] for record in records}
    schema = {name: {"description": text} for name, text in names.values() if name in used}
    with parsed(records, schema=schema) as trials:
        docs = random.Random(0).sample(trials.labeled, len(records))
        component, held_out = _from_descriptions(replace(trials, labeled=docs[0::2])), docs[1::2]
        scorer = RelationScorer(symmetric=used)
        with component.featurizer.encoding(cache=True):
            for doc, relations in zip(held_out, component.predict(held_out), strict=True):
                scorer.add(doc, doc, relations)
        yield "FewRel macro-F1 from names and descriptions", percent(scorer.scores()["macro_f1"])


def models() -> Figures:
    """Compare three encoders, on a part of SemEval's training file."""
    records = corpora.semeval("train")
    random.Random(0).shuffle(records)
    with parsed(records[:2500], records[6000:7000]) as trials:
        for model in (
            "distilbert/distilbert-base-uncased",
            "distilbert/distilroberta-base",
            "FacebookAI/roberta-base",
        ):
            component = learner(trials, "default", ACCURACY | {f"{ENCODER}.model": model})
            found = (
                percent(*scores("SemEval", trials, component, size, len(SEEDS)))
                for size in (80, None)
            )
            yield f"SemEval tuning F1, 80 / 2,500 labels, {model}", " / ".join(found)


def _active_learning(trials: Trials, component) -> Iterator[float]:
    """Yield the macro-F1 after each round of choosing labels, as `suggest --labeled` does.

    Each Doc has one pair, so a pair's row is also its Doc's.
    """
    pairs, chosen = Pairs.of(trials.labeled), []
    for size in ROUNDS:
        rest = np.setdiff1d(np.arange(len(pairs)), chosen)
        with component.featurizer.encoding(cache=True):
            chosen += rest[choose(component, pairs[rest], size - len(chosen))].tolist()
        trials.fit(component, chosen)
        yield trials.score(component, chosen)["macro_f1"]


def _from_descriptions(trials: Trials):
    component = learner(trials, "default", ACCURACY)
    with component.featurizer.encoding(cache=True):
        trials.fit(component, [], [descriptions_for(component)])
    return component


def _calibration_error(trials: Trials, component) -> float:
    """Return the expected calibration error of the reported relations, over ten bins."""
    with component.featurizer.encoding(cache=True):
        found = component.predict(trials.test)
    outcomes = []
    for doc, relations in zip(trials.test, found, strict=True):
        gold = {(char_range(r.head), char_range(r.tail), r.label) for r in get_relations(doc)}
        outcomes += [
            (r.score, (char_range(r.head), char_range(r.tail), r.label) in gold) for r in relations
        ]
    score, is_right = np.array(outcomes).T
    bins = (10 * score).astype(int).clip(max=9)
    return abs(np.bincount(bins, score - is_right)).sum() / len(score)
