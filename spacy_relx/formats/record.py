"""The one record type that every format is read into and written from."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from ..doc.relation_fields import RELATION_FIELDS, spans_in
from ..errors import InputError
from ..util.words import count

#: The reserved keys. "facts" is a field only if it is laid out as one: see `Record.facts`.
FIELDS = ("id", "text", "spans", "pairs", "relations", "partial")
#: Marks a record in which a model, and not a person, found no relation.
PREDICTED = "relx_predicted"
#: Holds the cause, in a record that the pipeline failed on.
FAILURE = "relx_error"
#: Quotes the pair that a record from `suggest` asks about.
QUESTION = "relx_question"
SELF_LINKS = "relations of a span to itself"
_FACT_KEYS = ("head", "label", "tail")
_UNRELATED = (
    "",
    "na",
    "nil",
    "none",
    "null",
    "norel",
    "norelation",
    "nonrelated",
    "notrelated",
    "unrelated",
)


@dataclass(frozen=True)
class Record:
    """Holds one document and its annotations, which are checked when the Record is made.

    data: the JSON object, with `text`, optionally the other `FIELDS`, and keys of the user's own.
    origin: where it was read, such as "data/train.jsonl, line 3", for messages.
    position: what to cite it by if it has no id, such as "train.jsonl:3".
    offset: where its text begins in the document, if it is a piece of a long one.
    n_self_links: how many relations, facts and pairs were left out as linking a thing to itself.
    """

    data: dict[str, Any]
    origin: str = ""
    position: str | int | None = None
    offset: int = 0
    n_self_links: int = 0

    def __post_init__(self) -> None:
        try:
            _check(self.data)
        except InputError as error:
            raise InputError(error.cause, self.origin) from None
        self._drop_self_links("relations", "head", "tail")
        self._drop_self_links("pairs", 0, 1)
        facts = self.facts or []
        self._keep("facts", facts, [f for f in facts if f["head"].strip() != f["tail"].strip()])
        for field, links in (("relations", self.items("relations")), ("facts", self.facts or [])):
            if any(is_unrelated(each["label"] or "") for each in links):
                links = [
                    {**e, "label": None} if is_unrelated(e["label"] or "") else e for e in links
                ]
                object.__setattr__(self, "data", {**self.data, field: links})

    def _drop_self_links(self, field: str, head: str | int, tail: str | int) -> None:
        links, spans = self.items(field), self.items("spans")
        kept = [
            link
            for link in links
            if any(spans[link[head]][edge] != spans[link[tail]][edge] for edge in ("start", "end"))
        ]
        self._keep(field, links, kept)

    def _keep(self, field: str, links: list[Any], kept: list[Any]) -> None:
        if len(kept) < len(links):
            object.__setattr__(self, "data", {**self.data, field: kept})
            object.__setattr__(self, "n_self_links", self.n_self_links + len(links) - len(kept))

    @property
    def text(self) -> str:
        return self.data["text"]

    @property
    def id(self) -> str | int | None:
        return self.position if self.data.get("id") is None else self.data["id"]

    @property
    def is_labeled(self) -> bool:
        return self.has("relations") or self.facts is not None

    @property
    def facts(self) -> list[dict[str, Any]] | None:
        """Return the facts, or None if there is no such key, or it holds the user's own data."""
        return self.data["facts"] if _are_facts(self.data.get("facts")) else None

    @property
    def names(self) -> list[str]:
        """Return the name of each span's entity, as facts spell it."""
        return [entity_name(span, self.text) for span in self.items("spans")]

    @property
    def labels(self) -> list[str]:
        links = (*self.items("relations"), *(self.facts or ()))
        return [link["label"].strip() for link in links if link["label"]]

    def has(self, field: str) -> bool:
        """Return whether a field is there. A null counts as absent, and an empty list does not."""
        return self.data.get(field) is not None

    def items(self, field: str) -> list[Any]:
        """Return a field that is a list, or an empty list if it is absent."""
        return self.data.get(field) or []

    def answered(self, spans: list[Any], relations: list[Any]) -> "Record":
        """Return the record with a model's results in place of any earlier ones, or of labels."""
        data = self.without(PREDICTED, FAILURE, *["facts"] * bool(self.facts)).data
        mark = {} if relations else {PREDICTED: True}
        return replace(self, data={**data, "spans": spans, "relations": relations, **mark})

    def unlabeled(self) -> "Record":
        """Return the record without its relations and facts."""
        return self.without("relations", *["facts"] * (self.facts is not None))

    def without(self, *fields: str) -> "Record":
        """Return the record without these fields."""
        if self.data.keys().isdisjoint(fields):
            return self
        return replace(self, data={k: value for k, value in self.data.items() if k not in fields})


def entity_name(span: dict[str, Any], text: str) -> str:
    """Return a span's `entity`, or its own text if it has none."""
    return (span.get("entity") or "").strip() or text[span["start"] : span["end"]].strip()


@lru_cache(1000)
def is_unrelated(label: str) -> bool:
    """Return whether a label is one of the usual spellings of "no relation"."""
    return bool(label) and re.sub(r"[\s_/-]", "", label.casefold()) in _UNRELATED


