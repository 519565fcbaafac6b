"""The options that several commands share, each with its type, check, default and help text.

A Python function takes a set of them as `**options: Unpack[InputOptions]` under
`@with_shared_options`. A command takes the same set under `cli.options.with_shared_flags`.
"""

import difflib
import functools
import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ParamSpec, TypedDict, TypeVar, get_args, get_type_hints

from pydantic import SkipValidation

from .checks import checked
from .components import DEFAULT_BASE
from .ranges import Count, Seed

_Path = str | os.PathLike[str]
_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


@dataclass(frozen=True, eq=False)
class Shared:
    """Describes a shared option, in the annotation that declares it.

    metavar: what stands for the value in `--help`.
    shown_default: what `--help` gives as the default, where None leaves the choice to the program.
    flag_type: the type on the command line, where Python takes more types than a flag can.
    """

    default: Any
    help: str
    metavar: str | None = None
    shown_default: str | None = None
    flag_type: Any = None


class RecordOptions(TypedDict, total=False):
    """How to read records and annotations."""

    format: Annotated[
        str | None,
        Shared(
            None,
            "The input's format, such as brat.",
            "NAME",
            shown_default="recognised from the content",
        ),
    ]
    skip_damaged: Annotated[
        bool, Shared(False, "Count and name the records that cannot be read, and go on.")
    ]


class InputOptions(RecordOptions, total=False):
    """How to read any input, which may also be a table of texts."""

    text_column: Annotated[
        str, Shared("text", "The column of a table that holds the text.", "NAME")
    ]
    id_column: Annotated[
        str | None,
        Shared(None, "The column of a table that holds the id.", "NAME", "id, if it has one"),
    ]


class WorkerOptions(TypedDict, total=False):
    """Which processes do the work."""

    n_process: Annotated[Count, Shared(1, "The number of processes.", "N")]
    scheduler: Annotated[
        str | None, Shared(None, "A Dask scheduler, whose workers do the work.", "ADDRESS")
    ]


class RecipeOptions(TypedDict, total=False):
    """What a pipeline is built from. None keeps the config's value."""

    config: Annotated[
        _Path | None,
        Shared(None, "A config whose settings override the defaults.", "NAME|FILE", flag_type=str),
    ]
    schema: Annotated[
        SkipValidation[_Path | Mapping[str, Any] | None],
        Shared(
            None,
            "A YAML or JSON file of the relations and their argument types.",
            "FILE",
            flag_type=str,
        ),
    ]
    rules: Annotated[
        SkipValidation[_Path | Iterable[_Path | Mapping[str, Any]] | None],
        Shared(
            None,
            "A JSONL file of rules, or the built-in English ones. Repeat it for each file.",
            "FILE|builtin",
            flag_type=list[str],
        ),
    ]
    base: Annotated[
        _Path | None,
        Shared(
            None,
            "The spaCy pipeline that parses and finds the names.",
            "NAME",
            DEFAULT_BASE,
            flag_type=str,
        ),
    ]
    optimize: Annotated[
        str | None,
        Shared(
            None,
            "What to favor. With accuracy, pretrained transformers help: an encoder or a judge.",
            "efficiency|accuracy",
            "efficiency",
        ),
    ]
    mentions: Annotated[
        str | None,
        Shared(
            None,
            "The mentions to relate: entities, noun chunks or a span group.",
            "ents|chunks|SPANS_KEY",
            "ents",
        ),
    ]
    terms: Annotated[
        SkipValidation[_Path | Mapping[str, str] | None],
        Shared(None, "A table (term, label) of names that become mentions.", "FILE", flag_type=str),
    ]
    seed: Annotated[Seed | None, Shared(None, "The random seed.", "N", "0")]
    overrides: Annotated[Mapping[str, Any], Shared({}, "Settings by their dotted names.")]


class EvaluationOptions(RecordOptions, WorkerOptions, total=False):
    """The options for running a pipeline on labeled records."""


class RunOptions(InputOptions, WorkerOptions, total=False):
    """The options for running a pipeline on any input."""


class FitOptions(RunOptions, total=False):
    """The options for fitting a pipeline that is already built."""

    cache: Annotated[
        bool, Shared(True, "Keep parses, features and verdicts on disk for later runs.")
    ]


class BuildOptions(RecipeOptions, FitOptions, total=False):
    """The options for building a pipeline and fitting it. These are all that there are."""


_HINTS = get_type_hints(BuildOptions, include_extras=True)
_TYPES = get_type_hints(BuildOptions)
#: Each option by its name, in the order of `--help`.
OPTIONS: dict[str, Shared] = {name: hint.__metadata__[-1] for name, hint in _HINTS.items()}


def options_of(options_type: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values of one set of options, with the default for each that is not given."""
    return {name: given.get(name, OPTIONS[name].default) for name in options_type.__annotations__}


def expanded_signature(function: Callable[..., Any]) -> tuple[inspect.Signature, list[str]]:
    """Return a function's signature with a keyword for each of its `**options`, and their names."""
    signature = inspect.signature(function)
    *own, options = signature.parameters.values()
    names = list(get_args(options.annotation)[0].__annotations__)
    keywords = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=OPTIONS[name].default,
            annotation=_TYPES[name],
        )
        for name in names
    ]
    return signature.replace(parameters=[*own, *keywords]), names


def with_shared_options(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Check the `**options` of each call, and list them in the function's signature and help."""
    signature, names = expanded_signature(function)

    @functools.wraps(function)
    def run(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        for name, value in keywords.items():
            if name in names:
                keywords[name] = checked(_HINTS[name], value, None, name)
            elif name not in signature.parameters:
                close = difflib.get_close_matches(name, signature.parameters, 1)
                advice = f" Did you mean {close[0]!r}?" if close else ""
                raise TypeError(f"{function.__qualname__}() has no option {name!r}.{advice}")
        return function(*arguments, **keywords)

    run.__signature__ = signature  # type: ignore[attr-defined]
    meanings = "\n".join(f"{name}: {OPTIONS[name].help}" for name in names)
    run.__doc__ = f"{inspect.getdoc(function) or ''}\n\n{meanings}"
    return run
