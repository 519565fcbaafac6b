"""How commands talk: errors without tracebacks, warnings once, and summaries."""

import functools
import logging
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import typer

from ..errors import RelxError
from ..progress import logger


def reporting(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(*arguments: Any, **options: Any) -> None:
        stages = logging.StreamHandler()
        stages.setFormatter(logging.Formatter("%(message)s..."))
        logger.addHandler(stages)
        logger.setLevel(logging.WARNING if sys.stderr.isatty() else logging.INFO)
        show_once = functools.cache(lambda text: _say("Warning", text, "yellow"))
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: show_once(str(message))
                command(*arguments, **options)
        except RelxError as error:
            _say("Error", str(error), "red")
            raise typer.Exit(1) from None
        finally:
            logger.removeHandler(stages)

    return run


def done(message: str) -> None:
    typer.secho(message, fg="green", bold=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Numbers are set to the right. Floats are shares, shown as percentages."""
    rows = list(rows)
    is_number = [isinstance(cell, int | float) for cell in (rows or [header])[0]]
    lines = [header, *([_shown(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print()
    for line in lines:
        cells = zip(line, widths, is_number, strict=True)
        print("  ", *(c.rjust(w) if right else c.ljust(w) for c, w, right in cells), sep="  ")
    print()


def print_skipped(skipped: Mapping[str, int]) -> None:
    for cause, number in skipped.items():
        print(f"Skipped {cause}: {number:,}")


def _shown(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{100 * cell:.1f}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)


def _say(kind: str, text: str, color: str) -> None:
    typer.echo(f"{typer.style(kind, fg=color, bold=True)}: {text}", err=True)
