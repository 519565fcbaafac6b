"""Small helpers for text: phrases for messages, and normalized forms of words."""

import re
import unicodedata
from collections.abc import Sequence

_ACCENTS = re.compile("[\u0300-\u036f]")


def count(number: int, noun: str) -> str:
    """Return the number with its noun, as in "1 pair" or "1,200 pairs"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(items: Sequence[str], limit: int) -> str:
    """List the first `limit` items, and say how many more there are."""
    rest = f"; and {len(items) - limit:,} more" if len(items) > limit else ""
    return "; ".join(items[:limit]) + rest


def abridged(value: object) -> str:
    """Return a value as a message quotes it, cut short if it is long."""
    shown = repr(value)
    return shown if len(shown) <= 70 else f"{shown[:67]}..."


def words_of(name: str) -> str:
    """Split a label into lowercase words, so that "OrgBased_In" becomes "org based in"."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", name).lower().split()) or name


def folded(text: str) -> str:
    """Return the text without letter case and accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def one_line(text: str) -> str:
    """Replace each run of whitespace with one space."""
    return " ".join(text.split())
