from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import spacy_relx

from ..errors import InputError
from ..util.words import count
from . import options
from .console import done, print_skipped


@options.building
def command(
    source: Annotated[list[str], Argument(metavar="IN", help=options.INPUT_HELP)],
    n: Annotated[int, Option("--n", help="How many pairs to choose.")],
    output: Annotated[Path, Option("--output", "-o", help="The .jsonl file to write them to.")],
    model: Annotated[str | None, Option(help="A trained pipeline, whose doubts to settle.")] = None,
    labeled: Annotated[
        list[Path] | None, Option(help="The labels so far; repeat the option for each file.")
    ] = None,
    config: options.ConfigName = None,
    **shared: Any,
) -> None:
    """Choose the pairs that are most worth labeling next."""
    paths, overrides = options.split_arguments(source)
    if not paths:
        raise InputError("Name a file or folder to choose pairs from.")
    result = spacy_relx.suggest(
        paths,
        n=n,
        output=output,
        model=model,
        labeled=labeled,
        config=config,
        overrides=overrides,
        **shared,
    )
    why = "that the model is least sure of" if result.is_guided else "that are typical of the text"
    print(f"Chose {count(len(result.records), 'pair')} {why}, among {result.n_pairs:,}.")
    print_skipped(result.skipped)
    done(
        f'In {output}, give each record "relations", with "label": null for an unrelated pair. '
        "Then pass it to `train`, or to `suggest --labeled` for more."
    )
