"""How relations and annotation state live in `Doc.user_data`.

Everything is plain data under keys shaped like a span extension's, because those are the only
keys whose offsets spaCy shifts when it slices and joins Docs. A key holds the head's offsets,
and its values place the tail relative to the head. Slicing copies keys from outside the slice
too, so both arguments carry a checksum of their text, and a link that does not resolve is skipped.
An argument that has been merged into a larger token grows to that token.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy.tokens import Doc, Span

from ..errors import InputError, warn
from .relation import Relation

EDGES = "relx_edges"
PAIRS = "relx_pairs"
STATE = "relx_state"
ENTITY = "relx_entity"
GIVEN_MENTIONS = "relx_given"

Key = tuple[str, str, int, int]
Link = tuple[Span, Span, dict[str, Any]]


def get_relations(doc: Doc) -> tuple[Relation, ...]:
    """The Doc's relations, in the order of their heads in the text."""
    return tuple(Relation(head, tail, **fields) for head, tail, fields in _read_links(doc, EDGES))


def get_arguments(doc: Doc) -> list[Span]:
    """The head and the tail of each of its relations."""
    return [span for relation in get_relations(doc) for span in (relation.head, relation.tail)]


def set_relations(doc: Doc, relations: Iterable[Relation]) -> None:
    """Replace all relations. Assigning them, even none, marks the Doc as labeled."""
    _write_relations(doc, relations)
    set_state(doc, "labeled", True)


def replace_relations(doc: Doc, source: str, relations: Iterable[Relation]) -> None:
    """Replace the relations that one component wrote. What a rule has found is not said again."""
    others = [relation for relation in get_relations(doc) if relation.source != source]
    ruled = {claim(relation) for relation in others if relation.rule is not None}
    _write_relations(doc, [*others, *(each for each in relations if claim(each) not in ruled)])


def claim(relation: Relation) -> tuple[int, int, str | None, int, int]:
    """What two relations of one Doc share if they say the same."""
    head, tail = relation.head, relation.tail
    return head.start, head.end, relation.label, tail.start, tail.end


def get_pairs(doc: Doc) -> tuple[tuple[Span, Span], ...] | None:
    """The only pairs to consider, or None where every candidate is."""
    if not get_state(doc, "pairs"):
        return None
    return tuple((head, tail) for head, tail, _ in _read_links(doc, PAIRS))


def set_pairs(doc: Doc, pairs: Iterable[Sequence[Span]] | None) -> None:
    _write_links(doc, PAIRS, [(head, tail, {}) for head, tail in pairs or ()])
    set_state(doc, "pairs", pairs is not None)


def get_entity(span: Span) -> str | None:
    """The full name of what a mention refers to, where that is known and is not its own text."""
    data: dict[Any, Any] = span.doc.user_data
    name, checksum = data.get(("._.", ENTITY, span.start_char, span.end_char), (None, None))
    return name if name and checksum == _checksum(span) else None


def set_entity(span: Span, name: str | None) -> None:
    data: dict[Any, Any] = span.doc.user_data
    data["._.", ENTITY, span.start_char, span.end_char] = [name, _checksum(span)]


def full_name(span: Span) -> str:
    return get_entity(span) or span.text


def get_state(doc: Doc, field: str) -> Any:
    """A fact about the whole Doc. A joined Doc has that of its first part to state one."""
    values = (state.get(field) for state in _entries(doc, STATE).values())
    return next((value for value in values if value is not None and value is not False), None)


def set_state(doc: Doc, field: str, value: Any) -> None:
    states = _entries(doc, STATE) or {("._.", STATE, 0, 0): {}}
    _replace_entries(doc, STATE, {key: {**state, field: value} for key, state in states.items()})


def parts_disagree(doc: Doc) -> bool:
    """Whether a joined Doc's parts differ in what their lack of a relation means."""
    states = _entries(doc, STATE).values()
    return (
        len({tuple(bool(s.get(key)) for key in ("labeled", "partial", "pairs")) for s in states})
        > 1
    )


def is_labeled(doc: Doc) -> bool:
    return bool(get_state(doc, "labeled") or get_relations(doc))


def clear_relations(doc: Doc) -> None:
    """Make the Doc unlabeled."""
    _write_links(doc, EDGES, [])
    set_state(doc, "labeled", False)


def _write_relations(doc: Doc, relations: Iterable[Relation]) -> None:
    _write_links(doc, EDGES, [(r.head, r.tail, plain_fields(r)) for r in relations])


def plain_fields(relation: Relation) -> dict[str, Any]:
    """All but the arguments, as values that JSON and msgpack can hold."""
    fields = {
        "label": relation.label,
        "score": float(relation.score),
        "source": relation.source,
        "modality": relation.modality,
    }
    if relation.symmetric:
        fields["symmetric"] = True
    if relation.weight != 1:
        fields["weight"] = float(relation.weight)
    if relation.cluster is not None:
        fields["cluster"] = int(relation.cluster)
    return fields if relation.rule is None else {**fields, "rule": relation.rule}


def span_fields(span: Span) -> dict[str, Any]:
    fields = {"start": span.start_char, "end": span.end_char, "label": span.label_}
    return {**fields, "entity": name} if (name := get_entity(span)) else fields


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
    for head, tail, fields in links:
        if head.doc is not doc or tail.doc is not doc:
            raise InputError(f"{head.text!r} and {tail.text!r} are not spans of this Doc.")
        origin = head.start_char
        stored.setdefault(("._.", name, origin, head.end_char), []).append(
            {"head": _describe(head, origin), "tail": _describe(tail, origin), "fields": fields}
        )
    _replace_entries(doc, name, stored)


def _read_links(doc: Doc, name: str) -> Iterator[Link]:
    for key, links in _entries(doc, name).items():
        for link in links:
            head, tail = _resolve(doc, key[2], *link["head"]), _resolve(doc, key[2], *link["tail"])
            if head is None or tail is None:
                continue
            if all(
                _keep_name(span, key[2] + link[role][0], key[2] + link[role][1])
                for role, span in (("head", head), ("tail", tail))
            ):
                yield head, tail, link["fields"]
            else:
                warn("A relation is left out, since two mentions were merged into one token.")


def _keep_name(span: Span, start: int, end: int) -> bool:
    """Let an argument that has grown, as "Quillon" does in "Quillon's rival", name what it did.

    Return False if its token already stands for another mention. start, end: its own characters.
    """
    if (span.start_char, span.end_char) == (start, end):
        return True
    data: dict[Any, Any] = span.doc.user_data
    name, _ = data.get(("._.", ENTITY, start, end), (None, None))
    name = name or span.text[start - span.start_char : end - span.start_char]
    if get_entity(span) is None:
        set_entity(span, name)
    return get_entity(span) == name


def _describe(span: Span, origin: int) -> list[Any]:
    start, end = span.start_char - origin, span.end_char - origin
    return [start, end, _checksum(span), span.label_, span.kb_id_, span.id_]


def _resolve(
    doc: Doc, origin: int, start: int, end: int, checksum: int, label: str, kb_id: str, span_id: str
) -> Span | None:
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
