"""Reads and writes brat's standoff format: for each document a .txt, and an .ann."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path
from urllib import parse as url

from ...errors import InputError
from ...util.words import one_line
from ..decoding import read_beside, read_text, reading
from .draft import Draft
from .outgoing import OutgoingRecord, count_keys

SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
_LINE = re.compile(r"(?P<id>[TREAMN#]\S*|\*)\s+(?P<body>[^\t]+)(?:\t(?P<quote>.*))?")
_SHAPES = {"T": r"\S+ \d+ \d+( ?; ?\d+ \d+)*", "R": r"\S+ \S+ \S+", "A": r".+ .+", "M": r".+ .+"}
# brat takes only these characters in a label. Comments in the settings that we write say which
# label each respelled one stands for.
_NOT_IN_LABELS = r"[^a-zA-Z0-9_-]"
_SPELLING = re.compile(r"^# The label (\S+) stands for (\S+)$", re.MULTILINE)
_MODALITIES = {"negation": "negated", "negated": "negated", "speculation": "uncertain"}
_UNREAD = {"A": "attributes", "M": "attributes", "N": "normalizations", "#": "annotators' notes"}


def parse(path: Path) -> Draft:
    draft = Draft(read_beside(path, ".txt"), {})
    lines, spellings = _lines(path), _spellings(path.with_name(SETTINGS[0]))
    triggers = {key: words[0].rpartition(":")[2] for key, words, _ in lines if key[0] == "E"}
    modalities: dict[str, set[str]] = {}
    for key, words, _ in lines:
        is_flag_on_relation = key[0] in "AM" and len(words) == 2 and words[1][0] in "ER"
        if is_flag_on_relation and words[0].lower() in _MODALITIES:
            modalities.setdefault(words[1], set()).add(_MODALITIES[words[0].lower()])
        elif key[0] in _UNREAD:
            draft.lost[_UNREAD[key[0]]] += 1
    linked: set[str] = set()

    def link(key: str, label: str, *arguments: str, **fields: object) -> None:
        """Add a relation. It is negated or uncertain if it, or an event in it, is marked so."""
        ends = [argument.rpartition(":")[2] for argument in arguments]
        linked.update((key, *ends))
        if found := {modality for each in (key, *ends) for modality in modalities.get(each, ())}:
            fields["modality"] = "uncertain" if "uncertain" in found else "negated"
            if len(found) > 1:
                draft.adjusted['relations both negated and speculated, read as "uncertain"'] += 1
        n_events = sum(end in triggers for end in ends)
        draft.adjusted["events as arguments, replaced by their triggers"] += n_events
        head, tail = (triggers.get(end, end) for end in ends)
        draft.add_relation(head, tail, label, **fields)

    for key, (label, *words), quote in lines:
        label = spellings.get(label, label)
        if key[0] == "T":
            _add_span(draft, key, label, " ".join(words), quote)
        elif key[0] == "R":
            link(key, label, *(sorted(words) if words[0][:5] == "Arg2:" else words))
        elif key[0] == "E":
            roles = [word.rpartition(":")[0] for word in words]
            for role, word in zip(roles, words, strict=True):
                stem = role.rstrip("0123456789")  # a role that is filled twice: Theme, Theme2
                link(key, stem if stem in roles else role, triggers[key], word)
                draft.adjusted["event arguments, read as relations from the trigger"] += 1
        elif key == "*":
            for pair in combinations(words, 2):
                link(key, label, *pair, symmetric=True)
    draft.lost["attributes"] += sum(len(modalities[key]) for key in modalities.keys() - linked)
    draft.mark_if_untouched()
    return draft


def _lines(path: Path) -> list[tuple[str, list[str], str | None]]:
    """Return each annotation's id, its fields, and the text that it quotes."""
    lines = []
    with reading(path) as file:
        for number, line in enumerate(map(str.strip, file), 1):
            found = _LINE.fullmatch(line)
            words = found["body"].split() if found else []
            if found and re.fullmatch(_SHAPES.get(line[0], ".+"), " ".join(words)):
                lines.append((found["id"], words, found["quote"]))
            elif line:
                raise InputError(f"Line {number} is not a brat annotation: {line[:70]!r}.")
    return lines


