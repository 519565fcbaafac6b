"""Writes facts as rows: CSV, Excel and Parquet."""

import json
from collections.abc import Collection, Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any, Protocol, get_type_hints

from spacy.util import minibatch

from ..formats.citations import SOURCE_KEYS, Passage
from ..formats.detail_columns import AMOUNT, CONFLICTS, UNIT, in_order, qualifier_cells
from ..formats.relation_table import FACT_COLUMNS
from ..formats.skipped import Skipped
from ..formats.tables import write_rows
from ..util.extras import require
from .fact import CITED_FIELDS, Citation, Entity, Fact, Qualifier

_NOT_PLAIN = ("relation_fields", "passages", "namings", "qualifiers")
#: The type of each key of an exported citation, but for its lists.
_CITATION_TYPES = {
    **{key: hint for key, hint in get_type_hints(Citation).items() if key not in _NOT_PLAIN},
    "page": int,
    **{field.name: field.cell_type for field in CITED_FIELDS},
}
_PASSAGE_TYPES = {**get_type_hints(Passage), "page": int}
#: The columns whose values are those of the fact's best citation.
_CITED = ("sentence", "id", *SOURCE_KEYS, *(field.name for field in CITED_FIELDS))
_LAST_COLUMNS = ("head_type", "tail_type", "symmetric", *_CITED, "citations")
_TYPES = {**_CITATION_TYPES, "support": int, "contradicted_by": int, "symmetric": bool}
# A spreadsheet breaks a cell of over 32,767 characters into rows.
MAX_CELL = 32_000
_ROWS_AT_ONCE = 10_000
_KNOWN_OF_ENTITIES = ("value", "kb_id")
_to_json = json.JSONEncoder(ensure_ascii=False).encode


class Facts(Protocol):
    """The facts that are written, with the type of each of their columns."""

    columns: dict[str, type]

    def __iter__(self) -> Iterator[Fact]: ...

    def __len__(self) -> int: ...


def columns_of(of_qualifiers: Collection[str], entities: Sequence[Entity]) -> dict[str, type]:
    """Return a table's columns with their types. Those that no row could fill are left out."""
    known = [key for key in _KNOWN_OF_ENTITIES if any(map(attrgetter(key), entities))]
    details = [*of_qualifiers, *(f"{end}_{key}" for end in ("head", "tail") for key in known)]
    details += [CONFLICTS] * bool(of_qualifiers)
    amounts = {
        f"{column}{AMOUNT}" for column in of_qualifiers if f"{column}{UNIT}" in of_qualifiers
    }
    columns = (*FACT_COLUMNS, *in_order(details), *_LAST_COLUMNS)
    return {name: float if name in amounts else _TYPES.get(name, str) for name in columns}


def row_of(fact: Fact) -> dict[str, Any]:
    """Return the cells that a fact fills, with its citations as a list of dicts."""
    citations = [citation.as_dict() for citation in fact.citations]
    details = qualifier_cells(fact.qualifiers) | {CONFLICTS: "; ".join(fact.conflicts)}
    for end, entity in (("head", fact.head), ("tail", fact.tail)):
        details |= {f"{end}_value": entity.value, f"{end}_kb_id": entity.kb_id}
    return {
        "head": fact.head.name,
        "relation": fact.relation,
        "tail": fact.tail.name,
        "support": fact.support,
        "score": fact.score,
        "modality": fact.modality,
        "contradicted_by": fact.contradicted_by,
        **{key: value for key, value in details.items() if value != ""},
        "head_type": fact.head.type,
        "tail_type": fact.tail.type,
        "symmetric": fact.symmetric,
        **{key: citations[0][key] for key in _CITED},
        "sentence": fact.citations[0].text[:MAX_CELL],
        "citations": citations,
    }


def flat_row(fact: Fact, skipped: Skipped) -> dict[str, Any]:
    """Return the columns of a fact, with as many of its citations as fit in a cell, as JSON."""
    row, cited, size = row_of(fact), list[str](), 0
    for citation in row["citations"]:
        text = _to_json({key: value for key, value in citation.items() if value or value == 0})
        if (size := size + len(text) + 2) > MAX_CELL:
            cause = "citations that do not fit in a cell (Parquet holds all)"
            skipped.add(cause, fact.summary, len(fact.citations) - len(cited))
            break
        cited.append(text)
    row["citations"] = f"[{', '.join(cited)}]"
    return row


def write_table(path: Path, facts: Facts, skipped: Skipped) -> None:
    """Write the facts as CSV, TSV or Excel, by the path's extension."""
    write_rows(path, list(facts.columns), (flat_row(fact, skipped) for fact in facts))


def write_parquet(path: Path, facts: Facts, skipped: Skipped) -> None:
    """Write the facts as Parquet, with every citation."""
    arrow = require("pyarrow")
    types = {str: arrow.string(), float: arrow.float64(), bool: arrow.bool_(), int: arrow.int64()}
    passage, qualifier, cited, columns = (
        {key: types[each] for key, each in own.items()}
        for own in (_PASSAGE_TYPES, get_type_hints(Qualifier), _CITATION_TYPES, facts.columns)
    )
    lists = {"passages": passage, "qualifiers": qualifier}
    citation = arrow.struct(cited | {key: arrow.list_(arrow.struct(lists[key])) for key in lists})
    schema = arrow.schema({**columns, "citations": arrow.list_(citation)})
    with require("pyarrow.parquet").ParquetWriter(path, schema) as writer:
        for rows in minibatch(map(row_of, facts), _ROWS_AT_ONCE):
            writer.write_table(arrow.Table.from_pylist(rows, schema))
