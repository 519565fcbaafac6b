"""The twin of `spacy relx extract`."""

import hashlib
import json
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

from spacy.language import Language

from ...config.options import RunOptions, WorkerOptions, options_of, with_shared_options
from ...corpus.fingerprint import fingerprint, is_transformer
from ...corpus.running import by_length
from ...errors import ConfigError, InputError, OutputError, WorkerError, warn
from ...formats import tables, workbook
from ...formats.detail_columns import in_order
from ...formats.journal import Journal, journaling
from ...formats.outputs import Output
from ...formats.record import Record
from ...formats.relation_table import COLUMNS
from ...formats.skipped import Skipped
from ...formats.sources import Item, Reader, Source, paths_of
from ...pipeline.judging import EntailmentComponent
from ...pipeline.lookup import components_of
from ...rules.files import Patterns
from ...util.progress import track
from ...util.workers import Workers
from ..annotating import as_records, with_threshold
from ..building import PathLike
from ..models import load_model
from .shards import FAILED, ShardExtractor, Summary

# About a second's work, which is all that an interrupted run loses.
SHARD_CHARACTERS = 60_000
# A transformer takes a few seconds for this many.
TRANSFORMER_SHARD_CHARACTERS = 6000
MAX_REMEMBERED = 100_000
# If the first so many documents all fail, the fault is hardly theirs.
MAX_FIRST_FAILURES = 100
# Of the other things that are skipped, only so many places are kept, so that memory stays bounded.
MAX_PLACES = 1000


@dataclass
class Extraction:
    """Counts what there was at each step, which shows where a run that finds nothing lost it.

    n_resumed: the documents that an interrupted run had already done.
    """

    n_documents: int = 0
    n_mentions: int = 0
    n_pairs: int = 0
    n_resumed: int = 0
    relations: Counter[str] = field(default_factory=Counter)
    skipped: Skipped = field(default_factory=Skipped)
    threshold: float | None = None
    _warnings: set[str] = field(default_factory=set, repr=False)

    def add(self, shard: Summary) -> None:
        self.n_documents += shard.n_documents
        self.n_mentions += shard.n_mentions
        self.n_pairs += shard.n_pairs
        self.relations.update(shard.relations)
        for cause, place, number in shard.skipped:
            self.skipped.add(cause, place, number)
            if cause != FAILED:
                del self.skipped.places[cause][MAX_PLACES:]
        for message in (each for each in shard.warnings if each not in self._warnings):
            self._warnings.add(message)
            warn(message)

    def refuse_if_all_failed(self, at_least: int) -> None:
        if self.skipped[FAILED] == self.n_documents >= at_least:
            raise InputError(self.skipped.places[FAILED][0])


@with_shared_options
def extract(
    model: PathLike | Language,
    source: Source,
    *,
    output: PathLike,
    threshold: float | None = None,
    rules: Patterns | None = None,
    terms: PathLike | None = None,
    schema: PathLike | None = None,
    fast: bool = False,
    cache: bool = False,
    n_documents: int | None = None,
    **options: Unpack[RunOptions],
) -> Extraction:
    """Find the relations in documents, holding only a few shards of them in memory at a time.

    If a run is interrupted, the same call goes on where it stopped.

    output: a .jsonl file for records, or a .csv, .tsv or .xlsx file for one row a relation.
    threshold: the least score to report, instead of the model's own.
    rules: to use beside the model's own components. The model can then be a base pipeline.
    terms: a table of names (term, label) that become mentions.
    schema: limits the rules to its relations, and to the types that it allows them.
    fast: parse only the sentences in which two mentions could be related.
    cache: keep the parses and a judge's verdicts on disk, and use those that are there.
    n_documents: how many there are, for an estimate of the time left.
    """
    path, workers = Path(output), Workers(**options_of(WorkerOptions, options))
    is_table = path.suffix.lower() in tables.SUFFIXES
    if not is_table and path.suffix.lower() != ".jsonl":
        raise OutputError("The output's name must end in .jsonl, .csv, .tsv or .xlsx.", path)
    target = Output(path, "extract", [paths_of(source), rules, terms, schema])
    nlp = load_model(model, rules, terms, schema)
    has_transformer = any(is_transformer(pipe) for _, pipe in nlp.pipeline)
    if fast and has_transformer:
        warn("--fast is ignored: the transformer must read every sentence to find the mentions.")
        fast = False
    if fast and cache:
        raise ConfigError("Leave out --fast or --cache, as only whole parses are kept.")
    reader = Reader.of(options, target.select)
    finish = _write_table if is_table else None
    with with_threshold(nlp, threshold) as in_force, journaling(target, finish) as journal:
        totals = Extraction(skipped=reader.skipped, threshold=in_force)
        extractor = ShardExtractor(nlp, is_table, fast, cache)
        salt = fingerprint(nlp, (pipe for _, pipe in nlp.pipeline))
        salt += repr((is_table, fast, nlp.max_length)).encode()
        items = _warning_of_repeats(reader.read(source))
        records = track(as_records(nlp, items), "Extracting", "docs", n_documents)
        is_slow = has_transformer or components_of(nlp, EntailmentComponent)
        size = TRANSFORMER_SHARD_CHARACTERS if is_slow else SHARD_CHARACTERS
        shards = by_length(records, lambda record: len(record.text), size)
        under_way: deque[tuple[bytes, str]] = deque()
        unwritten = _unwritten(shards, salt, journal, under_way, totals)
        try:
            for content, summary in workers.map(ShardExtractor.__call__, extractor, unwritten):
                totals.add(summary)
                totals.refuse_if_all_failed(MAX_FIRST_FAILURES)
                workbook.check_rows(path, totals.relations.total())
                journal.append(under_way.popleft()[0], content, vars(summary))
        except WorkerError as error:
            reached = f"It had reached {under_way[0][1]}, and the same command goes on from there."
            raise WorkerError(f"{error.cause} {reached}", error.where) from None
        totals.refuse_if_all_failed(1)
    totals.skipped = +totals.skipped
    return totals


def _write_table(shards: Path, table: Path) -> None:
    with shards.open("rb") as lines:
        details = {column for row in map(json.loads, lines) for column in row} - set(COLUMNS)
        lines.seek(0)
        tables.write_rows(table, [*COLUMNS, *in_order(details)], map(json.loads, lines))


def _unwritten(
    shards: Iterable[list[Record]],
    salt: bytes,
    journal: Journal,
    under_way: deque[tuple[bytes, str]],
    totals: Extraction,
) -> Iterator[list[Record]]:
    """Yield the shards that no earlier run wrote, and add the others' counts to the totals.

    under_way: gets the key and the first place of each shard that is yielded.
    """
    for shard in shards:
        key = hashlib.sha256(
            salt + ascii([(each.id, each.data) for each in shard]).encode()
        ).digest()
        if (summary := journal.replay(key)) is None:
            under_way.append((key, shard[0].origin))
            yield shard
        else:
            totals.add(Summary(**summary))
            totals.n_resumed = totals.n_documents


def _warning_of_repeats(items: Iterable[Item]) -> Iterator[Item]:
    """Warn of repeated documents, as when a folder holds an earlier run's records too."""
    seen: set[int] = set()
    for item in items:
        if (key := hash((item.id, item.text))) in seen:
            warn("Some documents are in the input twice, and so are their relations.")
        elif len(seen) < MAX_REMEMBERED:
            seen.add(key)
        yield item
