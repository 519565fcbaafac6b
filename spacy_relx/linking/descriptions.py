"""Deciding whether a name identifies someone beyond its own document."""

import re
from collections.abc import Iterable

from ..doc.candidates import PLAIN_CHUNK
from ..doc.wordnet import sense
from ..names.gender import gender_of
from ..names.normalizing import SOFT_GAP
from .name import Name
from .resolver import ORGANIZATION, OTHER, PERSON


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: What a text calls an organization that it has named before, often with a capital.
ORGANIZATION_NOUNS = _words(
    "administration agency airline army assembly association authority bank board bureau business "
    "buyer cabinet carrier center centre chain church club college commission committee company "
    "corporation council court department division federation firm foundation fund government "
    "group hospital institute insurer issuer league lender manufacturer ministry museum navy "
    "office organisation organization parent parliament party police producer purchaser registrant "
    "retailer school seller senate society startup state subsidiary team trust union unit "
    "university"
)
_DETERMINERS = re.compile(
    r"(?i:the|an?|this|that|these|those|his|her|its|their|our|my|your|another|both|some) "
    r"|.+\w\ts "  # a possessive: "Keller's wife"
)
# Each of these stands before a surname without being a first name.
_BEFORE_SURNAMES = _words(
    "al bin da de del della den der di dos du el ibn la le mac mc st ten ter van von adm admiral "
    "agent ambassador aunt baron bishop brother capt captain ceo chairman chairwoman chancellor "
    "chief coach col colonel commissioner congressman congresswoman councillor detective director "
    "father gen general gov governor inspector judge justice lady lieutenant lord lt major mayor "
    "minister nurse officer pastor premier president prime rabbi rep representative reverend "
    "secretary sen senator sergeant sgt sheikh sheriff sister uncle vice"
)
_AGE = re.compile(r"\W+\d{1,3}\W*$")  # as in "Hale (52)"
_PEOPLE_TYPES = ("peop", "people", "persons", "pers", "human", "individual")
_ACTORS = ("noun.person", "noun.group", "noun.location")
# Chinese, Japanese and Korean write a full name as one word, mostly of at least three characters.
_UNSPACED_FULL_NAME = re.compile(r"[\u2e80-\ud7ff]{3}")


def identifies(name: Name, category: str, mention_type: str) -> bool:
    """Return whether a name is likely to mean the same in another document.

    "Hale", "President Hale" and "the company" do not.
    """
    if category == PERSON and not _is_full_name(name):
        return False
    if category == ORGANIZATION and len(name.words) == 1 and name.words[0] in ORGANIZATION_NOUNS:
        return name.stem.isupper() and not name.has_article
    head = name.stem.partition(" of ")[0].rpartition(" ")[2].rpartition(SOFT_GAP)[2]
    if not (head.islower() and head.isalpha()):
        return True
    if name.has_article or _DETERMINERS.match(name.stem):
        return False
    if category == OTHER and mention_type not in ("", PLAIN_CHUNK):
        return True
    # The lower case of "Ban Ki-moon" is no common noun.
    if name.stem.endswith(SOFT_GAP + head) and not name.stem.islower():
        return True
    fields = sense(head, "n") or sense(head.removesuffix("s"), "n")
    return not fields or (category == OTHER and fields[0] not in _ACTORS)


def is_type_of_people(mention_type: str, names: Iterable[str]) -> bool:
    """Guess whether a user's own type is for people: most of its names begin with a first name."""
    if mention_type.casefold() in _PEOPLE_TYPES:
        return True
    firsts = [words[0] for name in names if len(words := name.lower().split()) > 1]
    return 2 * sum(bool(gender_of(word.rstrip("."))) for word in firsts) > len(firsts) > 2


def begins_as_a_name(name: Name) -> bool:
    """Return whether a person's name of several words begins with no title or description."""
    words = name.stem.split()
    return not _is_no_first_name(words[0], words[-1])


def _is_full_name(name: Name) -> bool:
    """Return whether a person's name has more than a surname.

    A word with a digit is a code, and a numeral marks a monarch. Both count as full names.
    """
    spelled = _AGE.sub("", name.stem).split(" ")
    while len(spelled) > 1 and _is_no_first_name(spelled[0], spelled[-1]):
        del spelled[0]
    words = [word.lower() for word in spelled]
    if len(words) > 1:
        # "Tom K." is no full name.
        return len(words) > 2 or len(words[1]) > 1 or words[1] in "ivx"
    is_code = any(map(str.isdigit, words[0]))
    has_initials = len(name.words) > 2 and len(name.words[0]) == len(name.words[1]) == 1
    return (
        is_code
        or has_initials
        or name.suffix in ("ii", "iii")
        or bool(_UNSPACED_FULL_NAME.match(words[0]))
    )


def _is_no_first_name(word: str, surname: str) -> bool:
    """Return whether a word before a surname is a title, a particle or a description."""
    lower = word.lower()
    if lower in _BEFORE_SURNAMES or (word.islower() and not surname.islower()):
        return True
    senses = sense(lower, "n")
    is_post = senses[:1] == ("noun.person",) and not {"leader.n.01", "worker.n.01"}.isdisjoint(
        senses
    )
    return is_post and not gender_of(lower)
