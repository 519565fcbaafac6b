"""What the reader of each document format returns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Content:
    """A document's running text, and its metadata.

    page_starts: the offset in the text at which each page begins.
    left_out: the parts that are not in the text, each as a reason and a place such as ", page 3".
    """

    text: str
    title: str | None = None
    date: str | None = None
    url: str | None = None
    page_starts: list[int] | None = None
    left_out: list[tuple[str, str]] = field(default_factory=list)


class Unreadable(Exception):
    """Raised for a document that is skipped. The message names such documents, in the plural."""


def declared_date(values: Iterable[str]) -> str | None:
    """Return the first of the values that begins with a year, month and day, in ISO form."""
    dates = (re.match(r"(\d{4})[-/](\d\d)[-/](\d\d)", value) for value in values)
    return next(("-".join(date.groups()) for date in dates if date), None)


def declared_url(values: Iterable[str]) -> str | None:
    """Return the first of the values that is a web address."""
    return next((url.strip() for url in values if re.match(r"\s*https?://", url)), None)
