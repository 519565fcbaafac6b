"""Reads rules from lists and from files, of which one ships in the package."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..errors import ConfigError, InputError
from ..formats.jsonl import read_lines
from .rule import BUILTIN_FILE, Rule

BUILTIN = "builtin"

#: Rules, a file of them, or "builtin"; or a list that mixes these.
Patterns = str | os.PathLike[str] | Iterable[Mapping[str, Any] | str | os.PathLike[str]]


def read_rules(patterns: Patterns, language: str, where: str) -> list[Rule]:
    """Return the rules that are given, and those in the files that are named.

    language: that of the pipeline, since the built-in rules are for English.
    where: the component to name in an error.
    """
    is_single = isinstance(patterns, str | os.PathLike | Mapping)
    rules = []
    for number, item in enumerate([patterns] if is_single else patterns):  # type: ignore[arg-type]
        if not isinstance(item, str | os.PathLike):
            rules.append(Rule.read(item, f"rule {number}"))
        elif str(item) == BUILTIN and language != "en":
            raise ConfigError(f"The built-in rules are for English, not {language!r}.", where)
        else:
            path = BUILTIN_FILE if str(item) == BUILTIN else Path(item)
            if not (in_file := read_rule_file(path)):
                raise InputError("The file has no rules.", path)
            rules += in_file
    return rules


def read_rule_file(path: Path) -> list[Rule]:
    """Return the rules of a JSONL file, each of which remembers its line."""
    return [Rule.read(data, f"{path}, line {line}") for line, data in read_lines(path, "rule")]
