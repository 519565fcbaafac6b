"""Scores a pipeline on labeled documents or known facts, as `spacy relx evaluate` does."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from spacy.language import Language
from spacy.util import minibatch

from ..config.options import (
    EvaluationOptions,
    RunOptions,
    WorkerOptions,
    options_of,
    with_shared_options,
)
from ..corpus.parsing import Resources
from ..doc import storage
from ..errors import InputError, warn
from ..formats.counting import count_records
from ..formats.docs import record_to_doc
from ..formats.facts import Table, name_of, read_aliases, read_facts
from ..formats.jsonl import write_json
from ..formats.outputs import Output, report_output
from ..formats.pieces import pieces_of
from ..formats.record import Record
from ..formats.sources import Reader, Source, describe, paths_of
from ..labeling.alignment import Facts
from ..labeling.names import Names, Vocabulary
from ..pipeline.clusterer import SpectralClusterer
from ..pipeline.lookup import components_of
from ..pipeline.supervised import SupervisedComponent
from ..pipeline.writer import RelationWriter
from ..scoring.clusters import ClusterScorer
from ..scoring.documents import DocumentScorer, Found
from ..scoring.relations import RelationScorer
from ..training.held_out import FactRanking
from ..util.progress import track
from ..util.workers import Workers
from ..viz.curves import write_precision_recall
from .annotating import annotate, as_records, as_short_records, with_threshold
from .building import PathLike
from .models import load_model

MODES = ("given", "predicted")


@with_shared_options
def evaluate(
    model: PathLike | Language,
    gold: Source,
    *,
    output: PathLike | None = None,
    threshold: float | None = None,
    mentions: Sequence[str] = MODES,
    cache: bool = False,
    **options: Unpack[EvaluationOptions],
) -> dict[str, Any]:
    """Score a pipeline on labeled documents, and optionally save the scores as JSON.

    The result has the scores under "given", where the pipeline is handed the gold mentions, and
    under "predicted", where it has only the text, as when it is deployed. Each has the scores of
    the documents' distinct facts under "facts". Beside that are the scores of the relations between
    mentions, if any document has those and no facts.

    mentions: which of the two to compute.
    cache: keep the parses on disk, and use those that an earlier command kept.
    """
    if not set(mentions) <= set(MODES):
        raise InputError(f"`mentions` takes a list of some of {MODES}, not {mentions!r}.")
    resources = Resources(cache, Workers(**options_of(WorkerOptions, options)))
    target, nlp = report_output(output, "evaluate", paths_of(gold)), load_model(model)
    select = target.select if target else None
    reader = Reader.of(options, select)
    records = list(as_records(nlp, reader.read(gold)))
    labeled = [record for record in records if record.is_labeled]
    if not any(record.labels for record in labeled):
        raise InputError(
            "No document has a relation to score against. Records need "
            '"relations" or "facts", and a DocBin must be saved with `store_user_data=True`.',
            describe(gold),
        )
    for origin in dict.fromkeys(record.origin for record in records if not record.is_labeled):
        reader.skipped.add("documents that are not labeled", origin)
    with with_threshold(nlp, threshold) as in_force:
        scores = {
            "documents": count_records(labeled),
            "documents_with_facts": count_records(r for r in labeled if r.facts is not None),
            "threshold": in_force,
            "skipped": +reader.skipped,
            **{mode: _score(nlp, labeled, mode, resources) for mode in mentions},
        }
    if target is not None:
        with target.writing() as scratch:
            write_json(scratch, scores)
    return scores


@with_shared_options
def evaluate_facts(
    model: PathLike | Language,
    source: Source,
    kb: Table,
    *,
    aliases: Table | None = None,
    output: PathLike | None = None,
    cache: bool = False,
    **options: Unpack[RunOptions],
) -> dict[str, Any]:
    """Rank the facts that a pipeline sees in some text, and score that against a table.

    kb: facts that it was not trained on. Recall counts those whose names meet in the text.
    output: a .json file. The precision-recall curve is drawn in an .svg file beside it.
    cache: as for `evaluate`.
    """
    resources = Resources(cache, Workers(**options_of(WorkerOptions, options)))
    target = report_output(output, "evaluate", inputs := [paths_of(source), kb, aliases])
    plot = Output(target.path.with_suffix(".svg"), "evaluate", inputs) if target else None
    nlp, select = load_model(model), target.select if target else None
    reader = Reader.of(options, select)
    records = as_short_records(nlp, reader.read(source))
    names = Names(() if aliases is None else read_aliases(aliases))
    facts = Facts.within(read_facts(kb), Vocabulary((r.text for r in records), names))
    ranking, docs = (
        FactRanking(nlp, facts, names),
        annotate(nlp, records, SupervisedComponent, resources),
    )
    for batch in minibatch(track(docs, "Ranking facts", "docs", len(records)), 256):
        ranking.add(batch)
    if not ranking.scorer.gold:
        raise InputError(
            "No fact's two names stand in one sentence of the text.", name_of(kb, "kb")
        )
    scores = ranking.scorer.scores() | {"skipped": +reader.skipped}
    if target and plot:
        with target.writing() as report, plot.writing() as curve:
            write_fact_scores(report, curve, scores)
    return scores


def write_fact_scores(report: Path, curve: Path, scores: dict[str, Any]) -> None:
    """Write the scores on held-out facts as JSON, and their precision-recall curve as SVG."""
    title = f"Held-out facts: the area is {scores['area']:.3f}"
    write_precision_recall(curve, scores["curve"], title)
    write_json(report, scores)


def _score(nlp: Language, records: list[Record], mode: str, resources: Resources) -> dict[str, Any]:
    """Score the pipeline on given or on predicted mentions.

    If it has a clusterer and another learner, the clusterer gets only the scores for clusters.
    """
    learners, clusterers = components_of(nlp, RelationWriter), components_of(nlp, SpectralClusterer)
    discovering = {clusterer.name for clusterer in clusterers}
    scored = {learner.name for learner in learners} - discovering or discovering
    candidates = learners[0].candidates
    symmetric = candidates.schema.symmetric
    scorer, cluster_scorer = RelationScorer(symmetric), ClusterScorer(symmetric)
    fact_scorer = DocumentScorer(candidates.schema, candidates.finder.type_mapping.types)
    parts = [pieces_of(record, nlp.max_length) for record in records]
    inputs = (
        piece if mode == "given" else piece.unlabeled().without("spans", "pairs")
        for pieces in parts
        for piece in pieces
    )
    docs = annotate(nlp, inputs, (), resources)
    stage = f"Scoring on {mode} mentions"
    for record, pieces in zip(records, track(parts, stage, "docs", len(parts)), strict=True):
        found = Found()
        for piece, doc in zip(pieces, docs, strict=False):
            written = storage.get_relations(doc)
            relations = [relation for relation in written if relation.source in scored]
            found.add(doc, relations, piece.offset)
            if _is_labeled_by_mention(record):
                scorer.add(truth := record_to_doc(nlp, piece), doc, relations)
                if clusterers:
                    cluster_scorer.add(truth, [r for r in written if r.source in discovering])
        fact_scorer.add(record, found)
    scores = {"facts": fact_scorer.scores()}
    if any(record.labels for record in filter(_is_labeled_by_mention, records)):
        clusters = {"clusters": cluster_scorer.scores()} if clusterers else {}
        return scorer.scores() | clusters | scores
    if clusterers:
        warn('The clusters are not scored, since that takes "relations" and these are "facts".')
    return scores


def _is_labeled_by_mention(record: Record) -> bool:
    """Return whether a record's relations are all that it states, so that they can be scored."""
    return record.has("relations") and not record.facts
