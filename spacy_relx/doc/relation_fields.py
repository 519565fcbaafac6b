"""Turns relations into plain dicts and back, for every field that `Relation` declares.

A field holds a scalar (`str`, `int`, `float`, `bool` or a `Literal` of strings), a `Span`, or a
`Mapping[str, Span]` from roles to spans. Each format stands for a span in its own way: a Doc by
offsets and a checksum, a record by an index into its `spans`, a table by the span's text. So a
format gives one function for a span, and `map_spans` applies it wherever a relation has one.
"""

import dataclasses
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import MISSING, dataclass
from functools import cached_property
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter, ValidationError
from spacy.tokens import Span

from .relation import Relation, Written


@dataclass(frozen=True)
class RelationField:
    """Describes one field of `Relation`.

    type: `Span`, `Mapping` for spans by role, or the type of a scalar.
    annotation: the field's whole annotation, with its range and its `Written` marks.
    default: `MISSING` for a field that every relation has.
    """

    name: str
    type: Any
    annotation: Any
    default: Any

    @cached_property
    def marks(self) -> set[Written]:
        """Return the exceptions that the field declares to where it is written."""
        return {each for each in get_args(self.annotation) if isinstance(each, Written)}

    @property
    def holds_spans(self) -> bool:
        """Return whether the field holds a span, or spans by role."""
        return self.type in (Span, Mapping)

    @property
    def cell_type(self) -> Any:
        """Return the type of the field's values in a table."""
        return str if self.holds_spans else self.type

    def cell(self, value: Any) -> Any:
        """Return a value as one cell of a table, once its spans have been mapped to their texts."""
        if self.type is Mapping:
            return json.dumps(value, ensure_ascii=False) if value else None
        return self.default if value is None else value

    def unmet_requirement(self, value: Any) -> str | None:
        """Return what a value in a record should be, such as "a valid string", if it is not."""
        try:
            self._record_type.validate_python(value, strict=True)
        except ValidationError as error:
            return error.errors()[0]["msg"].removeprefix("Input should be ")
        return None

    @cached_property
    def _record_type(self) -> Any:
        indices = {Span: int, Mapping: dict[str, int]}
        return TypeAdapter(indices.get(self.type, self.annotation)).validator


def _describe(field: dataclasses.Field[Any]) -> RelationField:
    hint = get_type_hints(Relation)[field.name]
    # The first argument gives the type both of `int | None` and of a `Literal`.
    first = (get_args(hint) or [hint])[0]
    value_type = first if isinstance(first, type) else type(first)
    if get_origin(hint) in (Mapping, dict):
        value_type = Mapping
    default = field.default if field.default_factory is MISSING else field.default_factory()
    return RelationField(field.name, value_type, field.type, default)


RELATION_FIELDS = {field.name: _describe(field) for field in dataclasses.fields(Relation)}
_SPAN_FIELDS = [field for field in RELATION_FIELDS.values() if field.holds_spans]


def fields_of(relation: Relation) -> dict[str, Any]:
    """Return the fields that are written for a relation. Its spans are still `Span` objects."""
    fields = {}
    for name, field in RELATION_FIELDS.items():
        value = getattr(relation, name)
        is_default = field.default is not MISSING and value == field.default
        if not is_default or Written.ALWAYS in field.marks:
            # Components compute with NumPy, whose numbers JSON cannot hold.
            is_number = value is not None and field.type in (int, float, bool)
            fields[name] = field.type(value) if is_number else value
    return fields


def relation_from(fields: Mapping[str, Any]) -> Relation:
    """Make a relation from its fields. Other keys are ignored, and None stands for the default."""
    given = {
        name: fields[name]
        for name, field in RELATION_FIELDS.items()
        if field.default is MISSING or fields.get(name) is not None
    }
    return Relation(**given)


def map_spans(fields: Mapping[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
    """Return a relation's fields with `convert` applied to each span, however that is represented.

    A role for whose span `convert` returns None is left out.
    """
    mapped = dict(fields)
    for field in _SPAN_FIELDS:
        if (value := fields.get(field.name)) is None:
            continue
        if field.type is Span:
            mapped[field.name] = convert(value)
        else:
            converted = ((role, convert(span)) for role, span in value.items())
            mapped[field.name] = {role: span for role, span in converted if span is not None}
    return mapped


def spans_in(fields: Mapping[str, Any]) -> Iterator[Any]:
    """Yield each span among a relation's fields, however it is represented."""
    for field in _SPAN_FIELDS:
        if (value := fields.get(field.name)) is not None:
            yield from [value] if field.type is Span else value.values()
