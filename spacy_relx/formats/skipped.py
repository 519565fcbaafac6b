"""What a reader passes over."""

from collections import Counter


class Skipped(Counter[str]):
    """Counts by cause, such as "scanned PDF files", and the places of those that have one."""

    def __init__(self, *counts: object) -> None:
        super().__init__(*counts)  # type: ignore[call-overload]
        self.places: dict[str, list[str]] = {}

    def add(self, cause: str, place: object) -> None:
        """Count one file or record, and keep its name for the user."""
        self[cause] += 1
        self.places.setdefault(cause, []).append(str(place))

    def __pos__(self) -> "Skipped":
        """Without the causes that count nothing, as for any Counter, but with the places."""
        kept = Skipped(super().__pos__())
        kept.places = self.places
        return kept
