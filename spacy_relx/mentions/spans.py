"""Ordering spans, and choosing which of them stay where they overlap."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..doc import storage
from ..doc.candidates import PLAIN_CHUNK

#: The entity type of a mention that was given without one.
UNTYPED = "MENTION"


def preferring(preferred: Sequence[Span], others: Iterable[Span]) -> list[Span]:
    """Return both lists, less the others that overlap a preferred span without containing it."""
    if not preferred:
        return list(others)
    covering: dict[int, list[Span]] = defaultdict(list)
    for span in preferred:
        for index in range(span.start, span.end):
            covering[index].append(span)
    kept = [
        span
        for span in others
        if all(
            span.start <= rival.start and rival.end <= span.end and len(rival) < len(span)
            for index in range(span.start, span.end)
            for rival in covering.get(index, ())
        )
    ]
    return [*preferred, *kept]


def apart_from(preferred: Iterable[Span], others: Iterable[Span]) -> list[Span]:
    """Return the others that share no token with a preferred span."""
    taken = {index for span in preferred for index in range(span.start, span.end)}
    return [span for span in others if taken.isdisjoint(range(span.start, span.end))]


def in_gaps(
    names: Sequence[Span], mentions: Iterable[Span], proper_types: Collection[str]
) -> list[Span]:
    """Return a table's names, less those that are part of a longer mention or an everyday word.

    proper_types: the recognizer's types. Their names are capitalised, and a name of such a type
        gives way to a mention with the same tokens too.
    """
    covering = defaultdict(list)
    for mention in mentions if names else ():
        for index in range(mention.start, mention.end) if mention.label_ != PLAIN_CHUNK else ():
            covering[index].append(mention)
    kept = []
    for span in names:
        rivals = [m for m in covering[span.start] if m.end >= span.end]
        is_proper = span.label_ in proper_types or span.label_ == PLAIN_CHUNK
        is_everyday = (
            all(token.is_stop and not token.is_upper for token in span) or len(span.text) < 2
        )
        if span.label_ in proper_types:
            is_everyday |= span.text.islower() and all(t.pos_ not in ("PROPN", "") for t in span)
        if not is_everyday and not any(is_proper or len(m) > len(span) for m in rivals):
            kept.append(span)
    return kept


def in_text_order(spans: Iterable[Span]) -> list[Span]:
    """Sort spans by their start, outer before inner. Of equal ones, only the first stays."""
    by_place = {(span.start, -span.end): span for span in reversed(list(spans)) if len(span)}
    return [by_place[place] for place in sorted(by_place)]


def retyped(span: Span, label: str) -> Span:
    """Return the same span with another label."""
    return Span(span.doc, span.start, span.end, label, kb_id=span.kb_id, span_id=span.id)


def mark_as_entities(doc: Doc) -> list[Span]:
    """Make a Doc's given mentions its entities, as far as they do not overlap, and return those."""
    marked = doc.spans[storage.GIVEN_MENTIONS]
    flat = filter_spans(retyped(span, span.label_ or UNTYPED) for span in marked)
    doc.set_ents(flat, default="missing" if storage.get_state(doc, "partial") else "outside")
    return flat
