"""Runs extractors on Wikinews, which has no annotation, and draws rows to be judged."""

import random
import tempfile
from pathlib import Path
from typing import Any

import spacy_relx
from spacy_relx.api.project import TEMPLATE
from spacy_relx.doc.relation import PLAIN
from spacy_relx.formats.tables import read_rows, write_rows

from . import corpora
from .accuracy import Figures, draw_labels

COLUMNS = ("head", "relation", "tail")
CITED = ("head_entity", "tail_entity", "score", "sentence", "rule")


def builtin_rules() -> Figures:
    rows = _rows("en_core_web_md", corpora.wikinews(), rules="builtin")
    others = [row for row in rows if row["relation"] not in ("is_a", "located_in")]
    yield "Built-in rules: asserted / without is_a, located_in", f"{len(rows)} / {len(others)}"
    yield "Rows to judge", _drawn(rows, 100, "builtin")


def learned() -> Figures:
    """Train on labels, on rules and on descriptions, and read articles that were not trained on."""
    articles = corpora.wikinews()
    half = len(articles) // 2
    labeled, rest = draw_labels(corpora.conll04("train"), 50, seed=0)
    described = {"schema": TEMPLATE / "assets/schema.yml", "optimize": "accuracy"}
    runs: dict[str, tuple[dict[str, Any], list[str]]] = {
        "labels": ({"labeled": labeled, "unlabeled": rest}, articles),
        "rules": ({"rules": "builtin", "unlabeled": articles[:half]}, articles[half:]),
        "descriptions": ({**described, "unlabeled": articles[:70]}, articles[70:140]),
    }
    for name, (options, texts) in runs.items():
        with tempfile.TemporaryDirectory() as folder:
            spacy_relx.train(output=Path(folder), **options)
            rows = [row for row in _rows(folder, texts) if not row["rule"]]
        yield f"Learned from {name}: rows in {len(texts)} articles", str(len(rows))
        yield "Rows to judge", _drawn(rows, 40, name)


def _rows(model: str, texts: list[str], **options: Any) -> list[dict[str, str]]:
    """Return the rows that are stated as facts."""
    with tempfile.TemporaryDirectory() as folder:
        spacy_relx.extract(model, texts, output=(table := Path(folder, "rows.csv")), **options)
        return [row for _, row in read_rows(table, COLUMNS) if row["modality"] in PLAIN]


def _drawn(rows: list[dict[str, str]], count: int, name: str) -> str:
    (path := Path("output", f"{name}-sample.csv")).parent.mkdir(exist_ok=True)
    write_rows(path, (*COLUMNS, *CITED), random.Random(0).sample(rows, count))
    return str(path)
