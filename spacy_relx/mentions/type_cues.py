"""The cues to a name's type that its own words give, and the words around one mention of it."""

from collections.abc import Iterator
from functools import cache, lru_cache

from spacy.tokens import Span, Token

from ..doc.wordnet import is_english, sense
from ..features.lexicons import built_in_lists
from ..names.gender import gender_of
from ..syntax.labels import (
    AGENT_PREPOSITION,
    NOMINAL_SUBJECTS,
    OBJECT,
    PASSIVE_SUBJECT,
    POSSESSIVES,
    SUBJECT,
)
from .noun_types import ORGANIZATION, PERSON, PLACE, is_place_name, type_of_noun

#: A cue's name, and the type that it speaks for or against.
Cue = tuple[str, str]

_OWNER = "owner"


def _cues(name: str, *types: str) -> tuple[Cue, ...]:
    return tuple((name, kind) for kind in types)


_IS_TRADED = _cues("is traded", ORGANIZATION)
_LIVES = _cues("lives", PERSON)
_IS_NO_PERSON = _cues("is no person", PERSON)
_IS_JOINED = _cues("is joined", ORGANIZATION)
# What a word selects for, by the name's role and by the word, its WordNet class or a hypernym.
_SELECTED = {
    (role, key): cues
    for role, keys, cues in (
        (SUBJECT, "verb.communication verb.cognition verb.emotion verb.social",
         _cues("acts", PERSON, ORGANIZATION)),
        (SUBJECT, "die.v.01 marry.v.01", _LIVES),
        (OBJECT, "bear marry.v.01", _LIVES),
        (OBJECT, "buy.v.01 acquire sell.v.01 own.v.01", _IS_TRADED),
        (OBJECT, "found cofound", _cues("is founded", ORGANIZATION)),
        (OBJECT, "join.v.01", _IS_JOINED),
        (OBJECT, "locate situate", (*_IS_NO_PERSON, ("is where something is", PLACE))),
        (OBJECT, "base headquarter", _cues("is based", ORGANIZATION)),
        ("for", "work play", _IS_JOINED),
        ("at", "work study", _IS_JOINED),
        ("with", "merge", _IS_TRADED),
        ("over", "take", _IS_TRADED),
        ("for", "bid", _IS_TRADED),
        ("in", "stake share", _IS_TRADED),
        (_OWNER, "acquisition takeover", _IS_TRADED),
        (_OWNER, "relative.n.01 death birth career", _LIVES),
        (_OWNER, "administrator.n.01 employee.n.01 stockholder.n.01 boss ceo chairman founder "
         "subsidiary headquarters share profit revenue",
         _cues("has staff or shares", ORGANIZATION)),
    )
    for key in keys.split()
}  # fmt: skip
_KIN_AND_OFFICES = frozenset(("relative.n.01", "leader.n.01", "artist.n.01", "performer.n.01"))
# As in "Thackeray Capital", "Manchester City" and "Ohio State".
_PLACES_OR_ORGANIZATIONS = frozenset(("capital", "city", "state"))
_RELATIVES = {
    "who": _cues("has a pronoun", PERSON),
    "where": _cues("has a pronoun", PLACE),
    "which": _IS_NO_PERSON,
}


@lru_cache(20_000)
def cues_of_form(words: tuple[str, ...]) -> tuple[Cue, ...]:
    """Return the cues in a name's own words."""
    lower = [word.lower() for word in words]
    if " ".join(words).replace(".", "") in _countries():
        return _cues("is a country", PLACE)
    if len(words) == 1:
        if words[0].isupper():
            return (("is an acronym", ORGANIZATION), *_IS_NO_PERSON)
        if is_place_name(lower[0]):
            return _cues("is a known place", PLACE)
        return _cues("is a first name", PERSON) if gender_of(lower[0]) else ()
    head = lower[lower.index("of", 1) - 1] if "of" in lower[1:] else lower[-1]
    kind = type_of_noun(head) or type_of_noun(head.removesuffix("s"))
    # "Bayern Munich" is no place for ending in one.
    is_telling = kind in (ORGANIZATION, PLACE) and not is_place_name(head)
    is_telling = is_telling and head not in _PLACES_OR_ORGANIZATIONS
    cues = _cues("has a head noun", kind) if kind and is_telling else ()
    if "&" in words or "and" in words:
        return cues + _IS_NO_PERSON
    if gender_of(lower[0]) and all(word[0].isupper() for word in (words[0], words[-1])):
        cues += _cues("begins with a first name", PERSON)
    if all(map(is_english, lower)):
        cues += _cues("has only common words", PERSON)
    return cues


