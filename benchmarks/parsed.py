"""Parses a corpus once, for the benchmarks that fit many configs."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import spacy

from spacy_relx.api.building import Recipe, add_text_cleaning
from spacy_relx.api.overrides import LEARNERS
from spacy_relx.api.trials import Trials, score_clusters, use
from spacy_relx.config.components import CLUSTERER, CONFIGS
from spacy_relx.corpus.parsing import Resources
from spacy_relx.formats.sources import Reader
from spacy_relx.pipeline.learner import PairLearner

from . import corpora

# The whole configs are the default and the networks, which have benchmarks of their own.
NAMES = sorted(path.stem for path in CONFIGS.glob("*.cfg") if "[nlp]" not in path.read_text())
DISCOVERY = [name for name in NAMES if Recipe(config=name).learner(LEARNERS) == CLUSTERER]
FOR_TABLES = [name for name in NAMES if "[sources." in (CONFIGS / f"{name}.cfg").read_text()]
SUPERVISED = [name for name in NAMES if name not in DISCOVERY + FOR_TABLES]
# The part of a corpus's scores that is its official one.
SCORES = {"CoNLL04": "f1", "SemEval": "macro_f1", "AIMed": "f1", "LLL": "f1"}

Settings = dict[str, Any]


@contextmanager
def parsed(
    train: list[dict] | None,
    test: list[dict] | None = None,
    schema: dict | None = None,
    unlabeled: list | None = None,
) -> Iterator[Trials]:
    nlp = spacy.load("en_core_web_md")
    add_text_cleaning(nlp)
    nlp.add_pipe("relation_candidates").set_schema(schema or {})
    with Trials.on(nlp, train, unlabeled, test, Reader(), Resources(cache=True)) as trials:
        yield trials


def supervised_corpora(tuning: bool = False) -> Iterator[tuple[str, Trials]]:
    with parsed(corpora.conll04("train"), corpora.conll04("dev" if tuning else "test")) as trials:
        yield "CoNLL04", trials
    train, test = corpora.semeval("train"), corpora.semeval("test")
    if tuning:
        random.Random(0).shuffle(train)
        train, test = train[:6000], train[6000:]
    with parsed(train, test) as trials:
        yield "SemEval", trials


def related_pairs(records: list[dict]) -> list[dict]:
    """Return the records with only their related pairs as candidates, each head first."""
    return [
        {**record, "pairs": [[each["head"], each["tail"]] for each in record["relations"]]}
        for record in records
        if record["relations"]
    ]


def learner(trials: Trials, config: str, settings: Settings | None = None) -> PairLearner:
    overrides = {f"components.{key}": value for key, value in (settings or {}).items()}
    return use(trials.nlp, Recipe(config=config, overrides=overrides))


def scores(
    corpus: str, trials: Trials, component: PairLearner, size: int | None = None, draws: int = 1
) -> list[float]:
    found = []
    for draw in range(draws if size else 1):
        chosen = trials.draw(size or len(trials.labeled), draw)
        trials.fit(component, chosen)
        each = trials.score(component, chosen)
        found.append((each | each["micro"])[SCORES[corpus]])
    return found


def clustered(
    trials: Trials, config: str, others: Settings | None = None, **settings: Any
) -> dict[str, Any]:
    """Cluster the labeled Docs without their labels, and score that. `a__b` is the setting a.b."""
    own = {f"{CLUSTERER}.{key.replace('__', '.')}": value for key, value in settings.items()}
    recipe = Recipe(
        config=config, overrides={f"components.{k}": v for k, v in (own | (others or {})).items()}
    )
    clusterer = use(trials.nlp, recipe, choices=[CLUSTERER])
    trials.fit(clusterer, [])
    return score_clusters(clusterer, trials.labeled).scores()
