"""Guessing from a title or a first name whether English would say "she" or "he"."""

import gzip
from functools import cache
from pathlib import Path

FEMALE, UNKNOWN, MALE = -1, 0, 1

#: The gender of each title. A title is no part of a name.
TITLES = {
    **dict.fromkeys(("ms", "mrs", "miss", "madam", "madame", "mme", "dame", "frau"), FEMALE),
    **dict.fromkeys(("mr", "mister", "sir", "monsieur", "herr"), MALE),
    **dict.fromkeys(("dr", "doctor", "prof", "professor", "rev", "mx"), UNKNOWN),
}
_ROLES_BY_GENDER = {
    FEMALE: "actress aunt chairwoman countess daughter duchess empress girl lady mother princess "
    "queen sister spokeswoman widow wife woman niece girlfriend granddaughter grandmother",
    MALE: "boy brother count duke earl emperor father husband king lord man pope prince son "
    "spokesman uncle nephew boyfriend grandson grandfather",
}
_ROLES = {role: gender for gender, roles in _ROLES_BY_GENDER.items() for role in roles.split()}


def gender_of(word: str) -> int:
    """Return the gender of a title, a role or a first name, in lower case without accents."""
    return _genders().get(word, UNKNOWN)


def gender_of_noun(noun: str) -> int:
    """Return the gender of a role. A noun that is a first name too, such as "boss", has none."""
    return _ROLES.get(noun, UNKNOWN)


@cache
def _genders() -> dict[str, int]:
    listed = Path(__file__).with_name("data") / "first_names.txt.gz"
    names = gzip.decompress(listed.read_bytes()).decode().splitlines()
    lines = zip((FEMALE, MALE), names, strict=True)
    return {word: gender for gender, line in lines for word in line.split()} | _ROLES | TITLES
