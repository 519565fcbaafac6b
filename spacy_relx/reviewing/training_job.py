"""Trains and extracts in a process of its own, so that the page stays responsive.

The process reads its folder and options as one line of JSON, and ends as soon as its parent does.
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
from ..doc.char_ranges import char_range
from ..doc.storage import get_relations
from ..errors import RelxError, recording_warnings
from ..formats.sources import Reader
from ..training.reporting import LOW_COVERAGE
from ..util.words import one_line
from .pair_ids import PairId, digest_of

ANSWERS, CORPUS, PIPELINE, RESULT = "answers.jsonl", "corpus.jsonl", "pipeline", "result.json"


def run(folder: Path, options: dict[str, Any]) -> dict[str, Any]:
    """Train on the answers in a folder, and return the model's predictions on the corpus there."""
    with recording_warnings() as messages:
        training = train(folder / ANSWERS, output=folder / PIPELINE, **options)
    assert training.report is not None
    nlp, predictions = training.nlp, []
    resources = Resources.of(options)
    records = as_short_records(nlp, Reader().read(folder / CORPUS))
    for record, doc in zip(records, annotate(nlp, records, resources=resources), strict=True):
        digest = digest_of(record.text)
        for relation in get_relations(doc):
            head, tail = char_range(relation.head), char_range(relation.tail)
            pair_id, forward = PairId.of(digest, head, tail)
            predictions.append(
                [str(pair_id), relation.label, forward, relation.score, relation.modality]
            )
    return {
        "threshold": training.report.threshold,
        "unfound_types": training.report.coverage.types_below(LOW_COVERAGE),
        "warnings": messages,
        "findings": predictions,
    }


def _end_with_parent() -> None:
    """Exit when standard input closes, which it does however the parent process ends."""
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
