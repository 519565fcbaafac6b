"""Cuts a long document into pieces that a pipeline can take, and joins the pieces' results."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeVar

from ..doc.layout import blocks
from ..doc.relation_fields import map_spans, spans_in
from ..doc.sentences import sentence_offsets
from ..errors import InputError, warn
from ..util.words import count
from .citations import with_sentences_shifted
from .record import Record
from .record_facts import entity_name

Other = TypeVar("Other")

MAX_CHARACTERS = 100_000_000
# A parser and a recognizer take about 200 MB for this many.
PIECE_CHARACTERS = 50_000
_SPACE = re.compile(r"\s+")


def pieces_of(record: Record, max_length: int) -> list[Record]:
    """Cut a record between blocks or else sentences, and never within a span, pair or relation.

    A fact goes to every piece that mentions both its entities.
    """
    size = min(max_length, PIECE_CHARACTERS)
    if len(record.text) <= size:
        return [record]
    if len(record.text) > MAX_CHARACTERS:
        cause = (
            f"The text has {len(record.text):,} characters, and the limit is {MAX_CHARACTERS:,}."
        )
        raise InputError(cause, record.origin)
    cuts = list(_cuts(record, size, max_length))
    pieces = [
        {**record.data, "text": record.text[start:end], **{field: [] for field in _lists(record)}}
        for start, end in pairwise([*cuts, len(record.text)])
    ]
    # For each span of the record: the piece that it is in, and its index there.
    homes, indices = [], []
    for span in record.items("spans"):
        homes.append(piece := pieces[number := bisect_right(cuts, span["start"]) - 1])
        indices.append(len(piece["spans"]))
        piece["spans"].append(_shifted(span, -cuts[number]))
    for head, tail in record.items("pairs"):
        homes[head]["pairs"].append([indices[head], indices[tail]])
    for relation in record.items("relations"):
        homes[relation["head"]]["relations"].append(map_spans(relation, indices.__getitem__))
    for piece in pieces if record.facts else ():
        names = {entity_name(span, piece["text"]) for span in piece["spans"]}
        piece["facts"] = [fact for fact in piece["facts"] if {fact["head"], fact["tail"]} <= names]
    return [
        Record(data, record.origin, record.position, offset)
        for data, offset in zip(pieces, cuts, strict=True)
    ]


def in_pieces(items: Iterable[Other | Record], max_length: int) -> list[Other | Record]:
    """Replace each long record with its pieces. A Doc stays whole."""
    parts = (_reported_pieces(i, max_length) if isinstance(i, Record) else [i] for i in items)
    return [piece for own in parts for piece in own]


def _reported_pieces(record: Record, max_length: int) -> list[Record]:
    """Cut a record, and warn if that parts the entities of some of its facts."""
    pieces = pieces_of(record, max_length)
    kept = {(fact["head"], fact["tail"]) for piece in pieces for fact in piece.facts or ()}
    if n_lost := sum((fact["head"], fact["tail"]) not in kept for fact in record.facts or ()):
        warn(
            f"{record.origin}: This long text is read in {len(pieces):,} pieces. Not used: "
            f"{count(n_lost, 'fact')} whose entities are never in the same piece."
        )
    return pieces


def joined(record: Record, pieces: Sequence[Record]) -> Record:
    """Return the record with the spans and relations that were found in its pieces."""
    if len(pieces) == 1:
        return pieces[0]
    spans, relations = list(record.items("spans")), list[dict[str, Any]]()
    index = {_span_key(span): number for number, span in reversed(list(enumerate(spans)))}
    for piece in pieces:
        numbers = []
        for span in (_shifted(each, piece.offset) for each in piece.items("spans")):
            numbers.append(number := index.setdefault(_span_key(span), len(spans)))
            spans[number : number + 1] = [span]
        for each in piece.items("relations"):
            renumbered = map_spans(each, numbers.__getitem__)
            relations.append(with_sentences_shifted(renumbered, piece.offset))
    return record.answered(spans, relations)


def _cuts(record: Record, size: int, max_length: int) -> Iterator[int]:
    """Yield the offset at which each piece starts."""
    text, spans = record.text, record.items("spans")
    links = [*record.items("pairs"), *(list(spans_in(r)) for r in record.items("relations"))]
    whole = sorted(
        (min(spans[i]["start"] for i in ends), max(spans[i]["end"] for i in ends))
        for ends in (*links, *([index] for index in range(len(spans))))
    )
    reach = list(accumulate((end for _, end in whole), max))

    def is_free(cut: int) -> bool:
        first = bisect_right(reach, cut)
        return first == len(whole) or whole[first][0] >= cut

    yield (start := 0)
    while len(text) - start > size:
        breaks = (start + offset for offset in _breaks(text[start : start + size]))
        if (cut := next(filter(is_free, breaks), None)) is not None:
            yield (start := cut)
        elif len(text) - start <= max_length:
            return
        else:
            cause = f"The text is too long to take whole, and cannot be cut after offset {start:,}."
            raise InputError(cause, record.origin)


def _breaks(text: str) -> Iterator[int]:
    """Yield the places at which a text may be cut, from the best to the worst."""
    for find in (blocks, sentence_offsets):
        # Cutting where the white space ends leaves a list's marker with its item.
        for _, end in reversed(find(text)[:-1]):
            yield space.end() if (space := _SPACE.match(text, end)) else end
    yield from reversed([space.end() for space in _SPACE.finditer(text)])


def _lists(record: Record) -> list[str]:
    return [field for field in ("spans", "pairs", "relations") if record.has(field)]


def _shifted(span: dict[str, Any], by: int) -> dict[str, Any]:
    return {**span, "start": span["start"] + by, "end": span["end"] + by}


def _span_key(span: dict[str, Any]) -> tuple[Any, ...]:
    return span["start"], span["end"], span.get("label")
