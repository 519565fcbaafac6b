"""Wording for messages."""

import re
from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(items: Sequence[str], limit: int) -> str:
    rest = f"; and {len(items) - limit:,} more" if len(items) > limit else ""
    return "; ".join(items[:limit]) + rest


def words_of(name: str) -> str:
    """ "OrgBased_In" is "org based in"."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", name).lower().split()) or name
