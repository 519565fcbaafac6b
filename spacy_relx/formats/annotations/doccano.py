"""doccano's JSONL. Its editor counts offsets in UTF-16 units."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from typing import Any

from ..jsonl import write_lines
from .draft import Draft, any_has, has, others
from .labels import NO_RELATION
from .offsets import utf16_length
from .sheet import Sheet


def fits(item: Any) -> bool:
    if not isinstance(item, dict) or "text" not in (item := _modern(item)) or "spans" in item:
        return False
    is_empty = item.get("entities") == [] == item.get("relations") or (
        item.get("label") == [] and "Comments" in item
    )
    return is_empty or any_has(item.get("entities"), "start_offset") or bool(_triples_key(item))


def parse(item: Any) -> Draft:
    triples_key = _triples_key(item := _modern(item))
    own = others(item, "text", "entities", "relations", triples_key)
    draft = Draft(item["text"], own, utf16=True)
    for number, (start, end, label) in enumerate(item[triples_key] if triples_key else ()):
        draft.span((triples_key, number), start, end, label)
    entities = None if triples_key == "entities" else item.get("entities")
    for number, entity in enumerate(entities or []):
        start, end, label = entity["start_offset"], entity["end_offset"], entity.get("label")
        if isinstance(label, int):
            label = str(label)
            draft.adjusted["types that the export gives only by number, named by it"] += 1
        draft.span(entity.get("id", number), start, end, label)
        draft.quote(start, end, entity.get("text"))
    for relation in item.get("relations") or []:
        draft.relation(relation["from_id"], relation["to_id"], relation["type"])
    draft.is_labeled = item.get("relations") is not None
    draft.mark_if_untouched()
    return draft


def _modern(item: dict[str, Any]) -> dict[str, Any]:
    """A record of an earlier version, under the present keys."""
    if "text" not in item and "label" in item and isinstance(item.get("data"), str):
        item = {**others(item, "data"), "text": item["data"]}
    if has(item.get("label"), "entities"):
        return others(item, "label") | item["label"]
    spans = item.get("annotations")
    if any_has(spans, "start_offset") or (spans == [] and "annotation_approver" in item):
        return {"entities": spans, "relations": [], **others(item, "annotations")}
    return item


def _triples_key(item: dict[str, Any]) -> str:
    """Where a project without relations has its spans, each as [start, end, type]."""
    for key in ("label", "labels", "entities"):
        match item.get(key):
            case [[int(), int(), str()], *_]:
                return key
    return ""


def write(path: Path, sheets: Iterable[Sheet]) -> None:
    write_lines(path, map(_item, sheets))


def _item(sheet: Sheet) -> dict[str, Any]:
    sheet.count_all_but()
    sheet.count_if_unlabeled()
    sheet.lost['"entities" of documents, a key of doccano'] += "entities" in sheet.own
    units = [0, *accumulate(map(utf16_length, sheet.text))]
    stand_ins = _without_overlaps(sheet)
    kept = sorted(set(stand_ins.values()))
    entities = [
        {"id": number, "label": span["label"], "text": sheet.quote(span)}
        | {"start_offset": units[span["start"]], "end_offset": units[span["end"]]}
        for number, span in ((number, sheet.spans[number]) for number in kept)
    ]
    arcs = dict.fromkeys(
        (stand_ins[each["head"]], stand_ins[each["tail"]], each["label"])
        for each in sheet.relations
        if each["head"] in stand_ins and each["tail"] in stand_ins
    )
    relations = [
        {"id": number, "from_id": head, "to_id": tail, "type": label}
        for number, (head, tail, label) in enumerate(arcs)
    ]
    sheet.lost["spans that overlap another, which doccano refuses"] += len(sheet.spans) - len(kept)
    sheet.lost["relations of spans that overlap another"] += len(sheet.relations) - len(arcs)
    return {**sheet.own, "text": sheet.text, "entities": entities, "relations": relations}


def _without_overlaps(sheet: Sheet) -> dict[int, int]:
    """Map each span to the one that is written for it: itself, or one with the same offsets.

    A project takes no overlapping spans unless it was set up to, and fails on a relation to one
    that it has dropped. Of those that overlap, the one in most relations stays, or the longest.
    """
    bounds = [(span["start"], span["end"]) for span in sheet.spans]
    related = (each for each in sheet.relations if each["label"] != NO_RELATION)
    uses = Counter(each[role] for each in related for role in ("head", "tail"))
    owners: dict[tuple[int, int], int] = {}
    taken: set[int] = set()
    for number in sorted(range(len(bounds)), key=lambda n: (-uses[n], bounds[n][0] - bounds[n][1])):
        if taken.isdisjoint(covered := range(*bounds[number])):
            taken.update(covered)
            owners[bounds[number]] = number
    return {number: owners[each] for number, each in enumerate(bounds) if each in owners}
