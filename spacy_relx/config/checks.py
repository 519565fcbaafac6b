"""Checking settings against their declared types and ranges, which pydantic does."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from ..errors import ConfigError

Part = TypeVar("Part")

_adapter = cache(TypeAdapter)


def checked(
    kind: Any, value: Any, where: object, setting: str = "", strict: bool | None = None
) -> Any:
    """Return a value as an instance of a type, or raise a `ConfigError` that says what is wrong.

    kind: a dataclass of settings, whose value is a config block, or one of the types in `ranges`.
    where: the component or command that the error is to name.
    setting: the value's own name, if it is not a component's whole block.
    strict: whether to refuse a value that would have to be converted, such as "false" to False.
    """
    is_block = is_dataclass(kind)
    try:
        return _adapter(kind).validate_python(value, extra="forbid", strict=strict)
    except ValidationError as error:
        problem = error.errors()[0]
        path = problem["loc"] if is_block else ()
        name = ".".join(map(str, [setting, *path])).strip(".")
        if problem["type"] == "unexpected_keyword_argument":
            for parent in path[:-1]:
                kind = kind.__dataclass_fields__[parent].type
            choices = [field.name for field in fields(kind)]
            cause = f"There is no setting `{name}`. Choose from {choices}."
        else:
            rule = problem["msg"].replace("Input should", "must", 1)
            cause = f"`{name}` {rule}, not {problem['input']!r}."
        raise ConfigError(cause, where) from None


def make_part(
    kinds: Mapping[str, type[Part]], block: Mapping[str, Any], where: object, setting: str
) -> Part:
    """Make the part that a config block's `name` chooses, from the block's other settings."""
    arguments = dict(block)
    if (name := arguments.pop("name", None)) not in list(kinds):
        raise ConfigError(f"`{setting}.name` must be one of {list(kinds)}, not {name!r}.", where)
    return checked(kinds[name], arguments, where, setting)


def check_keywords(
    function: Callable[..., Any],
    arguments: Mapping[str, Any],
    where: object,
    setting: str,
    skip: int = 0,
) -> None:
    """Check settings against the parameters of a function, but for the first `skip`."""
    signature = inspect.signature(function)
    try:
        signature.bind(*[None] * skip, **arguments)
    except TypeError as error:
        choices = list(signature.parameters)[skip:]
        raise ConfigError(f"`{setting}` is wrong: {error}. It has {choices}.", where) from None
    # A user's function may be annotated with classes that pydantic knows nothing of.
    if function.__module__.startswith("spacy_relx."):
        for name, value in arguments.items():
            kind = signature.parameters[name].annotation
            checked(kind, value, where, f"{setting}.{name}", strict=True)


def refuse_unused(settings: Any, names: list[str], where: object, reason: str) -> None:
    """Raise if one of these settings was changed from its default, though it has no effect."""
    default = type(settings)()
    for name in names:
        if getattr(settings, name) != getattr(default, name):
            raise ConfigError(f"`{name}` has no effect {reason}.", where)
