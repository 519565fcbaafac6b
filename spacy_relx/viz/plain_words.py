"""Puts types, modalities and qualifiers into words that a reader of a page needs no manual for."""

import re

from ..aggregation.fact import Fact
from ..doc.relation import DATE, END, START, TIME_ROLES
from ..util.words import words_of
from ..values.amounts import PERCENT, split_amount

_TYPES = {
    **{"GPE": "place", "LOC": "region"},
    **dict.fromkeys(("PER", "PEOP"), "person"),
    **{"ORG": "organization", "NORP": "group", "FAC": "building"},
    **{"WORK_OF_ART": "work", "MONEY": "amount", "CARDINAL": "number", "PERCENT": "percentage"},
    **{"MISC": "other", "NP": "thing"},
}
STATUSES = {
    **{"asserted": "stated", "negated": "denied", "uncertain": "possible or planned"},
    **{"former": "past", "unknown": "not checked"},
}
_ISO_DATE = re.compile(r"\d{4}(-\d\d){0,2}")


def type_in_words(type: str) -> str:
    """Return "place" for GPE, and a user's own type in lower case."""
    return _TYPES.get(type.upper()) or words_of(type)


def label_in_words(fact: Fact) -> str:
    """Return the relation, followed by its status unless it is plainly stated."""
    is_plain = fact.label == fact.relation
    return fact.relation if is_plain else f"{fact.relation} ({STATUSES[fact.modality]})"


def time_of(fact: Fact) -> str:
    """Return the date by which a fact is put in time order, or "" if it has none."""
    dates = (*(fact.qualifiers.get(role, "") for role in (START, DATE, END)), fact.tail.value)
    return next(filter(_ISO_DATE.fullmatch, dates), "")


def period_of(fact: Fact) -> str:
    """Return when a fact held, as in "2001 to 2005" or "since 2004-03"."""
    date, start, end = (fact.qualifiers.get(role) for role in TIME_ROLES)
    if start and end:
        return f"{start} to {end}"
    parts = start and f"from {start}", date, end and f"until {end}"
    return ", ".join(filter(None, parts)) or time_of(fact)


def details_of(fact: Fact) -> list[tuple[str, str, bool]]:
    """Return each other qualifier's role, what it says, and whether the sentences disagree."""
    return [
        (role, "; ".join(map(_legible, shown.split("; "))), role in fact.conflicts)
        for role, shown in fact.qualifiers.items()
        if role not in TIME_ROLES
    ]


def _legible(value: str) -> str:
    amount = split_amount(value)
    return f"{amount[0]:,} {amount[1]}" if amount and amount[1] != PERCENT else value
