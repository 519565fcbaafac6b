"""Proposes qualifiers for a relation from the grammar of its sentence, with no training."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spacy.tokens import Span

from ..doc.relation import TIME_ROLES
from ..doc.schema import QualifierType
from ..mentions.numbers import NUMERIC_TYPES
from ..modality.words import lemma
from ..syntax.labels import OBJECTS, PASSIVE_SUBJECTS, SUBJECTS
from ..syntax.stakes import size_of, wholes_of
from ..util.words import words_of
from ..values import AMOUNT_TYPES
from ..values.dates import is_point_in_time
from .phrases import is_date
from .statement import Attachment, Statement, marker_of
from .times import time_roles
from .titles import TITLE_TYPES, titles_in

#: The role of "67%" in "bought 67% of Quillon", unless the relation declares one for percentages.
STAKE = "stake"
_PERCENT = "PERCENT"


class Proposal(NamedTuple):
    """Holds a phrase that the grammar gives to a relation, and the role that it would have."""

    role: str
    span: Span
    attachment: Attachment


@dataclass(frozen=True)
class Context:
    """Holds one relation with all that its qualifiers are chosen from.

    phrases: the other mentions of its sentence, and the years within names, in text order.
    roles: the qualifiers that are declared for it.
    """

    label: str
    statement: Statement
    phrases: Sequence[Span]
    roles: Mapping[str, QualifierType]

    @property
    def dates(self) -> list[Span]:
        """Return the phrases that name a point in time."""
        return [each for each in self.phrases if is_date(each) and is_point_in_time(each.text)]

    def of_type(self, role: str) -> list[Span]:
        """Return the phrases whose type a declared role allows."""
        types = {name.casefold() for name in self.roles[role].types}
        return [each for each in self.phrases if not types or each.label_.casefold() in types]

    def proposals(self) -> list[Proposal]:
        """Return what the grammar proposes, the most closely attached first."""
        if self.statement.arguments[0].doc.lang_ != "en":
            return []
        found = [*self._stakes(), *self._declared()]
        # A date that a declared role takes, such as a deadline, is no date of the relation's.
        dates = [date for date in self.dates if all(date != each.span for each in found)]
        if not any(map(is_date, self.statement.arguments)):
            found += map(Proposal._make, time_roles(self.statement, self.label, dates))
        return sorted(found, key=self._remoteness)

    def _remoteness(self, proposal: Proposal) -> tuple[bool, int, int]:
        _, span, (word, n_between, is_shared) = proposal
        return is_shared, n_between, abs(span.start - word.i)

    def _stakes(self) -> Iterator[Proposal]:
        """Yield the size of a part, where the relation is to that and not to a whole argument."""
        statement = self.statement
        role = next((name for name, each in self.roles.items() if _PERCENT in each.types), STAKE)
        # The parse may hang the whole on the verb, so that the part is not among the stating words.
        objects = [child for word in statement.words for child in word.children]
        for part in dict.fromkeys([*statement.words, *objects]):
            is_held = part.dep_ in (*OBJECTS, *PASSIVE_SUBJECTS, "pobj", "conj")
            wholes = wholes_of(part) if is_held and not statement.is_argument(part) else []
            if any(whole in statement.path for whole in wholes):
                size = size_of(part)
                if size.text.lower() not in words_of(self.label).split():  # as in `has_stake_in`
                    yield Proposal(role, size, Attachment(part, -1))

    def _declared(self) -> Iterator[Proposal]:
        for role, declared in self.roles.items():
            if role in TIME_ROLES:
                continue
            if not TITLE_TYPES.isdisjoint(map(str.casefold, declared.types)):
                yield from (Proposal(role, *each) for each in titles_in(self.statement))
            for span in self.of_type(role):
                attachment = self.statement.attachment(span)
                if attachment and self._fits(role, span, attachment):
                    yield Proposal(role, span, attachment)

    def _is_conversion(self, amount: Span) -> bool:
        """Recognize the second amount in "$5m (£3m)", which only repeats the first."""
        earlier = (
            each for each in self.phrases if each.label == amount.label and each.end < amount.start
        )
        return any(amount.doc[each.end : amount.start].text in ("(", ";") for each in earlier)

    def _fits(self, role: str, span: Span, attachment: Attachment) -> bool:
        """Return whether a phrase that depends on the relation has this role, and no other."""
        marker, own_words = self.roles[role].marker, words_of(role).split()
        if self._is_conversion(span):
            return False
        if attachment.is_shared or (_is_per_share(span) and "share" not in own_words):
            return False  # "bought Quillon and Esker for $5m" gives the price of neither
        is_named = any(lemma(each) in own_words for each in list(span.root.ancestors)[:2])
        if is_named or (marker and marker == marker_of(span)):
            return True
        if is_date(span) or any(span in self.of_type(each) for each in self.roles if each != role):
            return False
        if span.label_ in NUMERIC_TYPES or span.label_.casefold() in AMOUNT_TYPES:
            return True
        # A name needs its preposition, unless it is the verb's own: "Norvik sold Quillon to Esker".
        is_direct = attachment.n_between == 0
        return is_direct and (not marker or span.root.dep_ in (*SUBJECTS, *OBJECTS))


def _is_per_share(amount: Span) -> bool:
    return amount.doc[amount.end : amount.end + 2].text.lower() in ("a share", "per share")
