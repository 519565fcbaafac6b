"""Lists the phrases of a Doc that could qualify a relation, and gives them their normal forms."""

from collections.abc import Iterable, Mapping, Sequence

from spacy.tokens import Doc, Span, Token

from ..doc import storage
from ..doc.citing import found_mentions
from ..doc.hidden import visible_text
from ..mentions.numbers import whole_amounts, whole_dates
from ..mentions.spans import apart_from, in_text_order, retyped
from ..modality.words import previous_word
from ..syntax.labels import AUXILIARIES, VERBS
from ..values import AMOUNT_TYPES, DATE_TYPES, normal_form
from ..values.dates import Tense, document_date, has_year

#: With a year within so many tokens before it, "in March" may be a month of that year.
YEAR_REACH = 60
# A year that a recognizer has taken into a name of another type counts only after these words.
_DATED_NAMES, _BEFORE_YEARS = (
    ("", "DATE", "EVENT", "WORK_OF_ART"),
    ("the", "in", "since", "until", ","),
)
_QUANTITIES = ("MONEY", "PERCENT", "QUANTITY", "TIME")


def phrases_of(doc: Doc, type_names: Mapping[str, str]) -> list[Span]:
    """Return a Doc's mentions, and the entities that are none, in text order.

    A pipeline whose labels mark no dates does not keep them as mentions, but they qualify still.

    type_names: what the pipeline calls each of the recognizer's types.
    """
    entities = list(doc.ents)
    if doc.lang_ == "en":
        entities = whole_dates(doc, whole_amounts(doc, entities))
    mentions = list(found_mentions(doc))
    mentions = [] if mentions == list(doc.ents) else mentions
    others = (retyped(each, type_names.get(each.label_, each.label_)) for each in entities)
    phrases = in_text_order([*mentions, *apart_from(mentions, others)])
    return [each for each in phrases if not _is_time_of_day(each)]


def years_in_names(sentence: Span, phrases: Sequence[Span]) -> list[Span]:
    """Return the years that are no phrases of their own, as in "the 2006 Halden Prize"."""
    years = (Span(sentence.doc, each.i, each.i + 1, "DATE") for each in sentence if _is_year(each))
    return apart_from(filter(is_date, phrases), years)


def _is_year(token: Token) -> bool:
    """Tell a year from the number in "2000 jobs", "$2000" and "Windows 2000"."""
    if token.shape_ != "dddd" or not has_year(token.text) or token.ent_type_ in _QUANTITIES:
        return False
    is_count = token.dep_ == "nummod" and token.head.tag_ == "NNS" and token.head.i == token.i + 1
    if is_count or _is_time_of_day(token.doc[token.i : token.i + 1]):
        return False
    return token.ent_type_ in _DATED_NAMES or previous_word(token) in _BEFORE_YEARS


def is_date(span: Span) -> bool:
    """Return whether a mention's type is one of dates."""
    return span.label_.casefold() in DATE_TYPES


def set_values(doc: Doc, spans: Iterable[Span]) -> None:
    """Give each date and amount its normal form, unless it came with one."""
    today = document_date(storage.get_state(doc, "date") or "")
    for span in spans:
        type = span.label_.casefold()
        has_form = type in AMOUNT_TYPES or (type in DATE_TYPES and not _is_time_of_day(span))
        if has_form and storage.get_value(span) is None:
            text = span.text if span.text.isprintable() else visible_text(span)
            tense = _tense(span) if today and type in DATE_TYPES else None
            if value := normal_form(text, type, today, tense):
                storage.set_value(span, value)


def _is_time_of_day(span: Span) -> bool:
    """Recognize "1405 GMT", which a recognizer may take for a year."""
    return span.end < len(span.doc) and span.doc[span.end].text in ("GMT", "UTC", "BST", "CET")


def _tense(date: Span) -> Tense | None:
    """Return on which side of today a date such as "March" lies, if its clause shows that."""
    if has_year(date.doc[max(date.start - YEAR_REACH, 0) : date.end + 5].text):
        return None
    verb = next((token for token in date.root.ancestors if token.pos_ in VERBS), None)
    if verb is None:
        return None
    first = next((child for child in verb.lefts if child.dep_ in AUXILIARIES), verb)
    if first.lemma_ == "will":
        return Tense.FUTURE
    is_past = first.tag_ == "VBD" or first.lemma_ == "have"
    # What "was postponed until March" or "was due in March" may lie on either side.
    is_open = verb.lemma_ == "be" or date.root.head.lower_ in ("until", "till", "by", "for", "to")
    return Tense.PAST if is_past and not is_open else None
