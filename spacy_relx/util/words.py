"""Wording for messages, and plain forms of words."""

import re
import unicodedata
from collections.abc import Sequence

_ACCENTS = re.compile("[\u0300-\u036f]")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(items: Sequence[str], limit: int) -> str:
    rest = f"; and {len(items) - limit:,} more" if len(items) > limit else ""
    return "; ".join(items[:limit]) + rest


def words_of(name: str) -> str:
    """ "OrgBased_In" is "org based in"."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", name).lower().split()) or name


def folded(text: str) -> str:
    """Without letter case and accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def one_line(text: str) -> str:
    return " ".join(text.split())
