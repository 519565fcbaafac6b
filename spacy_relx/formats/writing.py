"""Writing records in a format that is given by name, or by the output's extension."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ..errors import OutputError
from .annotations import brat, doccano, label_studio, prodigy
from .annotations.registry import format_named
from .annotations.sheet import sheets
from .docbin import write_docbin
from .files import writing_file, writing_folder
from .jsonl import write_jsonl
from .record import Record

_PROGRAMS = {"prodigy": prodigy.write, "label-studio": label_studio.write, "doccano": doccano.write}
WRITABLE = ("records", "docbin", *_PROGRAMS, "brat")
_BY_SUFFIX = {
    ".jsonl": "records",
    ".ndjson": "records",
    ".spacy": "docbin",
    ".json": "label-studio",
}


def output_format(path: Path, to: str | None = None) -> str:
    """The name of the format to write."""
    name = _BY_SUFFIX.get(path.suffix.lower()) if to is None else format_named(to).name
    if name not in WRITABLE:
        cause = f"{name} is read, but not written" if to else "The name does not tell the format"
        raise OutputError(
            f"{cause}. End the name in .jsonl (records), .spacy (docbin) or .json (label-studio), "
            f"or give --to one of {', '.join(WRITABLE)}.",
            path,
        )
    if path.suffix.lower() == ".gz" or (name == "docbin") != (path.suffix.lower() == ".spacy"):
        raise OutputError(f"With this extension, {name} could not be read again.", path)
    return name


def write_records(path: Path, records: Iterable[Record], to: str | None = None) -> Counter[str]:
    """Write all of them or nothing. Returns what the format could not hold, by cause."""
    name, lost = output_format(path, to), Counter[str]()
    if name == "brat":
        if path.is_dir() and any(path.iterdir()):  # brat saves corrections in these very files
            raise OutputError(
                "The folder is not empty, and may hold corrections. Name a new one.", path
            )
        with writing_folder(path, markers=()) as folder:
            brat.write(folder, sheets(records, lost))
        return +lost
    with writing_file(path) as scratch:
        if name == "records":
            write_jsonl(scratch, records)
        elif name == "docbin":
            write_docbin(scratch, records, lost)
        else:
            _PROGRAMS[name](scratch, sheets(records, lost))
    return +lost
