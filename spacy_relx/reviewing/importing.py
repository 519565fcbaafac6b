"""Takes the relations that come with a review's input as answers."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from ..doc.char_ranges import CharRange
from ..errors import InputError
from ..formats.record import Record
from ..formats.skipped import Skipped
from .pair_ids import PairId
from .selection import entity_key, select_pair
from .store import ANSWER, RELATION, VERDICT, EntryKey
from .workspace import Workspace

WEAK = "weak labels, which are no answers"
SECOND = "further relations of a pair, which takes one answer"
UNUSABLE = "relations that the schema forbids, or whose names are too far apart"


def import_answers(workspace: Workspace, records: Sequence[Record], skipped: Skipped) -> None:
    """Store the labels of the corpus's records as one change.

    A pair that was ever answered or audited is left alone, so the same input can be given at every
    start. As in `train`, a record that is not partial says that its other entities are unrelated.
    """
    store, texts = workspace.store, workspace.texts
    labeled = [
        n for n, each in enumerate(records) if each.has("relations") or each.facts is not None
    ]
    texts.read([index for number in labeled for index in texts.pieces[number]])
    answers: dict[str, dict[str, Any]] = {}
    values: dict[EntryKey, Any] = {}
    for number in labeled:
        record, own = records[number], dict[str, dict[str, Any]]()
        for relation in record.with_facts_placed().items("relations"):
            if relation.get("weight", 1) < 1:
                skipped.add(WEAK, record.id)
            elif not (found := _answer(workspace, record, texts.pieces[number], relation)):
                skipped.add(UNUSABLE, record.id)
            elif own.setdefault(*found) != found[1]:
                skipped.add(SECOND, record.id)
            elif relation.get("symmetric") and (name := found[1]["label"]) not in store[RELATION]:
                values[RELATION, name] = {"description": "", "symmetric": True}
        if not record.data.get("partial"):
            own = dict(_other_pairs(workspace, texts.pieces[number], own)) | own
        answers |= own
    decided = {*store.subjects_ever(ANSWER), *store[VERDICT]}
    if new := {(ANSWER, pair): answer for pair, answer in answers.items() if pair not in decided}:
        workspace.write(values | new)


def _answer(
    workspace: Workspace, record: Record, pieces: range, relation: dict[str, Any]
) -> tuple[str, dict[str, Any]] | None:
    """Return the pair and the answer that a relation amounts to, or None if it cannot be used."""
    texts, spans = workspace.texts, [record.items("spans")[relation[k]] for k in ("head", "tail")]
    index = max(n for n in pieces if texts.records[n].offset <= min(s["start"] for s in spans))
    head, tail = (_trimmed(record.text, span, texts.records[index].offset) for span in spans)
    try:
        label = relation["label"] and workspace.relation_named(relation["label"])
        selection = select_pair(workspace, texts.digests[index], head, tail)
    except InputError:
        return None
    if label and not workspace.schema.allows(label, *selection.directed_types):
        return None
    return str(selection.pair_id), selection.decision(label)


def _trimmed(text: str, span: dict[str, Any], offset: int) -> CharRange:
    words = text[span["start"] : span["end"]]
    start = span["start"] + len(words) - len(words.lstrip()) - offset
    return start, start + len(words.strip())


def _other_pairs(
    workspace: Workspace, pieces: range, answers: dict[str, dict[str, Any]]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield "unrelated" for each candidate pair whose two entities have no relation."""
    catalog = workspace.catalog
    related = [PairId.parse(pair) for pair, answer in answers.items() if answer["label"]]
    names = {frozenset(map(entity_key, workspace.texts.locate(each)[1:])) for each in related}
    for row in chain.from_iterable(map(catalog.rows_of, pieces)):
        spans = catalog.pairs.spans(row)
        if frozenset(map(entity_key, spans)) not in names:
            types = [span.label_ for span in spans]
            yield str(catalog.pair_id(row)), {"label": None, "forward": True, "types": types}
