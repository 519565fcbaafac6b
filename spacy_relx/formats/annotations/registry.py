"""Lists the formats by name, and recognizes which one a file has."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from ...errors import ConfigError, InputError
from .. import documents
from ..decoding import reading
from ..files import suffix_of
from ..jsonl import Entry, read_entries
from . import (
    ace,
    brat,
    doccano,
    docred,
    dygie,
    fewrel,
    label_studio,
    opennre,
    prodigy,
    pubtator,
    semeval,
    spert,
    tacred,
    ubiai,
    webanno,
)
from .draft import MALFORMED, Draft, TaskLeftOut, any_has, has

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_SAMPLE = 50
_HEAD = 4000


def _whole_file(path: Path) -> Iterator[Entry]:
    yield Entry("", 0, path)


@dataclass(frozen=True)
class Format:
    """An annotation format: how to recognize it, and how to read it.

    parse: turns the value of one entry into a draft. It is None for the native formats.
    fits_value, fits_head: whether a JSON value, or the start of a file, is in this format. A
        format with neither is recognized by its suffix.
    entries: splits a file into its records.
    hint: tells the user what to do about an export that has no relations.
    """

    name: str
    parse: Callable[[Any], Draft] | None = None
    fits_value: Callable[[Any], bool] | None = None
    fits_head: Callable[[str], bool] | None = None
    entries: Callable[[Path], Iterator[Entry]] = read_entries
    suffixes: tuple[str, ...] = (*JSON_SUFFIXES, ".txt")
    hint: str = ""

    @property
    def is_one_document(self) -> bool:
        return self.entries is _whole_file


RECORDS = Format("records", fits_value=lambda value: has(value, "text"))
DOCBIN = Format("docbin", suffixes=(".spacy",))
_ALL = (
    Format(
        "prodigy",
        prodigy.parse,
        prodigy.fits,
        entries=prodigy.entries,
        hint="Export a dataset made with rel.manual.",
    ),
    Format("label-studio", label_studio.parse, label_studio.fits, hint="Export as JSON."),
    Format("doccano", doccano.parse, doccano.fits, hint='Export as "JSONL(relation)".'),
    Format("brat", brat.parse, entries=_whole_file, suffixes=(".ann",)),
    Format(
        "webanno",
        webanno.parse,
        fits_head=webanno.fits,
        entries=_whole_file,
        suffixes=(".tsv", ".txt"),
    ),
    Format("ubiai", ubiai.parse, ubiai.fits),
    Format(
        "semeval",
        semeval.parse,
        fits_head=semeval.fits,
        entries=semeval.entries,
        suffixes=(".txt",),
    ),
    Format(
        "pubtator",
        pubtator.parse,
        fits_head=pubtator.fits,
        entries=pubtator.entries,
        suffixes=(pubtator.SUFFIX, ".txt"),
    ),
    Format("spert", spert.parse, spert.fits),
    Format("dygie", dygie.parse, dygie.fits),
    Format("tacred", tacred.parse, tacred.fits),
    Format("opennre", opennre.parse, opennre.fits),
    Format("fewrel", fewrel.parse, fewrel.fits, entries=fewrel.entries),
    Format("docred", docred.parse, docred.fits),
    Format("ace", ace.parse, entries=_whole_file, suffixes=(".apf.xml",)),
    RECORDS,
    DOCBIN,
)
FORMATS = {each.name: each for each in _ALL}
_BY_SUFFIX = {each.suffixes[0]: each for each in _ALL if not (each.fits_value or each.fits_head)}
_BY_SUFFIX[pubtator.SUFFIX] = FORMATS["pubtator"]
SUFFIXES = (*JSON_SUFFIXES, *_BY_SUFFIX)


def format_named(name: str) -> Format:
    """Return the format of this name, ignoring case, spaces, hyphens and underscores."""
    for each in _ALL:
        if re.sub(r"[\s_-]", "", name.lower()) == each.name.replace("-", ""):
            return each
    raise ConfigError(f"There is no format {name!r}. Use one of {', '.join(FORMATS)}.")


def recognize(path: Path) -> Format | None:
    """Return the file's format, or None if it has none of them, as a text, table or PDF does."""
    suffix = suffix_of(path)
    if suffix in _BY_SUFFIX or suffix in documents.SUFFIXES:
        return _BY_SUFFIX.get(suffix)
    head = _head(path)
    if found := next((each for each in _ALL if each.fits_head and each.fits_head(head)), None):
        return found
    values = _sample(path) if head.startswith(("{", "[")) or suffix in JSON_SUFFIXES else []
    votes = Counter(
        next((each for each in _ALL if each.fits_value and each.fits_value(value)), None)
        for value in values
    )
    if suffix not in JSON_SUFFIXES and 2 * votes[None] >= len(values):
        return None  # a text that happens to begin with a bracket
    if any(has(value, "text") and any_has(value.get("relations"), "tail") for value in values):
        return RECORDS  # whatever other keys they have passed through
    return next((each for each, _ in votes.most_common() if each and each.parse), RECORDS)


def is_foreign_json(path: Path) -> bool:
    """Return whether a JSON file in no other format shows no sign of holding records either."""
    is_like_record = re.search(r'"\s*(text|spans|tokens|sents)\s*"\s*:', _head(path), re.IGNORECASE)
    values = _sample(path)
    return bool(values) and not (is_like_record or any(has(value, "text") for value in values))


def check_format(wanted: Format, path: Path) -> Format:
    """Return the format that the user named, unless the file neither looks nor reads like it."""
    found, fits = recognize(path), wanted.fits_value
    values = _sample(path) if fits else []
    is_broken = found is RECORDS and fits and not any(isinstance(each, dict) for each in values)
    if found is wanted or is_broken or (fits and any(map(fits, values))):
        return wanted
    if (wanted is DOCBIN and not found) or any(readable_drafts(wanted, [path])):
        return wanted
    looks = found.name if found else "a text, a table or a document"
    raise ConfigError(
        f"This looks like {looks}, not like {wanted.name}. --format names the "
        "input's format, and can be left out. To write a format, use `convert` with --to.",
        path,
    )


def readable_drafts(file_format: Format, paths: Iterable[Path]) -> Iterator[Draft]:
    """Yield the drafts of these files, passing silently over entries that cannot be read."""
    if (parse := file_format.parse) is None:
        return
    for path in paths:
        with suppress(InputError):
            for entry in file_format.entries(path):
                with suppress(TaskLeftOut, *MALFORMED):
                    yield parse(entry.value)


def annotations_of(path: Path) -> Path | None:
    """Return the annotation file that goes with this text file, if there is one."""
    suffix = {".txt": ".ann", ".sgm": ".apf.xml"}.get(path.suffix)
    return path.with_suffix(suffix) if suffix and path.with_suffix(suffix).is_file() else None


def _head(path: Path) -> str:
    with suppress(InputError), reading(path) as file:  # whatever reads it next says what is wrong
        return file.read(_HEAD).lstrip()
    return ""


def _sample(path: Path) -> list[Any]:
    values = []
    try:
        for entry in islice(read_entries(path), _SAMPLE):
            values.append(entry.value)
    except InputError:  # reading the file reports it
        values.append(None)
    return values
