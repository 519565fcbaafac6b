"""Measures what each mechanism adds to the facts that are found in whole documents.

As in `ablation`, a figure is a mean of paired differences. It is scored on held-out dev documents.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np

from spacy_relx.api.building import Recipe
from spacy_relx.corpus.parsing import IN_PROCESS, Resources
from spacy_relx.doc.candidates import get_candidates, set_candidates
from spacy_relx.doc.schema import Schema
from spacy_relx.features import pooling, screening
from spacy_relx.formats.record import Record
from spacy_relx.mentions import generator
from spacy_relx.scoring.documents import DocumentScorer, Found
from spacy_relx.training import loading
from spacy_relx.training.fitting import labeled_corpus
from spacy_relx.training.inputs import Components, TrainingData

from . import documents
from .ablation import LEARNER, SEEDS, mean_and_error, without_prior
from .accuracy import Figures

N_FEW = 30
Patch = Callable[[], AbstractContextManager[Any]]
#: Returns the F1 of a learner with these settings. Its keyword says whether all mentions are sure.
Trial = Callable[..., float]


def _without(*groups: str) -> dict[str, Any]:
    return {"weights": dict.fromkeys(groups, 0.0)}


SETTINGS = {
    **{name: {"skip_steps": [name]} for name in ("synthetic_negatives", "cca", "graph")},
    "abstention": {"skip_steps": ["abstention"]},
    "salience": _without("salience"),
    "surroundings and shapes": _without("surroundings", "argument_shapes"),
    "the document's vectors": _without("sentence_vector", "opening_vector", "description_vector"),
}
OF_LEARNER: dict[str, Patch] = {
    "pooling": partial(patch.object, pooling, "MAX_POOLED", 1),
    "screen": partial(patch.object, screening, "MIN_EXAMPLES", np.inf),
    "distance prior": partial(without_prior, 0, 1),
}
OF_CORPUS: dict[str, Patch] = {
    "salient pairs": partial(patch.object, generator, "with_salient_pairs", lambda _, c, *a: c),
    "types as found": partial(patch.object, loading, "retype_as_found"),
}


def ablation() -> Figures:
    gains: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for corpus in documents.HELD_OUT:
        dev, test = documents.split(corpus, tuning=True)
        draws = [(f"{corpus}, {N_FEW}", random.Random(s).sample(dev, len(dev))) for s in SEEDS]
        for column, records in (*draws, (f"{corpus}, all", dev)):
            n_labeled = len(dev) if records is dev else N_FEW
            for name, value in _measure(records[:n_labeled], records[n_labeled:], test):
                gains[name][column].append(value)
    for name, columns in gains.items():
        for column, values in columns.items():
            yield f"{name}: {column}", mean_and_error(values)
        yield (
            f"{name}: mean",
            mean_and_error([float(np.mean(values)) for values in columns.values()]),
        )


def _measure(
    labeled: list[dict], rest: list[dict], test: list[dict]
) -> Iterator[tuple[str, float]]:
    """Yield the whole pipeline's F1, and then the gain from each mechanism."""
    with _trial(labeled, rest, test) as f1:
        yield "F1 with every mechanism", (whole := f1())
        for name, settings in SETTINGS.items():
            if rest or name != "graph":
                yield f"Gain from {name}", whole - f1(**settings)
        for name, turned_off in OF_LEARNER.items():
            with turned_off():
                yield f"Gain from {name}", whole - f1()
        yield "Gain from doubt about mentions", whole - f1(are_sure=True)
    for name, turned_off in OF_CORPUS.items():
        with turned_off(), _trial(labeled, rest, test) as f1:
            yield f"Gain from {name}", whole - f1()


@contextmanager
def _trial(labeled: list[dict], rest: list[dict], test: list[dict]) -> Iterator[Trial]:
    """Learn the mentions and pair the documents once, for any number of fits of the learner."""
    nlp = Recipe().build(LEARNER)
    learner: Any = nlp.get_pipe(LEARNER)
    defaults, schema = learner.settings, Schema(symmetric=documents.SYMMETRIC)
    data = TrainingData(labeled, [each["text"] for each in rest[: documents.N_UNLABELED]] or None)
    with labeled_corpus(Components.of(nlp, ()), data, Resources(cache=True)) as prepared:
        corpus = replace(prepared.corpus, resources=IN_PROCESS)
        docs = list(nlp.pipe((record["text"] for record in test), disable=[LEARNER]))

        def f1(are_sure: bool = False, **settings: Any) -> float:
            for doc in docs if are_sure else ():
                set_candidates(doc, replace(get_candidates(doc), confidences=None))
            learner.settings, scorer = replace(defaults, **settings), DocumentScorer(schema)
            learner.fit(corpus, prepared.supervision)
            for record, doc, found in zip(test, docs, learner.predict(docs), strict=True):
                scorer.add(Record(record), Found().add(doc, learner.finalize(doc, found)))
            return 100 * scorer.scores()["micro"]["f1"]

        yield f1
