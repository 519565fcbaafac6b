"""Find the words that deny a verb."""

import re
from collections.abc import Iterator
from itertools import takewhile

from spacy.tokens import Token

from ..syntax.grammar import dependents, hedges
from ..syntax.labels import NOMINAL_SUBJECTS, VERBS
from .words import Cue, after, before, lemma, next_word, previous_word

# Contractions may have any apostrophe or none, and the tokenizer may or may not have split them.
_DENIAL = re.compile(
    r"not|never|cannot|(?:ai|ca|do|wo)?n\W?t|"
    r"(?:are|could|did|do[es]{1,2}|ha[ds]|have|is|was|were|would)\W?n\W?t?|dint"
)
_NOTHINGS = ("no", "neither", "none", "nobody", "nothing", "nowhere")


def is_denial(token: Token) -> bool:
    """Return whether the token is "not", "never" or a contraction such as "didnt"."""
    return bool(_DENIAL.fullmatch(token.lower_))


def cues_on(verb: Token) -> Iterator[Cue]:
    """Yield a cue for each denial of the verb. "No longer" makes it former."""
    is_over = any(child.lower_ in ("longer", "anymore") for child in verb.children)
    attached = {token for token, name in hedges(verb).items() if name == "not"}
    found = attached | set(filter(is_denial, _verb_group(verb)))
    for token in found:
        if not _denies_something_else(token, verb):
            yield Cue(token.i, "former" if is_over else "negated", token.norm_)
    yield from (Cue(token.i, "negated") for token in _nothings(verb))
    if not found and "nor" in (previous_word(verb), verb.left_edge.lower_):
        yield Cue(verb.i, "negated")


def _denies_something_else(denial: Token, verb: Token) -> bool:
    """Recognize "not only", "Not surprisingly, ..." and "in Oslo, not far from the coast"."""
    is_of_adverb = denial.head.pos_ == "ADV" and next_word(denial.head) == ","
    is_afterthought = denial.i > verb.i and previous_word(denial) == ","
    return next_word(denial) in ("only", "just") or is_of_adverb or is_afterthought


def _verb_group(verb: Token) -> list[Token]:
    """Return the auxiliaries and adverbs next to a verb, however they were parsed."""

    def belongs(token: Token) -> bool:
        is_split_off = token.lower_.strip("'’`´") in ("t", "")
        return token.pos_ in ("AUX", "ADV") or is_denial(token) or is_split_off

    following = after(verb, 1) if verb.pos_ == "AUX" or lemma(verb) == "have" else ()
    return [*takewhile(belongs, before(verb)), *following]


def _nothings(verb: Token) -> Iterator[Token]:
    """Yield the denials in "none of them", "does nothing", "has no stake" and "at no point"."""
    # Only a phrase that denies is followed by the verb: not so "With no warning, it bought".
    fronted = [
        noun
        for phrase in verb.lefts
        if phrase.dep_ == "prep" and any(t.pos_ in VERBS for t in after(phrase.right_edge, 1))
        for noun in phrase.rights
    ]
    for noun in (*dependents(verb, *NOMINAL_SUBJECTS, "dobj", "attr", "advmod"), *fronted):
        if noun.lower_ not in ("longer", "doubt", "secret", "surprise"):
            yield from (token for token in (noun, *noun.lefts) if token.lower_ in _NOTHINGS)
