"""Where mentions come from, and which stay where they overlap."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from spacy.tokens import Doc, Span

from ..doc.candidates import PLAIN_CHUNK
from ..errors import ConfigError

ENTS, CHUNKS = "ents", "chunks"


def source_mentions(doc: Doc, source: str) -> list[Span]:
    """The mentions in `doc.ents`, the noun chunks or a span group."""
    if source == ENTS:
        return list(doc.ents)
    if source != CHUNKS:
        return list(doc.spans.get(source, ()))
    if not len(doc):
        return []
    if doc.vocab.get_noun_chunks is None or not doc.has_annotation("DEP"):
        raise ConfigError("Noun chunks need a pipeline with a parser, in a language that has them.")
    chunks = [chunk for chunk in doc.noun_chunks if chunk.root.pos_ != "PRON"]
    return [retyped(chunk, chunk.root.ent_type_ or PLAIN_CHUNK) for chunk in chunks]


def preferring(preferred: Sequence[Span], others: Iterable[Span]) -> list[Span]:
    """Both, less those of `others` that overlap a preferred span without containing it."""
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


def in_gaps(
    names: Sequence[Span], mentions: Iterable[Span], proper_types: Collection[str]
) -> list[Span]:
    """Those of a table's names that are neither part of a longer mention nor an everyday word.

    proper_types: those of the recognizer, whose names are capitalised and whose own finds stand.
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
    """The first of the spans at each place, outer ones before inner ones."""
    by_place = {(span.start, -span.end): span for span in reversed(list(spans)) if len(span)}
    return [by_place[place] for place in sorted(by_place)]


def retyped(span: Span, label: str) -> Span:
    return Span(span.doc, span.start, span.end, label, kb_id=span.kb_id, span_id=span.id)
