"""Comparing configs by their learning curves: the function behind `spacy relx compare`."""

import os
import random
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Unpack

from ..config.components import FEATURIZER, NETWORKS, PROPAGATION
from ..config.options import BuildOptions, with_shared_options
from ..corpus.parsing import Resources
from ..errors import ConfigError, InputError, TrainingError
from ..formats.files import COMPARISON_MARKER
from ..formats.outputs import Output
from ..formats.skipped import Skipped
from ..formats.sources import Item, Reader, Source, describe, paths_of
from ..formats.tables import write_rows
from ..pipeline.clusterer import SpectralClusterer
from ..pipeline.learner import PairLearner
from ..util.progress import track
from ..viz.curves import write_curves
from .building import PathLike, Recipe
from .inputs import recipe_inputs
from .overrides import LEARNERS
from .trials import Trials, use

SCORE_TABLE = "scores.csv"
CONFIGS = ("default", "chen2006_lp_js", "zhou2005_svm", "naive_bayes")
SHARES = (0.1, 0.25, 0.5, 1.0)
TEST_SHARE = 0.25


@dataclass(frozen=True)
class Run:
    """Holds one config's scores on given mentions, after a fit on `labeled` documents."""

    config: str
    labeled: int
    draw: int
    precision: float
    recall: float
    f1: float
    macro_f1: float
    seconds: float


@dataclass(frozen=True)
class Comparison:
    """Holds the outcome of `compare`.

    n_test: the number of documents that each run was scored on.
    """

    runs: list[Run]
    n_test: int
    skipped: Counter[str]

    def curves(self, score: str = "f1") -> dict[str, dict[int, list[float]]]:
        """Return the scores of the draws, by config and number of labeled documents."""
        curves: dict[str, dict[int, list[float]]] = {}
        for run in self.runs:
            curves.setdefault(run.config, {}).setdefault(run.labeled, []).append(
                getattr(run, score)
            )
        return curves


@with_shared_options
def compare(
    labeled: Source,
    *,
    output: PathLike,
    configs: Sequence[PathLike] = CONFIGS,
    test: Source | None = None,
    unlabeled: Source | None = None,
    shares: Sequence[float] = SHARES,
    draws: int = 3,
    **options: Unpack[BuildOptions],
) -> Comparison:
    """Fit each config on more and more of the labels, and write `scores.csv` and `curves.svg`.

    Every config gets the same draws, and the rest of the labeled documents as unlabeled text.

    test: labeled documents to score on. By default a quarter of `labeled` is set aside.
    shares: the shares of the labeled documents to fit on.
    draws: how many random draws to make of each share.
    """
    if not shares or not all(0 < share <= 1 for share in shares) or draws < 1:
        raise ConfigError("Each share must be above 0 and at most 1, and draws 1 or more.")
    if isinstance(configs, str | os.PathLike) or not configs:
        raise ConfigError(f"`configs` takes a list of names or files, not {configs!r}.")
    given = Recipe.of(options)
    recipes = {
        os.fspath(config): _for_its_learner(replace(given, config=config)) for config in configs
    }
    if unused := set(given.overrides).difference(*(each.overrides for each in recipes.values())):
        raise ConfigError(f"None of these configs would use {min(unused)!r}.")
    common, resources = _for_its_learner(given), Resources.of(options)
    inputs = [path for each in recipes.values() for path in recipe_inputs(each)]
    inputs += map(paths_of, (labeled, test, unlabeled))
    target = Output(output, "compare", inputs, is_folder=True)
    reader = Reader.of(options, target.select)
    with target.writing() as folder:
        nlp = common.build(PROPAGATION)
        for each in recipes.values():
            use(nlp, each, common)  # so that a faulty one is found before the corpus is parsed
        training, testing = _split(reader, labeled, test, common.seed or 0)
        others = _not_in_test(replace(reader, format=None).read(unlabeled), testing, reader.skipped)
        runs: list[Run] = []
        with Trials.on(nlp, training, others, testing, reader, resources) as trials:
            sizes = sorted({max(round(share * len(trials.labeled)), 1) for share in shares})
            seeds = range(first := common.seed or 0, first + draws)
            for name, each in recipes.items():
                learner = use(nlp, each, common)
                runs += curve(trials, learner, name, sizes, seeds, reader.skipped)
        if not runs:
            causes = " ".join(cause for cause in reader.skipped if cause.startswith("runs"))
            raise TrainingError(f"No config could be fitted. Skipped {causes}", describe(labeled))
        result = Comparison(runs, len(testing), +reader.skipped)
        write_rows(folder / SCORE_TABLE, [field.name for field in fields(Run)], map(asdict, runs))
        title = f"Micro-F1 on {len(testing):,} test documents, with their mentions given"
        write_curves(folder / COMPARISON_MARKER, result.curves(), title, "labeled documents")
    return result


