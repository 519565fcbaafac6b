"""What a sentence claims of a relation: that it holds, does not, may, or once did.

Only the words that link the two arguments count, and those that govern them. So in "Mira, the CEO
of Quillon, may not resign", nothing doubts that she leads it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import srsly
from spacy.tokens import Span, Token

from ..doc.relation import Modality
from ..words import words_of
from .grammar import NOUNS, dependents, hedges, is_denied, qualifiers

# For each kind of cue, the words that govern what they qualify, and those that modify it.
_CUES = srsly.read_yaml(Path(__file__).with_name("modality.yml"))
_GOVERNING, _MODIFYING = (
    {word: kind for kind, words in _CUES[place].items() for word in words.split()}
    for place in ("governing", "modifying")
)
_BEFORE_TO = {"used": "former", **dict.fromkeys(("going", "set", "about"), "uncertain")}
_OF_CLAUSES = {"until": "ended", **dict.fromkeys(("if", "unless", "should", "were"), "open")}
_OF_NOUNS = {"then": "former", "next": "uncertain"}
_NOTHINGS = ("no", "neither", "none", "nobody", "nothing", "nowhere")
# A word that hangs by one of these is only as true as its head says.
_COMPLEMENTS = ("xcomp", "ccomp", "csubj", "pcomp", "prep", "acomp", "attr", "oprd", "acl")
_ARGUMENTS = ("nsubj", "nsubjpass", "dobj", "pobj")


def modality_of(head: Span, tail: Span, label: str) -> Modality:
    if head.doc.lang_ != "en" or not head.root.dep_ or not (scope := _scope(head.root, tail.root)):
        return "unknown"
    words = [t for t in scope if not any(s.start <= t.i < s.end for s in (head, tail))]
    cues = {token: kind for word in words for token, kind in _cues(word)}
    if "negated" not in cues.values():
        cues |= {span.root: "negated" for span in (head, tail) if is_denied(span.root)}
    own = _cues_in(label)
    kinds = Counter(
        kind
        for token, kind in cues.items()
        if token.lemma_ not in own and not (kind == "ended" and kind in own.values())
    )
    if kinds["open"] or kinds["negated"] > 1:  # "did not deny" is no assertion
        return "uncertain"
    if kinds["negated"]:
        return "asserted" if kinds["ended"] and not kinds["uncertain"] else "negated"
    if kinds["uncertain"]:
        return "uncertain"
    return "former" if kinds["former"] or kinds["ended"] else "asserted"


@cache
def _cues_in(label: str) -> dict[str, str]:
    """They are no cues for it: "Mira quit Quillon" asserts `left`, and "rejected" `rejected`."""
    words = words_of(label).replace("left", "leave").split()
    stems = (
        word[: len(word) - cut] + end for word in words for cut in range(4) for end in ("", "y")
    )
    own = {word: "modifying" for word in words if word in (*_MODIFYING, "not", "never")}
    return own | {stem: _GOVERNING[stem] for stem in stems if stem in _GOVERNING}


def _scope(one: Token, other: Token) -> list[Token]:
    up, down = [one, *one.ancestors], [other, *other.ancestors]
    if (top := next((token for token in up if token in down), None)) is None:
        return []
    below = [*up[: up.index(top)], *down[: down.index(top)]]
    # A verb that only lends its subject says nothing here: "Born in Oslo, she never returned."
    lenders = [t.head for t in below if t.pos_ in ("VERB", "AUX") and _stands_alone(t)]
    scope = [token for token in (*below, top) if token not in lenders]
    links = {
        token.dep_ if token.lower_ != "with" else "conj" for token in below if token.head == top
    }
    # What is said of "Mira, the CEO" is no claim about her post; of "Mira and Oren", it may be.
    if (top in (one, other) and "conj" not in links) or top in lenders or "appos" in links:
        return scope
    while top.dep_ in _COMPLEMENTS or (top.dep_ in _ARGUMENTS and top.pos_ in NOUNS):
        scope.append(top := top.head)
    return scope


def _stands_alone(verb: Token) -> bool:
    return verb.dep_ in ("conj", "advcl", "relcl") and "TO" not in [t.tag_ for t in verb.lefts]


def _cues(word: Token) -> Iterator[tuple[Token, str]]:
    particles = [c.lemma_.lower() for c in dependents(word, "prt", "prep", "advmod", "dobj")]
    keys = (*(f"{word.lemma_.lower()}_{each}" for each in particles), word.lemma_.lower())
    kind = next(filter(None, map(_GOVERNING.get, keys)), None)
    objects = dependents(word, "dobj", "nsubjpass")
    is_shot = word.lemma_ == "fire" and not any(each.pos_ == "PROPN" for each in objects)
    if kind and not is_shot and (kind != "ended" or word.pos_ == "VERB"):
        yield word, kind
    is_tool = word.lower_ == "used" and word.tag_ == "VBN"  # "is used to treat"
    if word.lower_ in _BEFORE_TO and _next(word).tag_ == "TO" and not is_tool:
        yield word, _BEFORE_TO[word.lower_]
    for auxiliary in dependents(word, "aux"):
        is_headline = auxiliary.tag_ == "TO" and word.dep_ == "ROOT"
        is_inverted = auxiliary.lower_ == "had" and auxiliary == word.left_edge
        if is_headline or (is_inverted and dependents(word, "nsubj", "nsubjpass")):
            yield auxiliary, "uncertain"  # "Brantex to buy Quillon", "Had it bought"
    if word.lemma_ == "have" and _next(word).lower_ == "it":  # "Rumour has it"
        yield word, "uncertain"
    for complement in dependents(word, "acomp"):
        yield from _cues(complement)
    is_over = any(child.lower_ in ("longer", "anymore") for child in word.children)
    for token, name in hedges(word).items():
        if name == "not" and _next(token).lower_ not in ("only", "just"):
            yield token, "former" if is_over else "negated"
        elif name in _MODIFYING or token.tag_ == "MD":
            yield token, _MODIFYING.get(name, "uncertain")
    before = qualifiers(word) if word.pos_ in NOUNS else []
    for token in (*before, *dependents(word, "advmod", "amod", "prep", "mark", "neg")):
        is_denial = token.dep_ == "neg" and word.pos_ in (*NOUNS, "ADP", "ADJ")
        if token.lower_ in _OF_NOUNS and word.pos_ in NOUNS:
            yield token, _OF_NOUNS[token.lower_]
        elif kind := _MODIFYING.get(token.lower_, "negated" if is_denial else ""):
            yield token, kind
        elif _is_closed_period(token):
            yield token, "former"
    for clause in dependents(word, "advcl"):
        marks = (token for token in clause.lefts if token.lower_ in _OF_CLAUSES)
        yield from ((token, _OF_CLAUSES[token.lower_]) for token in marks)
    yield from ((token, "negated") for token in _nothings(word))


def _nothings(verb: Token) -> Iterator[Token]:
    """As in "none of them", "does nothing", "has no stake" and "at no point"."""
    # Only a phrase that denies is followed by the verb: not so "With no warning, it bought".
    phrases = (
        p for p in verb.lefts if p.dep_ == "prep" and _next(p.right_edge).pos_ in ("AUX", "VERB")
    )
    fronted = [noun for phrase in phrases for noun in phrase.rights]
    for noun in (*dependents(verb, "nsubj", "nsubjpass", "dobj", "advmod"), *fronted):
        yield from (
            token
            for token in (noun, *noun.lefts)
            if token.lower_ in _NOTHINGS and noun.lower_ != "longer"
        )


def _next(token: Token) -> Token:
    return token.doc[min(token.i + 1, len(token.doc) - 1)]


def _is_closed_period(preposition: Token) -> bool:
    """ "From 2001 to 2009", "between 2001 and 2009"."""
    words = preposition.doc[preposition.i : preposition.i + 6].text
    return bool(re.match(r"(?i)(from|between) (\w+ )?\d{4} (to|and|through) (\w+ )?\d{4}", words))
