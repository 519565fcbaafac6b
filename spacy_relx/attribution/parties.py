"""Checks that what a sentence says is said of two mentions, and not of someone else.

A learner sees "Mira", "works for" and "Quillon" in "Mira's son works for Quillon", and its labels
seldom hold the counter-example. The parse shows it: a third party stands on the path between the
two. The checks read the dependency labels of spaCy's English parsers.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from spacy.tokens import Span, Token

from ..features.lexicons import sense
from ..rules.grammar import NOUNS, PLURALS

THIRD_PARTY, OTHER_SUBJECT, BRACKETS = CHECKS = ("third_party", "other_subject", "brackets")

# The recognizer's types and WordNet's classes for what can be a party in its own right.
_PARTY_TYPES = ("PERSON", "ORG")
_PARTY_SENSES = frozenset(("noun.person", "noun.animal", "organization.n.01"))
# The commonest sense of these is something else.
_PARTS_OF_FIRMS = ("unit", "arm", "division", "branch", "offshoot", "spinoff", "startup", "venture")
_PREDICATES = ("attr", "oprd")
_EQUATING = ("as", "among", "including", "like")


class Objection(NamedTuple):
    """check: one of `CHECKS`. word: the party whose fact it is instead."""

    check: str
    word: Token


def objections(head: Span, tail: Span, mentions: Sequence[Span]) -> Iterator[Objection]:
    """Yield the reasons why a sentence's words about two mentions may be about someone else.

    mentions: all those of their sentence.
    """
    for one, other in ((head, tail), (tail, head)):
        if _is_aside(one, other):
            yield Objection(BRACKETS, one.root)
    if head.doc.lang_ != "en" or not (path := _path(head.root, tail.root)):
        return
    own = {token.i for span in (head, tail) for token in span}
    names = {token.i: span for span in mentions for token in span}
    parties = [token for token in path if token.i not in own and _is_party(token, names)]
    alike = {*_alike(head, path, parties, names), *_alike(tail, path[::-1], parties, names)}
    yield from (Objection(THIRD_PARTY, token) for token in parties if token not in alike)
    for subject in _other_subjects(path):
        if subject.i not in own and (subject.i in names or _is_party(subject, names)):
            yield Objection(OTHER_SUBJECT, subject)


def _is_aside(mention: Span, other: Span) -> bool:
    """Whether a name stands alone in brackets, after something else than the other mention."""
    doc = mention.doc
    before, after = doc[max(mention.start - 1, 0) : mention.start], doc[mention.end :][:1]
    is_bracketed = before.text in ("(", "[") and after.text in (")", "]")
    return is_bracketed and other.end != mention.start - 1


def _path(one: Token, other: Token) -> list[Token]:
    """Return the tokens from one to the other in the parse, or none if it does not join them."""
    up, down = [one, *one.ancestors], [other, *other.ancestors]
    top = next((token for token in up if token in down), None)
    return [] if top is None else [*up[: up.index(top)], *down[down.index(top) :: -1]]


def _is_party(token: Token, names: dict[int, Span]) -> bool:
    """Whether a word refers to a person or an organization. A bare "chair" only names a post."""
    if token.i in names and token.ent_type_:
        return token.ent_type_ in _PARTY_TYPES
    if token.pos_ not in NOUNS:
        return False
    lemma = token.lemma_.lower()
    is_specified = token.tag_ in PLURALS or any(
        child.dep_ in ("det", "poss", "nummod") or child.i in names for child in token.lefts
    )
    return (is_specified or token.dep_.startswith("nsubj")) and (
        lemma in _PARTS_OF_FIRMS or not _PARTY_SENSES.isdisjoint(sense(lemma, "n"))
    )


def _alike(
    mention: Span, path: Sequence[Token], parties: Sequence[Token], names: dict[int, Span]
) -> Iterator[Token]:
    """Yield the parties on the path that describe the mention at its start, or share its role."""
    last = 0
    for position, token in enumerate(path):
        if token in parties:
            is_title = token.i not in names and _stands_beside(token, mention)
            if not (is_title or _equates(path[last : position + 1], names)):
                return
            last = position
            yield token


def _stands_beside(noun: Token, mention: Span) -> bool:
    """As in "chemist Mira" and "Mira, a chemist", which parsers often attach wrongly."""
    start = noun.left_edge.i
    if start == mention.end + 1:
        return noun.doc[mention.end].text == ","
    return noun.i + 1 == mention.start


def _equates(chain: Sequence[Token], names: dict[int, Span]) -> bool:
    """Whether the words from one noun to another say that they are the same, or list both."""
    dependents = [one if one.head == other else other for one, other in pairwise(chain)]
    links = [
        token
        for token in dependents
        if token.dep_ not in ("appos", "conj")
        and not (token.dep_ in ("compound", "nmod") and token.i not in names)
    ]
    is_owned = bool(links) and links[0].dep_ in ("poss", "compound", "nmod")
    return not links or (
        not is_owned and any(t.dep_ in _PREDICATES or t.lower_ in _EQUATING for t in links)
    )


def _other_subjects(path: Sequence[Token]) -> Iterator[Token]:
    """Yield the subjects of the path's verbs that are not on it.

    A clause is about its subject, and at most about its object too: "Brantex sold Quillon to
    Norvik" relates the other two, but "Mira was born in Oslo to Oren" does not.
    """
    for position, verb in enumerate(path[1:-1], 1):
        neighbours = path[position - 1], path[position + 1]
        if verb.pos_ not in ("VERB", "AUX"):
            continue
        if any(token.head == verb and token.dep_ in ("dobj", "dative") for token in neighbours):
            is_one_clause = all(token.pos_ not in ("VERB", "AUX") for token in neighbours)
            if is_one_clause or verb.dep_ == "relcl":
                continue
        if verb.dep_ != "relcl" or verb.head not in neighbours:
            yield from (c for c in verb.children if c.dep_.startswith("nsubj") and c not in path)
