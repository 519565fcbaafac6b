"""Other names that a text itself gives for something."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from spacy.tokens import Span

from ..doc.sentences import in_one_sentence
from .name import ORGANIZATION, PERSON, is_country
from .spelling import Spelling

MAX_GAP = 12
_QUOTE = r"(?: the)? ?[\"“]?"
_KNOWN_AS = re.compile(
    r"[,(;] ?(?:(?:also|better|best|commonly|or|simply|popularly|more|often|formerly) )*"
    r"(?:known (?:simply |professionally )?as|called|a\.?k\.?a\.?|née|abbreviated(?: as| to)?)"
    + _QUOTE
)
# A text that opens by defining its subject lists its names more freely.
_IN_OPENING = re.compile(
    r"\W*[,(;](?:.*\b(?:known|referred to|abbreviated|styl(?:iz)?ed)(?: \w+)? as"
    r"| ?(?:also|formerly)|(?<!,) ?or|(?<=\()[^()]*:)" + _QUOTE
)


def stated_aliases(
    mentions: Sequence[Span], own: Sequence[Spelling]
) -> Iterator[tuple[Spelling, Spelling]]:
    """Each as the name and its alias, in text order."""
    opening = 0 if mentions and mentions[0].start <= 1 else None
    for index in range(1, len(mentions)):
        before, mention = mentions[index - 1], mentions[index]
        if not 0 < mention.start - before.end <= MAX_GAP:
            continue
        if _names_again(own[index - 1], before, own[index], mention, opening == index - 1):
            yield own[index - 1], own[index]
            opening = index if opening == index - 1 else opening
        elif opening is not None and _goes_on(mentions[opening], mention):
            yield own[0], own[opening := index]


def _names_again(
    name: Spelling, first: Span, other: Spelling, second: Span, is_opening: bool
) -> bool:
    doc = first.doc
    between = doc[first.end : second.start].text
    spelled, letters = ("".join(each.name.words) + each.name.suffix for each in (name, other))
    if between == "(" and other.is_acronym:  # "Pennsylvania Railroad (PRR)"
        remaining = iter(spelled)
        return letters[0] == spelled[0] and all(letter in remaining for letter in letters)
    if first.label != second.label or second[0].like_num:
        return False
    if between.startswith("(") and _is_latin(spelled) and not _is_latin(letters):
        return True
    if between == "(" and doc[second.end : second.end + 1].text == ")":
        # Not "Mira Voss (Lena Hale)" in a cast list, nor "Tarnby (Denmark)".
        is_alike = (
            name.kind == ORGANIZATION and SequenceMatcher(None, spelled, letters).ratio() > 0.5
        )
        return name.kind != PERSON and (is_alike or is_opening) and not is_country(other.name.words)
    if between == "or" and is_opening:
        return SequenceMatcher(None, spelled, letters).ratio() > 0.5
    return bool(_KNOWN_AS.fullmatch(between))


def _goes_on(name: Span, other: Span) -> bool:
    if (
        name.label != other.label
        or other.start - name.end > MAX_GAP
        or not in_one_sentence(name, other)
    ):
        return False
    is_whole = other.doc[other.end : other.end + 1].text not in (":", "'s", "’s")
    return is_whole and bool(_IN_OPENING.fullmatch(name.doc[name.end : other.start].text))


def _is_latin(word: str) -> bool:
    return word[0] < "\u0370"
