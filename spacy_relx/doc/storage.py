"""Stores relations and annotation state in `Doc.user_data`.

Everything is plain data under keys shaped like a span extension's, because those are the only
keys whose offsets spaCy shifts when it slices and joins Docs. A key holds the head's offsets,
and its values place every span relative to the head. Slicing copies keys from outside the slice
too, so each span carries a checksum of its text, and a link whose head or tail does not resolve is
skipped. A span that has been merged into a larger token grows to that token.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span

from ..errors import InputError, warn
from .relation import Relation
from .relation_fields import fields_of, map_spans

EDGES = "relx_edges"
PAIRS = "relx_pairs"
FACTS = "relx_facts"
STATE = "relx_state"
ENTITY = "relx_entity"
VALUE = "relx_value"
GIVEN_MENTIONS = "relx_given"
#: The id that spaCy's `entity_linker` gives to a mention that it cannot link.
NO_KB_ID = "NIL"

Key = tuple[str, str, int, int]
#: A span's start and end relative to the head's start, its checksum, label, kb_id and id.
StoredSpan = Sequence[Any]
#: The fields of a relation or of a pair, with a Span for each of its spans.
Link = dict[str, Any]


def get_relations(doc: Doc) -> tuple[Relation, ...]:
    """Return the Doc's relations, in the order of their heads in the text."""
    return tuple(Relation(**link) for link in _read_links(doc, EDGES))


def get_arguments(doc: Doc) -> list[Span]:
    """Return the head and the tail of each of the Doc's relations and facts."""
    return [span for link in get_links(doc) for span in (link.head, link.tail)]


def set_relations(doc: Doc, relations: Iterable[Relation]) -> None:
    """Replace all relations. Assigning them, even none, marks the Doc as labeled."""
    write_relations(doc, relations)
    set_state(doc, "labeled", True)


def replace_relations(doc: Doc, source: str, relations: Iterable[Relation]) -> None:
    """Replace the relations that one component wrote, leaving out any that a rule has found."""
    others = [relation for relation in get_relations(doc) if relation.source != source]
    ruled = {relation_key(relation) for relation in others if relation.rule is not None}
    new = (relation for relation in relations if relation_key(relation) not in ruled)
    write_relations(doc, [*others, *new])


def relation_key(relation: Relation) -> tuple[int, int, str | None, int, int]:
    """Return a key that two relations of one Doc share if they have equal arguments and label."""
    head, tail = relation.head, relation.tail
    return head.start, head.end, relation.label, tail.start, tail.end


def get_pairs(doc: Doc) -> tuple[tuple[Span, Span], ...] | None:
    """Return the only pairs to consider, or None if every candidate pair is to be considered."""
    if not get_state(doc, "pairs"):
        return None
    return tuple((link["head"], link["tail"]) for link in _read_links(doc, PAIRS))


def set_pairs(doc: Doc, pairs: Iterable[Sequence[Span]] | None) -> None:
    _write_links(doc, PAIRS, [{"head": head, "tail": tail} for head, tail in pairs or ()])
    set_state(doc, "pairs", pairs is not None)


def get_facts(doc: Doc) -> tuple[Relation, ...] | None:
    """Return what the Doc is labeled as stating somewhere, or None if it has no such labels.

    A fact links two entities, and has the first given mention of each as its head and tail. The
    Doc's relations are not included, though each of them states a fact too.
    """
    if not get_state(doc, "facts"):
        return None
    return tuple(Relation(**link) for link in _read_links(doc, FACTS))


def get_links(doc: Doc) -> tuple[Relation, ...]:
    """Return a Doc's relations and its facts together."""
    return (*get_relations(doc), *(get_facts(doc) or ()))


def set_facts(doc: Doc, facts: Iterable[Relation] | None) -> None:
    """Replace all facts. Assigning them, even none, makes the Doc labeled."""
    _write_links(doc, FACTS, [fields_of(fact) for fact in facts or ()])
    set_state(doc, "facts", facts is not None)


def get_entity(span: Span) -> str | None:
    """Return the full name of what a mention refers to, if that is known and is not its text."""
    return _get_on_span(span, ENTITY)


def set_entity(span: Span, name: str | None) -> None:
    _set_on_span(span, ENTITY, name)


def get_value(span: Span) -> str | None:
    """Return the normal form of a date or an amount, such as "2004-03", if it has one."""
    return _get_on_span(span, VALUE)


def set_value(span: Span, value: str | None) -> None:
    _set_on_span(span, VALUE, value)


def full_name(span: Span) -> str:
    """Return the full name of what a mention refers to, or else its own text."""
    return get_entity(span) or span.text


def get_state(doc: Doc, field: str) -> Any:
    """Return a property of the whole Doc. In a joined Doc, the first part that has it decides."""
    values = (state.get(field) for state in _entries(doc, STATE).values())
    return next((value for value in values if value is not None and value is not False), None)


def set_state(doc: Doc, field: str, value: Any) -> None:
    states = _entries(doc, STATE) or {("._.", STATE, 0, 0): {}}
    _replace_entries(doc, STATE, {key: {**state, field: value} for key, state in states.items()})


def parts_disagree(doc: Doc) -> bool:
    """Return whether a joined Doc's parts differ in what the absence of a relation means."""
    states, keys = _entries(doc, STATE).values(), ("labeled", "facts", "partial", "pairs")
    return len({tuple(bool(state.get(key)) for key in keys) for state in states}) > 1


