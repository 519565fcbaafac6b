"""Labels from the relations that people put on Docs."""

from collections.abc import Callable, Iterable

import numpy as np
from spacy.tokens import Span

from ..doc import storage
from ..doc.candidates import Pairs
from ..errors import warn
from ..formats.skipped import Skipped
from ..util.words import count, one_line
from .labels import ANNOTATION, GUESSES, Label, Labels

NOT_CANDIDATES = "labeled relations that are not candidate pairs"
UNANSWERED = "pairs that a partial record lists and does not answer"
CANDIDATE_RULE = (
    "The arguments must be two mentions in one sentence (see `sentence_window`), of types that the "
    "schema allows."
)


def from_annotations(
    pairs: Pairs, docs: Iterable[int], skipped: Skipped, origin_of: Callable[[int], str] = str
) -> Labels:
    """Return the labels of the Docs at these positions.

    A pair with no relation is unrelated, unless its Doc is partial. Relations that are not
    candidates cannot be learned, and are counted in `skipped`, each with the `origin_of` its Doc.
    """
    edges = np.searchsorted(pairs.doc_index, np.arange(len(pairs.docs) + 1))
    cells, n_predicted, lost = [], 0, set()
    for index in docs:
        doc, rows = pairs.docs[index], range(edges[index], edges[index + 1])
        places = places_of(pairs, rows)
        answered = set()
        for relation in storage.get_relations(doc):
            n_predicted += relation.source is not None and relation.weight == 1
            if place := places.get((*_bounds(relation.head), *_bounds(relation.tail))):
                source = GUESSES if relation.weight < 1 else ANNOTATION
                cells.append(Label(place[0], relation.label, place[1], 1, relation.weight, source))
                answered.add(place[0])
            elif relation.label is not None:
                shown = describe_relation(relation.head, relation.label, relation.tail)
                skipped.add(NOT_CANDIDATES, f"{origin_of(index)}: {shown}")
                lost.add(relation.label)
        if not storage.get_state(doc, "partial"):
            cells += [Label(row, None) for row in rows if row not in answered]
        elif not answered and storage.get_pairs(doc):
            skipped.add(UNANSWERED, origin_of(index), len(rows))
            warn(
                'In a partial record, `"relations": []` is no answer. Unrelated is `"label": null`.'
            )
    if (lost := lost - {cell.name for cell in cells}) and any(cell.name for cell in cells):
        warn(f"Not learned: {sorted(lost)}, of which no example is a candidate. {CANDIDATE_RULE}")
    if n_predicted:
        warn(f"Taken as checked and right: {count(n_predicted, 'relation')} that a model wrote.")
    return Labels(cells)


def describe_relation(head: Span, label: str, tail: Span) -> str:
    """Show a relation in a message, with the types that may be why it was left out."""
    one, other = (f"{one_line(span.text)!r} ({span.label_ or 'no type'})" for span in (head, tail))
    return f"{one} {label} {other}"


def places_of(pairs: Pairs, rows: range) -> dict[tuple[int, ...], tuple[int, bool]]:
    """By the bounds of a head and a tail in one Doc: their pair, and whether the head is first."""
    places: dict[tuple[int, ...], tuple[int, bool]] = {}
    for row, (first, second) in zip(rows, pairs.bounds[pairs.ends[rows]].tolist(), strict=True):
        places[*first, *second], places[*second, *first] = (row, True), (row, False)
    return places


def _bounds(span: Span) -> tuple[int, int]:
    return span.start, span.end
