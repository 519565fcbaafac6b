"""The word lists of `words.yml`, and the ways in which tokens are looked up in them."""

from collections.abc import Container, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import srsly
from spacy.tokens import Token

from ..doc.sentences import ends_block
from ..doc.wordnet import words_in
from ..util.words import words_of

_LISTS = srsly.read_yaml(Path(__file__).with_name("words.yml"))
KEEPING, CLASSES = (
    {name: frozenset(words.split()) for name, words in _LISTS[section].items()}
    for section in ("keeping", "classes")
)
GOVERNING, MODIFYING = (
    {word: kind for kind, words in _LISTS[section].items() for word in words.split()}
    for section in ("governing", "modifying")
)
CULMINATING = frozenset(_LISTS["culminating"].split())


class Cue(NamedTuple):
    """A reason not to assert a relation.

    Attributes:
        position: The index of the token that shows it.
        kind: "negated", "uncertain", "open", "former" or "ended", as in `words.yml`.
        word: The lemma whose meaning is the reason. It is empty if the grammar is the reason.
    """

    position: int
    kind: str
    word: str = ""


def cue(token: Token, kind: str) -> Cue:
    """Return a cue that comes from the token's meaning."""
    return Cue(token.i, kind, lemma(token))


def lemma(token: Token) -> str:
    return (token.lemma_ or token.text).lower()


def listed_as(word: Token, entries: Container[str]) -> str | None:
    """Return the entry that the word is listed as, with its particle ("rule_out") or alone."""
    stem = lemma(word)
    for child in word.rights:
        is_particle = child.dep_ in ("prt", "prep", "advmod", "dobj")
        if is_particle and (phrase := f"{stem}_{lemma(child)}") in entries:
            return phrase
    return stem if stem in entries else None


def keeps(word: Token, *lists: str) -> bool:
    """Return whether the word is in one of the named lists of words that keep a relation true."""
    return any(listed_as(word, KEEPING[name]) for name in lists)


def forms(token: Token) -> tuple[str, ...]:
    """Return the lemmas that a token may have. Taggers take capitalized words for names."""
    word = token.lower_
    stems = [word[: -len(end)] for end in ("s", "ed", "ing") if word.endswith(end)]
    endings = ("", "e")
    regular = (stem + end for stem in stems for end in endings if len(stem) > 2)
    return (lemma(token), word, *regular, word.replace("ies", "y").replace("ied", "y"))


@lru_cache(maxsize=1024)
def lemmas_in(label: str) -> frozenset[str]:
    """Return every lemma that a word of the label could be a form of."""
    words = words_of(label).replace("left", "leave").split()
    stems = {word[: len(word) - cut] for word in words for cut in range(5) if len(word) - cut > 2}
    return frozenset(words) | {stem + ending for stem in stems for ending in ("", "e", "y")}


def is_event(noun: Token) -> bool:
    """Return whether the noun names something that happens, such as an acquisition."""
    name = lemma(noun)
    if name in CLASSES["events"]:
        return noun.pos_ in ("NOUN", "PROPN")
    return noun.pos_ == "NOUN" and name in words_in("noun.act", "noun.event")


def is_content(word: str) -> bool:
    """Return whether the lemma names something said or thought, which may be true or false."""
    return word in words_in("noun.communication", "noun.cognition", "noun.feeling")


def is_layout(token: Token) -> bool:
    """Return whether the token is whitespace, or a mark that the parser was not shown."""
    return token.is_space or token.pos_ == "SPACE"


def before(token: Token, limit: int = 12) -> Iterator[Token]:
    """Yield up to `limit` words of the same block before the token, nearest first."""
    return _words_at(token, range(token.i - 1, -1, -1), limit)


def after(token: Token, limit: int = 12) -> Iterator[Token]:
    """Yield up to `limit` words of the same block after the token, nearest first."""
    return _words_at(token, range(token.i + 1, len(token.doc)), limit)


def _words_at(token: Token, places: range, limit: int) -> Iterator[Token]:
    for word in map(token.doc.__getitem__, places):
        if not is_layout(word):
            yield word
            limit -= 1
        if not limit or ends_block(word):
            return


def previous_word(token: Token) -> str:
    return word.lower_ if (word := next(before(token), None)) is not None else ""


def next_word(token: Token) -> str:
    return word.lower_ if (word := next(after(token), None)) is not None else ""
