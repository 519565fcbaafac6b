"""The parts of a name that tell whether two spellings can be one."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from ..features.lexicons import built_in_lists
from ..words import folded
from .gender import TITLES

PERSON, ORGANIZATION, OTHER = "person", "organization", "other"

_LEGAL_FORMS = {
    **{"incorporated": "inc", "corporation": "corp", "limited": "ltd"},
    **{form: form for form in ("inc", "corp", "ltd", "llc", "llp", "plc", "pty", "gmbh", "sarl")},
}
# Outside a firm's name, these are something else: "blood type AB".
_SHORT_FORMS = ("co", "ag", "kg", "kgaa", "sa", "nv", "bv", "ab", "oy", "oyj", "se", "spa")
_SUFFIXES = {
    PERSON: {"jr": "jr", "junior": "jr", "sr": "sr", "senior": "sr", "ii": "ii", "iii": "iii"},
    ORGANIZATION: {**_LEGAL_FORMS, "company": "co", **{form: form for form in _SHORT_FORMS}},
    OTHER: _LEGAL_FORMS,
}
_DOTTED = re.compile(r"\b(?:[^\W\d_]\. ?){2,}(?:[^\W\d_]\b)?")
_POSSESSIVE = re.compile(r"\s?['’]s$")
# Signs count, as in "C++" and "$5", and so does what stands before a digit, as in "1.5" and "-5".
_WORD = re.compile(r"(?:[^\s.,!'’\"“”()_‐-―-]|(?<!\w)-(?=\d)|(?<=\d)[.,-](?=\d))+")


class Name(NamedTuple):
    """words: without case, accents, punctuation, a leading "the", the title and the suffix.

    suffix: a person's generation, or else the legal form.
    """

    words: tuple[str, ...]
    title: str = ""
    suffix: str = ""


def kinds_of(person_types: Iterable[str], organization_types: Iterable[str]) -> dict[str, str]:
    """By the type in lower case."""
    people = {name.casefold(): PERSON for name in person_types}
    return {name.casefold(): ORGANIZATION for name in organization_types} | people


def is_country(words: Iterable[str]) -> bool:
    return " ".join(words) in _countries()


@cache
def _countries() -> set[str]:
    return {name.lower() for name in built_in_lists()["countries"]}


@lru_cache(10_000)
def read_name(text: str, kind: str) -> Name:
    plain = folded(text)
    if kind != PERSON:  # "U.S." is one word, but a person's initials stand for several
        plain = _DOTTED.sub(lambda letters: re.sub("[. ]", "", letters[0]) + " ", plain)
    words = _WORD.findall(_POSSESSIVE.sub("", plain).replace("&", " and ")) or [text]
    title, suffix = "", list[str]()
    if len(words) > 1 and words[0] == "the":
        del words[0]
    while len(words) > 1 and kind == PERSON and words[0] in TITLES:
        title = words.pop(0)
    while len(words) > 1 and words[-1] in _SUFFIXES[kind]:
        suffix.insert(0, _SUFFIXES[kind][words.pop()])
    if suffix and len(words) > 1 and words[-1] == "and":
        words.pop()
    return Name(tuple(words), title, " ".join(suffix))
