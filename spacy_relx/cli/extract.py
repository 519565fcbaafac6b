"""The `extract` command: its arguments, and the summary that it prints."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from typer import Option

import spacy_relx

from ..config.options import OPTIONS, RunOptions
from ..doc.foreign import FOREIGN
from ..util.words import count
from .console import done, print_skipped, print_table
from .options import (
    Inputs,
    Model,
    OptionalCache,
    Terms,
    Threshold,
    output_option,
    with_shared_flags,
)

if TYPE_CHECKING:
    from ..api.extract.extraction import Extraction


@with_shared_flags()
def command(
    model: Model,
    source: Inputs,
    output: Annotated[
        Path, output_option("OUT", "Records (.jsonl), or one row a relation (.csv, .tsv or .xlsx).")
    ],
    threshold: Threshold = None,
    rules: Annotated[
        list[str] | None,
        Option(metavar="FILE|builtin", help=OPTIONS["rules"].help),
    ] = None,
    terms: Terms = None,
    schema: Annotated[
        Path | None,
        Option(metavar="FILE", help="A YAML or JSON file of the relations that --rules may find."),
    ] = None,
    fast: Annotated[
        bool,
        Option("--fast", help="Parse only the sentences with two mentions that could be related."),
    ] = False,
    cache: OptionalCache = False,
    **options: Unpack[RunOptions],
) -> None:
    """Find the relations in documents. After an interruption, the same command resumes."""
    result = spacy_relx.extract(
        model,
        source,
        output=output,
        threshold=threshold,
        rules=rules,
        terms=terms,
        schema=schema,
        fast=fast,
        cache=cache,
        **options,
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
    """Explain at which step a run that found no relation lost them."""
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
