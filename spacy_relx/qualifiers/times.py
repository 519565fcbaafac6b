"""Decides whether a date says when a relation held, when it began, or when it ended."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from spacy.tokens import Span, Token

from ..doc.relation import DATE, END, START
from ..doc.wordnet import words_in
from ..modality.words import GOVERNING, forms, lemma, lemmas_in, listed_as
from ..syntax.grammar import dependents, subject_of
from ..syntax.labels import OBJECTS, PASSIVE_SUBJECTS, PREDICATES, VERBS
from ..util.words import words_of
from .statement import Attachment, Statement, marker_of
from .words import BEGINNING, CONTRASTING, ENDING, LASTING

_ROLE_OF_MARKER = {
    **dict.fromkeys(("since", "from"), START),
    **dict.fromkeys(("until", "till", "through", "to"), END),
}
_RANGE_WORDS = ("-", "–", "—", "−", "to", "until", "till", "through")
_ENDING = ENDING | {word for word, kind in GOVERNING.items() if kind in ("ended", "former")}
_CHANGES = BEGINNING | _ENDING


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
            yield from ((START, period[0], attached), (END, period[1], attached))
        elif role := _role(statement, label, period[0], attached.word):
            yield role, period[0], attached


def _periods(dates: Sequence[Span]) -> list[list[Span]]:
    """Group the dates, so that the two ends of a range stand together."""
    periods: list[list[Span]] = []
    for date in dates:
        last = periods[-1][0] if periods and len(periods[-1]) == 1 else None
        between = date.doc[last.end : date.start].text.strip(" ,").lower() if last else ""
        if last and (between in _RANGE_WORDS or (between, marker_of(last)) == ("and", "between")):
            periods[-1].append(date)
        else:
            periods.append([date])
    return periods


def _role(statement: Statement, label: str, date: Span, word: Token) -> str | None:
    """Return the role of a single date that depends on a word, or None if it dates nothing."""
    marker = marker_of(date)
    # "Before 2004" is any year but that, and "over the last year" is no point in time.
    if marker in CONTRASTING or marker in ("by", "over", "within"):
        return None
    is_own = _is_event(label) or statement.is_argument(word)
    if not is_own and word.pos_ in VERBS and not _states_it(word, statement, label):
        return None
    if role := _ROLE_OF_MARKER.get(marker) or _role_through_noun(date):
        return role
    if is_own:
        return DATE
    if marks := _milestones(word):
        return START if marks & {"debut", "first"} else END
    # Who is "sold to" begins to own, and where one "moves from" is left.
    directions = {each.lower_ for each in statement.path if each.head == word}
    if listed_as(word, _ENDING):
        return START if directions & {"to", "for"} else END
    if not BEGINNING.isdisjoint(forms(word)):
        return END if "from" in directions else START
    return DATE if word.pos_ in VERBS or lemma(word) in LASTING | lemmas_in(label) else None


def _milestones(verb: Token) -> set[str]:
    """Return the words of "made his debut" or "played his last match" that begin or end a time."""
    nouns = dependents(verb, *OBJECTS)
    words = {lemma(each) for noun in nouns for each in (noun, *dependents(noun, "amod"))}
    return words & {"debut", "first", "last", "final"}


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
    is_change = bool(listed_as(verb, _CHANGES)) or not BEGINNING.isdisjoint(forms(verb))
    if not (is_change or _milestones(verb) or lemma(verb) in LASTING | lemmas_in(label)):
        return False
    is_setting = any(each.head == verb and each.lower_ in ("in", "on") for each in path)
    if is_change and is_setting and dependents(verb, *OBJECTS) and not has_argument:
        return False  # "signed the deal in Oslo"
    subject = subject_of(verb)
    if subject is None or subject in path or len(statement.arguments) == 1:
        return True
    return has_argument and is_change and lemma(verb) != "join"


@lru_cache(1000)
def _is_event(label: str) -> bool:
    """Return whether a relation is named after something that happens, and not after a state."""
    words, lemmas = words_of(label).split(), lemmas_in(label)
    is_event = not _CHANGES.isdisjoint(lemmas) or any(
        word.endswith("ed") or word in words_in("noun.act", "noun.event") for word in words
    )
    return is_event and LASTING.isdisjoint(lemmas)
