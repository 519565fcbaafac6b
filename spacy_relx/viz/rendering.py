"""Filling in the templates. Whatever goes into one is escaped."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_GOLDEN_ANGLE = 137.508
_USUAL_TYPES = ("ORG", "PERSON", "GPE")
_ENVIRONMENT = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters["number"] = "{:,}".format


def fill_template(template: str, **values: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(values)


def write_template(path: Path, template: str, **values: Any) -> None:
    path.write_text(fill_template(template, **values), encoding="utf-8")


def color(rank: int) -> str:
    """Any number of colours, each far from those before it."""
    return f"hsl({(210 + rank * _GOLDEN_ANGLE) % 360:.0f}, 62%, {(44, 56, 36)[rank % 3]}%)"


def type_colors(types: Iterable[str]) -> dict[str, str]:
    """The commonest entity types have the same colour in every picture."""
    names = dict.fromkeys([*_USUAL_TYPES, *sorted(types)])
    return {name: color(rank) for rank, name in enumerate(names)}
