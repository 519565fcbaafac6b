"""Judge one word by its own meaning and by what is attached to it."""

import re
from collections.abc import Iterator, Sequence

from spacy.tokens import Token

from ..syntax.grammar import dependents, noun_hedges
from ..syntax.labels import AUXILIARIES, NOUNS, PASSIVE_SUBJECTS, SUBJECTS, VERBS
from . import denials, sources, tense
from .words import (
    CLASSES,
    GOVERNING,
    KEEPING,
    MODIFYING,
    Cue,
    after,
    before,
    cue,
    is_content,
    lemma,
    listed_as,
    next_word,
    previous_word,
)

_OF_NOUNS = {"then": "former", "next": "uncertain"}
# "Is due to buy" and "appears to own" are doubts, but "is due to frost" and "appears in" are none.
_DOUBTING_A_PREDICATE = ("due", "appear")
_PREDICATIVE = ("xcomp", "ccomp", "oprd", "acomp", "attr", "advcl")
_MODIFIERS = ("advmod", "amod", "prep", "mark", "neg", "advcl", "acl")
_CONDITION = (
    r"(provid(ed|ing) that|subject to|(conditional|contingent|depending) (up)?on|"
    r"on (the )?condition|in case|in the event|(as|so) long as)"
)
_CONDITIONAL_PHRASE = re.compile(rf"{_CONDITION}\b")
_CONDITIONAL_OPENING = re.compile(
    rf"\b({_CONDITION}|(?<!even )if|whether|unless|suppose|imagine|assuming)( that)?$"
)
# Adverbs in -ally nearly all name a field or a manner. Shorter words in -ly are names: "July".
_OPEN_CLASS_ADVERB = re.compile(r"\w{4,}(?<!al)ly")


def cues_on(word: Token) -> Iterator[Cue]:
    """Yield the cues in the word's meaning and in its modifiers."""
    yield from own_meaning(word)
    for child in word.children:
        yield from cues_on(child) if child.dep_ == "acomp" else _of_modifier(child, word)
    if word.pos_ in VERBS:
        yield from tense.cues_on(word)
        yield from denials.cues_on(word)
        yield from _conditions(word)
    elif word.pos_ in NOUNS:
        yield from on_name(word)


def own_meaning(word: Token) -> Iterator[Cue]:
    """Yield the word's cue, if it is listed as one: "deny", "plan", "resign"."""
    if entry := listed_as(word, GOVERNING):
        is_plain = entry in _DOUBTING_A_PREDICATE and not dependents(word, *_PREDICATIVE)
        if not is_plain and (GOVERNING[entry] != "ended" or _ends_a_relation(word)):
            yield cue(word, GOVERNING[entry])
    elif (kind := MODIFYING.get(word.lower_)) in ("negated", "uncertain"):
        if word.dep_ == "acomp" or previous_word(word) == "-":  # "is mistaken", "CEO-designate"
            yield Cue(word.i, kind, word.lower_)
    elif lemma(word) == "have" and next_word(word) == "it":  # "Rumour has it"
        yield Cue(word.i, "uncertain")


def on_name(noun: Token) -> Iterator[Cue]:
    """Yield the cues of the words that qualify a noun: "ex-", "would-be", "-designate"."""
    prefixes = [token for token in before(noun, 4) if token.lower_ == "would"]
    suffixes = list(after(noun, 2))[1:] if next_word(noun) == "-" else []
    for token in (*noun_hedges(noun), *(t for t in prefixes if next_word(t) == "-"), *suffixes):
        if kind := _OF_NOUNS.get(token.lower_) or MODIFYING.get(token.lower_):
            yield Cue(token.i, kind, token.lower_)


