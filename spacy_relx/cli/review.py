"""The `review` command: its arguments, and the summary that it prints."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Option

import spacy_relx

from ..config.options import BuildOptions
from ..util.words import count
from .console import done, print_skipped
from .options import (
    InputsAndOverrides,
    split_arguments,
    with_shared_flags,
)


@with_shared_flags(without=["rules"])
def command(
    source: InputsAndOverrides,
    project: Annotated[
        Path, Option(metavar="DIR", help="The folder that keeps your answers. It may be new.")
    ],
    port: Annotated[
        int | None,
        Option(metavar="N", help="The port on 127.0.0.1.", show_default="8742, or any free one"),
    ] = None,
    import_answers: Annotated[
        bool, Option("--import", help="Take the relations that come with the input as answers.")
    ] = False,
    **options: Unpack[BuildOptions],
) -> None:
    """Correct the facts in the browser, audit them, and export them with a pipeline."""
    paths, options["overrides"] = split_arguments(source)
    spacy_relx.review(
        paths,
        project=project,
        port=port,
        import_answers=import_answers,
        on_ready=_announce,
        **options,
    )
    print(f"Stopped. Your answers are in {project}: the same command goes on from here.")


def _announce(link: str, session: "spacy_relx.ReviewSession") -> None:
    status = session.status()
    print(
        f"{count(status['n_documents'], 'document')}, {count(status['n_pairs'], 'pair')} and "
        f"{count(status['n_answers'], 'answer')} so far."
    )
    if status["read_share"] < 1:
        print("The rest of the text is read while you work.")
    print_skipped(session.skipped)
    done(f"Open {link}")
    print(
        "The link is for you alone. Ctrl-C stops the page; every answer is saved at once.",
        flush=True,
    )
