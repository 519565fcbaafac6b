"""The `suggest` command: its arguments, and the summary that it prints."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

import spacy_relx

from ..config.options import BuildOptions
from ..errors import InputError
from ..util.words import count
from .console import done, print_skipped
from .options import INPUT_HELP, split_arguments, with_shared_flags


@with_shared_flags(without=["rules"])
def command(
    source: Annotated[list[str], Argument(metavar="IN", help=INPUT_HELP)],
    n: Annotated[int, Option("--n", help="How many pairs to choose.")],
    output: Annotated[Path, Option("--output", "-o", help="The .jsonl file to write them to.")],
    model: Annotated[
        str | None,
        Option(help="A trained pipeline. The pairs that it is least sure of are chosen."),
    ] = None,
    labeled: Annotated[
        list[Path] | None, Option(help="The labels so far; repeat the option for each file.")
    ] = None,
    **options: Unpack[BuildOptions],
) -> None:
    """Choose the pairs that are most worth labeling next."""
    paths, options["overrides"] = split_arguments(source)
    if not paths:
        raise InputError("Name a file or folder to choose pairs from.")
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
