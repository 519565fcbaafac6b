"""Names that stand alone in brackets, which parsers take for a part of the clause."""

from collections.abc import Iterator, Sequence

from spacy.tokens import Span

from ..doc.punctuation import FINAL
from ..names.matching import abbreviates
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
        ends_sentence = one.doc[one.end + 1 : one.end + 2].text in ("", *FINAL)
        is_source = ends_sentence and one.root.ent_type_ == "ORG" and kind != "PERSON"
        if is_source or (is_alike and kind in ("ORG", "PERSON")):
            yield Objection(GLOSS, one.root)
    elif is_alike and kind != "PERSON":
        is_alias = anchor.text.isupper() or (
            one.text.isupper() and abbreviates(one.text, anchor.text)
        )
        if not is_alias:
            yield Objection(BRACKETS, one.root)


def _name_before_brackets(mention: Span, mentions: Sequence[Span]) -> Span | None:
    doc, start, end = mention.doc, mention.start - 1, mention.end
    if start < 1 or end == len(doc):
        return None
    if doc[start].text in _QUOTES and doc[end].text in _QUOTES:
        start, end = start - 1, min(end + 1, len(doc) - 1)
    if doc[start].text + doc[end].text not in ("()", "[]"):
        return None
    return next((each for each in mentions if each.end == start), None)
