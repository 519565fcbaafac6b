"""Gathers relations into facts and exports them, as `spacy relx facts` does."""

from collections.abc import Callable
from pathlib import Path
from typing import Unpack

from ..aggregation import graphs, rows
from ..aggregation.aliases import Aliases
from ..aggregation.entities import Spellings
from ..aggregation.evidence import Evidence
from ..aggregation.table import FactTable
from ..config.checks import checked
from ..config.components import LINKER, defaults
from ..config.options import RecordOptions, with_shared_options
from ..config.ranges import Count, Probability
from ..doc.citing import mentions_of
from ..errors import InputError, OutputError, warn
from ..formats.docs import with_predictions
from ..formats.facts import Table, read_alias_rows
from ..formats.outputs import Output
from ..formats.record import Record
from ..formats.relation_table import is_relation_table
from ..formats.settings import read_schema
from ..formats.skipped import Skipped
from ..formats.sources import Item, Reader, Source, describe, paths_of
from ..linking.resolver import categories_of
from ..util.extras import require
from ..util.progress import track
from ..viz.facts import write_facts_page
from .building import PathLike

NEO4J = ".neo4j"


def _write_page(path: Path, table: FactTable, skipped: Skipped) -> None:
    skipped.update(write_facts_page(path, table, len(table)))


#: For each extension, the function that writes it and the library that it needs.
_WRITERS: dict[str, tuple[Callable[..., None], str | None]] = {
    ".csv": (rows.write_table, None),
    ".tsv": (rows.write_table, None),
    ".xlsx": (rows.write_table, None),
    ".parquet": (rows.write_parquet, "pyarrow"),
    ".graphml": (graphs.write_graphml, "networkx"),
    ".ttl": (graphs.write_turtle, "rdflib"),
    NEO4J: (graphs.write_neo4j, None),
    ".html": (_write_page, None),
}
FACT_FILES = tuple(suffix for suffix in _WRITERS if suffix != NEO4J)


@with_shared_options
def facts(
    source: Source,
    *,
    output: PathLike | None = None,
    aliases: Table | None = None,
    schema: PathLike | None = None,
    threshold: float = 0.0,
    min_support: int = 1,
    **options: Unpack[RecordOptions],
) -> FactTable:
    """Gather the relations of records or Docs into facts, and optionally export them.

    output: .csv, .tsv, .xlsx, .parquet, .graphml, .ttl or .html; or .neo4j, which is a folder.
    aliases: a table of alias and name, and optionally kb_id, for spellings to merge.
    schema: says which relations are symmetric, where the records do not.
    threshold: the lowest score at which a relation counts.
    min_support: the smallest number of sentences that must state a fact.
    """
    checked(Probability | None, threshold, "facts", "threshold")
    checked(Count, min_support, "facts", "min_support")
    target = (
        None if output is None else facts_output(Path(output), [paths_of(source), aliases, schema])
    )
    _refuse_tables(source)
    select = target.select if target else None
    reader = Reader.of(options, select)
    types = defaults(LINKER)
    categories = categories_of(types["person_types"], types["organization_types"])
    spellings = Spellings(categories, Aliases(() if aliases is None else read_alias_rows(aliases)))
    for alias in spellings.aliases.names.ambiguous:
        reader.skipped.add("aliases of two different names", alias)
    evidence = Evidence(spellings, read_schema(schema).symmetric if schema else (), reader.skipped)
    n_documents = n_labeled = 0
    for item in track(reader.read(source), "Gathering facts", "docs"):
        if (record := _as_record(item)).facts:
            warn(
                'Labeled "facts" do not say where they are stated. Each cites the nearest two '
                "mentions of its entities, which may not state it."
            )
        evidence.add(record := record.with_facts_placed(), threshold)
        n_documents, n_labeled = n_documents + 1, n_labeled + record.has("relations")
        if not record.has("relations"):
            reader.skipped.add('documents with no "relations"', item.origin)
    if n_documents and not n_labeled:
        raise InputError(
            'No document has "relations". Find them first, with `extract` to a .jsonl file.',
            describe(source),
        )
    table = FactTable(evidence, min_support)
    if target is not None:
        write_facts(table, target)
    return table


def write_facts(table: FactTable, target: Output) -> None:
    """Write a table in the format that the output's name asks for."""
    with target.writing() as scratch:
        _WRITERS[target.path.suffix.lower()][0](scratch, table, table.skipped)


def _as_record(item: Item) -> Record:
    """Return a Doc as the record that `extract` would write, which cites the same sentences."""
    if isinstance(item, Record):
        return item
    record = item.to_record(mentions_of(item.doc))
    is_found = record.items("relations") and not record.facts
    return with_predictions(record, item.doc) if is_found else record


def facts_output(path: Path, inputs: list[object]) -> Output:
    """Return the guarded output, or raise if facts cannot be written in its format."""
    if path.suffix.lower() not in _WRITERS:
        raise OutputError(f"The output's name must end in one of {', '.join(_WRITERS)}.", path)
    if library := _WRITERS[path.suffix.lower()][1]:
        require(library)
    return Output(path, "facts", inputs, is_folder=path.suffix.lower() == NEO4J)


def _refuse_tables(source: Source) -> None:
    for path in paths_of(source):
        if path.is_file() and is_relation_table(path):
            raise InputError("Facts are made from records. Run `extract` to a .jsonl file.", path)
