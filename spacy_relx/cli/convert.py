from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spacy_relx

from ..util.words import count
from . import options
from .console import done, print_skipped


def command(
    source: Annotated[list[Path], Argument(metavar="IN", help=options.INPUT_HELP)],
    output: Annotated[Path, Option("--output", "-o", help="A file, or for brat a new folder.")],
    format: options.Format = None,
    to: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The output's format: records, docbin, prodigy, label-studio, doccano or brat.",
            show_default=".jsonl is records, .spacy docbin, .json label-studio",
        ),
    ] = None,
    skip_damaged: options.SkipDamaged = False,
    text_column: options.TextColumn = "text",
    id_column: options.IdColumn = None,
) -> None:
    """Write documents and annotations in another format."""
    result = spacy_relx.convert(
        source,
        output=output,
        format=format,
        to=to,
        skip_damaged=skip_damaged,
        text_column=text_column,
        id_column=id_column,
    )
    files = ", ".join(count(number, f"{name} file") for name, number in result.formats.items())
    found = {"document": result.n_documents, "mention": result.n_mentions}
    found |= {"relation": result.n_relations, "unrelated pair": result.n_unrelated}
    print(f"Read {files}: {', '.join(count(number, noun) for noun, number in found.items())}.")
    print_skipped(result.skipped)
    done(f"Wrote {output} as {result.to}.")
