"""Judge on whose word a clause stands: its speaker, its source, or the story that it is set in."""

import re
from collections.abc import Iterator

from spacy.tokens import Token

from ..doc.wordnet import words_in
from ..syntax.grammar import dependents
from ..syntax.labels import AGENT_PREPOSITION, NOUNS, PASSIVE_AUXILIARIES
from . import tense
from .words import (
    CLASSES,
    GOVERNING,
    KEEPING,
    MODIFYING,
    Cue,
    cue,
    is_content,
    keeps,
    lemma,
    next_word,
)

CITING = ("according", "per", "citing", "quoting", "based", "going", "judging")
# Such as "unverified", "discredited" and "misleading".
_DISCREDITING = re.compile(
    r"(?!under|unit|unveil|disclos|discuss|distinguish)(un|dis|mis)\w+(ed|ing|able)|deleted"
)
_CHECKS = ("verify", "corroborate", "authenticate")


def on_speaker(verb: Token) -> Iterator[Cue]:
    """Yield a doubt if whoever or whatever reports a clause cannot be taken at its word."""
    agents = [noun for by in dependents(verb, AGENT_PREPOSITION) for noun in by.rights]
    is_hearsay = lemma(verb) in ("say", "report", "tell") and not agents
    if is_hearsay and (verb.pos_ in NOUNS or dependents(verb, *PASSIVE_AUXILIARIES)):
        yield cue(verb, "uncertain")  # "It is said that", "reports that"
    elif verb.pos_ in NOUNS:
        yield from _on_source(verb)
    is_recounted = verb.dep_ == "pcomp" or any(token.lower_ == "having" for token in verb.lefts)
    if is_recounted:  # "erred in saying that", "regrets having said that"
        yield cue(verb, "uncertain")
    for phrase in dependents(verb, "prep"):  # "Because of an error, it said that"
        yield from (cue(t, "uncertain") for t in phrase.subtree if discredits(t) and t.is_lower)
    for speaker in (*dependents(verb, "nsubj"), *agents):
        yield from _on_source(speaker)


def on_aside(verb: Token) -> Iterator[Cue]:
    """Judge an attribution that does not govern its clause: "..., a blog speculates"."""
    if keeps(verb, "reporting", "factive"):
        yield from on_speaker(verb)
    elif lemma(verb) != "be":
        yield cue(verb, "uncertain")


def on_citation(word: Token, verb: Token) -> Iterator[Cue]:
    """Judge the source after one of the words in `CITING`."""
    if word.i < verb.i or word.lower_ not in ("based", "going"):
        links = [word, *(t for t in word.rights if t.lower_ in ("to", "on", "by", "from"))]
        for noun in (each for link in links for each in dependents(link, "pobj", "dobj")):
            yield from _on_source(noun)


def on_setting(preposition: Token, noun: Token, verb: Token) -> Iterator[Cue]:
    """Judge a phrase that sets the scene. A time or a place keeps it true, but a story does not."""
    if noun.ent_type or noun.like_num:
        return
    name, is_fronted = lemma(noun), preposition.i < verb.i
    is_circumstance = name in KEEPING["circumstances"] or keeps(preposition, "after_event")
    if is_fronted and not is_circumstance and tense.is_staged(verb):
        yield Cue(noun.i, "uncertain")
    elif preposition.lower_ in ("in", "under", "on", "by"):
        is_writing = (is_content(name) or name in GOVERNING) and preposition.lower_ != "on"
        is_doubted = any(MODIFYING.get(token.lower_) == "uncertain" for token in noun.lefts)
        if _is_story(noun, is_fronted) or (is_fronted and is_doubted):
            yield cue(noun, "uncertain")
        elif is_fronted and is_writing and not is_circumstance:
            yield from _on_source(noun)


def discredits(token: Token) -> bool:
    """Return whether the word casts doubt on a source: "unverified", "fake", "satire"."""
    word = token.lower_
    is_listed = MODIFYING.get(word) in ("negated", "uncertain") or word in CLASSES["stories"]
    return (is_listed and word != "no") or bool(_DISCREDITING.fullmatch(word))


def _is_story(noun: Token, is_fronted: bool) -> bool:
    """Tell "in the film" from "works in film" and "in a series of deals"."""
    if noun.lower_ in ("series", "show") and next_word(noun) == "of":
        return False
    if is_fronted:
        return any(lemma(token) in CLASSES["stories"] for token in (noun, *noun.lefts))
    return lemma(noun) in CLASSES["stories"] and noun.n_lefts > 0


def _on_source(noun: Token) -> Iterator[Cue]:
    """Yield a doubt if the source is not a trusted kind, or is described as doubtful."""
    if not _is_trusted(noun):
        yield cue(noun, "uncertain")
    # What is said about a person is seldom about their words.
    is_writing = noun.pos_ == "NOUN" and not _is_party(lemma(noun))
    for token in noun.doc[noun.left_edge.i : noun.i]:
        is_participle = is_writing and token.tag_ == "VBN" and token.head == noun
        is_unknown = is_participle and token.lower_ not in KEEPING["source_adjectives"]
        if (is_unknown or discredits(token)) and not token.ent_type:
            yield cue(token, "uncertain")
    for token in noun.doc[noun.i + 1 : noun.right_edge.i + 1]:
        if lemma(token) in _CHECKS or (is_writing and lemma(token) in CLASSES["retractions"]):
            yield cue(token, "uncertain")


def _is_trusted(noun: Token) -> bool:
    """Return whether the noun is a name, a person, an organization or a factual kind of writing."""
    name = lemma(noun)
    is_doubted = GOVERNING.get(name) in ("negated", "uncertain") and not noun.ent_type
    is_hearsay = noun.lower_ in ("reports", "accounts") and not dependents(noun, "compound")
    if is_doubted or is_hearsay or name in CLASSES["stories"] or name in ("some", "many", "few"):
        return False
    is_writing = noun.pos_ == "NOUN" and is_content(name) and not _is_party(name)
    return not is_writing or name in KEEPING["sources"]


def _is_party(name: str) -> bool:
    return name in words_in("noun.person", "noun.group")
