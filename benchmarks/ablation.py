"""Measures what each mechanism of the default learner adds, by turning it off.

The learner is fitted with and without each mechanism on the same text, labels and seed, so a figure
is a mean of paired differences. No test split is read.
"""

import argparse
import random
import statistics
import warnings
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
from spacy.tokens import Doc

from spacy_relx.corpus.parsing import IN_PROCESS
from spacy_relx.doc.candidates import Pairs
from spacy_relx.doc.storage import get_relations
from spacy_relx.features.priors import Prior
from spacy_relx.labeling.alignment import NamedPairs
from spacy_relx.labeling.source import LabelSource
from spacy_relx.labeling.tables import Tables
from spacy_relx.learn import calibration, negatives
from spacy_relx.learn import steps as learner_steps
from spacy_relx.learn.propagation import PropagationClassifier
from spacy_relx.learn.ridge import Ridge
from spacy_relx.learn.steps import optional_steps
from spacy_relx.pipeline.feature_based import SupervisedState
from spacy_relx.pipeline.featurizer import RelationFeaturizer
from spacy_relx.pipeline.propagation import LabelPropagation
from spacy_relx.scoring.relations import RelationScorer
from spacy_relx.training.sources import rule_sources, table_sources

from . import corpora, encoder, weak
from .accuracy import Figures, print_figures
from .parsed import Settings, Trials, learner, parsed

SEEDS = range(3)
LEARNER = "label_propagation_rel"
# Only these count in the task with unrelated text, so most of its sentences state nothing.
TWO_RELATIONS = ("Work_For", "Live_In")
WEAK = ("example pairs", "known facts", "rules")


@dataclass(frozen=True)
class Task:
    """One draw of training text and labels, with the held-out Docs that it is scored on.

    chosen: the positions of the Docs whose labels are used.
    sources: makes the other sources of labels.
    raw: the test Docs once more, with the mentions that the base pipeline finds.
    """

    name: str
    trials: Trials
    seed: int
    chosen: Sequence[int] = ()
    sources: Callable[[], Sequence[LabelSource]] = tuple
    raw: Sequence[Doc] = ()

    @property
    def has_given_pairs(self) -> bool:
        return self.name.startswith("SemEval")


@dataclass(frozen=True)
class Mechanism:
    """Says how to turn one mechanism off, in any of three ways.

    applies: whether it can act on a task, given the steps that did. Other tasks are not run.
    settings: config overrides for the components.
    patch: makes a block in which the code lacks the mechanism.
    edit: removes the mechanism from a fitted state, which saves fitting again.
    """

    applies: Callable[[Task, list[str]], bool] = lambda task, steps: True
    settings: Settings = field(default_factory=dict)
    patch: Callable[[], AbstractContextManager[Any]] = nullcontext
    edit: Callable[[SupervisedState], SupervisedState] | None = None


def ablation(names: Sequence[str] = ()) -> Figures:
    """Yield the learner's F1 on each task, and what it gains from each mechanism.

    names: the mechanisms to measure, if not all.
    """
    chosen = {name: mechanisms()[name] for name in names} or mechanisms()
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for task in tasks():
        with _remembering():
            for name, column, value in measure(task, chosen):
                figures[name][column].append(value)
    for name, columns in figures.items():
        for column, values in columns.items():
            yield f"{name}: {column}", mean_and_error(values)
        if complete := [each for each in columns.values() if len(each) == len(SEEDS)]:
            yield (
                f"{name}: mean of {len(complete)} tasks",
                mean_and_error(np.mean(complete, 0).tolist()),
            )
    for name in chosen:
        if f"Gain from {name}" not in figures:
            yield f"Gain from {name}", "never applied"


def measure(task: Task, chosen: dict[str, Mechanism]) -> Iterator[tuple[str, str, float]]:
    """Yield figures as (what, task's name, value): the whole learner's, then each gain in F1."""
    fit = PropagationClassifier.fit
    with patch.object(PropagationClassifier, "fit", autospec=True, side_effect=fit) as spy:
        component = _fitted(task, Mechanism())
    steps, whole, state = (
        spy.call_args.args[0].applied_steps_,
        _f1(task, component),
        component.state,
    )
    yield from (("F1 with every mechanism", column, f1) for column, f1 in whole.items())
    if "prefilter" in steps:
        pairs = Pairs.of(task.trials.test).in_text_order()
        prior = state.prior(pairs, component.outcomes, component.candidates.schema)
        yield "% of pairs prefiltered", task.name, 100 * np.mean(~state.model.may_reach(1, prior))
    for name, mechanism in chosen.items():
        if not mechanism.applies(task, steps):
            continue
        with mechanism.patch():
            if mechanism.edit:
                component = _component(task, {})
                component.state = mechanism.edit(state)
            else:
                component = _fitted(task, mechanism)
            without = _f1(task, component)
        yield from ((f"Gain from {name}", key, whole[key] - without[key]) for key in whole)


