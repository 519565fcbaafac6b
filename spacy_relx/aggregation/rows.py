"""Facts as rows: CSV, Excel and Parquet."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_type_hints

from spacy.util import minibatch

from ..formats.relation_table import FACT_COLUMNS
from ..formats.skipped import Skipped
from ..formats.tables import write_rows
from ..util.extras import require
from ..util.words import one_line
from .fact import Citation, Fact

#: These are the best citation's.
_CITED = ("sentence", "id", "file", "page", "title", "date", "url")
COLUMNS = (*FACT_COLUMNS, "head_type", "tail_type", "symmetric", *_CITED, "citations")
# A spreadsheet breaks a cell of over 32,767 characters into rows.
MAX_CELL = 32_000
_ROWS_AT_ONCE = 10_000
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def row_of(fact: Fact) -> dict[str, Any]:
    citations = [citation._asdict() for citation in fact.citations]
    return {
        "head": fact.head.name,
        "relation": fact.relation,
        "tail": fact.tail.name,
        "support": fact.support,
        "score": fact.score,
        "modality": fact.modality,
        "contradicted_by": fact.contradicted_by,
        "head_type": fact.head.type,
        "tail_type": fact.tail.type,
        "symmetric": fact.symmetric,
        **{key: citations[0][key] for key in _CITED},
        "sentence": one_line(fact.citations[0].sentence)[:MAX_CELL],
        "citations": citations,
    }


def flat_row(fact: Fact, skipped: Skipped) -> dict[str, Any]:
    """With as many citations as fit in a cell, as JSON."""
    row, cited, size = row_of(fact), list[str](), 0
    for citation in row["citations"]:
        text = _to_json({key: value for key, value in citation.items() if value or value == 0})
        if (size := size + len(text) + 2) > MAX_CELL:
            cause = "citations that do not fit in a cell (Parquet holds all)"
            skipped.add(cause, fact.claim, len(fact.citations) - len(cited))
            break
        cited.append(text)
    row["citations"] = f"[{', '.join(cited)}]"
    return row


def write_table(path: Path, facts: Iterable[Fact], skipped: Skipped) -> None:
    write_rows(path, COLUMNS, (flat_row(fact, skipped) for fact in facts))


def write_parquet(path: Path, facts: Iterable[Fact], skipped: Skipped) -> None:
    arrow = require("pyarrow")
    types = {str: arrow.string(), float: arrow.float64(), bool: arrow.bool_()}
    cited = {key: types.get(kind, arrow.int64()) for key, kind in get_type_hints(Citation).items()}
    own = {
        **dict.fromkeys(("support", "contradicted_by"), arrow.int64()),
        **{"symmetric": types[bool], "citations": arrow.list_(arrow.struct(cited))},
    }
    schema = arrow.schema({key: (cited | own).get(key, types[str]) for key in COLUMNS})
    with require("pyarrow.parquet").ParquetWriter(path, schema) as writer:
        for rows in minibatch(map(row_of, facts), _ROWS_AT_ONCE):
            writer.write_table(arrow.Table.from_pylist(rows, schema))