@cache
def _countries() -> frozenset[str]:
    return frozenset((*built_in_lists()["countries"], "US", "USA", "UK", "Soviet Union"))


def cues_of_context(mention: Span, root: Token) -> set[Cue]:
    """Return the cues in the words that a mention's root depends on, and that depend on it."""
    start, end, cues = mention.start, mention.end, set[Cue]()
    for child in root.children:
        if not start <= child.i < end or child.dep_ == "det":
            cues.update(_cues_of_dependent(child, start))
    while root.dep_ == "conj":
        root = root.head
    dep, head = root.dep_, root.head
    if dep == "appos":
        cues.update(_described_by(head))
    elif dep in NOMINAL_SUBJECTS:
        cues.update(_cues_of_subject(head))
        cues.update(_selected(OBJECT if dep == PASSIVE_SUBJECT else SUBJECT, head))
    elif dep == OBJECT:
        cues.update(_selected(OBJECT, head))
    elif dep in POSSESSIVES or dep == "compound":
        cues.update(_selected(_OWNER, head))
    elif dep == "pobj":
        cues.update(_cues_of_preposition(head))
    # "She bought an iPhone" is about no firm, and "in the Senate" about no place.
    if ("has an article", PERSON) in cues:
        cues -= {*_IS_TRADED, ("is where something is", PLACE)}
    return cues


def _cues_of_dependent(child: Token, start: int) -> Iterator[Cue]:
    dep = child.dep_
    if dep == "det":
        yield "has an article", PERSON
    elif dep == "appos" or (dep in ("compound", "nmod") and child.i == start - 1):
        yield from _described_by(child)
    elif dep == "relcl":
        yield from _RELATIVES.get(child.left_edge.lower_, ())
    elif dep == "acl":
        yield from _selected(OBJECT, child)


def _cues_of_subject(verb: Token) -> Iterator[Cue]:
    """Yield the cues of "X is a singer", "X bought Hexal", "X sold its unit" and "X said she"."""
    for child in verb.rights:
        dep = child.dep_
        if dep == "attr":
            yield from _described_by(child)
        elif dep == OBJECT and child.pos_ == "PROPN" and _selected(OBJECT, verb) == _IS_TRADED:
            yield "trades", ORGANIZATION
        elif dep in ("ccomp", OBJECT) and child.n_lefts:
            word = next(child.lefts).lower_
            # In "said it was wrong", the pronoun stands for nothing.
            if word == "its" or (word == "it" and child.lemma_ != "be"):
                yield "is called it", ORGANIZATION
            elif word in ("he", "she", "his", "her"):
                yield "has a pronoun", PERSON


def _cues_of_preposition(preposition: Token) -> Iterator[Cue]:
    word, head = preposition.lower_, preposition.head
    if preposition.dep_ == AGENT_PREPOSITION:
        if _selected(OBJECT, head) == _IS_TRADED:
            yield "trades", ORGANIZATION
        yield from _selected(SUBJECT, head)
    elif word == "of":
        if type_of_noun(head.lemma_.lower()) == PLACE:
            yield "follows a place and of", PLACE
        yield from _selected(_OWNER, head)
    else:
        yield from (selected := _selected(word, head))
        if word in ("in", "near", "at"):
            yield from _IS_NO_PERSON
        if word in ("in", "near") and not selected:
            yield "is where something is", PLACE


def _described_by(noun: Token) -> tuple[Cue, ...]:
    """Return the cue of a noun that says what a name is. Another name says nothing."""
    kind = type_of_noun(lemma := noun.lemma_.lower().rstrip("."))
    if kind is None or (noun.ent_type and kind != PERSON) or noun.ent_type_ == "PERSON":
        return ()
    # A brewer or an operator may well be a firm, which a father or a novelist cannot be.
    is_trade = kind == PERSON and lemma.endswith(("er", "or"))
    is_trade = is_trade and _KIN_AND_OFFICES.isdisjoint(sense(lemma, "n"))
    return _cues("has a trade" if is_trade else "is described", kind)


def _selected(role: str, word: Token) -> tuple[Cue, ...]:
    if role == OBJECT and word.lemma_ == "take" and any(t.lower_ == "over" for t in word.rights):
        return _IS_TRADED
    return _selected_by(role, word.lemma_.lower())


@lru_cache(20_000)
def _selected_by(role: str, lemma: str) -> tuple[Cue, ...]:
    """Return the cues that are listed for a word itself, or else for its nearest hypernym."""
    senses = sense(lemma, "n" if role == _OWNER else "v")
    keys = ((role, each) for each in (lemma, *senses[1:], *senses[:1]))
    return next((_SELECTED[key] for key in keys if key in _SELECTED), ())
