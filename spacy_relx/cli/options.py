"""The options that several commands share."""

import functools
import inspect
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..errors import ConfigError

Model = Annotated[str, Argument(metavar="MODEL", help="A pipeline folder or installed package.")]
INPUT_HELP = "Files or folders of text, tables, documents, records or annotations."
Unlabeled = Annotated[
    list[Path] | None,
    Option(help=f"More text to learn from; repeat the option for each. {INPUT_HELP}"),
]
Base = Annotated[
    str | None, Option(help="The spaCy pipeline to build on.", show_default="en_core_web_md")
]
Optimize = Annotated[
    str | None,
    Option(
        metavar="efficiency|accuracy",
        help="accuracy adds a frozen encoder.",
        show_default="efficiency",
    ),
]
NoCache = Annotated[
    bool, Option("--no-cache", help="Keep no parses, features or encodings on disk.")
]
NProcess = Annotated[int, Option(help="The number of processes.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler, whose workers do the work.")
]
ConfigName = Annotated[
    str | None, Option("--config", metavar="NAME|FILE", help="Settings to lay over the defaults.")
]
Mentions = Annotated[
    str | None,
    Option(metavar="ents|chunks|SPANS_KEY", help="Where mentions come from.", show_default="ents"),
]
Terms = Annotated[Path | None, Option(help="A CSV of names (term, label) that become mentions.")]
SchemaFile = Annotated[
    Path | None, Option("--schema", help="A YAML or JSON file of relations and argument types.")
]
Rules = Annotated[
    list[str] | None,
    Option(metavar="FILE|builtin", help="A JSONL file of rules, or the built-in English ones."),
]
Aliases = Annotated[
    Path | None, Option(help="A CSV (alias, name) of other spellings of a table's names.")
]
Seed = Annotated[int | None, Option(help="The random seed.", show_default="0")]
Threshold = Annotated[
    float | None, Option(help="The least score to report.", show_default="the model's own")
]
TextColumn = Annotated[str, Option(help="The column of a CSV or TSV that holds the text.")]
IdColumn = Annotated[str | None, Option(help="The column of a CSV or TSV that holds the id.")]
Format = Annotated[
    str | None,
    Option(metavar="NAME", help="The input's format.", show_default="recognised from the content"),
]
SkipDamaged = Annotated[
    bool, Option("--skip-damaged", help="Name the records that cannot be read, and go on.")
]


def _shared(
    schema: SchemaFile = None,
    base: Base = None,
    optimize: Optimize = None,
    mentions: Mentions = None,
    terms: Terms = None,
    seed: Seed = None,
    text_column: TextColumn = "text",
    id_column: IdColumn = None,
    format: Format = None,
    skip_damaged: SkipDamaged = False,
    no_cache: NoCache = False,
    n_process: NProcess = 1,
    scheduler: Scheduler = None,
) -> None:
    """Only its signature is used."""


def building(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of all that build a pipeline, in place of its `**shared`."""

    @functools.wraps(command)
    def run(*, no_cache: bool, **options: Any) -> None:
        command(cache=not no_cache, **options)

    *own, _ = inspect.signature(command).parameters.values()
    parameters = [*own, *inspect.signature(_shared).parameters.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def split_arguments(words: Sequence[str]) -> tuple[list[Path], dict[str, Any]]:
    """The input paths, and spaCy's dotted overrides: `--components.NAME.SETTING VALUE`."""
    paths, overrides = [], {}
    remaining = iter(words)
    for word in remaining:
        if not word.startswith("-"):
            paths.append(Path(word))
            continue
        key, equals, value = word.lstrip("-").partition("=")
        if "." not in key:
            raise ConfigError(f"There is no option {word.partition('=')[0]}. See --help.")
        if not equals and not (value := next(remaining, "")):
            raise ConfigError(f"{word} needs a value.")
        try:
            overrides[key] = json.loads({"None": "null"}.get(value, value))
        except ValueError:
            overrides[key] = value
    return paths, overrides
