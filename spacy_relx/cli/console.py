"""Prints what commands report: errors without tracebacks, each warning once, and summaries."""

import functools
import io
import logging
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import typer

from ..errors import RelxError
from ..formats.skipped import Skipped
from ..util.progress import NOTICE, logger
from ..util.words import count, some_of

# The limits on the list of places that follows a count of skipped items.
_SHOWN_PLACES, _SHOWN_CHARACTERS = 20, 500


class _Once(logging.Handler):
    """Prints each stage and each warning once, however often it comes up."""

    def __init__(self) -> None:
        super().__init__()
        self._print_once = functools.cache(_print_to_stderr)

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        self._print_once(message if message.endswith(".") else f"{message}...")

    def warn(self, message: Warning | str, *_: Any, **__: Any) -> None:
        self._print_once(f"{typer.style('Warning', fg='yellow', bold=True)}: {message}")


def reporting(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command so that its progress, warnings and errors go to standard error."""

    @functools.wraps(command)
    def run(*arguments: Any, **options: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # summaries quote the corpus
        logger.addHandler(once := _Once())
        logger.setLevel(NOTICE if sys.stderr.isatty() else logging.INFO)
        try:
            with warnings.catch_warnings():
                warnings.showwarning = once.warn
                command(*arguments, **options)
        except RelxError as error:
            _print_to_stderr(f"{typer.style('Error', fg='red', bold=True)}: {error}")
            raise typer.Exit(1) from None
        finally:
            logger.removeHandler(once)

    return run


def done(message: str) -> None:
    """Print a command's closing message."""
    typer.secho(message, fg="green", bold=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a table, with numbers aligned to the right and floats shown as percentages."""
    rows = list(rows)
    is_number = [isinstance(cell, int | float) for cell in (rows or [header])[0]]
    lines = [header, *([_shown(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print()
    for line in lines:
        cells = zip(line, widths, is_number, strict=True)
        padded = [cell.rjust(width) if right else cell.ljust(width) for cell, width, right in cells]
        print("   ", "  ".join(padded).rstrip())
    print()


def print_fact_scores(scores: Mapping[str, Any], plot: object) -> None:
    """Print the scores on held-out facts, and the path of their plot if there is one."""
    print(
        f"On {count(scores['gold'], 'held-out fact')}, the area under the precision-recall curve "
        f"is {scores['area']:.3f}. A true fact that the table lacks counts as wrong."
    )
    if plot:
        print(f"The curve is in {plot}.")
    if ranks := scores["precision_at"]:
        print_table([f"P@{rank}" for rank in ranks], [list(ranks.values())])


def print_skipped(skipped: Mapping[str, int]) -> None:
    """Print a line for each cause of skipping, with its count and its first few places."""
    places = skipped.places if isinstance(skipped, Skipped) else {}
    for cause, number in skipped.items():
        own = list(dict.fromkeys(places.get(cause, ())))
        fitting = sum(n <= _SHOWN_CHARACTERS for n in accumulate(map(len, own[:_SHOWN_PLACES])))
        named = f" ({some_of(own, max(fitting, 1))})" if own else ""
        if number:
            print(f"Skipped {cause}: {number:,}{named}")


def _shown(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{100 * cell:.1f}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)


def _print_to_stderr(text: str) -> None:
    typer.echo(text, err=True)
