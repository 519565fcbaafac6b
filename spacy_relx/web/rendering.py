"""Filling in the templates. Whatever goes into one is escaped."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_GOLDEN_ANGLE = 137.508


def write_template(path: Path, template: str, **values: Any) -> None:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = "{:,}".format
    path.write_text(environment.get_template(template).render(values), encoding="utf-8")


def color(rank: int) -> str:
    """Any number of colours, each far from those before it."""
    return f"hsl({(210 + rank * _GOLDEN_ANGLE) % 360:.0f}, 62%, {(44, 56, 36)[rank % 3]}%)"
