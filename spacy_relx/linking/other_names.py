"""Finding a term's abbreviation, a person's birth name, and the other names of a text's subject."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from spacy.tokens import Span

from ..doc.sentences import in_one_sentence
from ..names.matching import MAX_ACRONYM
from ..names.normalizing import skeleton
from .aliases import MAX_GAP, QUOTE
from .countries import country_of
from .resolver import ORGANIZATION, PERSON
from .spelling import Spelling
from .subject import Subject

Named = tuple[Span, Spelling]

_BORN = re.compile(
    r"(?:\([^()]*\) ?,?|\((?:[^()]*[;,])?|,) ?"
    r"(?:born|né|(?:(?:also|better|commonly|popularly|more) )*known (?:\w+ly )?as)" + QUOTE
)
_NAME_NOUN = re.compile(
    r"\b(?:(?:his|her|whose|(?:by|under) the) "
    r"(?:(?:birth|real|full|maiden|stage|pen|ring) name|nickname|pseudonym)(?: was| is| of|,)?"
    r"|s?he (?:is|was) (?:also|better) known as)" + QUOTE + "$",
    re.IGNORECASE,
)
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
    for (first, name), (second, other) in pairwise(named):
        # After a short name of a firm, brackets more often hold its owner or its exchange.
        is_term = name.category != PERSON and (name.category != ORGANIZATION or len(first) > 2)
        if is_term and _is_bracketed(second, first):
            if _abbreviates(second.text, first.text):
                yield name, other
            elif _abbreviates(first.text, second.text) and name.category != ORGANIZATION:
                yield other, name
    yield from _of_people([each for each in named if each[1].category == PERSON], subject)
    if subject:
        yield from _of_subject(named[mentions.index(subject.mention) :], subject)


def _is_bracketed(mention: Span, before: Span) -> bool:
    """Return whether a mention stands in brackets straight after another of its type."""
    doc = mention.doc
    if mention.start != before.end + 1 or mention.label != before.label:
        return False
    return doc[before.end].text == "(" and doc[mention.end : mention.end + 1].text in (
        ")",
        ",",
        ";",
    )


def _abbreviates(short: str, term: str) -> bool:
    """Return whether a word looks like a term's abbreviation, as AMCA does for tranexamic acid."""
    letters, full = skeleton(short), skeleton(term)
    is_short = 1 < len(letters) <= min(MAX_ACRONYM, len(full) / 2)
    has_capitals = any(map(str.isupper, short[1:])) or (short.istitle() and len(letters) < 4)
    return is_short and has_capitals and letters[0] in full and not country_of(letters)


def _of_people(
    people: Sequence[Named], subject: Subject | None
) -> Iterator[tuple[Spelling, Spelling]]:
    """Yield each name that the words before it give to the person who was named last."""
    if not people:
        return
    last, person = people[0]
    for mention, name in people[1:]:
        is_subject = subject is not None and person.mentions[0] is subject.mention
        if _renames(last, mention, is_subject):
            yield person, name
        elif set(name.name.words) <= set(person.name.words):
            last = mention
        else:
            last, person = mention, name


def _renames(first: Span, second: Span, is_subject: bool) -> bool:
    """Return whether the words before the second mention make it another name of the first.

    is_subject: whether the first is the text's subject, who may have been named long before.
    """
    between = first.doc[max(first.end, second.start - 3 * MAX_GAP) : second.start].text
    if _NAME_NOUN.search(between):
        return is_subject or in_one_sentence(first, second)
    return second.start - first.end <= 3 * MAX_GAP and bool(_BORN.fullmatch(between))


def _of_subject(named: Sequence[Named], subject: Subject) -> Iterator[tuple[Spelling, Spelling]]:
    """Yield the names that are listed between a text's subject and the verb that defines it.

    named: the mentions from the subject's on.
    """
    first, name = named[0]
    doc = first.doc
    for (before, _), (mention, other) in pairwise(named):
        if mention.start > subject.copula.i:
            break
        between = doc[min(before.end, mention.start) : mention.start].text
        # Before a colon stands a language or an exchange, and after a firm its ticker or owner.
        is_label = doc[mention.end : mention.end + 1].text in (":", "'s", "’s")
        is_doubtful = name.category == ORGANIZATION and between.endswith((":", "(", ";", "/"))
        if mention.label != first.label or is_label or country_of(" ".join(other.name.words)):
            continue
        if (
            is_doubtful
            and len(other.name.words) == 1
            and other.name.words[0][0] != name.name.words[0][0]
        ):
            continue
        if _LISTS_A_NAME.search(between):
            yield (other, name) if name.is_acronym and len(mention) > 1 else (name, other)
