"""Phrases that show that a short name and a longer one are different firms.

In "Brantex Motors is based in Oslo. Its parent, Brantex, grew", there are two firms. These tests
read the text around a name, so they work without a parse, and on records.
"""

import re

from .descriptions import ORGANIZATION_NOUNS

#: So many characters on each side of a name are enough.
CONTEXT = 100

_PART = r"subsidiary|unit|division|arm|branch|offshoot|spin\W*off|affiliate"
_RELATIVE = (
    rf"{_PART}|part of|member of|parent|owner|holding company|conglomerate|shareholder|backer"
    r"|sister|sibling|namesake|predecessor|successor|rival|competitor|partner|investor|separate"
)
_OWNING = (
    r"own(?:s|ed)|control(?:s|led)|belong(?:s|ed)?|acquired|bought|sold|founded|formed|created"
    r"|set up|spun|split|separated?|merged|took over|taken over|holds|runs?|operate[sd]|unrelated"
)
_FIRM = rf"it|(?:the|this)(?: [\w-]+)?? (?:\w*maker|{'|'.join(sorted(ORGANIZATION_NOUNS))})"
_FEW_WORDS = r"(?:\W+(?!said|says|that|and\b)\w+){0,4}?\W+"

_RELATED_BEFORE = re.compile(
    rf"\b(?:{_RELATIVE}|confused with|unlike|wider){_FEW_WORDS}$"
    rf"|\b(?:{_FIRM})\b.*\b(?:{_OWNING}){_FEW_WORDS}$",
    re.IGNORECASE,
)
_RELATED_AFTER = re.compile(
    rf"(?:\s*(?=[,(—–-])|\s+(?:is|was|remains)\b){_FEW_WORDS}(?:{_RELATIVE})\b"
    rf"|{_FEW_WORDS}(?:{_OWNING}){_FEW_WORDS}(?:{_FIRM}|of its shares)\b| itself\b",
    re.IGNORECASE,
)
_FIRM_BEFORE = re.compile(rf"^\W*(?:{_FIRM}|its|their|they)\b", re.IGNORECASE)
_PART_BEFORE = re.compile(rf"\b(?:{_PART})\W+$")
_PART_AFTER = re.compile(rf"(?:\s*,|\s+(?:is|was))\s*\w+{_FEW_WORDS}(?:{_PART})\b(?! of [A-Z])")
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])[.!?][\"”’']*\s")


def is_called_a_relative(before: str, after: str) -> bool:
    """Return whether the text around a name calls it a firm's parent, unit, rival or the like."""
    before, after = _within_sentence(before, after)
    return bool(_RELATED_BEFORE.search(before) or _RELATED_AFTER.match(after))


def follows_a_firm(before: str) -> bool:
    """Return whether a name's sentence opens with "It" or "The company".

    A writer does not go on to name the same firm in that sentence, so the name is another's.
    """
    return bool(_FIRM_BEFORE.match(_within_sentence(before, "")[0]))


def is_called_a_part(before: str, after: str) -> bool:
    """Return whether the text calls a name a subsidiary, and does not name its owner."""
    before, after = _within_sentence(before, after)
    return bool(_PART_BEFORE.search(before) or _PART_AFTER.match(after))


def _within_sentence(before: str, after: str) -> tuple[str, str]:
    before, after = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
    return " ".join(f"{before}.".split())[:-1], " ".join(f".{after}".split())[1:]
