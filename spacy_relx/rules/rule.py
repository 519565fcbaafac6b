"""Checks and parses one rule, as a user writes it."""

import json
import pathlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..doc.schema import QualifierType, check_roles, read_qualifiers
from ..errors import InputError
from .expressions import Expression
from .paths import HEAD, TAIL, PathPattern
from .templates import SurfacePattern, read_marked, read_template, without_qualifiers

#: The keys under which a rule can say what it matches. It has exactly one of them.
FORMS = ("pattern", "regex", "path", "example")
KEYS = ("label", *FORMS, "id", HEAD, TAIL, "score", "symmetric", "qualifiers")
ROLE = "ROLE"
BUILTIN_FILE = pathlib.Path(__file__).with_name("builtin.jsonl")
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, eq=False)
class Rule:
    """Holds a rule that has been checked and parsed.

    It has exactly one of `surface_patterns`, `path`, `regex`, `tokens` (for spaCy's Matcher) and
    `tree` (for its DependencyMatcher).

    data: the rule as it was written.
    where: its file and line, for messages.
    types: the types that the head and the tail may have. An empty tuple allows any.
    qualifiers: the roles that it declares for its relation, which `relation_qualifier` fills.
    """

    data: Mapping[str, Any]
    where: object
    label: str
    id: str
    score: float
    types: tuple[tuple[str, ...], tuple[str, ...]]
    symmetric: bool = False
    qualifiers: Mapping[str, QualifierType] = field(default_factory=dict)
    surface_patterns: tuple[SurfacePattern, ...] = ()
    path: PathPattern | None = None
    regex: Expression | None = None
    tokens: list[dict[str, Any]] | None = None
    tree: list[dict[str, Any]] | None = None

    @classmethod
    def read(cls, data: Any, where: object) -> "Rule":
        """Make a rule of its JSON data, or raise an InputError that names `where`."""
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
        if len(forms := [form for form in FORMS if form in data]) != 1:
            raise InputError(f"A rule has exactly one of {list(FORMS)}.")
        label, score, body = data.get("label"), data.get("score", 1.0), data[forms[0]]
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
        body, qualifiers = data[forms[0]], read_qualifiers(data.get("qualifiers", {}))
        if forms[0] == "pattern" and isinstance(body, str):
            body, slots = without_qualifiers(body)
            check_roles([*qualifiers, *slots])
            qualifiers |= slots
        parsed = {"qualifiers": qualifiers, **_parse_body(forms[0], body)}
        return cls(data, where, label.strip(), name, float(score), types, symmetric, **parsed)

    @property
    def is_builtin(self) -> bool:
        return str(self.where).startswith(str(BUILTIN_FILE))

    @cached_property
    def words(self) -> frozenset[str]:
        """Return every word that occurs in the rule as it was written, in lower case."""
        return frozenset(_WORD.findall(str(self.data).lower()))

    @property
    def needs(self) -> list[frozenset[str]]:
        """Return sets of words, such that its spaCy pattern needs one of each in a sentence."""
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
        """Return every mention type that the rule names."""
        slots = (types for pattern in self.surface_patterns for types in pattern.types)
        return {name for types in (*self.types, *slots) for name in types}


def _types(data: Mapping[str, Any], role: str) -> tuple[str, ...]:
    names = data.get(role, [])
    names = names.split(",") if isinstance(names, str) else names
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise InputError(f'"{role}" must list mention types, such as ["ORG", "GPE"].')
    return () if "*" in names else tuple(name.strip() for name in names)


def _parse_body(form: str, body: Any) -> dict[str, Any]:
    """Return the field of `Rule` that holds a rule of this form, with its value."""
    if form == "pattern" and body and isinstance(body, list):
        return _spacy_pattern(body)
    if not isinstance(body, str) or not body.strip():
        lists = ", or a list for spaCy's Matcher or DependencyMatcher" * (form == "pattern")
        raise InputError(f'"{form}" must be a string{lists}.')
    if form == "path":
        return {"path": PathPattern.parse(body)}
    if form == "example":
        return {"surface_patterns": (read_marked(body),)}
    if form == "pattern":
        return {"surface_patterns": tuple(read_template(body))}
    try:
        regex = re.compile(body)
    except re.error as error:
        raise InputError(f"The regular expression is wrong: {error}.") from None
    if not {HEAD, TAIL} <= set(regex.groupindex):
        raise InputError("A regular expression needs the groups (?P<head>...) and (?P<tail>...).")
    return {"regex": Expression(regex)}


def _spacy_pattern(nodes: list[Any]) -> dict[str, Any]:
    """Return the field of `Rule` for a spaCy pattern, after checking its head and tail.

    If no token of a Matcher pattern has a role, the first is the head and the last the tail.
    """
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
