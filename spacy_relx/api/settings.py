"""Config files and dotted overrides. A setting that would have no effect is refused."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from thinc.api import Config

from ..errors import ConfigError
from ..formats.files import reading
from ..pipeline.factories import CONFIGS, DEFAULTS

OURS = frozenset(name for name, block in DEFAULTS["components"].items() if "factory" in block)
PATHS = ("paths.base", "paths.schema", "paths.terms")
_INPUTS = ("paths.labeled", "paths.unlabeled")


def read_overlay(name: str | os.PathLike[str]) -> dict[str, Any]:
    """The settings of a shipped config or a file, by their dotted names.

    Of a whole spaCy config, such as a saved pipeline's, only ours are read.
    """
    config = _read_config(name)
    settings = _flattened(config)
    if "nlp" not in config:
        return settings
    blocks = tuple(f"components.{component}." for component in OURS)
    return {
        key: value
        for key, value in settings.items()
        if key.startswith(blocks) or (key in (*PATHS, *_INPUTS) and value is not None)
    }


def set_setting(
    config: dict[str, Any],
    dotted: str,
    value: Any,
    components: Collection[str],
    where: object = None,
) -> None:
    """It must exist, unless it is within one that is itself a mapping, such as `groups`."""
    *sections, key = path = dotted.split(".")
    if dotted not in PATHS:
        if len(path) < 3 or path[0] != "components" or path[1] not in components:
            raise ConfigError(
                f"This command would not use {dotted!r}. It reads {', '.join(PATHS)}, and the "
                f"settings of the components {', '.join(sorted(components))}.",
                where,
            )
        block = DEFAULTS["components"][path[1]]
        if path[2] not in block or (path[2] == "factory" and value != path[1]):
            choices = [name for name in block if name != "factory"]
            raise ConfigError(f"There is no setting {dotted!r}. Choose from {choices}.", where)
    for part in sections:
        config = config.setdefault(part, {})
        if not isinstance(config, dict):
            raise ConfigError(f"There is no setting {dotted!r}: {part!r} is a plain value.", where)
    config[key] = value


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
        raise ConfigError(" ".join(str(error).split()), path) from None


def _with_parent_sections(text: str) -> str:
    """spaCy wants [a] before [a.b], which would be most of a short overlay."""
    declared = [line.strip()[1:-1] for line in text.splitlines() if line.startswith("[")]
    parents = {name.rsplit(".", cut)[0] for name in declared for cut in range(name.count(".") + 1)}
    return "".join(f"[{name}]\n" for name in sorted(parents - set(declared))) + text


def _flattened(section: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in section.items():
        is_section = isinstance(value, Mapping)
        flat |= _flattened(value, f"{prefix}{key}.") if is_section else {f"{prefix}{key}": value}
    return flat
