"""Counts what a command skips, by cause."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ..errors import InputError


class NotInput(InputError):
    """A file is not the expected input. That is an error, but in a folder the file is skipped.

    kind: what to count it as, in the plural.
    """

    def __init__(self, cause: str, where: object = None, kind: str = "") -> None:
        super().__init__(cause, where)
        self.kind = kind


class Skipped(Counter[str]):
    """Counts skipped items by cause, such as "scanned PDF files", and records where they are."""

    def __init__(self, *counts: object) -> None:
        self.places: dict[str, list[str]] = {}
        super().__init__(*counts)  # type: ignore[call-overload]

    def add(self, cause: str, place: object, n: int = 1) -> None:
        """Count `n` things that were skipped in one place, and keep its name for the user."""
        if n:
            self[cause] += n
            self.places.setdefault(cause, []).append(str(place))

    def add_all(self, counts: Mapping[str, int], place: object) -> None:
        """Count all that was skipped in one place, by cause."""
        for cause, n in counts.items():
            self.add(cause, place, n)

    def update(self, other: Any = None, /, **counts: int) -> None:
        """Add the counts of any Counter, and the places of another Skipped."""
        super().update(other, **counts)
        for cause, places in getattr(other, "places", {}).items():
            self.places.setdefault(cause, []).extend(places)

    def __pos__(self) -> "Skipped":
        """Drop the causes whose count is zero, as any Counter does, and keep the places."""
        kept = Skipped(super().__pos__())
        kept.places = self.places
        return kept
