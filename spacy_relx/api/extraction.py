"""The twin of `spacy relx extract`."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..doc import storage
from ..doc.candidates import get_candidates
from ..errors import ConfigError, OutputError, warn
from ..formats.csvfile import DELIMITERS, write_rows
from ..formats.docs import record_to_doc, with_predictions
from ..formats.files import writing_file
from ..formats.jsonl import write_jsonl
from ..formats.record import Record
from ..formats.relation_table import COLUMNS, relation_rows
from ..formats.sources import Item, Reader, Source
from ..pipeline.checks import components_of
from ..pipeline.corpus import CAPPED
from ..pipeline.ruler import Patterns
from ..pipeline.running import by_length, run_components
from ..pipeline.writer import RelationWriter
from ..progress import track
from .building import PathLike, load_model

MAX_REMEMBERED = 100_000


@dataclass
class Extraction:
    """How much there was at each step, which shows where a run that finds nothing lost it."""

    n_documents: int = 0
    n_mentions: int = 0
    n_pairs: int = 0
    relations: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    threshold: float | None = None

    def count(self, doc: Doc) -> None:
        candidates = get_candidates(doc)
        labels = Counter(str(relation.label) for relation in storage.get_relations(doc))
        skipped = Counter({CAPPED: candidates.n_capped})
        self.add(Extraction(1, len(candidates.mentions), len(candidates.pairs), labels, skipped))

    def add(self, other: "Extraction") -> None:
        self.n_documents += other.n_documents
        self.n_mentions += other.n_mentions
        self.n_pairs += other.n_pairs
        self.relations += other.relations
        self.skipped += other.skipped


def extract(
    model: PathLike | Language,
    source: Source,
    *,
    output: PathLike,
    threshold: float | None = None,
    rules: Patterns | None = None,
    n_process: int = 1,
    text_column: str = "text",
    id_column: str | None = None,
    format: str | None = None,
    skip_damaged: bool = False,
) -> Extraction:
    """Find the relations in documents, holding only a batch of them in memory at a time.

    output: a .jsonl file for records, or a .csv or .tsv file for one row a relation.
    threshold: the least score to report, instead of the model's own.
    rules: to use beside the model's own components. The model can then be a base pipeline.
    """
    path = Path(output)
    as_table = path.suffix.lower() in DELIMITERS
    if not as_table and path.suffix.lower() != ".jsonl":
        raise OutputError("The output's name must end in .jsonl, .csv or .tsv.", path)
    if n_process < 1:
        raise ConfigError(f"The number of processes must be 1 or more, not {n_process}.")
    nlp, reader = (
        load_model(model, rules),
        Reader(text_column, id_column, format, skip_damaged, output=path),
    )
    with with_threshold(nlp, threshold) as in_force, writing_file(path) as scratch:
        totals = Extraction(threshold=in_force)
        records = track(as_records(nlp, _noting_repeats(reader.read(source))), "Extracting", "docs")
        batches = by_length(records, lambda record: len(record.text))

        def results() -> Iterator[Any]:
            for found, counts in _map_batches(nlp, batches, as_table, n_process):
                totals.add(counts)
                yield from found

        if as_table:
            write_rows(scratch, COLUMNS, results())
        else:
            write_jsonl(scratch, results())
    reader.skipped.update(totals.skipped)
    totals.skipped = +reader.skipped
    return totals


def as_records(nlp: Language, items: Iterable[Item]) -> Iterator[Record]:
    """Docs become records whose spans are the mentions that they come with."""
    candidates = components_of(nlp, RelationWriter)[0].candidates
    for item in items:
        yield (
            item if isinstance(item, Record) else item.to_record(candidates.own_mentions(item.doc))
        )


def annotate(nlp: Language, records: Iterable[Record], skip: Any = ()) -> Iterator[Doc]:
    """Each record as a processed Doc, with the pipeline's relations in place of its own.

    skip: a class of components not to run.
    """
    docs = (record_to_doc(nlp, record.without("relations")) for record in records)
    return run_components([pipe for _, pipe in nlp.pipeline if not isinstance(pipe, skip)], docs)


@contextmanager
def with_threshold(nlp: Language, threshold: float | None) -> Iterator[float | None]:
    """Use this threshold for a while. Gives the one in force."""
    learners = components_of(nlp, RelationWriter)
    before = [learner.choices for learner in learners]
    try:
        for learner in learners if threshold is not None else ():
            learner.threshold = threshold
        yield max(learner.threshold_in_force for learner in learners)
    finally:
        for learner, choices in zip(learners, before, strict=True):
            learner.choices = choices


def _noting_repeats(items: Iterable[Item]) -> Iterator[Item]:
    """A folder often holds an earlier run's records beside the text that they came from."""
    seen: set[int] = set()
    for item in items:
        if (key := hash((item.id, item.text))) in seen:
            warn("Some documents are in the input twice, and so are their relations.")
        elif len(seen) < MAX_REMEMBERED:
            seen.add(key)
        yield item


def _extract_batch(
    nlp: Language, records: Sequence[Record], as_table: bool
) -> tuple[list[Any], Extraction]:
    found: list[Any] = []
    counts = Extraction()
    for record, doc in zip(records, annotate(nlp, records), strict=True):
        counts.count(doc)
        found += relation_rows(record, doc) if as_table else [with_predictions(record, doc)]
    return found, counts


def _map_batches(
    nlp: Language, batches: Iterable[list[Record]], as_table: bool, n_process: int
) -> Iterator[tuple[list[Any], Extraction]]:
    """The results in order, with only a few batches under way."""
    if n_process == 1:
        yield from (_extract_batch(nlp, batch, as_table) for batch in batches)
        return
    with ProcessPoolExecutor(n_process, initializer=_start_worker, initargs=(nlp,)) as pool:
        under_way: deque[Future[Any]] = deque()
        for batch in batches:
            under_way.append(pool.submit(_work, batch, as_table))
            if len(under_way) > 4 * n_process:
                yield under_way.popleft().result()
        yield from (future.result() for future in under_way)


_worker_nlp: Language


def _start_worker(nlp: Language) -> None:
    from threadpoolctl import threadpool_limits

    global _worker_nlp
    _worker_nlp = nlp
    threadpool_limits(1)


def _work(records: Sequence[Record], as_table: bool) -> tuple[list[Any], Extraction]:
    return _extract_batch(_worker_nlp, records, as_table)
