"""Recognises and backs up the outputs of release 0.1.0, which wrote no receipts.

They are known by their form. That cannot show every edit, so a copy of each is kept.
"""

import filecmp
import json
import mmap
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from ..errors import InputError, warn
from .citations import SENTENCE
from .cluster_table import read_cluster_edits
from .files import COMPARISON_MARKER, DISCOVERY_MARKER, MODEL_MARKERS, NEO4J_MARKER
from .jsonl import read_lines
from .record import FAILURE, PREDICTED, QUESTION
from .staging import files_in

_PAGE = rb'<!doctype html>.{0,100}<meta name="generator" content="spacy-relx">'
_RELATION_HEADER = (
    b"head relation tail score modality head_type tail_type sentence id head_start head_end "
    b"tail_start tail_end source rule head_entity tail_entity file page title date url"
)
_FACT_HEADER = (
    b"head relation tail support score modality contradicted_by head_type tail_type symmetric "
    b"sentence id file page title date url citations"
)
#: How the files of each command begin.
_OPENINGS = {
    "extract": [_RELATION_HEADER.replace(b" ", rb"[,\t]") + rb"\r\n"],
    "facts": [
        _FACT_HEADER.replace(b" ", rb"[,\t]") + rb"\r\n",
        _PAGE,
        rb"(PAR1|<\?xml.{0,50}<graphml).*contradicted_by",
        rb"@prefix.{0,200}<urn:relx:>",
    ],
    "check": [rb'\{\s+"labels": .*\n  "findings": '],
    "evaluate": [rb'\{\s+"(documents|area)": \d', rb"<svg.{0,300}<title>Held-out facts"],
    "render": [_PAGE, rb"<svg.{0,200}'Liberation Sans'"],
}
_PIPELINE_ENTRIES = ("meta.json", "config.cfg", "tokenizer", "vocab")


def earlier_files(command: str, output: Path) -> list[str] | None:
    """Return the files of an output that has the form of this command's, and otherwise None."""
    try:
        if output.is_file():
            return ["."] if _is_result(command, output) else None
        paths = [output / entry for entry in _entries(command, output)]
    except (InputError, ValueError, KeyError, TypeError, AttributeError):
        return None
    found = (path / name for path in paths if path.exists() for name in files_in(path))
    return [path.relative_to(output).as_posix() for path in found] or None


def is_rerun(command: str, old: Path, new: Path) -> bool:
    """Return False if `extract` is about to replace records with those of other documents.

    People correct its records and train on them, and that leaves their form as it was.
    """
    if command != "extract" or old.suffix.lower() != ".jsonl":
        return True
    documents = set(map(_document_key, _records(new)))
    return all(_document_key(record) in documents for record in _records(old))


def back_up(output: Path, old: Iterable[str], new: Mapping[str, Path], stem: Path) -> None:
    """Copy those of an output's old files that the new ones will change, to a free name."""
    changed = [
        name
        for name in old
        if (output / name).stat().st_size
        and not (name in new and filecmp.cmp(output / name, new[name], shallow=False))
    ]
    if not changed:
        return
    # A folder's go in one hidden file, which `spacy package` leaves out of a wheel.
    suffix = ".zip" if output.is_dir() else output.suffix
    numbered = (Path(f"{stem}{number}{suffix}") for number in count(1))
    backup = next(path for path in numbered if not os.path.lexists(path))
    backup.touch(0o600)
    if output.is_dir():
        with ZipFile(backup, "w", strict_timestamps=False) as archive:
            for name in changed:
                archive.write(output / name, name)
    else:
        shutil.copyfile(output, backup)
    warn(f"In case you had edited the earlier {output.name}, a copy is kept in {backup}.")


def _document_key(record: dict[str, Any]) -> int:
    """Identify a document by its file and id if it has a file, whose text may be read anew."""
    return hash(repr([record["file"], record.get("id")]) if "file" in record else record["text"])


def _is_result(command: str, path: Path) -> bool:
    # A review's exports have a folder of their own, and the guard compares the bytes of labels.
    if command in ("review", "convert"):
        return True
    if path.suffix.lower() == ".jsonl":
        is_own = {"extract": _is_prediction, "suggest": _is_question}.get(command)
        return is_own is not None and all(map(is_own, _records(path)))
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(re.match(each, content, re.DOTALL) for each in _OPENINGS.get(command, ()))


def _records(path: Path) -> Iterator[dict[str, Any]]:
    return (record for _, record in read_lines(path, "record"))


def _is_prediction(record: dict[str, Any]) -> bool:
    """Return whether `extract` of 0.1.0 can have written a record.

    Later releases note each relation's sentence. They also leave receipts, so such a record
    without one is in somebody's copy.
    """
    if "text" not in record:
        return False
    if not (relations := record.get("relations")):
        return PREDICTED in record or FAILURE in record
    needed = {"source", "score", "modality"}
    return all(each.keys() >= needed and SENTENCE not in each for each in relations)


def _is_question(record: dict[str, Any]) -> bool:
    return QUESTION in record and record.keys().isdisjoint(("relations", "facts"))


def _entries(command: str, folder: Path) -> list[str]:
    def has(*markers: str) -> bool:
        return any((folder / marker).is_file() for marker in markers)

    if command in ("train", "review") and has(*MODEL_MARKERS):
        components = []
        with suppress(OSError):
            components = json.loads((folder / "meta.json").read_bytes())["components"]
        own = [entry.name for entry in folder.iterdir() if entry.name in components]
        return [*_PIPELINE_ENTRIES, *own, "held_out.json", "held_out.svg"]
    if command == "discover" and has(DISCOVERY_MARKER) and not _is_edited_discovery(folder):
        return ["model", "relations.jsonl", "report.html", "clusters.csv"]
    if command == "compare" and has(COMPARISON_MARKER):
        return [COMPARISON_MARKER, "scores.csv"]
    if command == "facts" and has(NEO4J_MARKER):
        return [NEO4J_MARKER, "nodes.csv", "relationships.csv"]
    return []


def _is_edited_discovery(folder: Path) -> bool:
    clusters = json.loads((folder / DISCOVERY_MARKER).read_bytes())["state"]["clusters"]
    table, labels = folder / "clusters.csv", {each["id"]: each["label"] for each in clusters}
    return table.is_file() and bool(read_cluster_edits(table, labels))
