"""The `facts` command: its arguments, and the summary that it prints."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

import spacy_relx

from ..config.options import RecordOptions
from ..doc.relation import MODALITIES
from ..util.words import count
from .console import done, print_skipped, print_table
from .options import (
    Aliases,
    output_option,
    with_shared_flags,
)

_OUTPUT_HELP = ".csv, .tsv, .xlsx, .parquet, .graphml, .ttl or .html; or .neo4j, for a folder."


@with_shared_flags()
def command(
    source: Annotated[
        list[Path], Argument(metavar="IN", help="Records from `extract` or `ask`, or annotations.")
    ],
    output: Annotated[Path, output_option("OUT", _OUTPUT_HELP)],
    aliases: Aliases = None,
    schema: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="A YAML or JSON file of the relations, to say which are symmetric."
        ),
    ] = None,
    threshold: Annotated[
        float, Option(metavar="P", help="The lowest score at which a relation counts.")
    ] = 0.0,
    min_support: Annotated[
        int, Option(metavar="N", help="How many sentences must state a fact.")
    ] = 1,
    **options: Unpack[RecordOptions],
) -> None:
    """Gather relations into one row a fact, with its support and the sentences that say it."""
    table = spacy_relx.facts(
        source,
        output=output,
        aliases=aliases,
        schema=schema,
        threshold=threshold,
        min_support=min_support,
        **options,
    )
    print(f"{count(table.n_relations, 'relation')} gave {count(len(table), 'fact')}.")
    if counts := table.counts:
        modalities = [
            each for each in MODALITIES if any(each == modality for _, modality in counts)
        ]
        labels = dict.fromkeys(label for (label, _), _ in counts.most_common())
        rows = [(label, *(counts[label, each] for each in modalities)) for label in labels]
        print_table(["relation", *modalities], rows)
    if table.n_contradicted:
        print(f"Asserted by one sentence and denied by another: {table.n_contradicted:,}")
    print_skipped(table.skipped)
    done(f"Wrote {count(len(table), 'fact')} to {output}.")
