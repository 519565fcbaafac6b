"""The one record type that every format is read into and written from."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Record:
    """One document.

    data: the JSON object, with `text` and optionally `id`, `spans`, `pairs`, `relations`,
        `partial` and keys of the user's own.
    origin: where it was read, such as "train.jsonl, line 3", for messages.
    """

    data: dict[str, Any]
    origin: str = ""

    @property
    def text(self) -> str:
        return self.data["text"]

    @property
    def id(self) -> str | int:
        """What to cite the document by: its own id, or else where it came from."""
        return self.origin if self.data.get("id") is None else self.data["id"]

    @property
    def is_labeled(self) -> bool:
        return "relations" in self.data
