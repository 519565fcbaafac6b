"""Reading config files and dotted overrides, and refusing settings that would have no effect."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from thinc.api import Config

from ..config.components import (
    CLASSIFIER,
    CLUSTERER,
    CONFIGS,
    FEATURIZER,
    NETWORKS,
    PROPAGATION,
    SETTINGS,
    defaults,
)
from ..errors import ConfigError
from ..formats.decoding import reading
from ..util.words import one_line

OURS = frozenset(SETTINGS)
PATHS = ("paths.base", "paths.schema", "paths.terms")
FEATURE_BASED = (PROPAGATION, CLASSIFIER)
SUPERVISED = (*FEATURE_BASED, *NETWORKS)
LEARNERS = (*SUPERVISED, CLUSTERER)
# These set the weight of every group that is not named.
_OTHERS = (".groups.others", "weights.others")
_INPUTS = ("paths.labeled", "paths.unlabeled", "paths.seeds", "paths.kb", "paths.aliases")


@dataclass(frozen=True)
class Overlay:
    """Holds what a `--config` file changes in the default settings.

    settings: the values, by their dotted names.
    learners: the learners that it has settings for, or runs.
    is_method: whether it gives a learner's `factory`, and so is of no use with another learner.
    name: the file, for messages.
    pipes: the recognizers that it makes anew, as they share an encoder with its network.
    """

    settings: dict[str, Any] = field(default_factory=dict)
    learners: frozenset[str] = frozenset()
    is_method: bool = False
    name: object = None
    pipes: dict[str, dict[str, Any]] = field(default_factory=dict)

    def learner(self, choices: Sequence[str]) -> str:
        """Return the one of these learners that the config is for, or else the first."""
        chosen = [name for name in choices if name in self.learners]
        if len(chosen) > 1:
            raise ConfigError(f"It has settings for {' and '.join(chosen)}. Keep one.", self.name)
        if self.is_method and not chosen:
            if not self.learners.isdisjoint(NETWORKS):
                cause = "This config is a network, which only `train` and `compare` can use."
                raise ConfigError(cause, self.name)
            command = "discover" if CLUSTERER in self.learners else "train"
            raise ConfigError(f"This config is a method for `spacy relx {command}`.", self.name)
        return (chosen or choices)[0]


def read_overlay(name: str | os.PathLike[str]) -> Overlay:
    """Read a shipped config or a file. Of a whole spaCy config, only our settings are read."""
    config = _read_config(name)
    settings = in_order(_flattened(config))
    if "nlp" not in config:
        named = frozenset(
            c for c in LEARNERS for key in settings if key.startswith(f"components.{c}.")
        )
        return Overlay(
            settings, named, any(f"components.{c}.factory" in settings for c in named), name
        )
    blocks = ("sources.", *(f"components.{component}." for component in OURS))
    ours = {
        key: value
        for key, value in settings.items()
        if key.startswith(blocks) or (key in (*PATHS, *_INPUTS) and value is not None)
    }
    learners = frozenset(config["nlp"].get("pipeline", ())) & set(LEARNERS)
    if learners.isdisjoint(NETWORKS):
        return Overlay(ours, learners, name=name)
    # A saved model's config has a factory for each of the base's pipes too, and those must stay.
    listening = {
        name: block
        for name, block in config["components"].items()
        if any("Tok2VecListener" in str(value) for value in _flattened(block).values())
    }
    is_shared = not learners.isdisjoint(listening)
    pipes = {k: v for k, v in listening.items() if is_shared and v.get("factory") == "ner"}
    return Overlay(ours, learners, True, name, pipes)


def set_setting(
    config: dict[str, Any],
    dotted: str,
    value: Any,
    components: Collection[str],
    where: object = None,
) -> None:
    """Set one value in a config, by its dotted name.

    The setting must exist, unless it is within one that is itself a mapping, such as `groups`.
    components: the components whose settings may be set.
    """
    *sections, key = path = dotted.split(".")
    if path[0] == "components" and len(path) > 2 and path[1] in components:
        if retired := SETTINGS[path[1]].retired.get(path[2]):
            retired.refuse(path[2], value, where)
            return
        known = defaults(path[1])
        if path[2] not in known and (path[2], value) != ("factory", path[1]):
            raise ConfigError(f"There is no setting {dotted!r}. Choose from {[*known]}.", where)
    elif path[0] == "sources":
        choices = [f"sources.{n}.{key}" for n, own in config["sources"].items() for key in own]
        if ".".join(path[:3]) not in choices:
            raise ConfigError(f"There is no setting {dotted!r}. Choose from {choices}.", where)
    elif dotted not in PATHS:
        raise ConfigError(
            f"This command would not use {dotted!r}. It reads {', '.join(PATHS)}, and the "
            f"settings of the components {', '.join(sorted(components))}.",
            where,
        )
    block = config
    for part in sections:
        if key == "@misc" and part == sections[-1] and not isinstance(block.get(part), dict):
            block[part] = {}  # a registered part takes the place of a plain value
        block = block.setdefault(part, {})
        if not isinstance(block, dict):
            raise ConfigError(f"There is no setting {dotted!r}: {part!r} is a plain value.", where)
    if dotted.endswith(_OTHERS):
        block.update(dict.fromkeys([*block, *config["components"][FEATURIZER]["groups"]], value))
        return
    if _chooses_part(dotted) and block.get(key) != value:
        block.clear()  # they were the settings of another part
    block[key] = value


def _chooses_part(dotted: str) -> bool:
    """Return whether a setting says which part its block is for, as `estimator.name` does."""
    path = dotted.split(".")
    return path[-1].startswith("@") or path[3:] == ["name"]


def in_order(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Sort settings so that those which reset their block come before the block's others.

    The featurizer comes before the learners, whose `others` must know all its groups.
    """

    def rank(key: str) -> tuple[bool, bool, int]:
        resets = key.endswith(_OTHERS) or _chooses_part(key)
        return f".{FEATURIZER}." not in key, not resets, key.count(".") * resets

    return {key: settings[key] for key in sorted(settings, key=rank)}


def _read_config(name: str | os.PathLike[str]) -> Config:
    shipped = {path.stem: path for path in sorted(CONFIGS.glob("*.cfg"))}
    path = shipped.get(str(name), Path(name))
    if not path.is_file():
        raise ConfigError(f"This is neither a file nor one of the configs {list(shipped)}.", name)
    with reading(path) as file:
        text = file.read()
    try:
        return Config().from_str(_with_parent_sections(text))
    except Exception as error:  # confection lets configparser's many errors through
        raise ConfigError(one_line(str(error)), path) from None


def _with_parent_sections(text: str) -> str:
    """Add the section [a] for each [a.b], which spaCy requires and a short file would omit."""
    blocks = re.split(r"^(?=\[)", text + "\n", flags=re.MULTILINE)
    declared = [block[1:].partition("]")[0] for block in blocks[1:]]
    parents = {name.rsplit(".", cut)[0] for name in declared for cut in range(name.count(".") + 1)}
    sections = [*blocks[1:], *(f"[{name}]\n" for name in sorted(parents - set(declared)))]
    return blocks[0] + "".join(
        sorted(sections, key=lambda block: block.partition("]")[0].count("."))
    )


def _flattened(section: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return the values of nested sections by their dotted names."""
    flat: dict[str, Any] = {}
    for key, value in section.items():
        is_section = isinstance(value, Mapping)
        flat |= _flattened(value, f"{prefix}{key}.") if is_section else {f"{prefix}{key}": value}
    return flat
