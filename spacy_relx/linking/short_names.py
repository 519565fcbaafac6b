"""Linking the short names in one document to their full names.

A name is linked only if one fuller name fits it. Where two do, it stays as it is.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from operator import attrgetter

from spacy.tokens import Span

from ..doc.sentences import in_one_sentence
from ..names.matching import are_one_name, form_of
from . import related_firms
from .aliases import stated_aliases
from .descriptions import begins_as_a_name
from .name import Name, is_country, lacks_only_legal_form
from .other_names import other_names
from .resolver import ORGANIZATION, PERSON
from .spelling import Spelling, has_article, is_introduced_as_kin, spellings_of
from .subject import Subject
from .variants import variants

# A word that so many names share, as in a directory, points to none of them.
MAX_NAMESAKES = 100
# A text says who a name is within so many mentions of it, and so many tokens of those.
MAX_INTRODUCTIONS, _CONTEXT = 3, 18
# What is called "Quillon Cloud" is usually a part of Quillon.
_DIVISIONS = frozenset(
    (
        *("africa", "americas", "asia", "europe", "pacific", "uk", "us", "usa"),
        *("cloud", "foundation", "mobile", "music", "news", "pictures", "research", "studios"),
        *("television", "ventures"),
    )
)


def link_names(
    mentions: Sequence[Span],
    categories: Sequence[str],
    subject: Subject | None,
    with_variants: bool,
) -> list[Spelling]:
    """Return the full spelling of each mention's name. The mentions are in text order."""
    own = spellings_of(mentions, categories)
    spellings = list(dict.fromkeys(own))
    firms = [
        (m, name) for m, name in zip(mentions, own, strict=True) if name.category == ORGANIZATION
    ]
    main = own[mentions.index(subject.mention)] if subject else None
    fullest = _fullest(spellings, _relatives(firms), main)
    named: dict[Spelling, Spelling] = {}
    for name, alias in stated_aliases(mentions, own):
        named.setdefault(fullest[alias], named.get(fullest[name], fullest[name]))
    roots = {each: named.get(fullest[each], fullest[each]) for each in spellings}
    if with_variants:
        further = [*other_names(mentions, own, subject), *variants(spellings)]
        roots = _joined(roots, further)
    people: dict[Spelling, list[Spelling]] = defaultdict(list)
    for spelling in spellings:
        if len(spelling.name.words) > 1 and spelling.category == PERSON:
            people[roots[spelling] if with_variants else fullest[spelling]].append(spelling)
    choose = _fullest_of_person if with_variants else _commonest
    shown = {root: choose(full_names) for root, full_names in people.items()}
    return [shown.get(roots[spelling], roots[spelling]) for spelling in own]


def _joined(
    roots: Mapping[Spelling, Spelling], pairs: Iterable[tuple[Spelling, Spelling]]
) -> dict[Spelling, Spelling]:
    """Join the entities of each two spellings. The first gives the name.

    roots: for each spelling, the one that names its entity.
    """
    replaced: dict[Spelling, Spelling] = {}

    def root_of(spelling: Spelling) -> Spelling:
        root = roots[spelling]
        while root in replaced:
            root = replaced[root]
        return root

    for pair in pairs:
        name, other = map(root_of, pair)
        if name is not other:
            replaced[other] = name
    return {spelling: root_of(spelling) for spelling in roots}


def _commonest(full_names: Sequence[Spelling]) -> Spelling:
    return max(full_names, key=lambda each: len(each.mentions))


def _fullest_of_person(full_names: Sequence[Spelling]) -> Spelling:
    """Return the fullest form of the name under which a person is introduced.

    A recognizer's slip, such as "Senator Mira Voss" or "Mira Voss Voss", is no fuller name.
    """
    proper = [each for each in full_names if begins_as_a_name(each.name)] or full_names
    first = proper[0].name.words
    alike = (
        each
        for each in proper
        if (words := each.name.words)[0][0] == first[0][0]
        and words.index(words[-1]) == len(words) - 1
        and words[-1] == first[-1]
    )
    return max(alike, key=attrgetter("fullness"), default=proper[0])


def _relatives(firms: Sequence[tuple[Span, Spelling]]) -> set[Spelling]:
    """Find the names that lack only a legal form, in "Brantex AG grew. Its parent, Brantex"."""
    return {
        short
        for (_, full), (mention, short) in pairwise(firms)
        if lacks_only_legal_form(short.name, full.name)
        and related_firms.is_called_a_relative(*_around(mention))
    }


