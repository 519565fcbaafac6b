"""Training a pipeline and saving it: the function behind `spacy relx train`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Unpack

from spacy.language import Language

from ..config.components import CANDIDATES, CLUSTERER, FEATURIZER, NETWORKS, PROPAGATION
from ..config.options import BuildOptions, with_shared_options
from ..config.settings.sources import SourcesSettings
from ..corpus.parsing import Resources
from ..doc.storage import get_facts
from ..errors import ConfigError, TrainingError, recording_warnings
from ..formats.facts import Table
from ..formats.files import DISCOVERY_MARKER
from ..formats.jsonl import write_lines
from ..formats.outputs import Output
from ..formats.record import Record
from ..formats.sources import Item, Reader, Source, describe, paths_of
from ..formats.tables import write_rows
from ..labeling.source import LabelSource
from ..labeling.tables import KB, SEEDS, Tables
from ..pipeline.candidates import RelationCandidates
from ..pipeline.lookup import components_of
from ..pipeline.ruler import RelationRuler
from ..pipeline.supervised import SupervisedComponent
from ..training.fitting import fit_pipeline
from ..training.inputs import TrainingData
from ..training.reporting import FitReport, warn_of_unlearned
from ..training.sources import sources_settings
from .building import CLUSTERER_FEATURIZER, PathLike, Recipe
from .discovery import CLUSTER_TABLE, MODEL_FOLDER, RELATIONS_FILE
from .evaluation import write_fact_scores
from .inputs import recipe_inputs
from .models import load_model, save_model
from .overrides import SUPERVISED

LEARNED_RULES, LEARNED_TERMS, HELD_OUT = "learned_rules.jsonl", "learned_terms.csv", "held_out.json"
TRAIN_NER = {
    f"components.{CANDIDATES}.learn_mentions": "always",
    f"components.{CANDIDATES}.set_ents": True,
}


@dataclass(frozen=True)
class Training:
    """Holds the outcome of `train`.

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
    sources: Sequence[LabelSource] = (),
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
    sources: sources of labels of your own, to learn from beside the others.
    train_ner: learn the labeled mentions even if the base pipeline finds them, and put the
        mentions that are found in `doc.ents`.
    distill: fit the default learner first, and let the config's network learn its answers for the
        unlabeled text too. Only the network is saved.
    """
    plan, tables = Recipe.of(options), Tables(seeds, kb, aliases, held_out)
    if train_ner:
        if clusters is not None:
            raise ConfigError("With --clusters, the mentions stay as they are. Drop --train-ner.")
        plan = replace(plan, overrides={**TRAIN_NER, **plan.overrides})
    documents = map(paths_of, (labeled, unlabeled, dev))
    inputs = [*documents, seeds, kb, aliases, clusters, *recipe_inputs(plan)]
    target = Output(output, "train", inputs, is_folder=True, editable=["learned_*"])
    reader, resources = Reader.of(options, target.select), Resources.of(options)
    with target.writing() as folder:
        learner = plan.learner(SUPERVISED)
        if labeled is not None and not describe(labeled):
            labeled = list(reader.read(labeled))  # it may be a generator, and is read twice
        if plan.optimize == "accuracy" and learner == PROPAGATION:
            plan = replace(plan, verifies=_has_facts(labeled, Reader.of(options, target.select)))
        nlp = _build(plan, learner, clusters, distill)
        if clusters is not None:
            unlabeled = [*_discovery_text(Path(clusters)), *reader.read(unlabeled)]
        data = TrainingData(labeled, unlabeled, dev, tables, sources, reader)
        _check_table_settings(nlp, tables)

        if plan.rules is not None and not (data.has_text or tables or sources):
            if dev or train_ner or plan.config or plan.optimize == "accuracy":
                raise ConfigError("Rules alone train nothing. For a learner, add --unlabeled.")
            _keep_only_rules(nlp, learner)
            report = None
        else:
            _check_can_learn(nlp, data, has_rules_or_clusters=bool(plan.rules or clusters))
            report = fit_pipeline(nlp, data, resources)
            _remove_teachers(nlp, learner, has_clusterer=clusters is not None)

        save_model(nlp, folder)
        if report:
            _save_by_products(nlp, report, folder)
    learned = target.saved_as.keys() & {LEARNED_RULES, LEARNED_TERMS}
    return Training(nlp, report, {name: target.path / target.saved_as[name] for name in learned})


def _has_facts(labeled: Source | None, reader: Reader) -> bool:
    """Return whether some labels are the facts of whole documents."""
    with recording_warnings():  # the second reading gives them
        return any(
            item.facts if isinstance(item, Record) else get_facts(item.doc)
            for item in reader.read(labeled)
        )


def _build(plan: Recipe, learner: str, clusters: PathLike | None, distill: bool) -> Language:
    """Build the pipeline to fit, on the base pipeline or on the one that `discover` saved."""
    if distill and learner not in NETWORKS:
        raise ConfigError("--distill needs the --config of a network, such as zeng2014_cnn.")
    discovered = None if clusters is None else _named_clusters(Path(clusters), plan)
    settings: dict[str, Any] = {"teacher": PROPAGATION} if distill else {}
    return plan.build(learner, onto=discovered, **settings)


def _check_table_settings(nlp: Language, tables: Tables) -> None:
    """Refuse settings for a table that was not given, as they would do nothing."""
    settings, defaults = sources_settings(nlp), SourcesSettings()
    for name in (SEEDS, KB):
        if getattr(tables, name) is None and getattr(settings, name) != getattr(defaults, name):
            raise ConfigError(f"The settings in `sources.{name}` have no effect without --{name}.")


def _check_can_learn(nlp: Language, data: TrainingData, has_rules_or_clusters: bool) -> None:
    """Raise unless there are labeled documents, or text and some other source of labels."""
    if data.labeled is not None:
        return
    if data.tables and not data.has_text:
        raise TrainingError("Give --unlabeled: the text in which to look for the table's pairs.")
    has_descriptions = components_of(nlp, SupervisedComponent)[0].can_learn_from_schema
    has_source = has_rules_or_clusters or has_descriptions or data.tables or data.sources
    if not (data.has_text and has_source):
        raise TrainingError(
            "Give labeled documents, --rules, --seeds, --kb, or --clusters with some named. To "
            "learn from descriptions alone, give all of --schema, --unlabeled and --optimize "
            "accuracy."
        )


def _keep_only_rules(nlp: Language, learner: str) -> None:
    """Remove the learner, and warn of what the rules alone cannot find."""
    ruler = components_of(nlp, RelationRuler)[0]
    ruler.check_pipeline(is_final=True)
    warn_of_unlearned(ruler.candidates.schema, ruler.labels)
    nlp.remove_pipe(learner)
    nlp.remove_pipe(FEATURIZER)


def _save_by_products(nlp: Language, report: FitReport, folder: Path) -> None:
    """Write the rules and terms that the seeds led to, and the scores on held-out facts."""
    if report.learned_rules:
        write_lines(folder / LEARNED_RULES, (each.rule for each in report.learned_rules))
        if names := RelationCandidates.of(nlp).finder.table_names.names:
            rows = ({"term": term, "label": label} for term, label in names)
            write_rows(folder / LEARNED_TERMS, ("term", "label"), rows)
    if report.held_out:
        scores = folder / HELD_OUT
        write_fact_scores(scores, scores.with_suffix(".svg"), report.held_out)


def _remove_teachers(nlp: Language, learner: str, has_clusterer: bool) -> None:
    """Remove the components that only gave labels: the clusterer, and a network's teacher."""
    if has_clusterer:
        nlp.remove_pipe(CLUSTERER)
        nlp.remove_pipe(CLUSTERER_FEATURIZER)
    settings = nlp.get_pipe_config(learner)
    if teacher := settings.get("teacher"):
        nlp.remove_pipe(teacher)
        nlp.remove_pipe(FEATURIZER)
        # The network must forget its teacher's name, or it could not be fitted again.
        network: Any = nlp.get_pipe(learner)
        settings["teacher"] = None
        network.settings = replace(network.settings, teacher=None)


def _named_clusters(folder: Path, plan: Recipe) -> Language:
    """Load the pipeline that `discover` saved, with the names that the user gave its clusters."""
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
    """Return the documents that `discover` read, without the relations that it found."""
    items = Reader().read(folder / RELATIONS_FILE)
    return [item.unlabeled() for item in items if isinstance(item, Record)]
