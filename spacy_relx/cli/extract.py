from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import spacy_relx

from ..doc.foreign import FOREIGN
from ..util.words import count
from . import options
from .console import done, print_skipped, print_table

if TYPE_CHECKING:
    from ..api.extract.extraction import Extraction


def command(
    model: options.Model,
    source: Annotated[list[Path], Argument(metavar="IN", help=options.INPUT_HELP)],
    output: Annotated[
        Path, Option("--output", "-o", help="Records (.jsonl), or a table (.csv, .tsv or .xlsx).")
    ],
    threshold: options.Threshold = None,
    rules: options.Rules = None,
    terms: options.Terms = None,
    schema: options.SchemaFile = None,
    fast: Annotated[
        bool, Option("--fast", help="Parse only the sentences with two usable mentions.")
    ] = False,
    n_process: options.NProcess = 1,
    scheduler: options.Scheduler = None,
    text_column: options.TextColumn = "text",
    id_column: options.IdColumn = None,
    format: options.Format = None,
    skip_damaged: options.SkipDamaged = False,
) -> None:
    """Find the relations in documents. After an interruption, the same command goes on."""
    result = spacy_relx.extract(
        model,
        source,
        output=output,
        threshold=threshold,
        rules=rules,
        terms=terms,
        schema=schema,
        fast=fast,
        n_process=n_process,
        scheduler=scheduler,
        text_column=text_column,
        id_column=id_column,
        format=format,
        skip_damaged=skip_damaged,
    )
    if result.n_resumed:
        print(f"An interrupted run had already done {count(result.n_resumed, 'document')}.")
    found = count(result.relations.total(), "relation")
    print(
        f"{count(result.n_documents, 'document')}, {count(result.n_mentions, 'mention')}, "
        f"{count(result.n_pairs, 'candidate pair')}, {found}"
        + (f" scoring {result.threshold} or more." if result.threshold else ".")
    )
    if result.relations:
        print_table(["relation", "found"], result.relations.most_common())
    else:
        print(_why_nothing(result))
    print_skipped(result.skipped)
    done(f"Wrote {found} to {output}.")


def _why_nothing(result: "Extraction") -> str:
    if not result.n_documents:
        return "The input has no documents."
    if result.skipped[FOREIGN] and not result.n_pairs:
        return "Sentences in another language give no relations. Use a pipeline for that language."
    if not result.n_mentions:
        return (
            "The pipeline found no mentions of the types that it knows. Train it with --train-ner, "
            '--terms or --mentions. A record that has "spans", even none, gets no others.'
        )
    if not result.n_pairs:
        return "No two mentions of types that can be related stand in one sentence."
    if not result.threshold:
        return "No rule or cluster matched."
    return "No pair scored high enough. Try a lower --threshold, or label text more like this."
