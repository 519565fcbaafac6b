"""One rule, as a user writes it. It is checked when it is made."""

import json
import pathlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..errors import InputError
from .expressions import Expression
from .paths import HEAD, TAIL, Path
from .templates import SurfacePattern, read_marked, read_template

KINDS = ("pattern", "regex", "path", "example")
KEYS = ("label", *KINDS, "id", HEAD, TAIL, "score", "symmetric")
ROLE = "ROLE"
BUILTIN_FILE = pathlib.Path(__file__).with_name("builtin.jsonl")
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, eq=False)
class Rule:
    """data: as it was written. types: those that the head and the tail may have; empty for any.

    Of `wordings`, `path`, `regex`, `tokens` and `tree`, it has one.
    """

    data: Mapping[str, Any]
    where: object
    label: str
    id: str
    score: float
    types: tuple[tuple[str, ...], tuple[str, ...]]
    symmetric: bool = False
    wordings: tuple[SurfacePattern, ...] = ()
    path: Path | None = None
    regex: Expression | None = None
    tokens: list[dict[str, Any]] | None = None
    tree: list[dict[str, Any]] | None = None

    @classmethod
    def read(cls, data: Any, where: object) -> "Rule":
        try:
            return cls._read(data, where)
        except InputError as error:
            raise InputError(error.cause, where) from None

    @classmethod
    def _read(cls, data: Any, where: object) -> "Rule":
        if not isinstance(data, Mapping):
            raise InputError('A rule is an object, like {"label": "owns", "pattern": "..."}.')
        if unknown := [key for key in data if key not in KEYS]:
            raise InputError(f"The rule has the unknown key {unknown[0]!r}. Use {list(KEYS)}.")
        if len(kinds := [kind for kind in KINDS if kind in data]) != 1:
            raise InputError(f"A rule has exactly one of {list(KINDS)}.")
        label, score, body = data.get("label"), data.get("score", 1.0), data[kinds[0]]
        if not isinstance(label, str) or not label.strip():
            raise InputError('The rule needs a "label": the name of its relation.')
        if not isinstance(score, int | float) or not 0 < score <= 1:
            raise InputError(f'"score" must be above 0 and at most 1, not {score!r}.')
        try:
            data = json.loads(json.dumps(data))
        except TypeError as error:
            raise InputError(f"A rule holds only what JSON can: {error}.") from None
        name = data.get(
            "id", body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
        )
        if not isinstance(name, str):
            raise InputError(f'"id" must be a string, not {name!r}.')
        if not isinstance(symmetric := data.get("symmetric", False), bool):
            raise InputError(f'"symmetric" must be true or false, not {symmetric!r}.')
        types = _types(data, HEAD), _types(data, TAIL)
        form = _form(kinds[0], data[kinds[0]])
        return cls(data, where, label.strip(), name, float(score), types, symmetric, **form)

    @property
    def is_builtin(self) -> bool:
        return str(self.where).startswith(str(BUILTIN_FILE))

    @cached_property
    def words(self) -> frozenset[str]:
        """Return every word that occurs in the rule as it was written, in lower case."""
        return frozenset(_WORD.findall(str(self.data).lower()))

    @property
    def needs(self) -> list[frozenset[str]]:
        """For spaCy's patterns: the sentence must have a word of each of these sets."""
        nodes = [*(self.tokens or ()), *(node["RIGHT_ATTRS"] for node in self.tree or ())]
        values = (
            node.get(key)
            for node in nodes
            if "OP" not in map(str.upper, node)
            for key in ("LOWER", "LEMMA", "ORTH", "TEXT")
        )
        return [frozenset([value.lower()]) for value in values if isinstance(value, str)]

    @cached_property
    def named_types(self) -> set[str]:
        slots = (types for wording in self.wordings for types in wording.types)
        return {name for types in (*self.types, *slots) for name in types}


def _types(data: Mapping[str, Any], role: str) -> tuple[str, ...]:
    names = data.get(role, [])
    names = names.split(",") if isinstance(names, str) else names
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise InputError(f'"{role}" must list mention types, such as ["ORG", "GPE"].')
    return () if "*" in names else tuple(name.strip() for name in names)


def _form(kind: str, body: Any) -> dict[str, Any]:
    if kind == "pattern" and body and isinstance(body, list):
        return _spacy_pattern(body)
    if not isinstance(body, str) or not body.strip():
        lists = ", or a list for spaCy's Matcher or DependencyMatcher" * (kind == "pattern")
        raise InputError(f'"{kind}" must be a string{lists}.')
    if kind == "path":
        return {"path": Path.parse(body)}
    if kind != "regex":
        return {"wordings": (read_marked(body),) if kind == "example" else (*read_template(body),)}
    try:
        regex = re.compile(body)
    except re.error as error:
        raise InputError(f"The regular expression is wrong: {error}.") from None
    if not {HEAD, TAIL} <= set(regex.groupindex):
        raise InputError("A regular expression needs the groups (?P<head>...) and (?P<tail>...).")
    return {"regex": Expression(regex)}


def _spacy_pattern(nodes: list[Any]) -> dict[str, Any]:
    if not all(isinstance(node, dict) for node in nodes):
        raise InputError('Each item of a pattern is an object, such as {"LEMMA": "buy"}.')
    if any("RIGHT_ID" in node for node in nodes):
        if not all(role in [node.get("RIGHT_ID") for node in nodes] for role in (HEAD, TAIL)):
            raise InputError('Give one node the "RIGHT_ID" "head", and another "tail".')
        return {"tree": nodes}
    if not any(ROLE in node for node in nodes) and len(nodes) > 1:
        nodes = [{**nodes[0], ROLE: HEAD}, *nodes[1:-1], {**nodes[-1], ROLE: TAIL}]
    if sorted(str(node[ROLE]) for node in nodes if ROLE in node) != [HEAD, TAIL]:
        raise InputError('Give one token "ROLE": "head", and another "ROLE": "tail".')
    return {"tokens": nodes}
