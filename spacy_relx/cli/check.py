"""The `check` command: its arguments, and the summary that it prints."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

import spacy_relx

from ..config.options import BuildOptions
from ..util.words import count
from .console import done, print_skipped, print_table
from .options import (
    LABELED_HELP,
    output_option,
    split_arguments,
    with_shared_flags,
)

_SHOWN_CASES = 3


@with_shared_flags(without=["rules"])
def command(
    labeled: Annotated[list[str], Argument(metavar="LABELED", help=LABELED_HELP)],
    test: Annotated[
        Path | None,
        Option(metavar="IN", help="The labeled documents that the model will be scored on."),
    ] = None,
    output: Annotated[
        Path | None, output_option("FILE", "A JSON file that lists every problem found.")
    ] = None,
    **options: Unpack[BuildOptions],
) -> None:
    """Count the labels, and find misaligned spans, missed pairs, contradictions and overlap."""
    paths, options["overrides"] = split_arguments(labeled)
    result = spacy_relx.check(paths, test=test, output=output, **options)
    splits = {"train": result.train, **({"test": result.test} if result.test else {})}
    for name, split in splits.items():
        print(
            f"{name.title()}: {count(split.n_documents, 'document')} "
            f"({split.n_labeled:,} labeled), with {count(split.n_pairs, 'candidate pair')}."
        )
    for title, field in (("relation", "labels"), ("mention type", "types")):
        columns = [getattr(split, field) for split in splits.values()]
        names = sorted(set().union(*columns), key=lambda name: (-columns[0][name], name))
        print_table([title, *splits], [(n or "(none)", *(c[n] for c in columns)) for n in names])
    for kind, cases in result.findings.items():
        print(
            f"{kind}: {len(cases):,}", *(f"    {case}" for case in cases[:_SHOWN_CASES]), sep="\n"
        )
    print_skipped(result.skipped)
    where = f"All are listed in {output}." if output else "--output lists them all."
    n_cases = sum(map(len, result.findings.values()))
    done(f"{count(n_cases, 'finding')}. {where}" if n_cases else "No problems were found.")
