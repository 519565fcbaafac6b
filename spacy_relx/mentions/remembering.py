"""Keeping the mentions that were found in a Doc, since several components ask for them."""

import zlib
from collections.abc import Callable, Sequence
from operator import is_
from typing import NamedTuple
from weakref import WeakKeyDictionary

from spacy.attrs import DEP, ENT_IOB, ENT_KB_ID, ENT_TYPE, NORM, ORTH, TAG
from spacy.tokens import Doc, Span


class _Entry(NamedTuple):
    """Holds the arguments of each Span, as a Span itself would keep its Doc alive."""

    checksum: int
    state: Sequence[object]
    spans: dict[tuple[int, int, int, int, int], float]


_entries: WeakKeyDictionary[Doc, _Entry] = WeakKeyDictionary()


def remembered(
    find: Callable[[Doc], dict[Span, float]], doc: Doc, state: Sequence[object]
) -> dict[Span, float]:
    """Return `find(doc)`, which is called again only if the Doc's annotations have changed.

    state: the other objects that the result depends on. They are replaced, never changed in place.
    """
    checksum = zlib.crc32(
        doc.to_array([ORTH, NORM, TAG, DEP, ENT_IOB, ENT_TYPE, ENT_KB_ID]).tobytes()
    )
    entry = _entries.get(doc)
    if entry and entry.checksum == checksum and all(map(is_, entry.state, state)):
        return {
            Span(doc, start, end, label, kb_id=kb_id, span_id=span_id): value
            for (start, end, label, kb_id, span_id), value in entry.spans.items()
        }
    spans = find(doc)
    arguments = {(s.start, s.end, s.label, s.kb_id, s.id): value for s, value in spans.items()}
    _entries[doc] = _Entry(checksum, state, arguments)
    return spans