def _spellings(settings: Path) -> dict[str, str]:
    """Return the true spelling of each label that `write` had to respell."""
    found = _SPELLING.findall(read_text(settings)) if settings.is_file() else []
    return {name: url.unquote(label) for name, label in found}


def _add_span(draft: Draft, key: str, label: str, offsets: str, quote: str | None) -> None:
    pieces = [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]
    draft.add_span(key, min(pieces)[0], max(end for _, end in pieces), label)
    if len(pieces) == 1:
        draft.add_quote(*pieces[0], quote)
        return
    draft.adjusted["spans in several pieces, read from the first to the last"] += 1
    position = 0
    for start, end in pieces if quote else ():
        draft.add_quote(start, end, quote and quote[position : position + end - start])
        position += end - start + 1


class _SafeNames(dict[str, str]):
    """Maps names to spellings that brat and file systems accept, distinct in any letter case.

    forbidden: a pattern for the characters to replace with "_".
    """

    def __init__(self, forbidden: str) -> None:
        self._forbidden = forbidden
        self._uses: dict[str, int] = {}

    def new(self, wanted: str) -> str:
        """Return a spelling that has not been used yet, even if the name has."""
        allowed = re.sub(self._forbidden, "_", wanted)
        name = stem = allowed.encode()[:200].decode(errors="ignore") or "_"
        while name.casefold() in self._uses:
            self._uses[stem.casefold()] += 1
            name = f"{stem}-{self._uses[stem.casefold()]}"
        self._uses[name.casefold()] = 1
        return name

    def __missing__(self, wanted: str) -> str:
        plain = "".join(
            c for c in unicodedata.normalize("NFKD", wanted) if not unicodedata.combining(c)
        )
        return self.setdefault(wanted, self.new(plain))


def write(folder: Path, records: Iterable[OutgoingRecord]) -> None:
    files = _SafeNames(r"^\.|[^\w.-]|(?i:(?<=^con|^prn|^aux|^nul)$)")
    names, types, relations = _SafeNames(_NOT_IN_LABELS), dict[str, None](), dict[str, None]()
    for record in records:
        record.count_lost_fields()
        record.count_if_unlabeled()
        count_keys([record.metadata], ["id"], "documents", record.lost)
        name = files.new(wanted := str(record.metadata.get("id", "document")))
        record.lost["the spelling of ids that cannot be file names"] += name != wanted
        lines = [_span_line(record, n, names) for n in range(len(record.spans))]
        lines += [
            f"R{n}\t{names[r['label']]} Arg1:T{r['head'] + 1} Arg2:T{r['tail'] + 1}\n"
            for n, r in enumerate(record.relations, 1)
        ]
        types |= dict.fromkeys(names[span["label"]] for span in record.spans)
        relations |= dict.fromkeys(names[each["label"]] for each in record.relations)
        (folder / f"{name}.txt").write_bytes(record.text.encode())
        (folder / f"{name}.ann").write_bytes("".join(lines).encode())
    _write_settings(folder, types, relations, {k: v for k, v in names.items() if k != v})


def _write_settings(
    folder: Path, types: Iterable[str], relations: Iterable[str], respelled: dict[str, str]
) -> None:
    settings = [
        *(f"# The label {name} stands for {url.quote(label)}" for label, name in respelled.items()),
        "[entities]",
        *types,
        "[relations]",
        "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>",
        *(f"{label}\tArg1:<ENTITY>, Arg2:<ENTITY>" for label in relations),
        "[events]",
        "[attributes]\n",
    ]
    (folder / SETTINGS[0]).write_bytes("\n".join(settings).encode())
    if respelled:  # annotators still see the true spellings
        shown = (
            f"{name} | {one_line(label.replace('|', '/'))}" for label, name in respelled.items()
        )
        (folder / SETTINGS[1]).write_bytes("\n".join(["[labels]", *shown, "[drawing]\n"]).encode())


def _span_line(record: OutgoingRecord, number: int, names: _SafeNames) -> str:
    """Return a span's line. One that has a line break or a tab is written in fragments."""
    span = record.spans[number]
    pieces = list(re.compile(r"\S+(?: +\S+)*").finditer(record.text, span["start"], span["end"]))
    offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
    quote = " ".join(piece[0] for piece in pieces)
    return f"T{number + 1}\t{names[span['label']]} {offsets}\t{quote}\n"
