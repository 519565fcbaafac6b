"""Finding the variants of a name that are not shortenings: its case, plural and adjective."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..doc.candidates import PLAIN_CHUNK
from ..names.normalizing import name_key
from .countries import country_of
from .name import Name, is_country
from .resolver import PERSON
from .spelling import Spelling

_PLURAL = re.compile(r"(?<=[^\W\d]{2})(?:(?:(?<=ss)|(?<=x)|(?<=[cs]h))es?|(?<![su])s)$")
# The ending of each kind of adjective, and that of its noun: "necrotic" is of "necrosis".
_NOUN_ENDINGS = {
    "ive": re.compile(r"ions?$"),
    "tic": re.compile(r"sis$"),
    "ic": re.compile(r"(?:icity|ias?|y)$"),
}


def variants(spellings: Iterable[Spelling]) -> Iterator[tuple[Spelling, Spelling]]:
    """Yield each name with a variant of it that has the same mention type.

    So "German" is Germany only where the user's labels give the two one type.
    """
    by_type: dict[str, list[Spelling]] = defaultdict(list)
    for spelling in spellings:
        if spelling.category != PERSON and spelling.mentions[0].label_ not in ("", PLAIN_CHUNK):
            by_type[spelling.mentions[0].label_].append(spelling)
    for own in by_type.values():
        if len(own) > 1:
            yield from _of_terms(own)
            yield from _of_countries(own)


def is_term(name: str) -> bool:
    """Return whether a name ends in lower case, and so may have a plural."""
    return name.rpartition(" ")[2].islower()


def _of_terms(spellings: list[Spelling]) -> Iterator[tuple[Spelling, Spelling]]:
    """Yield each term that ends in lower case with its variants: "Seizures" for "seizure".

    A proper name has no such variants, since Williams is not William.
    """
    terms = [each for each in spellings if is_term(each.name.stem)]
    by_key: dict[str, Spelling] = {}
    for term in sorted(terms, key=lambda each: (not each.name.stem.islower(), -len(each.mentions))):
        by_key.setdefault(singular_key(term.name), term)
    by_key |= {key: term for term in by_key.values() for key in _adjective_keys(term.name)}
    for spelling in spellings if terms else ():
        term = by_key.get(singular_key(spelling.name), spelling)
        if term is not spelling and _n_proper_uses(spelling) <= len(term.mentions):
            yield term, spelling


def _n_proper_uses(spelling: Spelling) -> int:
    """Count the mentions with a capital inside a sentence. They tell Android from an android."""
    firsts = (each[0] for each in spelling.mentions if each.start)
    return sum(word.is_title and word.nbor(-1).is_lower for word in firsts)


def _adjective_keys(name: Name) -> Iterator[str]:
    """Yield the key that a term's adjective would have, if its ending suggests one."""
    for ending, noun_ending in _NOUN_ENDINGS.items():
        if match := noun_ending.search(name.stem):
            yield name_key(name.stem[: match.start()] + ending)


@lru_cache(10_000)
def singular_key(name: Name) -> str:
    """Return a key that a singular and its regular plural share."""
    key = _PLURAL.sub("", name_key(f"{name.stem} {name.suffix}"))
    return f"{key[:-2]}y" if key.endswith("ie") else key  # both "allergies" and "calories"


def _of_countries(spellings: list[Spelling]) -> Iterator[tuple[Spelling, Spelling]]:
    """Yield each country that the text names with its other names. Without one, these stay."""
    by_country: dict[str, list[Spelling]] = defaultdict(list)
    for spelling in spellings:
        if not spelling.name.suffix and (country := country_of(" ".join(spelling.name.words))):
            by_country[country].append(spelling)
    for country, own in by_country.items():
        if names := [each for each in own if is_country(each.name.words)]:
            best = max(names, key=lambda each: " ".join(each.name.words) == country)
            yield from ((best, each) for each in own if each is not best)
