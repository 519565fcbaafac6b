"""The relation between two spans.

A field that is declared on `Relation` is stored on Docs, and written to records, tables and facts,
with no other change: `doc.relation_fields` works all that out from the field's annotation.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Annotated, Literal, get_args

from pydantic import Field, FiniteFloat
from spacy.tokens import Span

from ..errors import InputError

Modality = Literal["asserted", "negated", "uncertain", "former", "unknown"]
MODALITIES: tuple[str, ...] = get_args(Modality)
#: The modalities that are shown and exported as a plain statement of the fact.
PLAIN = ("asserted", "unknown")
#: The qualifiers that any relation can have: when it happened or held, began, and ended.
TIME_ROLES = DATE, START, END = "date", "start", "end"


def display_label(label: str, modality: str) -> str:
    """Return the label of an edge or an arc, with the modality unless that is a plain one."""
    return label if modality in PLAIN else f"{label} ({modality})"


class Written(Enum):
    """Marks an exception to the rule that a field is written everywhere, unless at its default."""

    ALWAYS = auto()
    NOT_IN_TABLES = auto()
    NOT_IN_FACTS = auto()


@dataclass(frozen=True, repr=False)
class Relation:
    """A directed relation, read as head, label, tail: Mira *founded* Quillon.

    label: the relation type, or None for a pair that was judged unrelated.
    score: the probability that the relation holds.
    source: the component that wrote it, or None for an annotation.
    modality: whether the sentence asserts it, denies it, or gives it as uncertain or past.
    symmetric: whether it holds the other way round too.
    weight: how much it counts in training. It is below 1 for a label that a model guessed.
    cluster: the id of the cluster it was assigned to, if it was discovered.
    rule: the id of the rule that found it, if one did.
    qualifiers: further spans by their role, such as its "date" or its "price".
    """

    # Records list the fields in this order.
    head: Span
    tail: Span
    label: str | None
    score: Annotated[FiniteFloat, Written.ALWAYS] = 1.0
    source: Annotated[str | None, Written.ALWAYS, Written.NOT_IN_FACTS] = None
    modality: Annotated[Modality, Written.ALWAYS] = "asserted"
    symmetric: Annotated[bool, Written.NOT_IN_TABLES] = field(default=False, kw_only=True)
    weight: Annotated[float, Field(gt=0, le=1), Written.NOT_IN_TABLES, Written.NOT_IN_FACTS] = (
        field(default=1.0, kw_only=True)
    )
    cluster: Annotated[int | None, Written.NOT_IN_TABLES, Written.NOT_IN_FACTS] = None
    rule: Annotated[str | None, Written.NOT_IN_FACTS] = None
    # Tables and facts give each role a column of its own.
    qualifiers: Annotated[Mapping[str, Span], Written.NOT_IN_TABLES, Written.NOT_IN_FACTS] = field(
        default_factory=dict, kw_only=True, hash=False
    )

    def __post_init__(self) -> None:
        for role, argument in (("head", self.head), ("tail", self.tail)):
            if not isinstance(argument, Span) or not len(argument):
                raise InputError(f"A relation's {role} must be a non-empty Span, not {argument!r}.")
        if self.head.doc is not self.tail.doc:
            raise InputError("A relation's head and tail must be spans of the same Doc.")
        if not isinstance(self.qualifiers, Mapping):
            raise InputError(f"`qualifiers` maps roles to Spans, and is not {self.qualifiers!r}.")
        for role, span in self.qualifiers.items():
            if not (isinstance(span, Span) and len(span) and span.doc is self.head.doc):
                raise InputError(
                    f"The qualifier {role!r} must be a non-empty Span of the same Doc."
                )
        if self.label is not None and not (isinstance(self.label, str) and self.label):
            raise InputError(f"A relation's label must be a name or None, not {self.label!r}.")
        if self.modality not in MODALITIES:
            raise InputError(f"Unknown modality {self.modality!r}. Use one of {MODALITIES}.")

    @property
    def span(self) -> Span:
        """Return the shortest span that covers both arguments."""
        start = min(self.head.start, self.tail.start)
        return self.head.doc[start : max(self.head.end, self.tail.end)]

    @property
    def sentences(self) -> tuple[Span, ...]:
        """Return the sentences that it cites, in text order.

        They are those of its arguments and, for an argument such as "she", the one with its name.
        """
        # That takes the Doc's mentions and other relations, whose storage imports this module.
        return self.head.doc._.relx_sentences(self)

    def __repr__(self) -> str:
        return f"Relation({self.head.text!r}, {self.label}, {self.tail.text!r}, {self.score:.2f})"
