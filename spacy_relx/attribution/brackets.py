"""Checks names that stand alone in brackets, which parsers take for a part of the clause."""

from collections.abc import Iterator, Sequence

from spacy.tokens import Span

from ..doc.punctuation import FINAL
from ..names.matching import abbreviates
from ..syntax.labels import VERBS
from .objection import BRACKETS, GLOSS, Objection

_QUOTES = "\"“”'‘’"


def bracket_objections(one: Span, other: Span, mentions: Sequence[Span]) -> Iterator[Objection]:
    """Yield the reasons why `one` may be no party to a relation with `other`.

    A name in brackets is another name for the one before it, or the source of the statement.
    """
    if (anchor := _name_before_brackets(one, mentions)) is None:
        return
    kind, is_alike = anchor.root.ent_type_, anchor.label == one.label
    if anchor.start == other.start:
        if (is_alike and kind in ("ORG", "PERSON")) or (kind != "PERSON" and _is_source(one)):
            yield Objection(GLOSS, one.root)
    elif is_alike and kind != "PERSON":
        is_alias = anchor.text.isupper() or (
            one.text.isupper() and abbreviates(one.text, anchor.text)
        )
        if not is_alias:
            yield Objection(BRACKETS, one.root)


def _is_source(mention: Span) -> bool:
    """Return whether an organization closes a clause, as in "was born in Oslo (The Post)"."""
    ends_sentence = mention.doc[mention.end + 1 : mention.end + 2].text in ("", *FINAL)
    has_verb = any(token.pos_ in VERBS for token in mention.root.ancestors)
    return ends_sentence and has_verb and mention.root.ent_type_ == "ORG"


def _name_before_brackets(mention: Span, mentions: Sequence[Span]) -> Span | None:
    doc, start, end = mention.doc, mention.start - 1, mention.end
    if start < 1 or end == len(doc):
        return None
    if doc[start].text in _QUOTES and doc[end].text in _QUOTES:
        start, end = start - 1, min(end + 1, len(doc) - 1)
    if doc[start].text + doc[end].text not in ("()", "[]"):
        return None
    return next((each for each in mentions if each.end == start), None)
