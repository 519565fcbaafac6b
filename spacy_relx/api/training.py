"""The twin of `spacy relx train`."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Unpack

from spacy.language import Language

from ..config.components import CANDIDATES, CLUSTERER, DEFAULTS, FEATURIZER, NETWORKS, PROPAGATION
from ..corpus.parsing import Resources
from ..errors import ConfigError, TrainingError
from ..formats.facts import Table
from ..formats.files import DISCOVERY_MARKER
from ..formats.jsonl import write_lines
from ..formats.outputs import Output
from ..formats.record import Record
from ..formats.skipped import Skipped
from ..formats.sources import Item, Reader, Source, describe, paths_of
from ..formats.tables import write_rows
from ..labeling.labels import KB, SEEDS
from ..labeling.tables import Tables
from ..mentions.sources import EntityMentions
from ..pipeline.candidates import RelationCandidates
from ..pipeline.lookup import components_of
from ..pipeline.ruler import RelationRuler
from ..pipeline.supervised import SupervisedComponent
from ..training.fitting import FitReport, fit_pipeline
from ..training.recognizer import train_recognizer
from ..training.reporting import warn_of_unlearned
from ..util.options import BuildOptions, with_shared_options
from .building import TEACHERS_FEATURIZER, PathLike, Recipe
from .discovery import CLUSTER_TABLE, MODEL_FOLDER, RELATIONS_FILE
from .evaluation import write_fact_scores
from .inputs import recipe_inputs
from .models import load_model, save_model
from .overrides import STUDENTS

LEARNED_RULES, LEARNED_TERMS, HELD_OUT = "learned_rules.jsonl", "learned_terms.csv", "held_out.json"


@dataclass(frozen=True)
class Training:
    """The outcome of `train`.

    report: None for a pipeline of rules alone, which is not fitted.
    learned_files: where the learned rules and terms were saved, by their usual file names.
    """

    nlp: Language
    report: FitReport | None
    learned_files: dict[str, Path] = field(default_factory=dict)


@with_shared_options
def train(
    labeled: Source | None = None,
    *,
    output: PathLike,
    unlabeled: Source | None = None,
    dev: Source | None = None,
    seeds: Table | None = None,
    kb: Table | None = None,
    aliases: Table | None = None,
    held_out: float | None = None,
    clusters: PathLike | None = None,
    train_ner: bool = False,
    distill: bool = False,
    **options: Unpack[BuildOptions],
) -> Training:
    """Train a pipeline and save it in the folder `output`.

    dev: labeled documents to calibrate the scores on, or by which to stop a network early.
    seeds, kb: tables of head, relation and tail: a few example pairs, and any number of facts.
        The patterns of the seeds are saved as learned_rules.jsonl.
    aliases: a table of alias and name, for the names in those.
    held_out: the share of pairs of names to hide, and score the model on. See held_out.json.
    clusters: a folder from `discover`, whose named clusters are labels too. Its text joins the
        unlabeled text, and its pipeline is the base.
    train_ner: also train spaCy's entity recognizer on the labeled mentions.
    distill: fit the default learner first, and let the config's network learn its answers for the
        unlabeled text too. Only the network is saved.
    """
    plan, tables = Recipe.of(options), Tables(seeds, kb, aliases, held_out)
    documents = map(paths_of, (labeled, unlabeled, dev))
    inputs = [*documents, seeds, kb, aliases, clusters, *recipe_inputs(plan)]
    target = Output(output, "train", inputs, is_folder=True, editable=["learned_*"])
    reader = Reader.of(options, target.select)
    resources = Resources.of(options)
    with target.writing() as folder:
        if labeled is not None and not describe(labeled):
            labeled = list(reader.read(labeled))  # it may be a generator, and is read twice
        learner = plan.learner(STUDENTS)
        if distill and learner not in NETWORKS:
            raise ConfigError("--distill needs the --config of a network, such as zeng2014_cnn.")
        settings: dict[str, Any] = {"teacher": PROPAGATION} if distill else {}
        if clusters is None:
            nlp = plan.build(learner, **settings)
        else:
            nlp = plan.build(learner, onto=_named_clusters(Path(clusters), plan), **settings)
            unlabeled = [*_discovery_text(Path(clusters)), *reader.read(unlabeled)]
        _check_sources(nlp, tables)
        has_text = labeled is not None or unlabeled is not None
        if plan.rules is not None and not (has_text or tables):
            if dev or train_ner or plan.config or plan.optimize == "accuracy":
                raise ConfigError("Rules alone train nothing. For a learner, add --unlabeled.")
            (ruler := components_of(nlp, RelationRuler)[0]).check_pipeline(is_final=True)
            warn_of_unlearned(ruler.candidates.schema, ruler.labels)
            nlp.remove_pipe(learner)
            nlp.remove_pipe(FEATURIZER)
            save_model(nlp, folder)
            return Training(nlp, None)
        is_described = components_of(nlp, SupervisedComponent)[0].can_learn_from_schema
        if tables and not has_text:
            raise TrainingError(
                "Give --unlabeled: the text in which to look for the table's pairs."
            )
        if labeled is None and not (
            has_text and (clusters or tables or plan.rules or is_described)
        ):
            raise TrainingError(
                "Give labeled documents, --rules, --seeds, --kb, or --clusters with some "
                "named. To learn from descriptions alone, give all of --schema, --unlabeled and "
                "--optimize accuracy."
            )
        if train_ner:
            _train_recognizer(nlp, labeled, reader, nlp.get_pipe_config(learner)["seed"])
        report = fit_pipeline(
            nlp,
            labeled,
            unlabeled,
            dev,
            reader=reader,
            skip=nlp.disabled,
            resources=resources,
            tables=tables,
        )
        if clusters is not None:
            nlp.remove_pipe(CLUSTERER)
            nlp.remove_pipe(TEACHERS_FEATURIZER)
        _remove_teacher(nlp, learner)
        save_model(nlp, folder)
        if report.learned_rules:
            write_lines(folder / LEARNED_RULES, (each.rule for each in report.learned_rules))
            if names := components_of(nlp, RelationCandidates)[0].finder.table_names.names:
                rows = ({"term": term, "label": label} for term, label in names)
                write_rows(folder / LEARNED_TERMS, ("term", "label"), rows)
        if report.held_out:
            curve = (folder / HELD_OUT).with_suffix(".svg")
            write_fact_scores(folder / HELD_OUT, curve, report.held_out)
    learned = target.saved_as.keys() & {LEARNED_RULES, LEARNED_TERMS}
    return Training(nlp, report, {name: target.path / target.saved_as[name] for name in learned})


def _remove_teacher(nlp: Language, learner: str) -> None:
    """And its name from the network's settings, so that the saved model can be fitted again."""
    settings = nlp.get_pipe_config(learner)
    if teacher := settings.get("teacher"):
        nlp.remove_pipe(teacher)
        nlp.remove_pipe(FEATURIZER)
        network: Any = nlp.get_pipe(learner)
        settings["teacher"] = None
        network.settings = replace(network.settings, teacher=None)