def _check(data: Any) -> None:
    if not isinstance(data, dict):
        raise InputError(f'A record is an object with a "text", not {_show(data)}.')
    for key in data:
        field = str(key).strip().lower()
        _require(
            key == field or field not in FIELDS or field in data,
            f"The key {key!r} must be spelled {field!r}.",
        )
    _require("text" in data, f'The record has no "text". Its keys are {list(data)}.')
    text = data["text"]
    _require(isinstance(text, str), f'"text" must be a string, not {_show(text)}.')
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"The text has half of a surrogate pair at {error.start}.") from None
    _require(isinstance(data.get("partial"), bool | None), '"partial" must be true or false.')
    _require(isinstance(data.get("id"), str | int | float | None), '"id" must be a plain value.')
    _require(all(map(_is_int, _list(data, "page_starts"))), '"page_starts" must be whole numbers.')
    spans = _list(data, "spans")
    for number, span in enumerate(spans):
        _check_span(f"Span {number}", span, text)
    for number, pair in enumerate(_list(data, "pairs")):
        _require(
            isinstance(pair, list | tuple) and len(pair) == 2,
            f"Pair {number} must be two indices into the spans, not {_show(pair)}.",
        )
        _check_indices(f"Pair {number}", pair, spans)
    for number, relation in enumerate(_list(data, "relations")):
        _check_relation(f"Relation {number}", relation, spans)
    if _are_facts(data.get("facts")):
        names = {entity_name(span, text) for span in spans}
        for number, fact in enumerate(data["facts"]):
            _check_fact(f"Fact {number}", fact, names, data)


def _are_facts(value: Any) -> bool:
    """Return whether a value is meant as facts. Users also keep their own data under that key."""
    return isinstance(value, list) and (not value or any(map(_is_link, value)))


def _is_link(value: Any) -> bool:
    return isinstance(value, dict) and all(key in value for key in _FACT_KEYS)


def _check_span(name: str, span: Any, text: str) -> None:
    # A large file has millions of spans and relations, so costly messages are built only if needed.
    if not (isinstance(span, dict) and _is_int(span.get("start")) and _is_int(span.get("end"))):
        raise InputError(f'{name} needs whole numbers "start" and "end", but is {_show(span)}.')
    start, end = span["start"], span["end"]
    name = f"{name} ({start} to {end})"
    _require(start <= end, f"{name} is reversed: it ends before it starts.")
    if start < 0 or end > len(text):
        raise InputError(
            f"{name} lies outside the text, which has {count(len(text), 'character')}."
        )
    _require(bool(text[start:end].strip()), f"{name} is empty.")
    for key in ("label", "entity"):
        _require(isinstance(span.get(key), str | None), f'{name}: "{key}" must be a string.')


def _check_link(name: str, link: Any) -> None:
    if not _is_link(link):
        raise InputError(f'{name} needs "head", "tail" and "label", but is {_show(link)}.')
    label = link["label"]
    if not (label is None or (isinstance(label, str) and label.strip())):
        cause = f'"label" must be a name, or null for unrelated, not {_show(label)}.'
        raise InputError(f"{name}: {cause}")


def _check_fact(name: str, fact: Any, names: set[str], data: dict[str, Any]) -> None:
    _check_link(name, fact)
    for role in ("head", "tail"):
        entity = fact[role]
        if not isinstance(entity, str):
            raise InputError(
                f'{name}: "{role}" must be the name of an entity, not {_show(entity)}.'
            )
        if entity.strip() not in names:
            raise InputError(
                f"{name} names the entity {_show(entity)}, which the record lacks. "
                + _advice_on_name(entity.strip(), data)
            )


def _advice_on_name(name: str, data: dict[str, Any]) -> str:
    """Say how facts name entities, and which of the record's entities may have been meant."""
    text, spans = data["text"], _list(data, "spans")
    rule = 'A name is the "entity" of one of the "spans", or the text of a span that has none.'
    if not spans:
        return f'{rule} The record has no spans. If "facts" is a key of your own, rename it.'
    entities = {
        spelling.casefold(): entity_name(span, text)
        for span in spans
        for spelling in (text[span["start"] : span["end"]], entity_name(span, text))
    }
    close = difflib.get_close_matches(name.casefold(), entities, 1)
    return f"Did you mean {_show(entities[close[0]])}? {rule}" if close else rule


def _check_relation(name: str, relation: Any, spans: list[Any]) -> None:
    _check_link(name, relation)
    _check_indices(name, (relation["head"], relation["tail"]), spans)
    for key, value in relation.items():
        field = None if value is None else RELATION_FIELDS.get(key)
        if field and (requirement := field.unmet_requirement(value)):
            raise InputError(f'{name}: "{key}" must be {requirement}, not {_show(value)}.')
    _check_indices(name, spans_in(relation), spans)


def _check_indices(name: str, indices: Iterable[Any], spans: list[Any]) -> None:
    for index in indices:
        if not (_is_int(index) and 0 <= index < len(spans)):
            raise InputError(
                f"{name} names no span: {_show(index)} is not an index into the record's "
                f"{len(spans)} spans, which are numbered from 0."
            )


def _list(data: dict[str, Any], field: str) -> list[Any]:
    value = data.get(field)
    if not isinstance(value, list | None):
        raise InputError(f'"{field}" must be a list, not {_show(value)}.')
    return value or []


def _is_int(value: Any) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)


def _show(value: Any) -> str:
    shown = repr(value)
    return shown if len(shown) <= 70 else f"{shown[:67]}..."


def _require(holds: bool, cause: str) -> None:
    if not holds:
        raise InputError(cause)
