"""Decides whether a date says when a relation held, when it began, or when it ended."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from spacy.tokens import Span, Token

from ..doc.relation import DATE, END, START
from ..doc.wordnet import words_in
from ..modality.words import CLASSES, GOVERNING, forms, is_event, lemma, lemmas_in, listed_as
from ..syntax.grammar import dependents, referent, subject_of
from ..syntax.labels import OBJECTS, PASSIVE_SUBJECTS, PREDICATES, VERBS
from ..util.words import words_of
from .statement import Attachment, Statement, marker_of, verb_after_when
from .words import BEGINNING, CONTRASTING, DOERS, ENDING, LASTING, TITLES

_ROLE_OF_MARKER = {
    **dict.fromkeys(("since", "from"), START),
    **dict.fromkeys(("until", "till", "through", "to"), END),
}
# What stands between the ends of a range, as in "from 1990 until her death in 1995".
_RANGE = re.compile(r"[-–—−]|through|(to|until|till)( (his|her|its|their)( \w+){1,4} (in|on))?")
_ENDING = ENDING | {word for word, kind in GOVERNING.items() if kind in ("ended", "former")}
_CHANGES = BEGINNING | _ENDING
_EVENTS = _CHANGES | DOERS | CLASSES["events"]


def time_roles(
    statement: Statement, label: str, dates: Sequence[Span]
) -> Iterator[tuple[str, Span, Attachment]]:
    """Yield each date that belongs to a relation, with its role.

    dates: those of the sentence, in text order.
    """
    for period in _periods(dates):
        if not (attached := next(filter(None, map(statement.attachment, period)), None)):
            continue
        if len(period) == 2:
            # What is "sold between 2004 and 2009" does not last for that time.
            if marker_of(period[0]) != "between" or not listed_as(attached.word, _CHANGES):
                yield from ((START, period[0], attached), (END, period[1], attached))
        elif role := _role(statement, label, period[0], attached.word):
            yield role, period[0], attached


def _periods(dates: Sequence[Span]) -> list[list[Span]]:
    """Group the dates, so that the two ends of a range stand together."""
    periods: list[list[Span]] = []
    for date in dates:
        last = periods[-1][0] if periods and len(periods[-1]) == 1 else None
        between = date.doc[last.end : date.start].text.strip(" ,").lower() if last else ""
        is_pair = (
            last and between == "and" and (marker_of(last) == "between" or _follows(last, date))
        )
        if _RANGE.fullmatch(between) or is_pair:
            periods[-1].append(date)
        else:
            periods.append([date])
    return periods


def _follows(year: Span, other: Span) -> bool:
    return year.text.isdecimal() and other.text == str(int(year.text) + 1)


def _role(statement: Statement, label: str, date: Span, word: Token) -> str | None:
    """Return the role of a single date that depends on a word, or None if it dates nothing."""
    is_when = (verb := verb_after_when(date)) is not None and verb == word
    marker = "" if is_when else marker_of(date)
    # "Before 2004" is any year but that, and "over the last year" is no point in time.
    if marker in CONTRASTING or marker in ("by", "over", "within"):
        return None
    # In "was married to", "began appearing" and "her election took place", the word that says most
    # is not the one that the date depends on.
    events = (each for each in dependents(word, "nsubj") if each in statement.words)
    beside = [*dependents(word, "acomp"), *([word.head] if word.dep_ == "xcomp" else [])]
    beside += [each for each in events if not statement.is_argument(each) and is_event(each)]
    word = next((each for each in beside if _is_beginning(each)), word)
    if statement.is_ended_by(word):
        return None if _is_event(label) else END
    is_own = _is_event(label) or statement.is_argument(word)
    is_told = word.pos_ not in VERBS or _names_an_act(label) or _states_it(word, statement, label)
    if not (is_own or is_told):
        return None
    if not is_when and (role := _ROLE_OF_MARKER.get(marker) or _role_through_noun(date)):
        return role
    if is_own:
        return DATE
    if marks := _milestones(word):
        return START if marks & {"debut", "first"} else END
    if listed_as(word, _ENDING) or _is_beginning(word):
        return START if _is_gain(word, statement) else END
    return DATE if word.pos_ in VERBS or lemma(word) in LASTING | lemmas_in(label) else None


def _is_gain(change: Token, statement: Statement) -> bool:
    """Return whether a word of change begins the relation, as opposed to ending it.

    Who is "sold to" begins to own, where one "moves from" is left, and who is "succeeded" is out.
    """
    own = [each for each in statement.path if each.head == change]
    if listed_as(change, _ENDING):
        return any(each.lower_ in ("to", "for") or each.dep_ == "dative" for each in own)
    is_replaced = lemma(change) in ("succeed", "replace") and any(
        each.dep_ in (*OBJECTS, *PASSIVE_SUBJECTS) for each in own
    )
    is_newcomer = any(each.dep_ in ("nsubj", "agent") for each in own)
    return not (is_replaced and not is_newcomer) and all(each.lower_ != "from" for each in own)


def _is_beginning(word: Token) -> bool:
    return not BEGINNING.isdisjoint(forms(word))


def _milestones(verb: Token) -> set[str]:
    """Return the words that begin or end a time, as in "made his debut" or "took her degree"."""
    settings = (each for each in dependents(verb, "prep") if each.lower_ == "in")
    nouns = dependents(verb, *OBJECTS) + [n for s in settings for n in dependents(s, "pobj")]
    nouns += [each for each in dependents(verb, "nsubj") if each.pos_ != "NOUN"]
    nouns = [noun for noun in nouns if noun.ent_type_ != "DATE"]
    words = {lemma(each) for noun in nouns for each in (noun, *dependents(noun, "amod"))}
    return words & {"debut", "first", "last", "final", "degree", "doctorate"}


def _role_through_noun(date: Span) -> str | None:
    """Return the role in "until her resignation in May" and "since its founding in 1990"."""
    for token in date.root.ancestors:
        if token.pos_ in VERBS:
            break
        if token.lower_ in ("until", "till", "since"):
            return _ROLE_OF_MARKER[token.lower_]
    return None


def _states_it(verb: Token, statement: Statement, label: str) -> bool:
    """Return whether a verb tells of a state between the arguments, and does not merely link them.

    "Mira sued Quillon in May" does not say when she worked there. Nor does "Mira joined Quillon in
    Oslo in May" say since when Quillon has been in Oslo.
    """
    path, objects = statement.path, dependents(verb, *OBJECTS, *PASSIVE_SUBJECTS, *PREDICATES)
    has_argument = any(each in path for each in objects)
    if lemma(verb) in ("be", "have") and not has_argument:
        return False
    is_change = bool(listed_as(verb, _CHANGES)) or _is_beginning(verb)
    if not (is_change or _milestones(verb) or lemma(verb) in LASTING | lemmas_in(label)):
        return False
    is_setting = any(each.head == verb and each.lower_ in ("in", "on") for each in path)
    if is_change and is_setting and dependents(verb, *OBJECTS) and not has_argument:
        return False  # "signed the deal in Oslo"
    if is_change and not all(map(_is_party, statement.arguments)):
        return False
    subject = subject_of(verb)
    if subject is None or verb not in path or len(statement.arguments) == 1:
        return True
    if referent(subject) in path or subject.tag_ == "PRP":
        return True
    return has_argument and is_change and lemma(verb) != "join"


def _is_party(argument: Span) -> bool:
    """Return False for a name that describes a thing: "the Oslo stadium", "shares in Quillon"."""
    root = argument.root
    if root.dep_ == "pobj" and root.head.lower_ == "in":
        return root.head.head.dep_ != "nsubj"
    is_modifier = root.dep_ in ("amod", "compound", "nmod") and root.head.pos_ == "NOUN"
    return not is_modifier or any(
        lemma(root.head) in each for each in (TITLES, words_in("noun.person", "noun.group"))
    )


@lru_cache(1000)
def _is_event(label: str) -> bool:
    """Return whether a relation is named after something that happens, and not after a state."""
    words, lemmas = words_of(label).split(), lemmas_in(label)
    is_event = not lemmas.isdisjoint(_EVENTS) or any(word.endswith("ed") for word in words)
    return is_event and LASTING.isdisjoint(lemmas)


@lru_cache(1000)
def _names_an_act(label: str) -> bool:
    """Return whether a label has a noun such as "lawsuit" or "occupation", which may be either."""
    acts = words_in("noun.act", "noun.event")
    return not acts.isdisjoint(words_of(label).split()) and LASTING.isdisjoint(lemmas_in(label))
