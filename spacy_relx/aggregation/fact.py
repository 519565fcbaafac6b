"""What several sentences say alike, and where they say it."""

from dataclasses import dataclass
from typing import NamedTuple

from ..doc.relation import display_label


class Citation(NamedTuple):
    """Offsets count characters in the document. The sentence is the text from `start` to `end`."""

    id: str
    sentence: str
    start: int
    end: int
    head_start: int
    head_end: int
    tail_start: int
    tail_end: int
    score: float
    file: str = ""
    page: int | None = None
    title: str = ""
    date: str = ""
    url: str = ""


class Entity(NamedTuple):
    """Something that facts are about.

    number: tells apart two of one name, such as a person and a country called Jordan.
    scope: for a name that identifies no one, such as "Hale", a digest of its only document.
    """

    number: int
    name: str
    type: str
    scope: str = ""


@dataclass(frozen=True)
class Fact:
    """One claim about two entities. The same claim in another modality is another Fact.

    support: the number of distinct sentences. A reprinted one is cited, but not counted again.
    score: the probability that at least one of them was read rightly.
    contradicted_by: the number of distinct sentences that claim the opposite.
    citations: the best first.
    """

    head: Entity
    relation: str
    tail: Entity
    support: int
    score: float
    modality: str
    symmetric: bool
    contradicted_by: int
    citations: list[Citation]

    @property
    def label(self) -> str:
        return display_label(self.relation, self.modality)

    @property
    def claim(self) -> str:
        """The fact in a few words, for a message."""
        return f"{self.head.name} {self.label} {self.tail.name}"
