from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spacy_relx

from ..errors import InputError
from ..words import count
from . import options
from .console import done, print_skipped


def command(
    source: Annotated[list[str], Argument(metavar="IN", help=options.INPUT_HELP)],
    n: Annotated[int, Option("--n", help="How many pairs to choose.")],
    output: Annotated[Path, Option("--output", "-o", help="The .jsonl file to write them to.")],
    model: Annotated[str | None, Option(help="A trained pipeline, whose doubts to settle.")] = None,
    labeled: Annotated[
        list[Path] | None, Option(help="The labels so far; repeat the option for each file.")
    ] = None,
    schema: options.SchemaFile = None,
    base: options.Base = None,
    optimize: options.Optimize = None,
    config: options.ConfigName = None,
    mentions: options.Mentions = None,
    terms: options.Terms = None,
    seed: options.Seed = None,
    text_column: options.TextColumn = "text",
    id_column: options.IdColumn = None,
    no_cache: options.NoCache = False,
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
        text_column=text_column,
        id_column=id_column,
        cache=not no_cache,
        base=base,
        optimize=optimize,
        config=config,
        mentions=mentions,
        terms=terms,
        schema=schema,
        seed=seed,
        overrides=overrides,
    )
    why = "that the model is least sure of" if result.is_guided else "that are typical of the text"
    print(f"Chose {count(len(result.records), 'pair')} {why}, among {result.n_pairs:,}.")
    print_skipped(result.skipped)
    done(
        f'In {output}, give each record "relations", with "label": null for an unrelated pair. '
        "Then pass it to `train`, or to `suggest --labeled` for more."
    )