def _fullest(
    spellings: Sequence[Spelling], apart: set[Spelling], subject: Spelling | None
) -> dict[Spelling, Spelling]:
    """Map each spelling to the one fullest spelling that it shortens, or else to itself.

    apart: the spellings that must not be linked.
    subject: the text's subject, who gets a short name that a relative shares.
    """
    fullest: dict[Spelling, Spelling] = {}
    index: dict[str, list[Spelling]] = defaultdict(list)
    for short in sorted(spellings, key=attrgetter("fullness"), reverse=True):
        words = short.name.words
        sharing = index[words[-1]]
        fitting = {fullest[full] for full in sharing[:MAX_NAMESAKES] if _shortens(short, full)}
        if subject in fullest and short.category == PERSON and fullest[subject] in fitting:
            fitting = {fullest[subject]}
        elif short is subject and short.category == PERSON:
            # "Heeney is a town" is not about the Paul Heeney whom it is named after.
            unrelated = {full for full in fitting if not is_introduced_as_kin(full.mentions[0])}
            fitting = unrelated if len(words) > 1 else set()
        is_clear = len(fitting) == 1 and len(sharing) <= MAX_NAMESAKES and short not in apart
        fullest[short] = fitting.pop() if is_clear else short
        for key in {*words, *short.initials} if len(words) > 1 else words:
            index[key].append(short)
    return fullest


def _shortens(short: Spelling, full: Spelling) -> bool:
    """Return whether one spelling can be short for another."""
    if short.fullness == full.fullness:
        return False
    if short.category != full.category or short.name.suffix not in ("", full.name.suffix):
        return False
    if short.is_acronym and short.name.words[0] in full.initials:
        return len(short.name.words[0]) > 2 or _fits_two_letters(short, full)
    if not _accents_fit(short.name, full.name):
        return False
    if short.category == PERSON:
        return short.gender * full.gender >= 0 and _is_same_person(short.name, full.name)
    if short.name.words == full.name.words:
        return are_one_name(form_of(short.name.stem), form_of(full.name.stem))
    is_firm = short.category == ORGANIZATION
    return is_firm and _is_same_firm(short, full) and not _is_set_apart(short, full)


def _accents_fit(short: Name, full: Name) -> bool:
    """Return whether two names' accents agree, or one of the names has none.

    Hùng is not short for Nguyễn Văn Hưng, but Hung may be.
    """
    if short.stem.isascii() or full.stem.isascii():
        return True
    words = full.stem.casefold().split()
    return all(len(word) == 1 or word in words for word in short.stem.casefold().split())


def _fits_two_letters(short: Spelling, full: Spelling) -> bool:
    """Return whether there is enough evidence to link an acronym of two letters.

    Many names share two initials: GM need not be General Mills, nor LA Los Alamos.
    """
    have_articles = has_article(short.mentions[0]) and has_article(full.mentions[0])
    return is_country(full.name.words) or (short.category == ORGANIZATION and have_articles)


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
    """Return whether a short name is a later mention of a firm that was named in full.

    The order matters: "Sony owns Sony Music" has two firms.
    """
    few, many = short.name.words, full.name.words
    is_start = few == many[: len(few)]
    rest = many[len(few) :] if is_start else many[:-1]
    if "and" in rest or not "".join(rest).isalpha() or is_country(rest):
        return False  # "Sony and Philips", "Lion Air Flight 610", "Facebook Ireland"
    if short.mentions[0].start < full.mentions[0].start:
        return False
    if all(map(has_article, short.mentions)):  # "the Spurs", "the Commission"
        return is_start or few == many[-1:]
    return is_start and len(rest) == 1 and rest[0] not in _DIVISIONS


def _is_set_apart(short: Spelling, full: Spelling) -> bool:
    """Return whether the text speaks of two firms, such as a parent and its subsidiary."""
    both = sorted(
        ((mention, each is short) for each in (short, full) for mention in each.mentions),
        key=lambda pair: pair[0].start,
    )
    if any(a != b and in_one_sentence(one, other) for (one, a), (other, b) in pairwise(both)):
        return True
    contexts = [_around(mention) for mention in short.mentions[:MAX_INTRODUCTIONS]]
    return (
        related_firms.follows_a_firm(contexts[0][0])
        or any(related_firms.is_called_a_relative(*context) for context in contexts)
        or related_firms.is_called_a_part(*_around(full.mentions[0]))
    )


def _around(mention: Span) -> tuple[str, str]:
    """Return the text before a mention, and the text after it."""
    doc, start, end = mention.doc, mention.start, mention.end
    before, after = doc[max(start - _CONTEXT, 0) : start], doc[end : end + _CONTEXT]
    return before.text_with_ws, mention[-1].whitespace_ + after.text
