"""Finding the aliases that a text states, as with "also known as" or in brackets."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from spacy.tokens import Span

from ..doc.sentences import in_one_sentence
from ..names.matching import abbreviates
from .name import is_country
from .resolver import ORGANIZATION, OTHER
from .spelling import Spelling

MAX_GAP = 12
QUOTE = r"(?: the)? ?[\"“]?"
_KNOWN_AS = re.compile(
    r"[,(;] ?(?:(?:also|better|best|commonly|or|simply|popularly|more|often|formerly) )*"
    r"(?:known (?:simply |professionally )?as|called|a\.?k\.?a\.?|née|abbreviated(?: as| to)?)"
    + QUOTE
)
# A text that opens by defining its subject lists its names more freely.
_IN_OPENING = re.compile(
    r"\W*[,(;](?:.*\b(?:known|referred to|abbreviated|styl(?:iz)?ed)(?: \w+)? as"
    r"| ?(?:also|formerly)|(?<!,) ?or|(?<=\()[^()]*:)" + QUOTE
)


def stated_aliases(
    mentions: Sequence[Span], own: Sequence[Spelling]
) -> Iterator[tuple[Spelling, Spelling]]:
    """Yield each name with an alias that the text states for it, in text order.

    own: each mention's spelling.
    """
    opening = 0 if mentions and mentions[0].start <= 1 else None
    for index in range(1, len(mentions)):
        before, mention = mentions[index - 1], mentions[index]
        if not 0 < mention.start - before.end <= MAX_GAP:
            continue
        if _is_alias(own[index - 1], before, own[index], mention, opening == index - 1):
            is_spelled_out = own[index - 1].is_acronym and len(own[index].name.words) > 1
            yield (own[index], own[index - 1]) if is_spelled_out else (own[index - 1], own[index])
            opening = index if opening == index - 1 else opening
        elif opening is not None and _is_further_alias(mentions[opening], mention):
            yield own[0], own[opening := index]


def _is_alias(name: Spelling, first: Span, other: Spelling, second: Span, is_opening: bool) -> bool:
    """Return whether the second of two neighbouring mentions is another name for the first.

    is_opening: whether the first is the subject that the text opens with.
    """
    doc = first.doc
    if doc[first.end].text[0] not in "(,;o":
        return False
    between = doc[first.end : second.start].text
    if between[0] not in "(o":
        return first.label == second.label and _is_known_as(between, second)
    spelled, letters = ("".join(each.name.words) + each.name.suffix for each in (name, other))
    if doc[second.end : second.end + 1].text == ":":  # "Norvik Systems (NYSE: NVK)"
        return False
    if between == "(" and other.is_acronym:  # "Pennsylvania Railroad (PRR)"
        return abbreviates(letters, first.text)
    if first.label != second.label or second[0].like_num:
        return False
    if between == "(" and name.is_acronym and abbreviates(spelled, second.text):
        return True  # "NRG (Northern Rail Group)"
    if between.startswith("(") and _is_latin(spelled) and not _is_latin(letters):
        return True
    if between == "(" and doc[second.end : second.end + 1].text == ")":
        # Not "Mira Voss (Lena Hale)" in a cast list, nor "Tarnby (Denmark)".
        is_alike = (
            name.category == ORGANIZATION and SequenceMatcher(None, spelled, letters).ratio() > 0.5
        )
        # After a firm's name, brackets more often hold its owner, its exchange or a news agency.
        is_defined = is_opening and name.category == OTHER
        return (is_alike or is_defined) and not is_country(other.name.words)
    if between == "or" and is_opening:
        return SequenceMatcher(None, spelled, letters).ratio() > 0.5
    return _is_known_as(between, second)


def _is_known_as(between: str, alias: Span) -> bool:
    return bool(_KNOWN_AS.fullmatch(between)) and not alias[0].like_num


def _is_further_alias(name: Span, other: Span) -> bool:
    """Return whether a mention continues the list of names with which a text opens."""
    if (
        name.label != other.label
        or other.start - name.end > MAX_GAP
        or not in_one_sentence(name, other)
    ):
        return False
    is_whole = other.doc[other.end : other.end + 1].text not in (":", "'s", "’s")
    between = name.doc[name.end : other.start].text
    # "(French: Banque de Tarnby)" gives a name, and "(Nasdaq: NVK)" a ticker.
    is_ticker = between.endswith(":") and len(other.text.split()) == 1 and other.text.isupper()
    return is_whole and not is_ticker and bool(_IN_OPENING.fullmatch(between))


def _is_latin(word: str) -> bool:
    return word[0] < "\u0370"