def _check_sources(nlp: Language, tables: Tables) -> None:
    """A method for one kind of table would do nothing without it."""
    for name, table in ((SEEDS, tables.seeds), (KB, tables.kb)):
        own, usual = nlp.config["sources"][name], DEFAULTS["sources"][name]
        if table is None and own != usual:
            raise ConfigError(f"The settings in `sources.{name}` have no effect without --{name}.")


def _named_clusters(folder: Path, plan: Recipe) -> Language:
    if not all((folder / entry).is_file() for entry in (CLUSTER_TABLE, DISCOVERY_MARKER)):
        raise TrainingError(
            f"A folder from `discover` has {CLUSTER_TABLE} and a model, and this does not.", folder
        )
    if fixed := [f"--{key}" for key in ("base", "mentions") if getattr(plan, key) is not None]:
        raise ConfigError(f"With --clusters, {' and '.join(fixed)} stay as `discover` had them.")
    nlp = load_model(folder / MODEL_FOLDER)
    clusterer: Any = nlp.get_pipe(CLUSTERER)
    clusterer.apply_edits(folder / CLUSTER_TABLE)
    if not any(cluster.is_named for cluster in clusterer.clusters):
        raise TrainingError(
            "No cluster is named. Type a relation's name in the `name` column of each one to keep, "
            "and save the table as this same CSV file.",
            folder / CLUSTER_TABLE,
        )
    return nlp


def _discovery_text(folder: Path) -> list[Item]:
    items = Reader().read(folder / RELATIONS_FILE)
    return [item.without("relations") for item in items if isinstance(item, Record)]


def _train_recognizer(nlp: Language, labeled: Source | None, reader: Reader, seed: int) -> None:
    candidates: Any = nlp.get_pipe(CANDIDATES)
    if not isinstance(candidates.finder.source, EntityMentions) or CLUSTERER in nlp.pipe_names:
        raise ConfigError(
            "--train-ner replaces the entities, so it needs --mentions ents and no --clusters."
        )
    items = list(replace(reader, skipped=Skipped()).read(labeled))
    train_recognizer(candidates.finder, items, seed, reader.skipped)
