"""Reads WebAnno TSV 3, from INCEpTION: a row for each token, and columns for each layer."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ..decoding import reading
from .draft import Draft
from .offsets import utf16_length

_GRAMMAR = re.compile(r"\.api\.(lexmorph|segmentation|syntax|transform)\.")
_VALUE = re.compile(r"((?:\\.|[^\\|\[])+)(?:\[(\d+)(?:_(\d+))?\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_VERSION_2 = re.compile(r"#FORMAT=WebAnno TSV 2|\s*(#.*\n+)*#id=\d+\n#text=")
_LABEL_LIKE = re.compile("label|type|rel|tag|class|categ", re.IGNORECASE)
_LONGEST_GAP = 1000


class _Layer(NamedTuple):
    """An annotation layer, as the file's header declares it.

    kind: SP for spans, CH for chains, or RL for relations, whose last feature names their spans.
    main: the feature that holds the label, if there is one.
    """

    kind: str
    name: str
    features: list[str]
    main: str | None = None


class _Row(NamedTuple):
    id: str
    start: int
    end: int
    token: str
    cells: list[str]


def fits(head: str) -> bool:
    return head.startswith("#FORMAT=WebAnno TSV 3") or bool(_VERSION_2.match(head))


def parse(path: Path) -> Draft:
    with reading(path) as file:
        lines = [line.rstrip("\n") for line in file]
    if _VERSION_2.match("\n".join(lines[:20])):
        raise InputError("This is WebAnno TSV 2, which has no offsets. Export as WebAnno TSV 3.")
    headers = (re.fullmatch(r"#T_(SP|CH|RL)=([^|]+)\|?(.*)", line.strip()) for line in lines)
    layers = [_Layer(found[1], found[2], found[3].split("|")) for found in headers if found]
    text, rows = _body(lines, sum(len(layer.features) for layer in layers))
    by_column = zip(*(row.cells for row in rows), strict=False)
    layers = [layer._replace(main=_main_feature(layer, by_column)) for layer in layers]
    draft = Draft(text, {}, utf16=True)
    comments = (line for line in lines if re.match(r"#(?!FORMAT=|T_|Text=|Sentence\.id=)", line))
    draft.lost["comment lines"] += sum(1 for _ in comments)
    for row in rows:
        draft.add_quote(row.start, row.end, row.token)
        cells = iter(row.cells)
        for layer in layers:
            columns = {feature: next(cells) for feature in layer.features}
            if set(columns.values()) <= {"_", ""}:
                continue
            if layer.kind == "CH" or _GRAMMAR.search(layer.name + layer.features[-1]):
                draft.lost[f"tokens' annotations in the layer {layer.name.split('.')[-1]}"] += 1
            elif layer.kind == "SP":
                _add_spans(draft, layer, row, columns)
            else:
                _add_relations(draft, layer, row, columns)
    draft.mark_if_untouched()
    return draft


def _body(lines: Iterable[str], n_columns: int) -> tuple[str, list[_Row]]:
    """Return the text and its token rows.

    The file lacks the text between sentences, so line breaks stand in for it.
    """
    parts: list[str] = []
    sentence: list[str] = []
    rows, length, shift = [], 0, 0
    for number, line in enumerate(lines, 1):
        if line.startswith("#Text="):
            sentence.append(_unescaped(line.removeprefix("#Text=")))
        elif line.strip() and not line.startswith("#"):
            found = re.match(r"(\d+-[\d.]+)\t(\d+)-(\d+)\t([^\t]*)", line)
            if not found or len(cells := line.split("\t")[3:]) < n_columns:
                raise InputError(f"Line {number} is not a token with all its columns: {line!r:.70}")
            start, end = int(found[2]), int(found[3])
            if sentence:
                gap = start + shift - length
                gap = gap if 0 <= gap <= _LONGEST_GAP else 1
                shift = length + gap - start
                parts.append("\n" * gap + "\n".join(sentence))
                length, sentence = length + utf16_length(parts[-1]), []
            rows.append(_Row(found[1], start + shift, end + shift, _unescaped(found[4]), cells))
    return "".join(parts), rows


def _add_spans(draft: Draft, layer: _Layer, row: _Row, columns: dict[str, str]) -> None:
    """Add or extend the spans on a token.

    The tokens of one span share a number in brackets. A span of one token may have none.
    """
    stacked = {feature: list(_values(cell)) for feature, cell in columns.items()}
    unnamed = [(None, number, None) for _, number, _ in stacked[layer.features[0]]]
    spans = unnamed if layer.main is None else stacked.pop(layer.main)
    for label, number, _ in spans or [(None, None, None)]:
        if (key := (layer.name, number or row.id)) in draft.spans:
            draft.spans[key]["end"] = row.end
            continue
        draft.add_span(key, row.start, row.end, label)
        for feature, values in stacked.items():
            is_set = any(
                value and (its_number == number or "." in feature)
                for value, its_number, _ in values
            )
            if is_set and not feature.startswith("ROLE_"):
                name = "slots" if "." in feature else f"values of the feature {feature}"
                draft.lost[name] += 1


def _add_relations(draft: Draft, layer: _Layer, row: _Row, columns: dict[str, str]) -> None:
    """Add the relations that end on a token. Each names its source token and its spans' numbers."""
    *features, base = layer.features
    stacked = {feature: [value for value, *_ in _values(columns[feature])] for feature in features}
    labels = [] if layer.main is None else stacked.pop(layer.main)
    for feature, values in stacked.items():
        draft.lost[f"values of the feature {feature}"] += sum(map(bool, values))
    for position, (token, source, target) in enumerate(_values(columns[base])):
        label = labels[position] if position < len(labels) else None
        spans = base.removeprefix("BT_")
        head, tail = (spans, source or token), (spans, target or row.id)
        draft.add_relation(head, tail, layer.name.split(".")[-1] if layer.main is None else label)


def _main_feature(layer: _Layer, columns: Iterator[tuple[str, ...]]) -> str | None:
    """Choose the feature that most likely holds the layer's label.

    columns: the cells of each column. This consumes those of the layer.
    """
    values = {
        feature: {value for cell in set(next(columns, ())) for value, *_ in _values(cell) if value}
        for feature in layer.features
    }
    features = layer.features[:-1] if layer.kind == "RL" else layer.features
    return min(
        (f for f in features if not (values[f] and values[f] <= {"true", "false"})),
        key=lambda f: (
            f not in ("value", "label"),
            "." in f or f == "identifier",  # a slot has a dot in its name
            not values[f],
            not _LABEL_LIKE.search(f),
        ),
        default=None,
    )


def _values(cell: str) -> Iterator[tuple[str | None, int | None, int | None]]:
    """Yield each value stacked in a cell, or None if unset, with the numbers in its brackets."""
    for value, first, second in _VALUE.findall(cell) if cell != "_" else ():
        name = None if value in ("*", "_") else _unescaped(value)
        yield name, int(first or 0) or None, int(second or 0) or None


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\\[\]|_;*tnrfb-])", lambda found: _ESCAPES.get(found[1], found[1]), text)
