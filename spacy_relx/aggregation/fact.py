"""A fact, the two entities that it is about, and the citations that support it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..doc.citing import Mark
from ..doc.relation import Written, display_label
from ..doc.relation_fields import RELATION_FIELDS
from ..formats.citations import Passage, quotation

_AGGREGATED = ("head", "tail", "label", "score", "modality", "symmetric")
#: The fields of a relation that are not aggregated into its fact, but kept in its citation.
CITED_FIELDS = [
    each
    for name, each in RELATION_FIELDS.items()
    if name not in _AGGREGATED and Written.NOT_IN_FACTS not in each.marks
]


class Qualifier(NamedTuple):
    """A qualifier as one sentence has it. Its `value` is its normal form, or empty."""

    role: str
    text: str
    value: str = ""


class Citation(NamedTuple):
    """One sentence that states a fact, where it stands, and the others that it rests on.

    Offsets count characters in the document. The sentence is the text from `start` to `end`. It
    takes in the earlier argument's sentence, unless there is a gap between the two.

    relation_fields: the relation's values of the `CITED_FIELDS`, each as a cell of a table.
    passages: all that is cited, in text order, if that is more than the sentence.
    namings: the mentions that name an argument such as "she". Only pages show them.
    """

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
    relation_fields: tuple[Any, ...] = ()
    passages: tuple[Passage, ...] = ()
    namings: tuple[Mark, ...] = ()
    qualifiers: tuple[Qualifier, ...] = ()

    @property
    def quoted(self) -> tuple[Passage, ...]:
        """Return all that is cited, also where that is the sentence alone."""
        return self.passages or (Passage(self.sentence, self.start, self.end, self.page),)

    @property
    def text(self) -> str:
        """Return all that is cited on one line, with a mark where text is left out."""
        return quotation(self.quoted)

    @property
    def marks(self) -> list[Mark]:
        """Return the mentions to highlight."""
        head, tail = (self.head_start, self.head_end), (self.tail_start, self.tail_end)
        return [(head, "head"), (tail, "tail"), *self.namings]

    def as_dict(self) -> dict[str, Any]:
        """Return the citation as it is exported, with each field of the relation under its name."""
        values, names = self._asdict(), (each.name for each in CITED_FIELDS)
        values.update(zip(names, values.pop("relation_fields"), strict=False))
        values["passages"] = [passage._asdict() for passage in self.passages]
        values["qualifiers"] = [qualifier._asdict() for qualifier in self.qualifiers]
        del values["namings"]
        return values


class Entity(NamedTuple):
    """A person, organization or other thing that facts are about.

    number: tells apart two of one name, such as a person and a country called Jordan.
    scope: for a name that identifies no one, such as "Hale", a digest of its only document.
    kb_id: its id in a knowledge base, or empty.
    value: the normal form of a date or an amount, or empty.
    spellings: the other names that the documents have for it.
    """

    number: int
    name: str
    type: str
    scope: str = ""
    kb_id: str = ""
    value: str = ""
    spellings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Fact:
    """A relation between two entities at one time and in one modality, with its sentences.

    support: the number of distinct sentences that state it. A reprint is cited, but counts once.
    score: the probability that it was found rightly in at least one of their documents.
    contradicted_by: the number of distinct sentences that state the opposite.
    citations: the highest score first, and among equals the one that rests on the fewest sentences.
    qualifiers: for each role, the fullest normal form among its citations, or else their words.
    conflicts: the roles for which the citations give different values, which are then all listed.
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
    qualifiers: dict[str, str] = field(default_factory=dict)
    conflicts: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """Return the relation, followed by the modality unless that is a plain one."""
        return display_label(self.relation, self.modality)

    @property
    def summary(self) -> str:
        """Return the fact in a few words, for a message."""
        return f"{self.head.name} {self.label} {self.tail.name}"