def on_governor(word: Token, clause: Token) -> Iterator[Cue]:
    """Yield the cues on a word that governs a clause.

    "Never said that" does not deny what follows, and "previously said that" does not date it.
    """
    is_speech = tense.is_finite(clause) and lemma(word) != "be" and word.pos_ in VERBS
    for each in cues_on(word):
        if is_speech and denials.is_denial(word.doc[each.position]):
            yield each._replace(kind="open")
        elif is_speech and each.kind in ("former", "ended"):
            # "This article originally said that" begins a correction.
            is_writing = any(is_content(lemma(noun)) for noun in dependents(word, "nsubj"))
            if is_writing or each.position == word.i:
                yield each._replace(kind="uncertain")
        else:
            yield each


def shared_with(first: Token, later: Token) -> Iterator[Cue]:
    """Yield the cues of a verb that also hold for a later one, as in "may buy and merge"."""
    shares_subject = not dependents(later, *SUBJECTS)
    shares_auxiliaries = shares_subject and not tense.is_finite(later)
    start = min((noun.left_edge.i for noun in dependents(first, *SUBJECTS)), default=first.i)
    for each in cues_on(first):
        is_meaning = each.position == first.i and each.word
        is_opener = first.doc[each.position].dep_ == "mark" or each.position < first.left_edge.i
        is_shared = shares_auxiliaries or is_opener or (shares_subject and each.position < start)
        if is_shared and not is_meaning and each.kind not in ("former", "ended"):
            yield each


def alternatives(word: Token) -> Iterator[Cue]:
    """Yield a doubt if the word is one of several that are joined by "or"."""
    if word.dep_ != "conj" and not dependents(word, "conj", "cc"):
        return
    items = [word, *word.conjuncts]
    end = max(items).right_edge
    is_set_off = len(items) == 2 and not {end.text, next_word(end)}.isdisjoint(",)")
    for joint in (each for item in items for each in dependents(item, "cc", "preconj")):
        # "Quillon Labs, or QL, bought it" only gives another name.
        is_alias = is_set_off and word.pos_ in NOUNS and previous_word(joint) in (",", "(")
        is_choice = joint.lower_ in ("or", "and/or") and not _each_holds(items)
        if (is_choice or joint.lower_ == "either") and not is_alias:
            yield Cue(joint.i, "uncertain")


def _each_holds(items: Sequence[Token]) -> bool:
    """Recognize an "or" between examples, "such as Oslo or Bergen", or kinds: "salt or sugar"."""
    first = min(items)
    opening = [token.lower_ for token in before(first.left_edge, 3) if not token.is_punct]
    if opening[:2] == ["as", "such"] or opening[:1] == ["including"]:
        return True
    return first.dep_ != "attr" and all(
        item.pos_ in NOUNS and item.is_lower and not dependents(item, "det", "nummod", "poss")
        for item in items
    )


def openers(verb: Token) -> list[Token]:
    """Return the words that introduce the verb's clause: "if", "because", "when"."""
    return [t for t in verb.lefts if t.dep_ == "mark" or t.tag_ == "WRB" or t.pos_ == "SCONJ"]


def _ends_a_relation(word: Token) -> bool:
    """Rule out "fired a shot", "ended up buying" and "left to join"."""
    objects = dependents(word, "dobj", *PASSIVE_SUBJECTS)
    is_shot = lemma(word) == "fire" and not any(each.pos_ == "PROPN" for each in objects)
    is_outcome = (lemma(word), next_word(word)) == ("end", "up")
    has_purpose = any(map(tense.is_infinitive, dependents(word, "advcl", "xcomp")))
    return word.pos_ == "VERB" and not (is_shot or is_outcome or has_purpose)


