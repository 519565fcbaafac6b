"""Fills in the templates, escaping every value, and chooses the colours of all pictures."""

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
    """Return the colour with this number, whose hue is far from those of the colours before it."""
    return f"hsl({(210 + rank * _GOLDEN_ANGLE) % 360:.0f}, 62%, {(44, 56, 36)[rank % 3]}%)"


def type_colors(types: Iterable[str]) -> dict[str, str]:
    """Return a colour for each entity type. The usual types have the same one in every picture."""
    names = dict.fromkeys([*_USUAL_TYPES, *sorted(types)])
    return {name: color(rank) for rank, name in enumerate(names)}
