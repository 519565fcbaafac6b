"""What a reader passes over."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ..errors import InputError


class NotInput(InputError):
    """A file is not what was asked for. It is an error if named, and is passed over in a folder.

    kind: what to count it as, in the plural.
    """

    def __init__(self, cause: str, where: object = None, kind: str = "") -> None:
        super().__init__(cause, where)
        self.kind = kind


class Skipped(Counter[str]):
    """Counts by cause, such as "scanned PDF files", and the places of those that have one."""

    def __init__(self, *counts: object) -> None:
        self.places: dict[str, list[str]] = {}
        super().__init__(*counts)  # type: ignore[call-overload]

    def add(self, cause: str, place: object, n: int = 1) -> None:
        """Count `n` things that were passed over in one place, and keep its name for the user."""
        if n:
            self[cause] += n
            self.places.setdefault(cause, []).append(str(place))

    def add_all(self, counts: Mapping[str, int], place: object) -> None:
        """Count all that was passed over in one place, by cause."""
        for cause, n in counts.items():
            self.add(cause, place, n)

    def update(self, other: Any = None, /, **counts: int) -> None:
        """Add the counts of any Counter, and the places of another Skipped."""
        super().update(other, **counts)
        for cause, places in getattr(other, "places", {}).items():
            self.places.setdefault(cause, []).extend(places)

    def __pos__(self) -> "Skipped":
        """Without the causes that count nothing, as for any Counter, but with the places."""
        kept = Skipped(super().__pos__())
        kept.places = self.places
        return kept
