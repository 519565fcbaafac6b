"""Reads from a verb's tense and mood whether it is asserted, or asked, ordered or foretold."""

import re
from collections.abc import Iterator
from datetime import date

from spacy.tokens import Token

from ..syntax.grammar import dependents, hedges
from ..syntax.labels import AUXILIARIES, SUBJECTS, VERBS
from .words import (
    CULMINATING,
    MODIFYING,
    Cue,
    after,
    forms,
    lemma,
    listed_as,
    next_word,
    previous_word,
)

_UNIT = r"(?:day|week|month|quarter|year|decade|spring|summer|autumn|fall|winter|season)"
_CALENDAR = (
    r"(?:january|february|march|april|may|june|july|august|september|october|november|december|"
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
)
_PERIOD = rf"(?:{_UNIT}|{_CALENDAR})"
_FUTURE = re.compile(
    rf"\b(?:tomorrow|tonight|(?:soon|shortly)(?! after| before)|one day|in (?:the )?future|"
    rf"(?<!the )(?<!until )next (?:\w+ )?{_PERIOD}|later (?:this|today)|"
    rf"(?:coming|upcoming|next few) {_PERIOD}s?|{_UNIT}s?(?: ['’])? (?:time|from now)|"
    rf"^from {_CALENDAR} ,|by (?:the end|year|{_CALENDAR})|"
    rf"(?:starting|beginning|effective|as of|as from) (?:\w+ )?(?:{_CALENDAR}|next))\b"
)
# Said of a single event in the present tense, a date lies ahead: "She joins Brantex in March."
_DATE = re.compile(rf"\b(?:(?:in|on|from|this) (?:\w+ )?{_PERIOD}s?\b|at the (?:end|start))")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_CLOSED_PERIOD = re.compile(r"(?i)(from|between) (\w+ )?\d{4} (to|and|through) (\w+ )?\d{4}")


def cues_on(verb: Token) -> Iterator[Cue]:
    """Yield the cues of a modal verb, a question, an order and future time."""
    for token, name in hedges(verb).items():
        if token.tag_ == "MD" and next_word(token) == "later":  # "She would later found it."
            continue
        if name in MODIFYING or token.tag_ == "MD":
            yield Cue(token.i, MODIFYING.get(name, "uncertain"), name)
    if is_habitual_past(verb):
        yield Cue(verb.i, "former")
    if is_inverted(verb):
        yield Cue(verb.i, "open")
    elif verb.dep_ == "ROOT" and (is_infinitive(verb) or _is_imperative(verb)):
        yield Cue(verb.i, "uncertain")  # "Brantex to buy Quillon", "Buy Quillon"
    elif is_present(verb) and _lies_ahead(verb):
        yield Cue(verb.i, "uncertain")


def ahead(verb: Token) -> Iterator[Cue]:
    """Yield a doubt if the verb is about the future, as in "After the merger, it will grow"."""
    if any(auxiliary.tag_ == "MD" for auxiliary in dependents(verb, "aux")):
        yield Cue(verb.i, "uncertain")


def is_finite(verb: Token) -> bool:
    return _carrier_of_tense(verb).tag_ in ("VBD", "VBP", "VBZ", "MD") or (
        verb.tag_ == "VBN" and bool(dependents(verb, "nsubj")) and not is_infinitive(verb)
    )


def is_present(verb: Token) -> bool:
    """Return whether the verb is in the simple or the progressive present."""
    carrier = _carrier_of_tense(verb)
    is_perfect = carrier != verb and lemma(carrier) == "have"
    return carrier.tag_ in ("VBP", "VBZ") and not is_perfect


def is_staged(verb: Token) -> bool:
    """Return whether a single event is told in the simple present: "Brantex buys Quillon".

    Headlines and timelines report facts so. In any other setting it is a plot or a supposition.
    """
    return verb.tag_ in ("VBZ", "VBP") and bool(listed_as(verb, CULMINATING))


def is_under_way(word: Token) -> bool:
    """Return whether the word is the "-ing" form of a single event, such as "buying"."""
    return word.lower_.endswith("ing") and not CULMINATING.isdisjoint(forms(word))


def is_infinitive(verb: Token) -> bool:
    return any(child.tag_ == "TO" and child.dep_ == "aux" for child in verb.lefts)


def is_habitual_past(verb: Token) -> bool:
    """Tell "used to own" from "is used to treat"."""
    return verb.lower_ == "used" and verb.tag_ != "VBN" and next_word(verb) == "to"


def is_inverted(verb: Token) -> bool:
    """Return whether the clause opens with its auxiliary, as questions and some conditions do."""
    first = next((token for token in verb.subtree if token.is_alpha), verb)
    is_auxiliary = first.pos_ == "AUX" and first.tag_ != "VBG" and verb in (first, first.head)
    follows = any(subject.i > first.i for subject in dependents(verb, *SUBJECTS))
    return is_auxiliary and follows


def is_past_date(token: Token) -> bool:
    is_year = _YEAR.fullmatch(token.text) and int(token.text) <= date.today().year
    return bool(is_year) or token.lower_ in ("recent", "completed", "successful", "last")


def is_closed_period(preposition: Token) -> bool:
    """Recognize "from 2001 to 2009" and "between 2001 and 2009"."""
    if preposition.lower_ not in ("from", "between"):
        return False
    words = " ".join(token.text for token in (preposition, *after(preposition, 7)))
    return bool(_CLOSED_PERIOD.match(words))


def _carrier_of_tense(verb: Token) -> Token:
    return next((child for child in verb.lefts if child.dep_ in AUXILIARIES), verb)


def _is_imperative(verb: Token) -> bool:
    """Return whether a bare verb gives an order or a wish, or has an auxiliary that was missed."""
    is_missed = verb.left_edge.lower_ == "may" or previous_word(verb)[-3:] in ("'ll", "’ll")
    return verb.tag_ == "VB" and (is_missed or not dependents(verb, *SUBJECTS))


def _lies_ahead(verb: Token) -> bool:
    """Return whether a verb in the present tense is about something that has yet to happen."""
    is_single_event = bool(listed_as(verb, CULMINATING))
    is_progressive = verb.tag_ == "VBG" or any(t.lower_ == "being" for t in verb.lefts)
    is_state = not is_progressive and verb.tag_ == "VBN"  # "is married", "is based"
    if is_single_event and is_progressive:
        return True
    # An opening "Tomorrow" is often taken for a part of the subject's name.
    words = [token.lower_ for token in sorted({verb.left_edge, *_own_words(verb)})]
    text = " ".join(words)
    years = [int(word) for word in words if _YEAR.fullmatch(word)]
    if _FUTURE.search(text) or (max(years, default=0) > date.today().year and "until" not in words):
        return True
    is_single_event |= lemma(verb) in ("start", "begin", "close", "complete")
    return is_single_event and not is_state and not years and bool(_DATE.search(text))


def _own_words(word: Token) -> list[Token]:
    """Return the words of a clause, without its subject and the clauses within it."""

    def is_own(child: Token) -> bool:
        is_clause = child.pos_ in VERBS and (is_finite(child) or child.dep_ != "advcl")
        is_other = child.dep_ in (*SUBJECTS, "relcl", "poss") or (
            is_clause and child.dep_ != "prep"
        )
        is_other &= child.dep_ != "xcomp" or child.tag_ != "VBG"
        return not is_other and not child.is_space

    kept = [word]
    for token in kept:
        kept += filter(is_own, token.children)
    return kept
