"""The `suggest` command: its arguments, and the summary that it prints."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Option

import spacy_relx

from ..config.options import BuildOptions
from ..util.words import count
from .console import done, print_skipped
from .options import (
    InputsAndOverrides,
    output_option,
    split_arguments,
    with_shared_flags,
)


@with_shared_flags(without=["rules"])
def command(
    source: InputsAndOverrides,
    n: Annotated[int, Option("--n", metavar="N", help="How many pairs to choose.")],
    output: Annotated[Path, output_option("FILE", "The .jsonl file to write them to.")],
    model: Annotated[
        str | None,
        Option(
            "--model",
            metavar="MODEL",
            help="A trained pipeline. The pairs that it is least sure of are chosen.",
        ),
    ] = None,
    labeled: Annotated[
        list[Path] | None,
        Option(metavar="IN", help="The labels so far. Repeat it for each file or folder."),
    ] = None,
    **options: Unpack[BuildOptions],
) -> None:
    """Choose the pairs that are most worth labeling next."""
    paths, options["overrides"] = split_arguments(source)
    result = spacy_relx.suggest(
        paths,
        n=n,
        output=output,
        model=model,
        labeled=labeled,
        **options,
    )
    why = "that the model is least sure of" if result.is_guided else "that are typical of the text"
    print(f"Chose {count(len(result.records), 'pair')} {why}, among {result.n_pairs:,}.")
    print_skipped(result.skipped)
    done(
        f'In {output}, give each record "relations", with "label": null for an unrelated pair. '
        "Then pass it to `train`, or to `suggest --labeled` for more."
    )
