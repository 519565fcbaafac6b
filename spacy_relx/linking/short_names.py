"""Which names of one document are shorter spellings of another.

A name is linked only if one fuller name fits it. Where two do, it stays as it is.
"""

from collections import defaultdict
from collections.abc import Sequence

from spacy.tokens import Span

from ..doc.sentences import in_one_sentence
from .aliases import stated_aliases
from .name import ORGANIZATION, PERSON, Name, is_country
from .spelling import Spelling, spellings_of

# A word that so many names share, as in a directory, points to none of them.
MAX_NAMESAKES = 100
# What is called "Quillon Cloud" is usually a part of Quillon.
_DIVISIONS = frozenset(
    (
        *("africa", "americas", "asia", "europe", "pacific", "uk", "us", "usa"),
        *("cloud", "foundation", "mobile", "music", "news", "pictures", "research", "studios"),
        *("television", "ventures"),
    )
)


def link_names(mentions: Sequence[Span], kinds: Sequence[str]) -> list[Spelling]:
    """For each of the mentions, which are in text order, the full spelling of its name."""
    own = spellings_of(mentions, kinds)
    spellings = list(dict.fromkeys(own))
    fullest = _fullest(spellings)
    named: dict[Spelling, Spelling] = {}
    for name, alias in stated_aliases(mentions, own):
        named.setdefault(fullest[alias], named.get(fullest[name], fullest[name]))
    # The fullest may be a slip of the recognizer, so a person goes by their usual full name.
    usual: dict[Spelling, Spelling] = {}
    for spelling in sorted(spellings, key=lambda each: -len(each.mentions)):
        if len(spelling.name.words) > 1 and spelling.kind == PERSON:
            usual.setdefault(fullest[spelling], spelling)
    roots = (named.get(fullest[spelling], fullest[spelling]) for spelling in own)
    return [usual.get(root, root) for root in roots]


def _fullest(spellings: Sequence[Spelling]) -> dict[Spelling, Spelling]:
    fullest: dict[Spelling, Spelling] = {}
    index: dict[str, list[Spelling]] = defaultdict(list)
    for short in sorted(spellings, key=lambda each: each.fullness, reverse=True):
        sharing = index[short.name.words[-1]]
        fitting = {fullest[full] for full in sharing[:MAX_NAMESAKES] if _shortens(short, full)}
        is_clear = len(fitting) == 1 and len(sharing) <= MAX_NAMESAKES
        fullest[short] = fitting.pop() if is_clear else short
        for key in {*short.name.words, *short.initials}:
            index[key].append(short)
    return fullest


def _shortens(short: Spelling, full: Spelling) -> bool:
    if short.fullness == full.fullness:
        return False
    if short.kind != full.kind or short.name.suffix not in ("", full.name.suffix):
        return False
    if short.is_acronym and short.name.words[0] in full.initials:
        return len(short.name.words[0]) > 2 or _fits_two_letters(short, full)
    if short.kind == PERSON:
        return short.gender * full.gender >= 0 and _is_same_person(short.name, full.name)
    is_equal = short.name.words == full.name.words
    return is_equal or (short.kind == ORGANIZATION and _is_same_firm(short, full))


def _fits_two_letters(short: Spelling, full: Spelling) -> bool:
    """Many names share two initials: GM need not be General Mills, nor LA Los Alamos."""
    have_articles = _has_article(short.mentions[0]) and _has_article(full.mentions[0])
    return is_country(full.name.words) or (short.kind == ORGANIZATION and have_articles)


def _is_same_person(short: Name, full: Name) -> bool:
    if len(short.words) == 1:
        is_surname = short.title not in ("", "sir", "dame")
        return short.words[0] in full.words[is_surname and len(full.words) > 1 :]
    if short.suffix != full.suffix:  # the son has his father's name
        return False
    few, many = short.words, full.words
    if 2 < len(few) < len(many) and few not in (many[: len(few)], many[-len(few) :]):
        return False  # George W. is not George H. W.
    remaining = iter(many)
    return all(any(part in (word, word[0]) for word in remaining) for part in few)


def _is_same_firm(short: Spelling, full: Spelling) -> bool:
    """A text names a firm in full, and shortens it later. "Sony owns Sony Music" has two."""
    few, many = short.name.words, full.name.words
    is_start = few == many[: len(few)]
    rest = many[len(few) :] if is_start else many[:-1]
    if "and" in rest or not "".join(rest).isalpha() or is_country(rest):
        return False  # "Sony and Philips", "Lion Air Flight 610", "Facebook Ireland"
    first, mention = full.mentions[0], short.mentions[0]
    if mention.start < first.start or in_one_sentence(first, mention):
        return False
    if all(map(_has_article, short.mentions)):  # "the Spurs", "the Commission"
        return is_start or few == many[-1:]
    return is_start and len(rest) == 1 and rest[0] not in _DIVISIONS


def _has_article(mention: Span) -> bool:
    return "the" in (mention[0].lower_, mention.doc[max(mention.start - 1, 0)].lower_)
