"""The spelling of labels: those that differ only in letter case are one label."""

from collections.abc import Iterable

from ..errors import InputError


class LabelSet:
    """Holds labels whatever their letter case, each in the first spelling that it was given."""

    def __init__(self, labels: Iterable[str] = ()) -> None:
        self._spellings: dict[str, str] = {}
        for label in labels:
            self.add(label)

    def __contains__(self, label: str) -> bool:
        return label.casefold() in self._spellings

    def add(self, label: str) -> str:
        """Add a label if it is new, and return the spelling that the set has for it."""
        return self._spellings.setdefault(label.casefold(), label)

    def spelling(self, label: str) -> str:
        """Return the set's spelling of a label, or the label itself if the set lacks it."""
        return self._spellings.get(label.casefold(), label)

    def check(self, label: str, where: object) -> None:
        """Raise if the set spells this label otherwise, as a typo would become a new relation."""
        if (usual := self.spelling(label)) != label:
            cause = f"The label {label!r} is also spelled {usual!r}. Use one spelling."
            raise InputError(cause, where)
