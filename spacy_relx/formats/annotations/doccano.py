"""doccano's JSONL. Its editor counts offsets in UTF-16 units."""

from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from typing import Any

from ..jsonl import write_lines
from .draft import Draft, any_has, has, others
from .offsets import utf16_length
from .sheet import Sheet


def fits(item: Any) -> bool:
    if not has(item, "text") or "spans" in item:
        return False
    is_empty = item.get("entities") == [] == item.get("relations")
    return is_empty or any_has(item.get("entities"), "start_offset") or bool(_triples_key(item))


def parse(item: Any) -> Draft:
    triples_key = _triples_key(item)
    own = others(item, "text", "entities", "relations", triples_key)
    draft = Draft(item["text"], own, utf16=True)
    for number, (start, end, label) in enumerate(item[triples_key] if triples_key else ()):
        draft.span((triples_key, number), start, end, label)
    for number, entity in enumerate(item.get("entities") or []):
        start, end = entity["start_offset"], entity["end_offset"]
        draft.span(entity.get("id", number), start, end, entity.get("label"))
        draft.quote(start, end, entity.get("text"))
    for relation in item.get("relations") or []:
        draft.relation(relation["from_id"], relation["to_id"], relation["type"])
    draft.is_labeled = item.get("relations") is not None
    draft.mark_if_untouched()
    return draft


def _triples_key(item: dict[str, Any]) -> str:
    """Where a project without relations has its spans, each as [start, end, type]."""
    for key in ("label", "labels"):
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
    entities = [
        {"id": number, "label": span["label"], "text": sheet.quote(span)}
        | {"start_offset": units[span["start"]], "end_offset": units[span["end"]]}
        for number, span in enumerate(sheet.spans)
    ]
    relations = [
        {"id": number, "from_id": each["head"], "to_id": each["tail"], "type": each["label"]}
        for number, each in enumerate(sheet.relations)
    ]
    return {**sheet.own, "text": sheet.text, "entities": entities, "relations": relations}
