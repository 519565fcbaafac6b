"""Finds who does what where a sentence only implies it, as news so often does.

Brantex is the subject of "buy" in "Brantex agreed to buy", "Brantex's plan to buy" and "Brantex
paid $5m to buy". Quillon is its object in "bought 67% of Quillon". What is sold to someone is
bought by them, and so is what they have made a takeover of or a bid for. Whether any of this has
happened is for modality to say.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

from spacy.tokens import Span, Token

from .grammar import attachments, dependents, is_passive, referent, subject_of
from .labels import NOMINAL_SUBJECTS, NOUNS, OBJECT, POSSESSIVES, SUBJECT, VERBS
from .stakes import wholes_of

#: A governor, a label and a dependent.
GraphLink = tuple[int, str, int]

BUYING = ("buy", "acquire", "purchase")
#: For each word, the verbs that say the same of the same parties, if from another side.
PARAPHRASES = {
    **dict.fromkeys(
        ("sell", "acquisition", "buyout", "purchase", "takeover", "bid", "offer"), BUYING
    ),
    "lend": ("borrow",),
}
_CONVERSES, _BIDS = ("sell", "lend"), ("bid", "offer")
# To buy a part of a firm is a purchase, but to own or to sue a part of it is nothing like it.
_TRANSFERS = frozenset((*PARAPHRASES, *chain(*PARAPHRASES.values()), "sale", "snap"))
# The subject of these has the deal or the plan. One who approves or blocks it has not.
_HAVING = frozenset(
    (
        *("abandon", "agree", "announce", "be", "begin", "clinch", "complete", "confirm", "drop"),
        *("enter", "have", "launch", "make", "pull", "reach", "seal", "sign", "strike", "submit"),
        *("raise", "table", "unveil", "win", "withdraw"),
    )
)


def implied_links(sentence: Span, written: Sequence[GraphLink]) -> list[GraphLink]:
    """Return the links that follow from a sentence's written ones.

    The node of a paraphrase is a preposition of the word that it stands for: see `paraphrased`.
    """
    links = [
        (verb.i, OBJECT if is_passive(verb) else SUBJECT, referent(doer).i)
        for verb in sentence
        if verb.tag_ in ("VB", "VBG", "VBN") and subject_of(verb) is None
        if (doer := _doer(verb)) is not None
    ]
    links += [*_to_wholes(sentence, [*written, *links]), *_to_examples(written)]
    return [*links, *_of_paraphrases(sentence, [*written, *links])]


def paraphrased(token: Token) -> Token | None:
    """Return the word of which this is the "to" in "sold to", or the like in "takeover of"."""
    if token.pos_ != "ADP":
        return None
    if token.lower_ == "to":
        verb = next((each for each in token.ancestors if each.pos_ in VERBS), None)
        return verb if verb is not None and verb.lemma_ in _CONVERSES else None
    for word in attachments(token):
        if any(each.ent_type_ != "MONEY" for each in dependents(word, OBJECT)):
            continue  # "offered advice for"
        is_noun = word.lemma_ in PARAPHRASES and word.pos_ == "NOUN"
        markers = {each.lower_ for each in dependents(word, "prep")}
        marker = "for" if word.lemma_ in _BIDS else "of" if "of" in markers else "by"
        if token.lower_ == marker and (is_noun or word.lemma_ in _BIDS):
            return word
    return None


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
    verb = next((each for each in plan.ancestors if each.pos_ != "ADP"), plan)
    has_it = verb.lemma_ in _HAVING or (plan.ent_type_ == "MONEY" and verb.pos_ in VERBS)
    # The "its" of "completed its takeover" is the subject, whether or not a linker says so.
    if has_it and plan.dep_ in (OBJECT, "pobj") and all(each.tag_ == "PRP$" for each in owners):
        owners = [*filter(None, [_doer(verb) or subject_of(verb)]), *owners]
    return next(iter(owners), None)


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


def _of_paraphrases(sentence: Span, links: Sequence[GraphLink]) -> Iterator[GraphLink]:
    for token in sentence:
        if (word := paraphrased(token)) is None:
            continue
        if token.lower_ == "to":
            roles = {SUBJECT: "from", "to": SUBJECT}
        elif token.lower_ == "by":  # "Quillon's takeover by Brantex"
            roles = {"poss": OBJECT, "by": SUBJECT}
        else:
            roles = {token.lower_: OBJECT, "by": SUBJECT}
            roles |= {"from": SUBJECT} if word.lemma_ in _BIDS else {}
            if word.pos_ == "NOUN" and (holder := _holder(word)) is not None:
                yield token.i, SUBJECT, referent(holder).i
        for governor, label, dependent in links:
            if governor == word.i and (label != OBJECT or token.lower_ == "to"):
                yield token.i, roles.get(label, label), dependent
        if token.lower_ == "to":
            yield from ((token.i, SUBJECT, referent(n).i) for n in dependents(token, "pobj"))
