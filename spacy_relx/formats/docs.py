"""Converts records to Docs, and Docs to records."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.candidates import MENTIONS
from ..doc.char_ranges import char_range
from ..doc.citing import DocCiter
from ..doc.relation import Relation
from ..doc.relation_fields import fields_of, map_spans, relation_from
from ..doc.retokenizing import set_group
from ..util.words import one_line
from .citations import quote_within, sentence_fields
from .record import QUESTION, Record, text_under
from .record_facts import entity_name

_QUESTION_CONTEXT = 12


@dataclass(frozen=True)
class DocItem:
    """A Doc that stands in for a Record, so that it can keep its own tokens and annotations."""

    doc: Doc
    origin: str
    position: str | int
    is_labeled: bool

    @property
    def text(self) -> str:
        return self.doc.text

    @property
    def id(self) -> str | int:
        own = storage.get_state(self.doc, "id")
        return self.position if own is None else own

    @property
    def labels(self) -> list[str]:
        links = storage.get_links(self.doc)
        return [link.label for link in links if link.label]

    def to_record(self, mentions: Iterable[Span] | None) -> Record:
        data = doc_to_data(self.doc, mentions)
        if self.is_labeled and "facts" not in data:
            data.setdefault("relations", [])
        return Record(data, self.origin, self.position)


def record_to_doc(nlp: Language, record: Record, cuts: Iterable[int] = ()) -> Doc:
    """Make an unparsed Doc with all of the record's annotations.

    The text is never altered, and no span is lost: a token is split where a span starts or ends
    inside it, and whitespace at a span's edges is left out of the mention.

    cuts: further offsets at which a token must end.
    """
    data, text = record.data, record.text
    bounds = [_trimmed(text, span) for span in record.items("spans")]
    doc = _split_tokens(nlp.make_doc(text), {*cuts, *(edge for pair in bounds for edge in pair)})
    spans: list[Any] = [
        doc.char_span(*pair, label=_type_of(span), kb_id=text_under(span, "kb_id"))
        for pair, span in zip(bounds, record.items("spans"), strict=True)
    ]
    for span, fields in zip(spans, record.items("spans"), strict=True):
        if fields.get("entity"):
            storage.set_entity(span, fields["entity"])
        if value := text_under(fields, "value"):
            storage.set_value(span, value)
    if record.has("spans"):
        set_group(doc, storage.GIVEN_MENTIONS, spans)
    if record.has("pairs"):
        storage.set_pairs(doc, [(spans[head], spans[tail]) for head, tail in data["pairs"]])
    if record.has("relations"):
        storage.set_relations(doc, [_relation(fields, spans) for fields in data["relations"]])
    if record.facts is not None:
        _set_facts(doc, record, spans)
    storage.set_state(doc, "partial", bool(data.get("partial")))
    storage.set_state(doc, "id", record.id)
    if record.date:
        storage.set_state(doc, "date", record.date)
    return doc


def doc_to_data(doc: Doc, mentions: Iterable[Span] | None) -> dict[str, Any]:
    """Return a Doc's annotations as a record's fields, with `mentions` first among the spans."""
    data: dict[str, Any] = {"text": doc.text}
    if (identifier := storage.get_state(doc, "id")) is not None:
        data = {"id": identifier, **data}
    if date := storage.get_state(doc, "date"):
        data["date"] = date
    table = _SpanTable(doc.text, [storage.span_fields(span) for span in mentions or ()])
    relations = [table.relation(relation) for relation in storage.get_relations(doc)]
    if (pairs := storage.get_pairs(doc)) is not None:
        data["pairs"] = [[table.index(head), table.index(tail)] for head, tail in pairs]
    if (facts := storage.get_facts(doc)) is not None:
        data["facts"] = [table.fact(fact) for fact in facts]
    if mentions is not None or table.spans:
        data["spans"] = table.spans
    if storage.has_relations(doc):
        data["relations"] = relations
    if storage.get_state(doc, "partial"):
        data["partial"] = True
    return data


def with_predictions(record: Record, doc: Doc) -> Record:
    """Return the record with the Doc's mentions and relations in place of its own relations."""
    table = _SpanTable.of(record, doc)
    cite = DocCiter(doc)
    relations = [
        table.relation(relation) | sentence_fields(cite(relation.head, relation.tail))
        for relation in storage.get_relations(doc)
    ]
    return record.answered(table.spans, relations)


def as_question(record: Record, first: Span, second: Span) -> Record:
    """Return a partial record that lists only this pair, and quotes it under `QUESTION`."""
    doc, (start, end) = first.doc, sorted([first, second], key=lambda span: span.start)
    table = _SpanTable.of(record, doc)
    pair = [table.index(first), table.index(second)]
    before, after = (
        doc[max(start.start - _QUESTION_CONTEXT, 0) : start.start],
        doc[end.end :][:_QUESTION_CONTEXT],
    )
    one, other = (f"[{span.text}|{table.index(span)}]" for span in (start, end))
    between = quote_within(record.text, DocCiter(doc)(start, end), start.end_char, end.start_char)
    question = f"{before} {one} {between} {other} {after}"
    if end.start < start.end:
        question = f"{one} and {other}, in: {before} {doc[start.start : end.end]} {after}"
    data = {
        QUESTION: one_line(question),
        "id": record.id,
        "pairs": [pair],
        "partial": True,
    }
    rest = {key: value for key, value in record.data.items() if key not in data}
    return Record({**data, **rest, "spans": table.spans}, record.origin, record.position)