def _conditions(verb: Token) -> Iterator[Cue]:
    """Find conditions of several words by their place, since parsers attach them in many ways."""
    for subject in dependents(verb, *SUBJECTS):
        opening = " ".join(token.lower_ for token in list(before(subject.left_edge, 4))[::-1])
        is_awaited = opening.endswith(("soon as", "the time")) and tense.is_present(verb)
        if is_awaited or _CONDITIONAL_OPENING.search(opening):
            yield Cue(subject.left_edge.i - 1, "open")
    for child in verb.children:
        if child.dep_ not in (*SUBJECTS, "dobj", "conj", "acomp", "punct", *AUXILIARIES):
            words = (child.left_edge, *after(child.left_edge, 3))
            if _CONDITIONAL_PHRASE.match(" ".join(token.lower_ for token in words)):
                yield Cue(child.i, "open")


def _of_modifier(child: Token, word: Token) -> Iterator[Cue]:
    dep, text = child.dep_, child.lower_
    if dep in _MODIFIERS and text in MODIFYING:
        if not _has_another_sense(child, word):
            yield Cue(child.i, MODIFYING[text], text)
    elif dep == "neg" and word.pos_ not in VERBS and child.i < word.i:
        yield Cue(child.i, "negated", "not")
    elif dep == "advmod" and word.pos_ not in NOUNS:
        if _OPEN_CLASS_ADVERB.fullmatch(text) and text not in KEEPING["adverbs"]:
            yield cue(child, "uncertain")
    elif dep == "amod" and lemma(word) in CLASSES["events"]:
        if child.is_lower and child.is_alpha and text not in KEEPING["event_adjectives"]:
            yield cue(child, "uncertain")
    elif dep in ("prep", "advcl") and text in sources.CITING and word.pos_ in VERBS:
        yield from sources.on_citation(child, word)
    elif dep == "prep":
        yield from _of_phrase(child, word)
    elif dep == "advcl":
        yield from _of_clause(child)
    elif _is_aside(child, word):
        yield from sources.on_aside(child)


def _has_another_sense(modifier: Token, word: Token) -> bool:
    """Rule out "nearly as big", "arrived late", "once again" and "as expected"."""
    text = modifier.lower_
    if modifier.dep_ in ("advcl", "acl") and MODIFYING[text] != "open":
        return bool(modifier.n_rights or dependents(modifier, "mark"))
    if text == "once":
        return modifier.dep_ == "mark" or next_word(modifier) in ("again", "more")
    if word.pos_ in VERBS:
        return text in ("late", "instead")
    return word.pos_ not in NOUNS and text in ("almost", "nearly", "late", "no")


def _is_aside(child: Token, verb: Token) -> bool:
    """Return whether the child is an attribution: "Brantex, a blog speculates, bought it"."""
    if child.dep_ == "ccomp" and child.i < verb.i:
        # With no comma between, the parser has turned "Rumour has it she left" upside down.
        return not any(token.is_punct or token.is_space for token in verb.doc[child.i : verb.i])
    is_parenthesis = child.dep_ == "parataxis" and child.pos_ in VERBS
    return is_parenthesis and not dependents(child, "dobj", "attr")


def _of_phrase(preposition: Token, word: Token) -> Iterator[Cue]:
    if tense.is_closed_period(preposition):
        yield Cue(preposition.i, "former")
    if word.pos_ in VERBS:
        for link in (preposition, *dependents(preposition, "prep")):
            for noun in dependents(link, "pobj"):
                yield from sources.on_setting(preposition, noun, word)


def _of_clause(clause: Token) -> Iterator[Cue]:
    """Judge an adverbial clause by the word that opens it."""
    if clause.lower_ == "speaking":  # "Hypothetically speaking"
        yield from (each for adverb in clause.lefts for each in _of_modifier(adverb, clause))
    if tense.is_inverted(clause):  # "Should the pilot succeed"
        yield Cue(clause.i, "open")
    for opener in openers(clause):
        name, previous = opener.lower_, previous_word(opener)
        if name in ("until", "till"):
            yield cue(opener, "ended")
        elif name not in KEEPING["conjunctions"] and previous != "even":
            yield cue(opener, "open")
        elif (name == "once" or previous == "soon") and tense.is_present(clause):
            yield Cue(opener.i, "open")
