"""Reads Prodigy's tasks from `db-out`, and writes them for `rel.manual` and `ner.manual`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from ...doc.storage import GIVEN_MENTIONS
from ...errors import InputError, warn
from ..docbin import tokenized
from ..jsonl import Entry, read_entries, write_lines
from .draft import Draft, TaskLeftOut, any_has, has, other_keys
from .offsets import utf16_length
from .outgoing import PREDICTION_KEYS, OutgoingRecord

_TASK_KEYS = ("text", "tokens", "spans", "relations", "answer", "_input_hash", "_task_hash")
_SPAN_KEYS = ("start", "end", "label", "text", "type", "token_start", "token_end")
_RELATION_KEYS = ("head", "child", "head_span", "child_span", "label", "color")
_REFUSALS = {"reject": "rejected tasks", "ignore": "ignored tasks"}


def fits(task: Any) -> bool:
    return (has(task, "text") or has(task, "pages")) and (
        task.get("answer") in ("accept", *_REFUSALS)
        or "_task_hash" in task
        or any_has(task.get("relations"), "child")
        or any_has(task.get("tokens"), "text", "start", "end", "id")
    )


def entries(path: Path) -> Iterator[Entry]:
    """Yield the tasks. An answer is left out if its annotator answered the task again later."""
    last = {}
    with suppress(InputError):  # the second pass reports it
        for entry in read_entries(path):
            last[_answer_key(entry.value)] = entry.number
    for entry in read_entries(path):
        if (key := _answer_key(entry.value)) is not None and last[key] != entry.number:
            entry = entry._replace(
                value=TaskLeftOut("answers that their annotator later corrected")
            )
        yield entry


def _answer_key(task: Any) -> int | None:
    if not has(task, "_task_hash", "text") or task.get("answer") not in ("accept", "reject"):
        return None
    who = task.get("_annotator_id") or task.get("_session_id")
    return hash(repr((who, task["_task_hash"], task["text"], "relations" in task))) if who else None


def parse(task: Any) -> Draft:
    if cause := _REFUSALS.get(task.get("answer")):
        raise TaskLeftOut(cause)
    if "pages" in task and "text" not in task:
        raise InputError("Prodigy's tasks with pages are not read. Save each page as a task.")
    draft, tokens = Draft(task["text"], other_keys(task, *_TASK_KEYS)), task.get("tokens") or []
    relations = task.get("relations") or []
    may_drift = "\r" in draft.text or utf16_length(draft.text) > len(draft.text)
    if may_drift:
        draft.hints += [(token["start"], token["end"], token["text"]) for token in tokens]

    def add(span: dict[str, Any]) -> tuple[Any, ...]:
        start, end, label = key = _key(span)
        if key not in draft.spans:
            draft.add_span(key, start, end, label, **other_keys(span, *_SPAN_KEYS))
            draft.add_quote(start, end, span.get("text"))
        return key

    spans = task.get("spans") or []
    rejected = [_key(span) for span in spans if span.get("answer") == "reject"]
    for key in rejected:
        draft.drop(key, "rejected spans")
    keys = [add(span) for span in spans if span.get("answer") != "reject"]
    draft.lost["spans that repeat another"] += len(keys) - len(set(keys))
    at_offsets = {key[:2]: key for key in keys}
    # An arc points at the last token of a span, or at a token that is in no span.
    at_token = {n: {"start": t["start"], "end": t["end"]} for n, t in enumerate(tokens)}
    at_token |= {s.get("token_end"): s for s in sorted(spans, key=lambda s: _key(s) in draft.spans)}

    def argument(relation: dict[str, Any], role: str) -> tuple[Any, ...]:
        span = relation.get(f"{role}_span") or at_token[relation[role]]
        if (key := _key(span)) in draft.spans or key in rejected:
            return key
        if key[:2] not in at_offsets:
            draft.adjusted["linked tokens that are in no span, kept as mentions"] += 1
        return at_offsets.get(key[:2]) or add(span)

    for relation in relations:
        fields = other_keys(relation, *_RELATION_KEYS, *PREDICTION_KEYS)
        head, child = argument(relation, "head"), argument(relation, "child")
        draft.add_relation(head, child, relation.get("label"), **fields)
    draft.is_labeled = task.get("relations") is not None
    if "answer" not in task and (not relations or any(r.get("source") for r in relations)):
        draft.mark_unreviewed()
    if draft.is_labeled and "_task_hash" in task:
        draft.task = hash((task["_task_hash"], draft.text))
    return draft


def _key(span: dict[str, Any]) -> tuple[Any, ...]:
    return span["start"], span["end"], span.get("label")


def write(path: Path, records: Iterable[OutgoingRecord]) -> None:
    write_lines(path, map(_task, records))


def _task(record: OutgoingRecord) -> dict[str, Any]:
    doc = tokenized(record.original.unlabeled().without("pairs"))
    tokens = [
        {
            "text": t.text,
            "start": t.idx,
            "end": t.idx + len(t),
            "id": t.i,
            "ws": bool(t.whitespace_),
        }
        for t in doc
    ]
    mentions = list(doc.spans.get(GIVEN_MENTIONS, ()))
    if any(first.end > second.start for first, second in pairwise(sorted(mentions))):
        warn("Some spans overlap. They are written, but Prodigy's editors cannot show them all.")
    places = [
        {"start": m.start_char, "end": m.end_char, "label": span["label"]}
        | {"token_start": m.start, "token_end": m.end - 1}
        for span, m in zip(record.spans, mentions, strict=True)
    ]
    task = {**other_keys(record.metadata, *_TASK_KEYS), "text": record.text, "tokens": tokens}
    record.lost.update(
        f'"{key}" of documents, a key of Prodigy' for key in record.metadata if key in _TASK_KEYS
    )
    task["spans"] = [span | place for span, place in zip(record.spans, places, strict=True)]
    if record.original.is_labeled:
        task["relations"] = [_arc(relation, places) for relation in record.relations]
    return task | {"answer": "accept"} if record.is_reviewed else task


def _arc(relation: dict[str, Any], places: list[dict[str, Any]]) -> dict[str, Any]:
    head, child = places[relation["head"]], places[relation["tail"]]
    ends = {"head": head["token_end"], "child": child["token_end"]}
    return {**other_keys(relation, "tail"), **ends, "head_span": head, "child_span": child}
