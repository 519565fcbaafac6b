"""The `python -m spacy relx` commands. Each calls its Python twin and prints a summary."""

import typer
from packaging.version import Version
from spacy.cli import app as spacy_app

from . import (
    ask,
    check,
    compare,
    convert,
    discover,
    evaluate,
    extract,
    facts,
    init,
    review,
    suggest,
    train,
)
from .console import reporting

app = typer.Typer(
    name="relx", help="Relation extraction from a handful of labels, or none.", no_args_is_help=True
)
_TAKES_OVERRIDES = {"ignore_unknown_options": True}

app.command("ask", context_settings=_TAKES_OVERRIDES)(reporting(ask.command))
app.command("train", context_settings=_TAKES_OVERRIDES)(reporting(train.command))
app.command("extract")(reporting(extract.command))
app.command("facts")(reporting(facts.command))
app.command("evaluate")(reporting(evaluate.command))
app.command("discover", context_settings=_TAKES_OVERRIDES)(reporting(discover.command))
app.command("suggest", context_settings=_TAKES_OVERRIDES)(reporting(suggest.command))
app.command("review", context_settings=_TAKES_OVERRIDES)(reporting(review.command))
app.command("compare", context_settings=_TAKES_OVERRIDES)(reporting(compare.command))
app.command("check", context_settings=_TAKES_OVERRIDES)(reporting(check.command))
app.command("convert")(reporting(convert.command))
app.command("init")(reporting(init.command))


def _ask_for_newer_typer() -> None:
    """Extract relations. This needs a newer typer."""
    raise SystemExit("The relx commands need a newer typer: pip install -U 'typer>=0.12.5'")


# spaCy loads this plugin for each of its own commands, and an older typer fails on our signatures.
if Version(typer.__version__) >= Version("0.12.5"):
    spacy_app.add_typer(app)
else:
    _TAKES_ANYTHING = {**_TAKES_OVERRIDES, "allow_extra_args": True}
    spacy_app.command("relx", context_settings=_TAKES_ANYTHING)(_ask_for_newer_typer)
