"""Finds who does what where a sentence only implies it, as news so often does.

Brantex is the subject of "buy" in "Brantex agreed to buy", "Brantex's plan to buy" and "Brantex
paid $5m to buy". Quillon is its object in "bought 67% of Quillon". And what is sold to someone is
bought by them. Whether any of this has happened is for modality to say.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

from spacy.tokens import Span, Token

from .grammar import dependents, is_passive, referent, subject_of
from .labels import NOMINAL_SUBJECTS, NOUNS, OBJECT, POSSESSIVES, SUBJECT, VERBS
from .stakes import wholes_of

#: A governor, a label and a dependent.
GraphLink = tuple[int, str, int]

#: For each verb, those that say the same from the side of whoever follows its "to".
CONVERSES = {"sell": ("buy", "acquire", "purchase"), "lend": ("borrow",)}
# To buy a part of a firm is a purchase, but to own or to sue a part of it is nothing like it.
_TRANSFERS = frozenset(
    (*chain(CONVERSES, *CONVERSES.values()), "acquisition", "sale", "bid", "offer", "snap")
)
# The subject of these has the deal or the plan. One who approves or blocks it has not.
_HAVING = frozenset(
    (
        *("abandon", "agree", "announce", "be", "begin", "clinch", "complete", "confirm", "drop"),
        *("enter", "have", "launch", "make", "pull", "reach", "seal", "sign", "strike", "submit"),
        *("table", "unveil", "win", "withdraw"),
    )
)


def implied_links(sentence: Span, written: Sequence[GraphLink]) -> list[GraphLink]:
    """Return the links that follow from a sentence's written ones.

    The node of a converse verb is the "to" of the verb that it stands for: see `converse_verb`.
    """
    links = [
        (verb.i, OBJECT if is_passive(verb) else SUBJECT, referent(doer).i)
        for verb in sentence
        if verb.tag_ in ("VB", "VBG", "VBN") and subject_of(verb) is None
        if (doer := _doer(verb)) is not None
    ]
    links += [*_to_wholes(sentence, [*written, *links]), *_to_examples(written)]
    return [*links, *_of_converses(sentence, [*written, *links])]


def converse_verb(token: Token) -> Token | None:
    """Return "sold" for the "to" of "sold Quillon to Brantex", and None for any other word."""
    if token.lower_ != "to" or token.pos_ != "ADP":
        return None
    verb = next((each for each in token.ancestors if each.pos_ in VERBS), None)
    return verb if verb is not None and verb.lemma_ in CONVERSES else None


def _doer(verb: Token) -> Token | None:
    """Return the understood subject of an infinitive or a gerund."""
    if dependents(verb, *NOMINAL_SUBJECTS):
        return dependents(verb, *NOMINAL_SUBJECTS)[-1]
    governor = verb.head.head if verb.dep_ == "pcomp" else verb.head
    is_infinitive = any(each.tag_ == "TO" for each in verb.lefts)
    if verb.dep_ == "conj":
        return _doer(governor)
    is_gerund = verb.dep_ in ("xcomp", "pcomp") or (verb.dep_, verb.tag_) == ("advcl", "VBG")
    if not (is_infinitive or is_gerund):
        return subject_of(verb)
    if governor.pos_ in NOUNS:
        return _holder(governor)
    governor = governor.head if governor.pos_ == "ADJ" else governor
    # Either of the two may act in "Brantex hired Norvik to buy", and neither in "was sold to pay".
    has_party = any(each.pos_ in ("PROPN", "PRON") for each in dependents(governor, OBJECT))
    is_purpose_of_others = verb.dep_ != "xcomp" and is_passive(governor)
    if governor.pos_ not in VERBS or governor == verb or has_party or is_purpose_of_others:
        return None
    return _doer(governor) or subject_of(governor)


def _holder(plan: Token) -> Token | None:
    """Return whose plan, bid or deal a noun is. In "paid $5m to buy", it is whose money."""
    agents = (each for each in dependents(plan, "prep") if each.lower_ == "by")
    owners = [
        *dependents(plan, *POSSESSIVES),
        *(n for by in agents for n in dependents(by, "pobj")),
    ]
    if owners or plan.dep_ not in (OBJECT, "pobj"):
        return next(iter(owners), None)
    verb = next((each for each in plan.ancestors if each.pos_ != "ADP"), plan)
    has_it = verb.lemma_ in _HAVING or (plan.ent_type_ == "MONEY" and verb.pos_ in VERBS)
    return (_doer(verb) or subject_of(verb)) if has_it else None


def _to_wholes(sentence: Span, links: Sequence[GraphLink]) -> Iterator[GraphLink]:
    doc = sentence.doc
    for governor, label, part in links:
        if label in (OBJECT, "of", "for") and doc[governor].lemma_ in _TRANSFERS:
            yield from ((governor, label, whole.i) for whole in wholes_of(doc[part]))


def _to_examples(links: Sequence[GraphLink]) -> Iterator[GraphLink]:
    """Yield the link to Quillon in "bought firms such as Quillon"."""
    verbs = {noun: verb for verb, label, noun in links if label == OBJECT}
    for noun, label, example in links:
        if label == "such_as" and noun in verbs:
            yield verbs[noun], OBJECT, example


def _of_converses(sentence: Span, links: Sequence[GraphLink]) -> Iterator[GraphLink]:
    for token in sentence:
        if (verb := converse_verb(token)) is not None:
            yield from ((token.i, SUBJECT, referent(n).i) for n in dependents(token, "pobj"))
            for governor, label, dependent in links:
                if governor == verb.i and label != "to":
                    yield token.i, "from" if label == SUBJECT else label, dependent
