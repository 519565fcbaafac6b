"""Reads the small files that describe a task: its schema and its list of terms."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any

import srsly
from srsly.ruamel_yaml import MappingNode, SafeLoader, compose
from srsly.ruamel_yaml.error import YAMLError

from ..doc.label_set import LabelSet
from ..doc.schema import Schema, check_roles
from ..errors import InputError
from ..util.words import one_line
from .decoding import read_text
from .facts import ID_COLUMNS
from .tables import read_rows


def read_schema(path: str | os.PathLike[str]) -> Schema:
    """Read a schema from a YAML or JSON file."""
    path = Path(path)
    text = read_text(path)
    _check_roles(text, path)
    try:
        data = json.loads(text) if path.suffix.lower() == ".json" else srsly.yaml_loads(text)
    except (ValueError, YAMLError) as error:
        raise InputError(one_line(str(error)), path) from None
    if not data:
        raise InputError("The schema names no relation.", path)
    return Schema(data, where=path)


def _check_roles(text: str, path: Path) -> None:
    """Raise with the line of a role that a relation declares twice. JSON is read as YAML here."""

    def entries(node: Any) -> list[tuple[Any, Any]]:
        return node.value if isinstance(node, MappingNode) else []

    try:
        relations = entries(compose(text.expandtabs(), SafeLoader))
    except YAMLError:
        return  # reading the values will say what is wrong
    for key, declared in (each for _, settings in relations for each in entries(settings)):
        roles = [role for role, _ in entries(declared) if key.value == "qualifiers"]
        for number, role in enumerate(roles, 1):
            try:
                check_roles([each.value for each in roles[:number]])
            except InputError as error:
                raise InputError(error.cause, f"{path}, line {role.start_mark.line + 1}") from None


def read_terms(path: str | os.PathLike[str]) -> list[tuple[str, ...]]:
    """Return the term and the label of each row, followed by its id if it has one.

    A label that is typed in several letter cases is one label, in its commonest spelling.
    """
    terms = []
    for place, row in read_rows(Path(path), ["term", "label"], ID_COLUMNS):
        term, label = one_line(row["term"]), row["label"].strip()
        if not (term and label):
            missing = "label" if term else "term"
            raise InputError(f"The row has no {missing}.", str(place))
        ids = [row[key].strip() for key in ID_COLUMNS if row.get(key, "").strip()]
        terms.append((term, label, ids[:1]))
    if not terms:
        raise InputError("The file lists no terms.", path)
    commonest = Counter(sorted(label for _, label, _ in terms)).most_common()  # capitals win a tie
    spellings = LabelSet(label for label, _ in commonest)
    return [(term, spellings.spelling(label), *ids) for term, label, ids in terms]
