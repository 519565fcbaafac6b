"""The `init` command: its arguments, and the summary that it prints."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import spacy_relx

from .console import done


def command(
    directory: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Make a spaCy project, with sample data to replace with your own."""
    spacy_relx.init(directory)
    done(f"Made a project in {directory}. The data is in its assets folder. In the project, run:")
    print("  python -m spacy project run ask       # a table of facts, with no labels")
    print("  python -m spacy project run all       # train, evaluate, package")
    print("  python -m spacy project run discover  # find relation types with no labels")