class _SpanTable:
    """Finds the index of a Span in a record's `spans`, and appends one that is missing."""

    def __init__(self, text: str, spans: list[dict[str, Any]]) -> None:
        self.spans, self._text = spans, text
        self._positions: dict[tuple[Any, ...], int] = {}
        for position, span in enumerate(spans):
            bounds = _trimmed(text, span)
            self._positions.setdefault((*bounds, _type_of(span)), position)
            self._positions.setdefault(bounds, position)

    @classmethod
    def of(cls, record: Record, doc: Doc) -> "_SpanTable":
        """Start from the record's spans, as the Doc completes them, or else from its mentions."""
        found = [storage.span_fields(span) for span in doc.spans.get(MENTIONS, ())]
        if not record.has("spans"):
            return cls(record.text, found)
        known = {(s["start"], s["end"]): s for s in found}
        return cls(record.text, [_completed(s, known, record.text) for s in record.items("spans")])

    def index(self, span: Span) -> int:
        bounds = (span.start_char, span.end_char)
        if bounds not in self._positions:
            self._positions[bounds] = len(self.spans)
            self.spans.append(storage.span_fields(span))
        return self._positions.get((*bounds, span.label_), self._positions[bounds])

    def relation(self, relation: Relation) -> dict[str, Any]:
        """Return a relation as it stands in a record, adding any of its spans that is missing."""
        fields = map_spans(fields_of(relation), self.index)
        return {**fields, "score": round(fields["score"], 4)}

    def fact(self, fact: Relation) -> dict[str, Any]:
        """Return a fact as it stands in a record, adding any of its spans that is missing."""
        head, tail = (self.spans[self.index(span)] for span in (fact.head, fact.tail))
        head_name, tail_name = entity_name(head, self._text), entity_name(tail, self._text)
        fields = {"head": head_name, "label": fact.label, "tail": tail_name}
        return {**fields, "symmetric": True} if fact.symmetric else fields


def _completed(span: dict[str, Any], known: dict[Any, dict[str, Any]], text: str) -> dict[str, Any]:
    """Add to a given span the full name that was found for it, and a value if it has none."""
    found = known.get(_trimmed(text, span), {})
    keys = ["entity"] if "value" in span else ["entity", "value"]
    return span | {key: found[key] for key in keys if key in found}


def _set_facts(doc: Doc, record: Record, spans: list[Span]) -> None:
    """Store the record's facts between the first mentions of their entities.

    Spans with the same offsets are one mention, of the first one's entity. Another entity falls
    back on that mention only if it has none of its own.
    """
    named = sorted(zip(spans, record.names, strict=True), key=lambda each: each[0].start)
    for span, name in reversed(named):
        storage.set_entity(span, name)  # so that no linker regroups the entities that facts name
    named.sort(key=lambda each: storage.get_entity(each[0]) != each[1])
    first = {name: span for span, name in reversed(named)}
    facts = (
        Relation(first[f["head"]], first[f["tail"]], f["label"], symmetric=bool(f.get("symmetric")))
        for f in record.facts or ()
    )
    storage.set_facts(doc, [f for f in facts if char_range(f.head) != char_range(f.tail)])


def _relation(fields: dict[str, Any], spans: list[Span]) -> Relation:
    label = fields["label"] and fields["label"].strip()
    return relation_from({**map_spans(fields, spans.__getitem__), "label": label})


def _type_of(span: dict[str, Any]) -> str:
    return (span.get("label") or "").strip()


def _trimmed(text: str, span: dict[str, Any]) -> tuple[int, int]:
    """Return a span's offsets without the whitespace at its edges."""
    quoted = text[span["start"] : span["end"]]
    start = span["start"] + len(quoted) - len(quoted.lstrip())
    return start, start + len(quoted.strip())


def _split_tokens(doc: Doc, edges: set[int]) -> Doc:
    """Return the Doc with a token boundary at each of these character offsets."""
    if not edges:
        return doc
    cuts: dict[int, set[int]] = {}
    for edge in edges:
        around = doc.char_span(edge, edge + 1, alignment_mode="expand")
        if around and 0 < edge - around[0].idx < len(around[0]):
            cuts.setdefault(around.start, set()).add(edge - around[0].idx)
    if not cuts:
        return doc
    words, spaces = [], []
    for token in doc:
        offsets = [0, *sorted(cuts.get(token.i, ())), len(token)]
        words += [token.text[start:end] for start, end in pairwise(offsets)]
        spaces += [False] * (len(offsets) - 2) + [bool(token.whitespace_)]
    return Doc(doc.vocab, words=words, spaces=spaces)
