"""The registry of feature groups, which users can add to."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any, Literal

from ..errors import ConfigError

Requirement = Literal["tagger", "parser", "vectors", "wordnet", "encoder"]
Role = Literal["arguments", "wording", "structure"]
GroupFunction = Callable[..., Any]
KernelKind = Literal["compiled", "bag"]

ENTRY_POINTS = "spacy_relx_feature_groups"
_groups: dict[str, "FeatureGroup"] = {}


@dataclass(frozen=True)
class FeatureGroup:
    """Holds features that are normalised and weighted together. See `feature_group`."""

    name: str
    function: GroupFunction
    needs: tuple[Requirement, ...]
    role: Role
    version: int
    kernel: KernelKind | None
    dimensions: int


def feature_group(
    name: str,
    *,
    needs: Sequence[Requirement] = (),
    role: Role = "structure",
    version: int = 1,
    kernel: KernelKind | None = None,
    dimensions: int = 64,
) -> Callable[[GroupFunction], GroupFunction]:
    """Register a function of a `PairBatch` as a feature group.

    The function returns a list of strings for each pair, a list of `Terms`, or an array with one
    row for each pair.

    needs: what the base pipeline must provide. Without it the group is left out.
    role: what the group describes: the "arguments" themselves, the "wording" that links them,
        or "structure", which is anything else. Unfamiliar wording counts against a relation.
    version: raise it when the features change, so that older models refuse them.
    kernel: for the built-in groups that compare structures. "compiled" ones need Numba.
    dimensions: how many principal directions of an array are kept.
    """

    def register(function: GroupFunction) -> GroupFunction:
        _groups[name] = FeatureGroup(
            name, function, tuple(needs), role, version, kernel, dimensions
        )
        return function

    return register


def get_group(name: str) -> FeatureGroup:
    """Return the feature group of this name, loading its entry point if it has one."""
    if name not in _groups:
        for entry_point in entry_points(group=ENTRY_POINTS, name=name):
            entry_point.load()  # importing its module registers it
    if name not in _groups:
        raise ConfigError(
            f"There is no feature group {name!r}. Import the code that registers it with "
            f"`@spacy_relx.feature_group`, or choose from {sorted(_groups)}."
        )
    return _groups[name]


def check_groups(names: Iterable[str]) -> None:
    """Raise if one of these is not the name of a feature group."""
    for name in names:
        get_group(name)