def mechanisms() -> dict[str, Mechanism]:
    """Return every step that can be skipped, and the mechanisms that are not steps."""
    found = {
        name: Mechanism(_after(name), {f"{LEARNER}.skip_steps": [name]})
        for name in optional_steps()
    }
    no_wordnet = {f"{LEARNER}.weights": {"wordnet_arguments": 0}}
    weak_prior = calibration.PRIOR_PRECISION / 1000
    return found | {
        "abstention": Mechanism(edit=_with_model(min_similarity=0.0)),
        "prefilter": Mechanism(_after("prefilter"), edit=_with_model(least_odds=None)),
        "word check": Mechanism(edit=partial(replace, known_words=None)),
        "neighbours in the graph": Mechanism(_after("graph"), {f"{LEARNER}.alpha": 0.0}),
        "WordNet": Mechanism(_on("SemEval", "SciERC"), no_wordnet),
        "type prior": Mechanism(_on("CoNLL04", "SciERC"), patch=partial(without_prior, 1, None)),
        "distance prior": Mechanism(_on("CoNLL04", "SciERC"), patch=partial(without_prior, 0, 1)),
        "sparse linear term": Mechanism(_on("all"), patch=_without_linear_term),
        "calibration prior": Mechanism(
            lambda task, steps: "graph" in steps,
            patch=partial(patch.object, calibration, "PRIOR_PRECISION", weak_prior),
        ),
        "higher threshold in running text": Mechanism(
            _on("CoNLL04", "SciERC"), edit=_with_threshold_of_given_pairs
        ),
        "odds of mined negatives": Mechanism(
            _on(*WEAK), patch=partial(patch.multiple, negatives, PATTERN_ODDS=1, DISTANT_ODDS=1)
        ),
        "distance among a fact's mentions": Mechanism(_on(*WEAK), patch=_without_doubt),
    }


def tasks() -> Iterator[Task]:
    """Yield every task for every seed. A seed also draws the training text and the test text."""
    records = corpora.semeval("train")
    random.Random(0).shuffle(records)
    with parsed(records[:6000], records[6000:7500]) as whole:
        for seed in SEEDS:
            trials = replace(whole, labeled=random.Random(seed).sample(whole.labeled, 2500))
            for size, name in ((80, "80"), (400, "400"), (2500, "all")):
                yield Task(f"SemEval, {name}", trials, seed, range(size))

    train, dev = corpora.scierc("train"), corpora.scierc("dev")
    with parsed(train[:1000], dev, corpora.scierc_schema()) as whole:
        for seed in SEEDS:
            trials = _split(whole, seed, 600)
            yield Task("SciERC, 100", trials, seed, range(100))
            yield Task("SciERC, all", trials, seed, range(600))

    train, dev = corpora.conll04("train"), corpora.conll04("dev")
    with parsed(train, dev, unlabeled=[record["text"] for record in train + dev]) as whole:
        raw = dict(zip([*whole.labeled, *whole.test], whole.unlabeled, strict=True))
        for seed in SEEDS:
            trials = _split(whole, seed, 600)
            texts = [raw[doc] for doc in trials.test]
            yield Task("CoNLL04, 50", trials, seed, range(50), raw=texts)
            yield Task("CoNLL04, all", trials, seed, range(600), raw=texts)
            yield from _weak_tasks(trials, seed)

    with parsed(*(list(map(_with_two_relations, each)) for each in (train, dev))) as whole:
        for seed in SEEDS:
            trials = _split(whole, seed, 600)
            related = [index for index, doc in enumerate(trials.labeled) if get_relations(doc)]
            yield Task("CoNLL04, two relations", trials, seed, related[:25])


def with_encoder() -> Figures:
    """Yield the gain from the gate, which acts only with `--optimize accuracy`."""
    train, dev = corpora.conll04("train")[:250], corpora.conll04("dev")
    gains, skipped = [], []
    with parsed(train, dev) as trials:
        for seed in SEEDS:
            task, found = Task("CoNLL04", trials, seed, trials.draw(50, seed)), []
            for gate in ({f"{encoder.ENCODER}.min_chance": 0}, {}):
                component = _component(task, encoder.ACCURACY | gate)
                trials.fit(component, task.chosen)
                found.append(100 * trials.score(component, task.chosen)["micro"]["f1"])
            gains.append(found[1] - found[0])
            pairs = Pairs.of(trials.test).in_text_order()
            skipped.append(100 * np.mean(~component.passes_gate(component.state.gate, pairs)))
    yield "Gain from the encoder's gate: CoNLL04, 50", mean_and_error(gains)
    yield "% of pairs that the gate keeps from the encoder", mean_and_error(skipped)


def _split(trials: Trials, seed: int, size: int) -> Trials:
    """Draw `size` training Docs, and add the others to the dev Docs, which are few."""
    docs = random.Random(seed).sample(trials.labeled, len(trials.labeled))
    return replace(trials, labeled=docs[:size], unlabeled=[], test=[*docs[size:], *trials.test])


def _with_two_relations(record: dict) -> dict:
    kept = [each for each in record["relations"] if each["label"] in TWO_RELATIONS]
    return {**record, "relations": kept}


