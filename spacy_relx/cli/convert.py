"""The `convert` command: its arguments, and the summary that it prints."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Option

import spacy_relx

from ..config.options import InputOptions
from ..util.words import count
from .console import done, print_skipped
from .options import (
    Inputs,
    output_option,
    with_shared_flags,
)


@with_shared_flags()
def command(
    source: Inputs,
    output: Annotated[Path, output_option("OUT", "A file, or for brat a new folder.")],
    to: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The output's format: records, docbin, prodigy, label-studio, doccano or brat.",
            show_default=".jsonl is records, .spacy docbin, .json label-studio",
        ),
    ] = None,
    **options: Unpack[InputOptions],
) -> None:
    """Write documents and annotations in another format."""
    result = spacy_relx.convert(source, output=output, to=to, **options)
    files = ", ".join(count(number, f"{name} file") for name, number in result.formats.items())
    found = {"document": result.n_documents, "mention": result.n_mentions}
    found |= {"relation": result.n_relations, "unrelated pair": result.n_unrelated}
    found |= {"fact": result.n_facts} if result.n_facts else {}
    print(f"Read {files}: {', '.join(count(number, noun) for noun, number in found.items())}.")
    print_skipped(result.skipped)
    done(f"Wrote {output} as {result.to}.")
