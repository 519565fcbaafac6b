"""Finding relation types with no labels: the function behind `spacy relx discover`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Unpack

from spacy.language import Language
from spacy.tokens import Doc

from ..config.components import CLUSTERER
from ..config.options import BuildOptions, with_shared_options
from ..corpus.parsing import Resources
from ..formats.cluster_table import write_cluster_table
from ..formats.docs import with_predictions
from ..formats.jsonl import write_jsonl
from ..formats.outputs import Output
from ..formats.pieces import joined, pieces_of
from ..formats.record import Record
from ..formats.sources import Reader, Source, describe, paths_of
from ..inspection.cluster import Cluster
from ..pipeline.clusterer import SpectralClusterer
from ..training.loading import load_corpus, read_documents
from ..training.reporting import FitReport
from ..util.progress import logger
from ..viz.overview import Overview, overview
from ..viz.report import write_report
from .annotating import as_records
from .building import PathLike, Recipe
from .inputs import recipe_inputs
from .models import save_model

MODEL_FOLDER, RELATIONS_FILE = "model", "relations.jsonl"
CLUSTER_TABLE, REPORT_FILE = "clusters.csv", "report.html"


@dataclass(frozen=True)
class Discovery:
    """Holds the outcome of `discover`: the saved pipeline, and its clusters by size."""

    nlp: Language
    clusters: list[Cluster]
    report: FitReport


@with_shared_options
def discover(
    source: Source,
    *,
    output: PathLike,
    n_clusters: int | None = None,
    **options: Unpack[BuildOptions],
) -> Discovery:
    """Find the relation types in documents, and write the results in the folder `output`.

    These are `model`, `relations.jsonl`, `report.html` and `clusters.csv`.

    n_clusters: how many to make. By default the data decides.
    """
    plan, resources = Recipe.of(options), Resources.of(options)
    target = Output(output, "discover", [paths_of(source), *recipe_inputs(plan)], is_folder=True)
    reader = Reader.of(options, target.select)
    with target.writing() as folder:
        nlp = plan.build(plan.learner([CLUSTERER]), n_clusters=n_clusters)
        clusterer = nlp.get_pipe(CLUSTERER)
        assert isinstance(clusterer, SpectralClusterer)
        records = list(as_records(nlp, reader.read(source)))
        documents = read_documents(clusterer.candidates, reader, None, records)
        documents = replace(documents, name=describe(source))
        limits = list(filter(None, [clusterer.limit]))
        with (
            clusterer.featurizer.encoding(resources.cache),
            load_corpus(clusterer.candidates, documents, resources, limits=limits) as corpus,
        ):
            clusterer.fit(corpus)
            logger.info("Writing the report")
            clusterer.set_annotations(corpus.docs, clusterer.predict(corpus.docs))
            write_jsonl(folder / RELATIONS_FILE, _with_relations(records, iter(corpus.docs), nlp))
            report = FitReport.of(corpus, clusterer)
            found = overview(clusterer, corpus.docs)
        write_report(
            folder / REPORT_FILE, found, report.n_documents, report.n_pairs, report.skipped
        )
        write_cluster_table(folder / CLUSTER_TABLE, _table_rows(found))
        save_model(nlp, folder / MODEL_FOLDER)
    return Discovery(nlp, clusterer.clusters, report)


def _with_relations(
    records: Iterable[Record], docs: Iterator[Doc], nlp: Language
) -> Iterator[Record]:
    """Yield each record with the relations on its Docs, of which a long record has several."""
    for record in records:
        yield joined(record, list(map(with_predictions, pieces_of(record, nlp.max_length), docs)))


def _table_rows(found: Overview) -> list[dict[str, Any]]:
    """Return the rows of clusters.csv, with an empty `name` for the user to fill in."""
    return [
        {
            "id": cluster.id,
            "name": "",
            "label": cluster.label,
            "size": cluster.size,
            "head_type": cluster.types[0],
            "tail_type": cluster.types[1],
            "phrases": " | ".join(cluster.phrases[:5]),
            "example": found.examples[cluster.id][0].marked,
        }
        for cluster in found.clusters
    ]
