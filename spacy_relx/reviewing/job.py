"""Training and extracting in a process of its own, so that the page stays quick.

It reads one line of JSON, and ends as soon as its parent does.
"""

import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

from ..api.annotating import annotate, as_short_records
from ..api.training import train
from ..corpus.parsing import Resources
from ..doc.storage import get_relations
from ..errors import RelxError, recording_warnings
from ..formats.sources import Reader
from ..util.words import one_line
from .places import Place, bounds_of, digest_of

ANSWERS, CORPUS, PIPELINE, RESULT = "answers.jsonl", "corpus.jsonl", "pipeline", "result.json"


def run(folder: Path, options: dict[str, Any]) -> dict[str, Any]:
    with recording_warnings() as messages:
        training = train(folder / ANSWERS, output=folder / PIPELINE, **options)
    assert training.report is not None
    nlp, findings = training.nlp, []
    resources = Resources.of(options)
    records = as_short_records(nlp, Reader().read(folder / CORPUS))
    for record, doc in zip(records, annotate(nlp, records, resources=resources), strict=True):
        digest = digest_of(record.text)
        for relation in get_relations(doc):
            place, forward = Place.of(digest, bounds_of(relation.head), bounds_of(relation.tail))
            findings.append(
                [str(place), relation.label, forward, relation.score, relation.modality]
            )
    return {"threshold": training.report.threshold, "warnings": messages, "findings": findings}


def _end_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(1)


if __name__ == "__main__":
    folder, options = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        result = run(Path(folder), options)
        Path(folder, RESULT).write_text(json.dumps(result), encoding="utf-8")
    except RelxError as error:
        sys.exit(one_line(error.cause))
