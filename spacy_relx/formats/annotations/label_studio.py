"""Reads and writes Label Studio's JSON: tasks, each with data, annotations and predictions."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..jsonl import write_array
from .draft import Draft, TaskLeftOut, has, other_keys
from .outgoing import OutgoingRecord

#: The columns by which the flat exports, JSON-MIN and CSV, are known.
FLAT_KEYS = ("annotator", "annotation_id", "lead_time")
ADVICE = "Export the project as JSON instead."
_ADDRESS = re.compile(r"([a-z][a-z\d-]*://|/data/)\S+")


def fits(task: Any) -> bool:
    is_task = has(task, "data") and isinstance(task["data"], dict) and "text" not in task
    return is_task or has(task, *FLAT_KEYS) or has(task, "result", "task", "completed_by")


def parse(task: Any) -> Draft:
    if "data" not in task and "annotation_id" in task:
        raise InputError(
            f"This is Label Studio's JSON-MIN export, which leaves out the relations. {ADVICE}"
        )
    if "data" not in task and "result" in task:
        raise InputError(f"This is one annotation from Label Studio's target storage. {ADVICE}")
    given = task.get("annotations") or task.get("completions") or []
    answers = [answer for answer in given if not _is_rejected(answer)]
    if given and not answers:
        raise TaskLeftOut("tasks that were skipped, cancelled or rejected")
    predictions = [each for each in task.get("predictions") or [] if isinstance(each, dict)]
    best: Any = max(reversed(answers or predictions), key=_priority, default={"result": []})
    results = best["result"]
    key = _text_key(task["data"], results)
    _require_text(task["data"][key], results)
    metadata = {name: task[name] for name in ("id", "meta") if task.get(name) not in (None, {})}
    draft = Draft(task["data"][key], metadata | other_keys(task["data"], key))
    draft.lost["further annotators' answers to a task"] += max(len(answers) - 1, 0)
    draft.lost["answers that were cancelled or rejected"] += len(given) - len(answers)
    draft.lost["drafts that were never submitted"] += len(task.get("drafts") or [])
    unread = predictions if answers else predictions[1:]
    draft.lost["predictions beside the answer that was read"] += len(unread)
    for number, result in enumerate(results):
        if result["type"] == "relation":
            _add_relation(draft, result)
        elif result["type"] == "labels" and "startOffset" not in result["value"]:
            _add_span(draft, result.get("id", number), result["value"])
        else:
            draft.drop(result.get("id"), f"results that are no span of a text ({result['type']})")
            if answers and result["type"].endswith("labels"):
                draft.metadata["partial"] = True  # what the lost span was related to is unknown
    if not answers:
        draft.mark_unreviewed()
        draft.adjusted["tasks that nobody has annotated, read as unlabeled text"] += 1
    return draft


def _is_rejected(answer: dict[str, Any]) -> bool:
    last_review = (answer.get("reviews") or [{}])[-1]
    is_rejected = last_review.get("accepted") is False or answer.get("last_action") == "rejected"
    return bool(is_rejected or answer.get("was_cancelled") or answer.get("skipped"))


def _priority(answer: dict[str, Any]) -> tuple[bool, str]:
    """Rank an answer: the ground truth goes first, and then the latest."""
    return bool(answer.get("ground_truth")), answer.get("updated_at") or ""


def _text_key(data: dict[str, Any], results: list[dict[str, Any]]) -> str:
    """Guess which field of a task was annotated, since an export lacks the labeling config."""
    texts = [key for key in data if isinstance(data[key], str)]
    texts.sort(key=lambda key: (bool(_ADDRESS.fullmatch(data[key])), -len(data[key])))
    if not texts:
        raise InputError(f"The task has no text. The keys of its data are {list(data)}.")
    named = [*(result.get("to_name") for result in results), "text"]
    return next((key for key in named if key in texts), texts[0])


def _require_text(text: str, results: list[dict[str, Any]]) -> None:
    if not _ADDRESS.fullmatch(text):
        return
    spans = [result["value"] for result in results if result["type"] == "labels"]
    if not spans:
        raise TaskLeftOut("tasks that hold only the address of their text")
    if not all(span.get("text") and span["text"] in text for span in spans):
        raise InputError(
            f'The task holds only the address of its text, {text[:70]!r}, as with valueType="url". '
            "Nothing is fetched: put the text itself in its place."
        )


def _add_span(draft: Draft, key: Any, value: dict[str, Any]) -> None:
    label, *more = value.get("labels") or [None]
    draft.lost["further types of a span"] += len(more) + (key in draft.spans)
    if key not in draft.spans:
        draft.add_span(key, value["start"], value["end"], label)
        # Its quotes spell a line break as \n, which cannot be told from those two characters.
        if "\\n" not in (value.get("text") or ""):
            draft.add_quote(value["start"], value["end"], value.get("text"))


def _add_relation(draft: Draft, result: dict[str, Any]) -> None:
    ends, direction = (result["from_id"], result["to_id"]), result.get("direction")
    head, tail = reversed(ends) if direction == "left" else ends
    for label in result.get("labels") or [None]:
        draft.add_relation(head, tail, label, **({"symmetric": True} if direction == "bi" else {}))


def write(path: Path, records: Iterable[OutgoingRecord]) -> None:
    write_array(path, map(_task, records))


def _task(record: OutgoingRecord) -> dict[str, Any]:
    record.count_lost_fields("symmetric", "source")
    task: dict[str, Any] = {"data": {**record.metadata, "text": record.text}}
    by_people = [relation for relation in record.relations if not relation.get("source")]
    if record.is_reviewed or by_people:
        task["annotations"] = [{"result": _results(record, by_people)}]
    if record.spans and not record.is_reviewed:
        sources = sorted({r["source"] for r in record.relations if r.get("source")})
        version = ", ".join(sources) or "spacy-relx"
        task["predictions"] = [
            {"model_version": version, "result": _results(record, record.relations)}
        ]
    return task


def _results(record: OutgoingRecord, relations: list[dict[str, Any]]) -> list[dict[str, Any]]:
    regions = [
        {
            "id": f"s{number}",
            "type": "labels",
            "from_name": "label",
            "to_name": "text",
            "value": {
                "start": span["start"],
                "end": span["end"],
                "text": record.text_of(span),
                "labels": [span["label"]],
            },
        }
        for number, span in enumerate(record.spans)
    ]
    return regions + [
        {
            "type": "relation",
            "from_id": f"s{relation['head']}",
            "to_id": f"s{relation['tail']}",
            "direction": "bi" if relation.get("symmetric") else "right",
            "labels": [relation["label"]],
        }
        for relation in relations
    ]
