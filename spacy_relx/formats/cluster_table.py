"""Reads and writes `clusters.csv`, the table in which a user names, merges and drops clusters."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..doc.label_set import LabelSet
from ..errors import InputError
from .csvfile import as_text
from .tables import read_rows, write_rows

COLUMNS = ("id", "name", "label", "size", "head_type", "tail_type", "phrases", "example")
DROP = ("drop", "-")


def write_cluster_table(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    write_rows(path, COLUMNS, rows)


def read_cluster_edits(path: Path, labels: Mapping[int, str]) -> dict[int, str | None]:
    """Return the new name of each cluster that the table changes, or None for one to drop.

    labels: the clusters' present labels, by id. Typing over a label names the cluster too, and
    deleting a row drops it.
    """
    edits: dict[int, str | None] = dict.fromkeys(labels)
    seen: set[int] = set()
    spellings = LabelSet()  # a spreadsheet may change the letter case
    for place, row in read_rows(path, ["id"], ["name", "label"]):
        where, written = str(place), row["id"].strip()
        number = int(digits) if (digits := written.removesuffix(".0")).isdecimal() else None
        if number is None or number not in labels:
            raise InputError(
                f"No cluster has the id {written!r}. The ids are {list(labels)}.", where
            )
        if number in seen:
            raise InputError(f"Cluster {number} has a second row.", where)
        seen.add(number)
        name, label = row.get("name", "").strip(), row.get("label", "").strip()
        if not name and label in ("", labels[number], as_text(labels[number])):
            del edits[number]
        elif (name := name or label).lower() not in DROP:
            edits[number] = spellings.add(name)
    return edits
