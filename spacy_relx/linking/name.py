"""The parts of a name: its title, its own words, and its legal form or generation."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from ..doc.hyphens import Hyphens
from ..features.lexicons import built_in_lists
from ..names.gender import TITLES
from ..names.normalizing import APOSTROPHES, CUT_WORD, canonical, visible, with_initials_joined
from ..util.words import folded
from .resolver import ORGANIZATION, PERSON

_GENERATIONS = {"jr": "jr", "junior": "jr", "sr": "sr", "senior": "sr", "ii": "ii", "iii": "iii"}
_LEGAL_FORMS = {
    **{"incorporated": "inc", "corporation": "corp"},
    **{form: form for form in ("inc", "corp", "ltd", "llc", "llp", "plc", "pty", "gmbh", "sarl")},
}
# These are also words or symbols, as in "Quillon Spa" and "blood type AB". So they count only in
# a firm's name, and in this letter case.
_FIRMS_FORMS = {
    **dict.fromkeys(("Limited", "LIMITED"), "ltd"),
    **dict.fromkeys(("Co", "CO", "co", "Company", "COMPANY"), "co"),
    **{form: form.lower() for form in ("AG", "KG", "KGaA", "SA", "NV", "BV", "AB", "SE", "SpA")},
    **{form: form.lower() for form in ("KGAA", "Oy", "OY", "Oyj", "OYJ")},
}
_POSSESSIVE = re.compile(rf"\s?[{APOSTROPHES}]s$")
# So many characters on each side of a name are searched for the spelling of a word that is cut.
_CONTEXT = 5_000


class Name(NamedTuple):
    """Holds the parts of a name.

    stem: the canonical name, without a leading "the", the title and the suffix.
    words: the words of the stem, without case and accents.
    suffix: a person's generation, or else the legal form.
    """

    stem: str
    words: tuple[str, ...]
    title: str = ""
    suffix: str = ""
    has_article: bool = False


def is_country(words: Iterable[str]) -> bool:
    """Return whether these words, in lower case, are the name of a country."""
    return " ".join(words) in _countries()


@cache
def _countries() -> set[str]:
    return {name.lower() for name in built_in_lists()["countries"]}


@lru_cache(10_000)
def read_name(text: str, category: str) -> Name:
    """Split a name into its parts."""
    stem = canonical(_POSSESSIVE.sub("", text) if text.endswith("s") else text) or text
    # "U.S." is one word, but a person's initials stand for several.
    stem = stem if category == PERSON else with_initials_joined(stem)
    words, title, suffix = stem.split() or [stem], "", list[str]()
    start, end = 0, len(stem)
    if has_article := len(words) > 1 and words[0].lower() == "the":
        start += len(words.pop(0)) + 1
    while len(words) > 1 and category == PERSON and words[0].lower() in TITLES:
        title = words.pop(0).lower()
        start += len(title) + 1
    while len(words) > 1 and (form := _suffix(words, category)):
        suffix.insert(0, form)
        end -= len(words.pop()) + 1
    if suffix and len(words) > 1 and words[-1].lower() == "and":
        end -= len(words.pop()) + 1
    # A stray accent or an invisible character would leave an empty word.
    plain = tuple(folded(word) or word or " " for word in words)
    return Name(stem[start:end], plain, title, " ".join(suffix), has_article)


def lacks_only_legal_form(short: Name, full: Name) -> bool:
    """Return whether two names differ only as "Brantex" and "Brantex AG" do."""
    return bool(full.suffix) and not short.suffix and short.words == full.words


def whole_name(text: str, start: int = 0, end: int | None = None) -> str:
    """Return the name at `text[start:end]` as it is to be shown.

    A word that a line's end has cut is joined, with or without its hyphen. The text around the
    name may show which is right.
    """
    name = text[start:end]
    if "\n" in name and len(parts := CUT_WORD.split(name)) > 1:
        around = text[max(start - _CONTEXT, 0) : start + _CONTEXT]
        hyphens = Hyphens([line.strip() for line in around.splitlines()])
        name = parts[0]
        for part in parts[1:]:
            name = hyphens.leading_into(f"{name[:-1]}-", part) + part
    return visible(name)


def _suffix(words: list[str], category: str) -> str | None:
    """Return the suffix that the last word is, if it is one."""
    last = words[-1].lower()
    if category == PERSON:
        return _GENERATIONS.get(last)
    # After a single word, "Company" may well be the name's own: Fast Company is not Fast.
    is_firm = category == ORGANIZATION and not (last == "company" and len(words) == 2)
    return _LEGAL_FORMS.get(last) or (_FIRMS_FORMS.get(words[-1]) if is_firm else None)