def is_labeled(doc: Doc) -> bool:
    """Return whether the Doc has relations or facts, or has been marked as having none."""
    return has_relations(doc) or bool(get_state(doc, "facts"))


def has_relations(doc: Doc) -> bool:
    """Return whether the Doc has relations between mentions, or is marked as having none."""
    return bool(get_state(doc, "labeled") or get_relations(doc))


def clear_relations(doc: Doc) -> None:
    """Make the Doc unlabeled."""
    _write_links(doc, EDGES, [])
    set_state(doc, "labeled", False)
    set_facts(doc, None)


def write_relations(doc: Doc, relations: Iterable[Relation]) -> None:
    """Replace all relations, without marking the Doc as labeled."""
    _write_links(doc, EDGES, [fields_of(relation) for relation in relations])


def span_fields(span: Span) -> dict[str, Any]:
    """Return a span as it stands in a record's `spans`."""
    fields = {"start": span.start_char, "end": span.end_char, "label": span.label_}
    kb_id = "" if span.kb_id_ == NO_KB_ID else span.kb_id_
    known = {"entity": get_entity(span), "value": get_value(span), "kb_id": kb_id}
    return fields | {key: each for key, each in known.items() if each}


def _get_on_span(span: Span, name: str) -> str | None:
    data: dict[Any, Any] = span.doc.user_data
    text, checksum = data.get(("._.", name, span.start_char, span.end_char), (None, None))
    return text if text and checksum == _checksum(span) else None


def _set_on_span(span: Span, name: str, text: str | None) -> None:
    data: dict[Any, Any] = span.doc.user_data
    data["._.", name, span.start_char, span.end_char] = [text, _checksum(span)]


def _entries(doc: Doc, name: str) -> dict[Key, Any]:
    data: dict[Any, Any] = doc.user_data
    keys = sorted(key for key in data if isinstance(key, tuple) and key[:2] == ("._.", name))
    return {key: data[key] for key in keys}


def _replace_entries(doc: Doc, name: str, entries: dict[Key, Any]) -> None:
    data: dict[Any, Any] = doc.user_data
    for key in _entries(doc, name):
        del data[key]
    data.update(entries)


def _write_links(doc: Doc, name: str, links: Sequence[Link]) -> None:
    stored: dict[Key, list[dict[str, Any]]] = {}
    for link in links:
        origin = link["head"].start_char
        fields = map_spans(link, partial(_describe, doc, origin))
        stored.setdefault(("._.", name, origin, link["head"].end_char), []).append(
            {"head": fields.pop("head"), "tail": fields.pop("tail"), "fields": fields}
        )
    _replace_entries(doc, name, stored)


def _read_links(doc: Doc, name: str) -> Iterator[Link]:
    for (_, _, origin, _), entries in _entries(doc, name).items():
        for entry in entries:
            head, tail = _resolve(doc, origin, entry["head"]), _resolve(doc, origin, entry["tail"])
            if head is None or tail is None:
                continue
            if _keep_name(head, origin, entry["head"]) and _keep_name(tail, origin, entry["tail"]):
                others = map_spans(entry["fields"], partial(_resolve_named, doc, origin))
                yield {"head": head, "tail": tail, **others}
            else:
                warn("A relation is left out, since two mentions were merged into one token.")


def _resolve_named(doc: Doc, origin: int, stored: StoredSpan) -> Span | None:
    """Find a span other than head and tail, or return None if it was sliced off or merged away."""
    span = _resolve(doc, origin, stored)
    return span if span is not None and _keep_name(span, origin, stored) else None


def _keep_name(span: Span, origin: int, stored: StoredSpan) -> bool:
    """Keep the name of a span that has grown, as "Quillon" does into the token "Quillon's rival".

    Return False if that token already stands for another mention.
    """
    start, end = origin + stored[0], origin + stored[1]
    if (span.start_char, span.end_char) == (start, end):
        return True
    data: dict[Any, Any] = span.doc.user_data
    name, _ = data.get(("._.", ENTITY, start, end), (None, None))
    name = name or span.text[start - span.start_char : end - span.start_char]
    if get_entity(span) is None:
        set_entity(span, name)
    return get_entity(span) == name


def _describe(doc: Doc, origin: int, span: Span) -> StoredSpan:
    if span.doc is not doc:
        raise InputError(f"{span.text!r} is not a span of this Doc.")
    start, end = span.start_char - origin, span.end_char - origin
    return [start, end, _checksum(span), span.label_, span.kb_id_, span.id_]


def _resolve(doc: Doc, origin: int, stored: StoredSpan) -> Span | None:
    """Find a stored span in the Doc, or return None if its text is not at its offsets."""
    start, end, checksum, label, kb_id, span_id = stored
    if origin + start < 0 or not len(doc):
        return None
    start, end = origin + start, origin + end
    span = doc.char_span(start, end, label, kb_id, alignment_mode="expand", span_id=span_id)
    if span is None or start < span.start_char:
        return None
    text = span.text[start - span.start_char : end - span.start_char]
    return span if zlib.crc32(text.encode()) == checksum else None


def _checksum(span: Span) -> int:
    return zlib.crc32(span.text.encode())
