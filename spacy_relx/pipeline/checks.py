"""Checks of a component's settings and of its place in the pipeline."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from spacy.language import Language

from ..errors import ConfigError
from ..features.registry import get_group

Component = TypeVar("Component")


_COUNT = (lambda value: value >= 1, "1 or more")
_NOT_NEGATIVE = (lambda value: value >= 0, "0 or more")
_POSITIVE = (lambda value: value > 0, "above 0")
_SHARE = (lambda value: 0 <= value < 1, "at least 0 and below 1")
_RANGES: dict[str, tuple[Callable[[float], bool], str]] = {
    **dict.fromkeys(("n_clusters", "n_landmarks", "n_neighbors"), _COUNT),
    **dict.fromkeys(("max_clusters", "max_distance", "max_pairs", "max_path_length"), _COUNT),
    **dict.fromkeys(("max_unlabeled", "seed", "sentence_window"), _NOT_NEGATIVE),
    **dict.fromkeys(("diffusion_time", "ridge"), _POSITIVE),
    **dict.fromkeys(("alpha", "min_similarity", "shared_weight"), _SHARE),
    "threshold": (lambda value: 0 <= value <= 1, "from 0 to 1"),
}


def check_ranges(component: str, **settings: float | None) -> None:
    for setting, value in settings.items():
        holds, expected = _RANGES[setting]
        if value is not None and not holds(value):
            raise ConfigError(f"`{setting}` must be {expected}, not {value!r}.", component)


def check_weights(component: str, weights: Mapping[str, float]) -> None:
    for name, weight in weights.items():
        get_group(name)  # raises if there is none
        if weight < 0:
            raise ConfigError(f"The weight of {name!r} must be 0 or more, not {weight}.", component)


def components_of(nlp: Language, kind: type[Component]) -> list[Component]:
    """The enabled components of a class."""
    return [component for _, component in nlp.pipeline if isinstance(component, kind)]


def upstream(nlp: Language, component: object, kind: type[Component], factory: str) -> Component:
    """The nearest component of a class before this one."""
    found = None
    for name, other in nlp.components:
        if other is component:
            if found is None:
                raise ConfigError(
                    f"{name} needs `{factory}` before it. "
                    f"Call `nlp.add_pipe({factory!r}, before={name!r})`."
                )
            break
        if isinstance(other, kind):
            found = other
    if found is None:
        raise ConfigError(f"The pipeline has no `{factory}`.")
    return found