def curve(
    trials: Trials,
    learner: PairLearner,
    name: str,
    sizes: Sequence[int],
    seeds: Sequence[int],
    skipped: Counter[str],
) -> Iterator[Run]:
    """Fit and score a learner for each number of labeled documents, on a draw for each seed.

    A run that cannot be fitted, as when its draw holds no relation, is counted as skipped.
    """
    plan = [(n, draw) for n in sizes for draw in seeds[: None if n < len(trials.labeled) else 1]]
    for size, draw in track(plan, f"Fitting {name}", "runs"):
        chosen = trials.draw(size, draw)
        # Clusters do not depend on the labels, which only name them.
        if learner.state is None or not isinstance(learner, SpectralClusterer):
            start = time.perf_counter()
            try:
                trials.fit(learner, chosen)
            except (ConfigError, TrainingError) as error:
                skipped[f"runs of {name} ({error.cause.partition('. ')[0]})"] += 1
                continue
            seconds = round(time.perf_counter() - start, 2)
        scores = trials.score(learner, chosen)
        figures = [
            *(scores["micro"][key] for key in ("precision", "recall", "f1")),
            scores["macro_f1"],
        ]
        precision, recall, f1, macro_f1 = (round(figure, 4) for figure in figures)
        yield Run(name, size, draw, precision, recall, f1, macro_f1, seconds)


def _for_its_learner(recipe: Recipe) -> Recipe:
    """Return a recipe without the overrides for components that its learner does not use."""
    unused = {*LEARNERS} - {learner := recipe.learner(LEARNERS)}
    if learner in NETWORKS:
        unused, recipe = {*unused, FEATURIZER}, replace(recipe, optimize=None)
    others = tuple(f"components.{name}." for name in unused)
    return replace(
        recipe, overrides={k: v for k, v in recipe.overrides.items() if not k.startswith(others)}
    )


def _split(
    reader: Reader, labeled: Source, test: Source | None, seed: int
) -> tuple[list[Item], list[Item]]:
    """Return the documents to train on and those to score on. No text is among both."""
    items = list(reader.read(labeled))
    if test is None:
        texts = list(dict.fromkeys(item.text for item in items if item.is_labeled))
        aside = set(random.Random(seed).sample(texts, round(TEST_SHARE * len(texts))))
        testing = [item for item in items if item.text in aside and item.is_labeled]
    else:
        offered = list(reader.read(test))
        testing = [item for item in offered if item.is_labeled]
        for item in (item for item in offered if not item.is_labeled):
            reader.skipped.add("test documents that are not labeled", item.origin)
    training = _not_in_test(items, testing, Skipped() if test is None else reader.skipped)
    for part, purpose, source in (
        (training, "train on", labeled),
        (testing, "score on", test or labeled),
    ):
        if not any(item.labels for item in part):
            sizes = f"{len(training):,} for training and {len(testing):,} for the test"
            cause = f"No document with a relation is left to {purpose}, of {sizes}."
            raise InputError(cause, describe(source))
    return training, testing


def _not_in_test(items: Iterable[Item], testing: Sequence[Item], skipped: Skipped) -> list[Item]:
    """Return the documents whose text is not in the test, and count the others as skipped."""
    texts, kept = {item.text for item in testing}, []
    for item in items:
        if item.text in texts:
            skipped.add("training documents that are also in the test", item.origin)
        else:
            kept.append(item)
    return kept
