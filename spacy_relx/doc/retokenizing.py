"""Span groups that keep their place in the text when tokens are merged or split.

spaCy stores a group's spans by token index and does not update them on retokenizing. After
`merge_entities`, they would point at other words, or past the end, and the Doc could not be saved.
"""

import struct
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import srsly
from spacy.attrs import IDX
from spacy.tokens import Doc, Span, SpanGroup

# How spaCy serializes a span: id, kb_id, label, start, end, start_char, end_char.
_SPAN = struct.Struct(">QQQllll")


class AnchoredGroup(SpanGroup):
    """Finds its spans again by their characters when the Doc's tokens have changed.

    A span that has become part of a larger token grows to that token. None is removed.
    """

    #: The length of the Doc, and a checksum of its tokens, when the spans were last in place.
    _n_tokens = _checksum = -1

    @classmethod
    def of(cls, doc: Doc, name: str, spans: Iterable[Span], **attrs: Any) -> "AnchoredGroup":
        """Make a group of spans that are in place now."""
        group = cls(doc, name=name, attrs=attrs, spans=spans)
        if len(group):
            group._n_tokens, group._checksum = len(doc), _token_checksum(doc)
        return group

    def __iter__(self) -> Iterator[Span]:  # type: ignore[override]
        self._realign()
        return map(super().__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> Span:
        if self._n_tokens != len(self.doc):
            self._realign()
        return super().__getitem__(index)

    def to_bytes(self) -> bytes:
        self._realign()
        return super().to_bytes()

    def copy(self, doc: Doc | None = None) -> SpanGroup:  # type: ignore[override]
        return _anchored(super().copy(doc))  # type: ignore[call-arg]

    def _realign(self) -> None:
        if len(self) and (checksum := _token_checksum(self.doc)) != self._checksum:
            self._n_tokens, self._checksum = len(self.doc), checksum
            for index, span in enumerate(_in_place(self)):
                self[index] = span  # type: ignore[index]


def set_group(doc: Doc, name: str, spans: Iterable[Span], **attrs: Any) -> None:
    """Store spans on a Doc as a group that follows its tokens."""
    doc.spans[name] = AnchoredGroup.of(doc, name, spans, **attrs)


def anchor_groups(doc: Doc, names: Iterable[str]) -> None:
    """Make the groups of these names follow the Doc's tokens, which may have changed already."""
    for name in names:
        if name in doc.spans and not isinstance(doc.spans[name], AnchoredGroup):
            doc.spans[name] = _anchored(doc.spans[name])


def _anchored(group: Any) -> SpanGroup:
    anchored = AnchoredGroup.of(group.doc, group.name, _in_place(group))
    anchored.attrs = group.attrs
    return anchored


def _in_place(group: Any) -> list[Span]:
    """Return a group's spans at the characters that they had when they were stored.

    Only the serialized form shows the characters of a span whose tokens are gone. It is slow.
    """
    doc, spans = group.doc, []
    for packed in srsly.msgpack_loads(SpanGroup.to_bytes(group))["spans"] if len(group) else ():
        span_id, kb_id, label, start, _, first, last = _SPAN.unpack(packed)
        span = doc.char_span(first, last, label, kb_id, alignment_mode="expand", span_id=span_id)
        spans.append(span or doc[start:start])
    return spans


def _token_checksum(doc: Doc) -> int:
    return zlib.crc32(doc.to_array(IDX).tobytes())
