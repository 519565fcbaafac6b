"""Writes records in a format that is given by name, or by the output's extension."""

from collections.abc import Iterable
from pathlib import Path

from ..errors import OutputError
from .annotations import brat, doccano, label_studio, prodigy
from .annotations.outgoing import outgoing_records
from .annotations.registry import format_named
from .docbin import write_docbin
from .jsonl import write_jsonl
from .outputs import Output
from .record import Record
from .skipped import Skipped

_PROGRAMS = {"prodigy": prodigy.write, "label-studio": label_studio.write, "doccano": doccano.write}
WRITABLE = ("records", "docbin", *_PROGRAMS, "brat")
_BY_SUFFIX = {
    ".jsonl": "records",
    ".ndjson": "records",
    ".spacy": "docbin",
    ".json": "label-studio",
}


def output_format(path: Path, to: str | None = None) -> str:
    """Return the name of the format to write: `to`, or else the one for the path's extension."""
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


def records_output(path: Path, name: str, inputs: Iterable[object]) -> Output:
    """Return the guarded output for records in the format of this name."""
    return Output(path, "convert", inputs, is_folder=name == "brat", holds_labels=True)


def write_records(output: Output, records: Iterable[Record], name: str) -> Skipped:
    """Write all the records or none, and return what the format could not hold, by cause."""
    lost = Skipped()
    with output.writing() as scratch:
        if name == "records":
            write_jsonl(scratch, records)
        elif name == "docbin":
            write_docbin(scratch, records, lost)
        elif name == "brat":
            brat.write(scratch, outgoing_records(records, lost))
        else:
            _PROGRAMS[name](scratch, outgoing_records(records, lost))
    return +lost
