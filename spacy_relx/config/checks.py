"""Checks of a component's settings."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from ..errors import ConfigError
from ..features.registry import get_group

Part = TypeVar("Part")


_COUNT = (lambda value: value >= 1, "1 or more")
_NOT_NEGATIVE = (lambda value: value >= 0, "0 or more")
_POSITIVE = (lambda value: value > 0, "above 0")
_SHARE = (lambda value: 0 <= value < 1, "at least 0 and below 1")
_FRACTION = (lambda value: 0 < value <= 1, "above 0 and at most 1")
_RANGES: dict[str, tuple[Callable[[float], bool], str]] = {
    **dict.fromkeys(("n_clusters", "n_landmarks", "n_neighbors"), _COUNT),
    **dict.fromkeys(
        ("max_clusters", "max_distance", "max_pairs", "max_path_length", "n_checks"), _COUNT
    ),
    **dict.fromkeys(("max_crowd", "max_unlabeled", "sentence_window"), _NOT_NEGATIVE),
    **dict.fromkeys(("diffusion_time", "learn_rate", "ridge"), _POSITIVE),
    **dict.fromkeys(("alpha", "diffusion_weight", "min_similarity", "shared_weight"), _SHARE),
    **dict.fromkeys(
        ("batch", "projections", "resamples", "max_count", "max_length", "max_words"), _COUNT
    ),
    **dict.fromkeys(("min_count", "min_leaf", "min_mentions", "min_size"), _COUNT),
    **dict.fromkeys(("idf_power", "rounds", "window"), _NOT_NEGATIVE),
    **dict.fromkeys(("C", "smoothing", "width", "widths"), _POSITIVE),
    **dict.fromkeys(("cut", "dropout", "min_share", "share", "given_share", "min_chance"), _SHARE),
    **dict.fromkeys(("decay", "elongation", "keep"), _FRACTION),
    **dict.fromkeys(("batch_size", "epochs", "min_support", "patience"), _COUNT),
    **dict.fromkeys(("caution", "doubt", "growth", "negatives", "specificity"), _NOT_NEGATIVE),
    **dict.fromkeys(("between_weight", "min_confidence", "min_match"), _FRACTION),
    "held_out": (lambda value: 0 < value < 1, "above 0 and below 1"),
    "seed": (lambda value: 0 <= value < 2**32, "from 0 to 2**32 - 1"),
    "threshold": (lambda value: 0 <= value <= 1, "from 0 to 1"),
}


def check_ranges(component: str, **settings: float | None) -> None:
    for setting, value in settings.items():
        holds, expected = _RANGES[setting]
        if value is not None and not holds(value):
            raise ConfigError(f"`{setting}` must be {expected}, not {value!r}.", component)


def make_part(
    component: str, setting: str, kinds: Mapping[str, type[Part]], block: Mapping[str, Any]
) -> Part:
    """The part that a config block names, made with the block's other settings."""
    arguments = dict(block)
    if (name := arguments.pop("name", None)) not in list(kinds):
        raise ConfigError(
            f"`{setting}.name` must be one of {list(kinds)}, not {name!r}.", component
        )
    return make(component, f"`{setting}`, {name},", kinds[name], arguments)


def make(component: str, what: str, kind: type[Part], arguments: Mapping[str, Any]) -> Part:
    check_arguments(component, what, kind, arguments)
    return kind(**arguments)


def check_arguments(
    component: str,
    what: str,
    function: Callable[..., Any],
    arguments: Mapping[str, Any],
    skip: int = 0,
) -> None:
    """Against the names and types of a function's parameters, but for the first `skip`."""
    signature = inspect.signature(function)
    try:
        signature.bind(*[None] * skip, **arguments)
    except TypeError as error:
        choices = list(signature.parameters)[skip:]
        raise ConfigError(
            f"The settings of {what} are wrong: {error}. It has {choices}.", component
        ) from None
    # A user's own function may mean something else by the same name.
    if not function.__module__.startswith("spacy_relx."):
        return
    for name, value in arguments.items():
        if not _is_of(value, kind := signature.parameters[name].annotation):
            expected = inspect.formatannotation(kind).replace("collections.abc.", "")
            raise ConfigError(f"`{name}` must be {expected}, not {value!r}.", component)
        for each in (
            (value if isinstance(value, list | tuple) else [value]) if name in _RANGES else ()
        ):
            check_ranges(component, **{name: each})


def refuse_unused(
    component: str, reason: str, defaults: Mapping[str, Any], **settings: Any
) -> None:
    if changed := [name for name, value in settings.items() if value != defaults[name]]:
        raise ConfigError(f"`{changed[0]}` has no effect {reason}.", component)


def _is_of(value: Any, kind: Any) -> bool:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return any(_is_of(value, each) for each in arguments)
    if origin is Literal:
        return value in arguments
    if origin is Mapping:
        return isinstance(value, Mapping) and all(_is_of(v, arguments[1]) for v in value.values())
    if origin is Sequence:
        is_list = isinstance(value, list | tuple) and len(value) > 0
        return is_list and all(_is_of(each, arguments[0]) for each in value)
    return type(value) is kind or (kind is float and type(value) is int)


def check_weights(component: str, weights: Mapping[str, float]) -> None:
    for name, weight in weights.items():
        get_group(name)  # raises if there is none
        if weight < 0:
            raise ConfigError(f"The weight of {name!r} must be 0 or more, not {weight}.", component)
