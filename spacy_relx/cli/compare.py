"""The `compare` command: its arguments, and the summary that it prints."""

from pathlib import Path
from statistics import mean
from typing import Annotated, Any, Unpack

from typer import Argument, Option

import spacy_relx

from ..config.options import BuildOptions
from ..errors import ConfigError
from ..util.words import count
from .console import done, print_skipped, print_table
from .options import (
    LABELED_HELP,
    Unlabeled,
    output_option,
    split_arguments,
    with_shared_flags,
)


@with_shared_flags(without=["config", "rules"])
def command(
    labeled: Annotated[list[str], Argument(metavar="LABELED", help=LABELED_HELP)],
    output: Annotated[Path, output_option("DIR", "The folder for the results.")],
    configs: Annotated[
        str | None,
        Option(
            metavar="A,B,...",
            help="Config names or files.",
            show_default="the default and three published methods",
        ),
    ] = None,
    test: Annotated[
        Path | None,
        Option(
            metavar="IN", help="Labeled documents to score on.", show_default="a quarter of LABELED"
        ),
    ] = None,
    unlabeled: Unlabeled = None,
    shares: Annotated[
        str | None,
        Option(
            metavar="P,Q,...",
            help="The shares of the labels to train on.",
            show_default="0.1,0.25,0.5,1",
        ),
    ] = None,
    draws: Annotated[
        int, Option(metavar="N", help="How many random samples to draw of each size.")
    ] = 3,
    **options: Unpack[BuildOptions],
) -> None:
    """Fit several configs on more and more of the labels, and draw their learning curves."""
    paths, options["overrides"] = split_arguments(labeled)
    lists: dict[str, Any] = {} if configs is None else {"configs": _items(configs)}
    try:
        lists |= {} if shares is None else {"shares": list(map(float, _items(shares)))}
    except ValueError:
        raise ConfigError(f"--shares takes numbers such as 0.1,0.5,1, not {shares!r}.") from None
    result = spacy_relx.compare(
        paths,
        output=output,
        test=test,
        unlabeled=unlabeled,
        draws=draws,
        **options,
        **lists,
    )
    sizes = sorted({run.labeled for run in result.runs})
    print(
        f"Mean F1 on {count(result.n_test, 'test document')}, by the number of labeled documents:"
    )
    print_table(
        ["config", *(f"{size:,}" for size in sizes)],
        [
            [name, *(mean(curve[size]) if size in curve else "-" for size in sizes)]
            for name, curve in result.curves().items()
        ],
    )
    print_skipped(result.skipped)
    done(f"Open {output / 'curves.svg'}. Every run is in {output / 'scores.csv'}.")


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]
