"""Write `default.cfg` and the manual's tables from the classes that declare the settings.

Run this after changing a class in `spacy_relx/config/settings`. A test fails until you have.
"""

import ast
import inspect
import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from spacy_relx.config.components import SETTINGS
from spacy_relx.config.settings.sources import SourcesSettings

ROOT = Path(__file__).parent.parent
DEFAULT_CONFIG = ROOT / "spacy_relx" / "configs" / "default.cfg"
# In the config, everything from this line on is written here.
MARK = "# The rest is written by scripts/write_settings.py, from spacy_relx/config/settings.\n"
# In the manual, a comment that names a class of settings is followed by its table.
TABLE = re.compile(r"^(<!-- settings: (\S+) -->\n)(?:\|.*\n)*", re.MULTILINE)


def meanings(kind: type) -> dict[str, str]:
    """Return the docstring under each field of a dataclass, or of the base that declares it."""
    found = {}
    for base in filter(is_dataclass, reversed(kind.__mro__)):
        (definition,) = ast.parse(inspect.getsource(base)).body
        for field, below in pairwise(definition.body):
            if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr):
                found[field.target.id] = " ".join(below.value.value.split())
    return found


def config_section(path: str, settings: Any, *first: str) -> Iterator[str]:
    """Yield the lines of a config section, and then its subsections, with the meanings."""
    values = settings if isinstance(settings, Mapping) else vars(settings)
    comments = {} if isinstance(settings, Mapping) else meanings(type(settings))
    sections = [key for key, v in values.items() if isinstance(v, Mapping) or is_dataclass(v)]
    yield from (f"[{path}]", *first)
    for key in sorted(values, key=sections.__contains__):
        if key in sections:
            yield ""
        yield from textwrap.wrap(
            comments.get(key, ""), 100, initial_indent="# ", subsequent_indent="# "
        )
        if key in sections:
            yield from config_section(f"{path}.{key}", values[key])
        else:
            yield f"{key} = {json.dumps(values[key], separators=(',', ':'))}"


def default_config() -> str:
    """Return the text of `default.cfg`, with every setting at its default."""
    sections = [
        config_section(f"components.{factory}", kind(), f'factory = "{factory}"')
        for factory, kind in SETTINGS.items()
    ]
    sections.append(config_section("sources", SourcesSettings()))
    head = DEFAULT_CONFIG.read_text(encoding="utf-8").partition(MARK)[0]
    return head + MARK + "".join("\n" + "\n".join(lines) + "\n" for lines in sections)


def table(found: re.Match[str]) -> str:
    """Return a page's comment, followed by the table of the class that it names."""
    kind = resolve_name(f"spacy_relx.config.settings.{found[2]}")
    settings, explained = kind(), meanings(kind)
    rows = ["| Setting | Default | Meaning |", "|---|---|---|"]
    for name in (field.name for field in fields(kind)):
        value = getattr(settings, name)
        is_long = is_dataclass(value) or len(json.dumps(value)) > 30
        shown = "" if is_long else f"`{json.dumps(value)}`"
        rows.append(f"| `{name}` | {shown} | {explained[name]} |")
    return found[1] + "".join(f"{row}\n" for row in rows)


def generated() -> dict[Path, str]:
    """Return the text that each file should have."""
    pages = {
        page: TABLE.sub(table, page.read_text(encoding="utf-8")) for page in ROOT.glob("docs/*.md")
    }
    return {DEFAULT_CONFIG: default_config(), **pages}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
