"""The flags and arguments that several commands share, and the parser of dotted overrides."""

import inspect
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..config.options import OPTIONS, expanded_signature
from ..errors import ConfigError, InputError

Command = Callable[..., None]

INPUT_HELP = "Files or folders of text, tables, documents, records or annotations."
LABELED_HELP = "Files or folders of labeled records or annotations."
THRESHOLD_HELP = "The lowest score to report."
Inputs = Annotated[list[Path], Argument(metavar="IN", help=INPUT_HELP)]
#: Inputs among which there may be dotted overrides, for `split_arguments`.
InputsAndOverrides = Annotated[list[str], Argument(metavar="IN", help=INPUT_HELP)]
Model = Annotated[str, Argument(metavar="MODEL", help="A pipeline folder or installed package.")]
Unlabeled = Annotated[
    list[Path] | None,
    Option(metavar="IN", help="More text to learn from. Repeat it for each file or folder."),
]
Aliases = Annotated[
    Path | None, Option(metavar="FILE", help="A table (alias, name) of other spellings of names.")
]
Threshold = Annotated[
    float | None, Option(metavar="P", help=THRESHOLD_HELP, show_default="the model's own")
]
Terms = Annotated[Path | None, Option(metavar="FILE", help=OPTIONS["terms"].help)]
#: A command that only runs a pipeline leaves the cache alone unless it is told.
OptionalCache = Annotated[bool, Option("--cache", help=OPTIONS["cache"].help)]


def output_option(metavar: str, help: str) -> Any:
    """Return the flag that names a command's output."""
    return Option("--output", "-o", metavar=metavar, help=help)


def with_shared_flags(without: Sequence[str] = ()) -> Callable[[Command], Command]:
    """Give a command a flag for each of its `**options`, as `config.options` declares them.

    without: the options that the command does not offer. Overrides have a syntax of their own, so
        they never get a flag.
    """

    def add_flags(command: Command) -> Command:
        signature, shared = expanded_signature(command)
        parameters = [
            _as_flag(parameter) if name in shared else parameter
            for name, parameter in signature.parameters.items()
            if name not in (*without, "overrides")
        ]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return add_flags


def _as_flag(parameter: inspect.Parameter) -> inspect.Parameter:
    shared, name = OPTIONS[parameter.name], parameter.name.replace("_", "-")
    flag = Option(
        f"--{name}/--no-{name}" if shared.default is True else f"--{name}",
        help=shared.help,
        metavar=shared.metavar,
        show_default=shared.shown_default or True,
    )
    value_type = shared.flag_type | None if shared.flag_type else parameter.annotation
    return parameter.replace(annotation=Annotated[value_type, flag])


def split_arguments(
    words: Sequence[str], *, needs_input: bool = True
) -> tuple[list[Path], dict[str, Any]]:
    """Separate input paths from spaCy's dotted overrides: `--components.NAME.SETTING VALUE`."""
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
    if needs_input and not paths:
        raise InputError("Name a file or folder to read.")
    return paths, overrides
