"""Checks that what a sentence says is said of two mentions, and not of someone else.

A learner sees "Mira", "works for" and "Quillon" in "Mira's son works for Quillon", and its labels
seldom hold the counter-example. The parse shows it: a third party stands on the path between the
two. The checks read the dependency labels of spaCy's English parsers.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from spacy.tokens import Span, Token

from ..doc.wordnet import sense
from ..syntax.grammar import clause_opened_by, is_profession, parse_path, true_governor
from ..syntax.labels import NOUNS, PLURALS, VERBS
from .objection import OTHER_GOVERNOR, OTHER_SUBJECT, STAND_IN, THIRD_PARTY, Objection

# The recognizer's types and WordNet's classes for what can be a party in its own right.
_PARTY_TYPES = ("PERSON", "ORG")
_PARTY_SENSES = frozenset(("noun.person", "noun.animal", "organization.n.01"))
# To join a firm's board or its staff is to join the firm.
_BODY_SENSES = frozenset(("administrative_unit.n.01", "force.n.04", "team.n.01"))
# WordNet's commonest sense of these is no party: a founder is a disease of horses.
_OTHER_PARTIES = frozenset(
    (
        *("founder", "cofounder", "head", "ex", "bank", "fund", "group", "consortium"),
        *("unit", "arm", "division", "branch", "offshoot", "spinoff", "off", "startup", "venture"),
    )
)
_BELONGING_FIELDS = ("noun.artifact", "noun.possession", "noun.communication")
_PREDICATES = ("attr", "oprd")
_EQUATING = ("as", "among", "including", "like")


def party_objections(head: Span, tail: Span, mentions: Sequence[Span]) -> Iterator[Objection]:
    """Yield the reasons why the words that link two mentions may be about someone else.

    mentions: all those of their sentence.
    """
    up, top, down = parse_path(head.root, tail.root)
    if head.doc.lang_ != "en" or top is None:
        return
    path = [*up, top, *reversed(down)]
    own = {*range(head.start, head.end), *range(tail.start, tail.end)}
    proper = (span for span in mentions if not _is_title(span[-1]))
    names = {index: span for span in proper for index in range(span.start, span.end)}
    parties = [token for token in path if token.i not in own and _is_party(token, names)]
    alike = {*_alike(head, path, parties, names), *_alike(tail, path[::-1], parties, names)}
    for party in (token for token in parties if token not in alike):
        is_plain = any(_stands_in(party, each) for each in (path, path[::-1]))
        yield Objection(STAND_IN if is_plain else THIRD_PARTY, party)
    yield from (Objection(THIRD_PARTY, token) for token in path[1:-1] if _is_belonging(token, path))
    for subject in (token for token in _other_subjects(path) if token.i not in own):
        if subject.i in names or _is_party(subject, names) or _is_quoted_pronoun(subject, path):
            yield Objection(OTHER_SUBJECT, subject)
    for token in path:
        owner = true_governor(token) if token.dep_ == "prep" else None
        # "A jeweler and president of Quillon" is tied to it whichever noun the parser chose.
        if (
            owner is not None
            and owner not in path
            and (token.lower_ != "of" or is_profession(owner))
        ):
            yield Objection(OTHER_GOVERNOR, owner)
        if (verb := clause_opened_by(token)) is not None and verb not in path:
            yield Objection(OTHER_SUBJECT, token)


def _is_title(word: Token) -> bool:
    """Recognize "Chancellor", which describes a name even where a user marks it as a mention."""
    return not word.ent_type and sense(word.lower_, "n")[:1] == ("noun.person",)


def _is_party(token: Token, names: dict[int, Span]) -> bool:
    """Return whether a word refers to a person or an organization, as a bare "chair" does not."""
    if token.i in names and token.ent_type_:
        return token.ent_type_ in _PARTY_TYPES
    if token.pos_ not in NOUNS:
        return False
    lemma, is_subject = token.lemma_.lower(), token.dep_.startswith("nsubj")
    is_specified = token.tag_ in PLURALS or any(
        child.dep_ in ("det", "poss", "nummod") or child.i in names for child in token.lefts
    )
    senses = sense(lemma, "n")
    if not is_subject and not (is_specified and _BODY_SENSES.isdisjoint(senses)):
        return False
    return lemma in _OTHER_PARTIES or not _PARTY_SENSES.isdisjoint(senses)


def _is_belonging(token: Token, path: Sequence[Token]) -> bool:
    """Return whether an object is only a thing that a name owns: "bought Quillon's patents"."""
    if token.dep_ != "dobj" or token.head not in path:
        return False
    is_owned = any(
        child.dep_ == "poss" and child.ent_type and child in path for child in token.lefts
    )
    return is_owned and sense(token.lemma_.lower(), "n")[:1] in [(f,) for f in _BELONGING_FIELDS]


def _is_quoted_pronoun(subject: Token, path: Sequence[Token]) -> bool:
    """Return whether it is the "he" or "she" of a quotation, who cannot be its speaker."""
    start, end = sorted((path[0].i, path[-1].i))
    is_left = any(token.is_quote and token.tag_ != "POS" for token in subject.doc[start:end])
    return is_left and subject.lower_ in ("he", "she", "they")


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


def _stands_in(party: Token, path: Sequence[Token]) -> bool:
    """Return whether a party takes the place in the clause of the name at the start of the path.

    This is the plainest kind of third party: "Mira's son works for", "bought a rival of Quillon".
    """
    position = path.index(party)
    is_above = all(one.head == other for one, other in pairwise(path[: position + 2]))
    is_near = all(token.dep_ == "prep" for token in path[1:position])
    n_verbs = sum(token.pos_ in VERBS for token in path)
    return is_above and is_near and n_verbs == 1 and path[0].ent_type_ in _PARTY_TYPES


def _stands_beside(noun: Token, mention: Span) -> bool:
    """Recognize "chemist Mira", "Mira, a chemist" and "A chemist, Mira", as parsers may not."""
    doc, start = noun.doc, noun.left_edge.i
    gap = doc[mention.end : start] if start > mention.start else doc[noun.i + 1 : mention.start]
    return gap.text == "," or noun.i + 1 == mention.start


def _equates(chain: Sequence[Token], names: dict[int, Span]) -> bool:
    """Return whether the words from one noun to another equate the two, or list both."""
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
        if verb.pos_ not in VERBS:
            continue
        has_object = any(t.head == verb and t.dep_ in ("dobj", "dative") for t in neighbours)
        is_alone = verb.dep_ != "relcl" and all(t.pos_ not in VERBS for t in neighbours)
        if verb.i and clause_opened_by(verb.nbor(-1)) == verb and verb.nbor(-1) not in path:
            yield verb.nbor(-1)
        elif not (has_object and is_alone):
            yield from (c for c in verb.children if c.dep_.startswith("nsubj") and c not in path)
