"""The relation between two spans."""

from dataclasses import dataclass
from typing import Literal, get_args

from spacy.tokens import Span

from ..errors import InputError

Modality = Literal["asserted", "negated", "uncertain", "former", "unknown"]
MODALITIES: tuple[str, ...] = get_args(Modality)
#: These pass for the plain fact.
PLAIN = ("asserted", "unknown")


def display_label(label: str, modality: str) -> str:
    """For an edge or an arc, which must not look like the plain fact unless it is one."""
    return label if modality in PLAIN else f"{label} ({modality})"


@dataclass(frozen=True, repr=False)
class Relation:
    """A directed relation, read as head, label, tail: Mira *founded* Quillon.

    label: the relation type, or None for a pair that was judged unrelated.
    score: the probability that the relation holds.
    source: the component that wrote it, or None for an annotation.
    modality: what the sentence claims about it.
    cluster: the id of the cluster it was assigned to, if it was discovered.
    rule: the id of the rule that found it, if one did.
    symmetric: whether it holds the other way round too.
    weight: how much it counts in training, where it is a guess and no one's answer.
    """

    head: Span
    tail: Span
    label: str | None
    score: float = 1.0
    source: str | None = None
    modality: Modality = "asserted"
    cluster: int | None = None
    rule: str | None = None
    symmetric: bool = False
    weight: float = 1.0

    def __post_init__(self) -> None:
        for role, argument in (("head", self.head), ("tail", self.tail)):
            if not isinstance(argument, Span) or not len(argument):
                raise InputError(f"A relation's {role} must be a non-empty Span, not {argument!r}.")
        if self.head.doc is not self.tail.doc:
            raise InputError("A relation's head and tail must be spans of the same Doc.")
        if self.label is not None and not (isinstance(self.label, str) and self.label):
            raise InputError(f"A relation's label must be a name or None, not {self.label!r}.")
        if self.modality not in MODALITIES:
            raise InputError(f"Unknown modality {self.modality!r}. Use one of {MODALITIES}.")

    @property
    def span(self) -> Span:
        """The shortest span that covers both arguments."""
        start = min(self.head.start, self.tail.start)
        return self.head.doc[start : max(self.head.end, self.tail.end)]

    def __repr__(self) -> str:
        return f"Relation({self.head.text!r}, {self.label}, {self.tail.text!r}, {self.score:.2f})"
