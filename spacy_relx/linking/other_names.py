"""Finding a term's abbreviation, and the other names of a text's subject."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from spacy.tokens import Span

from ..names.matching import MAX_ACRONYM
from ..names.normalizing import skeleton
from .aliases import MAX_GAP, QUOTE
from .countries import country_of
from .resolver import ORGANIZATION, PERSON
from .spelling import Spelling
from .subject import Subject

Named = tuple[Span, Spelling]

_BRACKETED = re.compile(r"\( ?(.+?) ?(?:[,;] |\)(?![\w\]]))")
_NAME_NOUN = re.compile(
    r"\b(?:(?:his|her|whose|(?:by|under) the) "
    r"(?:(?:birth|real|full|maiden|stage|pen|ring) name|nickname|pseudonym)(?: was| is| of|,)?"
    r"|s?he (?:is|was) (?:also|better) known as)" + QUOTE + "$",
    re.IGNORECASE,
)
_LABEL_ENDS = re.compile(r"[\w ]*:|['’]s\b")
_LISTS_A_NAME = re.compile(
    r"(?:[(;:/]|\b(?:or|simply|formerly|born|nickname|(?:known|referred to)[\w ]* as))"
    + QUOTE
    + "$"
)


def other_names(
    mentions: Sequence[Span], own: Sequence[Spelling], subject: Subject | None
) -> Iterator[tuple[Spelling, Spelling]]:
    """Yield each name with another that the text gives for it.

    own: each mention's spelling.
    """
    named = list(zip(mentions, own, strict=True))
    yield from _abbreviations(named)
    if subject:
        named = named[mentions.index(subject.mention) :]
        yield from _listed_names(named, subject)
        if named[0][1].category == PERSON:
            yield from _stated_names([each for each in named if each[1].category == PERSON])


def _abbreviations(named: Sequence[Named]) -> Iterator[tuple[Spelling, Spelling]]:
    """Yield each term with its abbreviation, where one of the two follows the other in brackets.

    What is in the brackets may be a mention only elsewhere, since "(PAN)-induced" hides it in a
    longer token.
    """
    by_text = cache(lambda: {(mention.text, mention.label): name for mention, name in named})
    for mention, name in named:
        doc, end = mention.doc, mention.end
        # After a short name of a firm, brackets more often hold its owner or its exchange.
        is_term = name.category != PERSON and (name.category != ORGANIZATION or len(mention) > 2)
        if not (is_term and end < len(doc) and doc[end].text[0] == "("):
            continue
        match = _BRACKETED.match(doc[end : end + MAX_GAP].text)
        if not (match and (other := by_text().get((match[1], mention.label)))):
            continue
        if _abbreviates(match[1], mention.text):
            yield name, other
        elif _abbreviates(mention.text, match[1]) and name.category != ORGANIZATION:
            yield other, name


def _abbreviates(short: str, term: str) -> bool:
    """Return whether a word looks like a term's abbreviation, as AMCA does for tranexamic acid."""
    letters, full = skeleton(short), skeleton(term)
    is_short = 1 < len(letters) <= min(MAX_ACRONYM, len(full) / 2)
    has_capitals = any(map(str.isupper, short[1:])) or (short.istitle() and len(letters) < 4)
    return is_short and has_capitals and letters[0] in full and not country_of(letters)


def _stated_names(people: Sequence[Named]) -> Iterator[tuple[Spelling, Spelling]]:
    """Yield the names that a biography gives its subject, as in "Her birth name was Lena Hale".

    people: their mentions, from the subject's on. Once another is named, "her" may mean that one.
    """
    person = people[0][1]
    for mention, name in people[1:]:
        if _NAME_NOUN.search(mention.doc[max(mention.start - MAX_GAP, 0) : mention.start].text):
            yield person, name
        elif not set(name.name.words) <= set(person.name.words):
            return


def _listed_names(named: Sequence[Named], subject: Subject) -> Iterator[tuple[Spelling, Spelling]]:
    """Yield the names that are listed between a text's subject and the verb that defines it.

    named: the mentions from the subject's on.
    """
    first, name = named[0]
    doc = first.doc
    for (before, _), (mention, other) in pairwise(named):
        if mention.start > subject.copula.i:
            break
        between = doc[min(before.end, mention.start) : mention.start].text
        words = other.name.words
        if mention.label != first.label or not _LISTS_A_NAME.search(between):
            continue
        # Before a colon stands a language or an exchange, and after a firm its ticker or owner.
        is_label = _LABEL_ENDS.match(doc[mention.end : mention.end + 3].text)
        is_aside = name.category == ORGANIZATION and between.endswith((":", "(", ";", "/"))
        is_unlike = len(words) == 1 and words[0][0] != name.name.words[0][0]
        if not (is_label or (is_aside and is_unlike) or country_of(" ".join(words))):
            yield (other, name) if name.is_acronym and len(mention) > 1 else (name, other)
