"""Reads and writes doccano's JSONL. Its editor counts offsets in UTF-16 units."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from typing import Any

from ..jsonl import write_lines
from .draft import Draft, any_has, has, other_keys
from .labels import NO_RELATION
from .offsets import utf16_length
from .outgoing import OutgoingRecord


def fits(item: Any) -> bool:
    if (
        not isinstance(item, dict)
        or "text" not in (item := _with_current_keys(item))
        or "spans" in item
    ):
        return False
    is_empty = item.get("entities") == [] == item.get("relations") or (
        item.get("label") == [] and "Comments" in item
    )
    return is_empty or any_has(item.get("entities"), "start_offset") or bool(_triples_key(item))


def parse(item: Any) -> Draft:
    triples_key = _triples_key(item := _with_current_keys(item))
    metadata = other_keys(item, "text", "entities", "relations", triples_key)
    draft = Draft(item["text"], metadata, utf16=True)
    for number, (start, end, label) in enumerate(item[triples_key] if triples_key else ()):
        draft.add_span((triples_key, number), start, end, label)
    entities = None if triples_key == "entities" else item.get("entities")
    for number, entity in enumerate(entities or []):
        start, end, label = entity["start_offset"], entity["end_offset"], entity.get("label")
        if isinstance(label, int):
            label = str(label)
            draft.adjusted["types that the export gives only by number, named by it"] += 1
        draft.add_span(entity.get("id", number), start, end, label)
        draft.add_quote(start, end, entity.get("text"))
    for relation in item.get("relations") or []:
        draft.add_relation(relation["from_id"], relation["to_id"], relation["type"])
    draft.is_labeled = item.get("relations") is not None
    draft.mark_if_untouched()
    return draft


def _with_current_keys(item: dict[str, Any]) -> dict[str, Any]:
    """Return a record of any version of doccano with the keys of the current one."""
    if "text" not in item and "label" in item and isinstance(item.get("data"), str):
        item = {**other_keys(item, "data"), "text": item["data"]}
    if has(item.get("label"), "entities"):
        return other_keys(item, "label") | item["label"]
    spans = item.get("annotations")
    if any_has(spans, "start_offset") or (spans == [] and "annotation_approver" in item):
        return {"entities": spans, "relations": [], **other_keys(item, "annotations")}
    return item


def _triples_key(item: dict[str, Any]) -> str:
    """Return the key, if any, where a project without relations lists its [start, end, type]."""
    for key in ("label", "labels", "entities"):
        match item.get(key):
            case [[int(), int(), str()], *_]:
                return key
    return ""


def write(path: Path, records: Iterable[OutgoingRecord]) -> None:
    write_lines(path, map(_item, records))


def _item(record: OutgoingRecord) -> dict[str, Any]:
    record.count_lost_fields()
    record.count_if_unlabeled()
    record.lost['"entities" of documents, a key of doccano'] += "entities" in record.metadata
    units = [0, *accumulate(map(utf16_length, record.text))]
    stand_ins = _without_overlaps(record)
    kept = sorted(set(stand_ins.values()))
    entities = [
        {"id": number, "label": span["label"], "text": record.text_of(span)}
        | {"start_offset": units[span["start"]], "end_offset": units[span["end"]]}
        for number, span in ((number, record.spans[number]) for number in kept)
    ]
    arcs = dict.fromkeys(
        (stand_ins[each["head"]], stand_ins[each["tail"]], each["label"])
        for each in record.relations
        if each["head"] in stand_ins and each["tail"] in stand_ins
    )
    relations = [
        {"id": number, "from_id": head, "to_id": tail, "type": label}
        for number, (head, tail, label) in enumerate(arcs)
    ]
    record.lost["spans that overlap another, which doccano refuses"] += len(record.spans) - len(
        kept
    )
    record.lost["relations of spans that overlap another"] += len(record.relations) - len(arcs)
    return {**record.metadata, "text": record.text, "entities": entities, "relations": relations}


def _without_overlaps(record: OutgoingRecord) -> dict[int, int]:
    """Map each span to the one that is written for it: itself, or one with the same offsets.

    A project takes no overlapping spans unless it was set up to, and fails on a relation to one
    that it has dropped. Of those that overlap, the one in most relations stays, or the longest.
    """
    bounds = [(span["start"], span["end"]) for span in record.spans]
    related = (each for each in record.relations if each["label"] != NO_RELATION)
    uses = Counter(each[role] for each in related for role in ("head", "tail"))
    owners: dict[tuple[int, int], int] = {}
    taken: set[int] = set()
    for number in sorted(range(len(bounds)), key=lambda n: (-uses[n], bounds[n][0] - bounds[n][1])):
        if taken.isdisjoint(covered := range(*bounds[number])):
            taken.update(covered)
            owners[bounds[number]] = number
    return {number: owners[each] for number, each in enumerate(bounds) if each in owners}
