"""Writes relations as a table: one row each, with the sentences that it cites."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..doc import storage
from ..doc.citing import DocCiter
from ..doc.relation import Written
from ..doc.relation_fields import RELATION_FIELDS, fields_of, map_spans
from ..names.normalizing import visible
from . import tables
from .citations import SOURCE_KEYS, Citer, quotation, quote, shown
from .detail_columns import qualifier_cells
from .record import Record

_FIELDS = [each for each in RELATION_FIELDS.values() if Written.NOT_IN_TABLES not in each.marks]
#: The columns of a table of relations begin with these.
_LEADING_COLUMNS = (
    "head",
    "relation",
    "tail",
    "score",
    "modality",
    "head_type",
    "tail_type",
    "sentence",
    "id",
    "head_start",
    "head_end",
    "tail_start",
    "tail_end",
    "source",
    "rule",
    "head_entity",
    "tail_entity",
    *SOURCE_KEYS,
)
# The label's column is "relation". Any field that has no column yet gets one at the end.
COLUMNS = tuple(dict.fromkeys([*_LEADING_COLUMNS, *(f.name for f in _FIELDS if f.name != "label")]))
#: The columns of a table of facts begin with these.
FACT_COLUMNS = ("head", "relation", "tail", "support", "score", "modality", "contradicted_by")


def relation_rows(record: Record, doc: Doc) -> Iterator[dict[str, Any]]:
    """Yield a row for each relation of the Doc that was made from a record."""
    if not (relations := storage.get_relations(doc)):
        return
    cite, citer = DocCiter(doc), Citer(record)
    for relation in relations:
        cited = cite(relation.head, relation.tail)
        fields = map_spans(fields_of(relation), lambda each: visible(each.text))
        row = {field.name: field.cell(fields.get(field.name)) for field in _FIELDS}
        row |= {
            "relation": row.pop("label"),
            "score": round(relation.score, 3),
            "sentence": quotation(quote(record.text, cited)),
            "id": shown(record.id),
            **citer.source(cited.position),
        }
        for role, argument in (("head", relation.head), ("tail", relation.tail)):
            row[f"{role}_type"] = argument.label_
            row[f"{role}_entity"] = visible(storage.full_name(argument))
            row[f"{role}_start"] = record.offset + argument.start_char
            row[f"{role}_end"] = record.offset + argument.end_char
            known = storage.span_fields(argument)
            row |= {f"{role}_{key}": known[key] for key in ("value", "kb_id") if key in known}
        qualifiers = relation.qualifiers.items()
        yield row | qualifier_cells(
            {
                k: storage.get_value(each) or visible(storage.full_name(each))
                for k, each in qualifiers
            }
        )


def is_relation_table(path: Path) -> bool:
    """Return whether a file is a table of relations or of facts, which is a result and no input."""
    if path.suffix.lower() not in tables.SUFFIXES:
        return False
    header = tuple(tables.first_row(path))
    return any(header[: len(own)] == own for own in (_LEADING_COLUMNS, FACT_COLUMNS))