def _weak_tasks(trials: Trials, seed: int) -> Iterator[Task]:
    draw, facts = random.Random(seed), weak.facts_of(trials.labeled)
    for name, tables in (
        ("example pairs", Tables(seeds=weak.example_pairs(facts, draw))),
        ("known facts", Tables(kb=draw.sample(facts, len(facts) // 2))),
    ):
        index = weak.table_index(trials, tables)
        sources = partial(table_sources, index, trials.nlp, seed)
        yield Task(f"CoNLL04, {name}", trials, seed, sources=sources)
    ruler = weak.ruler_with(trials, weak.commonest_paths(trials.labeled[:230]))
    yield Task("CoNLL04, rules", trials, seed, sources=partial(rule_sources, [ruler], True))


def _component(task: Task, settings: Settings) -> LabelPropagation:
    return learner(task.trials, "default", {f"{LEARNER}.seed": task.seed} | settings)


def _fitted(task: Task, mechanism: Mechanism) -> LabelPropagation:
    """Fit a component. The cache on disk is not used, as it knows nothing of patches."""
    component = _component(task, mechanism.settings)
    replace(task.trials, resources=IN_PROCESS).fit(component, task.chosen, task.sources())
    return component


@contextmanager
def _remembering() -> Iterator[None]:
    """Let the fits of one task share the costly results that most mechanisms do not change."""

    def by_vectors(vectors: Any, more: Any, *_: Any) -> tuple[int, int]:
        return zlib.crc32(vectors.dense), zlib.crc32(np.asarray(more).tobytes())

    with ExitStack() as stack:
        for owner, name, key in (
            (RelationFeaturizer, "fit_transform", lambda self, pairs, weights, *_: repr(weights)),
            (learner_steps, "cca_projection", by_vectors),
            (learner_steps, "pair_graph", by_vectors),
            (learner_steps, "LandmarkBasis", by_vectors),
        ):
            stack.enter_context(patch.object(owner, name, _memoized(getattr(owner, name), key)))
        yield


def _memoized(function: Callable[..., Any], key: Callable[..., Any]) -> Callable[..., Any]:
    results = {}

    def memoized(*arguments: Any) -> Any:
        if (known := key(*arguments)) not in results:
            results[known] = function(*arguments)
        return results[known]

    return memoized


def _f1(task: Task, component: LabelPropagation) -> dict[str, float]:
    """Return the corpus's official score, in points: with given mentions, and from raw text."""
    found = {}
    for name, docs in ((task.name, task.trials.test), (f"{task.name}, raw text", task.raw)):
        if docs:
            scorer = RelationScorer(component.candidates.schema.symmetric)
            for each in zip(task.trials.test, docs, component.predict(docs), strict=True):
                scorer.add(*each)
            scores = scorer.scores()
            found[name] = 100 * (
                scores["macro_f1"] if task.has_given_pairs else scores["micro"]["f1"]
            )
    return found


def _after(step: str) -> Callable[[Task, list[str]], bool]:
    return lambda task, steps: step in steps


def _on(*words: str) -> Callable[[Task, list[str]], bool]:
    return lambda task, steps: any(word in task.name for word in words)


def _with_model(**changes: Any) -> Callable[[SupervisedState], SupervisedState]:
    return lambda state: replace(state, model=replace(state.model, **changes))


def _with_threshold_of_given_pairs(state: SupervisedState) -> SupervisedState:
    ratio = calibration.GIVEN_PAIRS_SHARE / calibration.RUNNING_TEXT_SHARE
    return _with_model(threshold=ratio * state.model.threshold)(state)


def _without_doubt() -> AbstractContextManager[Any]:
    """Give a fact's label to all mentions of its names alike, as `sources.kb.doubt = 0` does."""
    labels = NamedPairs.labels
    return patch.object(NamedPairs, "labels", lambda self, facts, _: labels(self, facts, 0.0))


def _without_linear_term() -> AbstractContextManager[Any]:
    solve = Ridge.solve
    return patch.object(Ridge, "solve", lambda self, targets, steps=0: solve(self, targets, 0))


def without_prior(start: int, stop: int | None) -> AbstractContextManager[Any]:
    """Set some outcomes' log prior to 0. Distance is in the first, and types are in the others."""
    log_prior = Prior.__call__

    def flat(*arguments: Any, **keywords: Any) -> np.ndarray:
        logs = log_prior(*arguments, **keywords)
        logs[:, start:stop][np.isfinite(logs[:, start:stop])] = 0
        return logs

    return patch.object(Prior, "__call__", flat)


def mean_and_error(values: list[float]) -> str:
    """Show a mean with its standard error, if there are several values."""
    error = f" ± {statistics.stdev(values) / len(values) ** 0.5:.1f}" if len(values) > 1 else ""
    return f"{statistics.mean(values):.1f}{error}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("names", nargs="+", choices=list(mechanisms()))
    warnings.simplefilter("ignore")
    print_figures(ablation(parser.parse_args().names))
