"""The one record type that every format is read into and written from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from ..doc.relation_fields import RELATION_FIELDS, spans_in
from ..errors import InputError
from ..util.words import abridged, count
from .record_facts import entity_name, facts_as_relations, has_facts, link_fault, plain_name

#: The reserved keys. "facts" is a field only if it is laid out as one: see `Record.facts`.
FIELDS = ("id", "text", "spans", "pairs", "relations", "partial")
#: Marks a record in which a model, and not a person, found no relation.
PREDICTED = "relx_predicted"
#: Holds the cause, in a record that the pipeline failed on.
FAILURE = "relx_error"
#: Quotes the pair that a record from `suggest` asks about.
QUESTION = "relx_question"
SELF_LINKS = "relations of a span to itself"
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
        if any(is_unrelated(each["label"] or "") for each in self.items("relations")):
            self._set("relations", list(map(_with_null_label, self.items("relations"))))
        if self.facts:
            trimmed = map(_trimmed_fact, self.facts)
            self._keep("facts", [_with_null_label(f) for f in trimmed if f["head"] != f["tail"]])

    def _drop_self_links(self, field: str, head: str | int, tail: str | int) -> None:
        links, spans = self.items(field), self.items("spans")
        kept = [
            link
            for link in links
            if any(spans[link[head]][edge] != spans[link[tail]][edge] for edge in ("start", "end"))
        ]
        if len(kept) < len(links):
            self._keep(field, kept)

    def _keep(self, field: str, links: list[Any]) -> None:
        """Replace a list with those of its links that are no self-links."""
        n_dropped = len(self.items(field)) - len(links)
        object.__setattr__(self, "n_self_links", self.n_self_links + n_dropped)
        self._set(field, links)

    def _set(self, field: str, value: Any) -> None:
        object.__setattr__(self, "data", {**self.data, field: value})

    @property
    def text(self) -> str:
        return self.data["text"]

    @property
    def id(self) -> str | int | None:
        return self.position if self.data.get("id") is None else self.data["id"]

    @property
    def date(self) -> str:
        """Return the document's date as it is written, under a key in any letter case, or ""."""
        dates = (value for key, value in self.data.items() if str(key).strip().lower() == "date")
        return str(next(dates, None) or "")

    @property
    def is_labeled(self) -> bool:
        return self.has("relations") or self.facts is not None

    @property
    def facts(self) -> list[dict[str, Any]] | None:
        """Return the facts, or None if there is no such key, or it holds the user's own data."""
        return self.data["facts"] if self._has_facts else None

    @cached_property
    def _has_facts(self) -> bool:
        return has_facts(self.data)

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
        # Without spans, an empty list of facts is more likely the user's own data than a label.
        data = (
            (self._without_facts() if self.has("spans") else self).without(PREDICTED, FAILURE).data
        )
        mark = {} if relations else {PREDICTED: True}
        return replace(self, data={**data, "spans": spans, "relations": relations, **mark})

    def unlabeled(self) -> "Record":
        """Return the record without its relations and facts."""
        return self._without_facts().without("relations")

    def with_facts_placed(self) -> "Record":
        """Return the record with a relation between two mentions in place of each fact.

        It is partial if it had any, as other mentions of the same entities may state them too.
        """
        if self.facts is None:
            return self
        relations = [*self.items("relations"), *facts_as_relations(self.data)]
        mark = {"partial": True} if self.facts else {}
        return replace(self, data={**self._without_facts().data, "relations": relations, **mark})

    def _without_facts(self) -> "Record":
        return self if self.facts is None else self.without("facts")

    def without(self, *fields: str) -> "Record":
        """Return the record without these fields."""
        if self.data.keys().isdisjoint(fields):
            return self
        return replace(self, data={k: value for k, value in self.data.items() if k not in fields})


@lru_cache(1000)
def is_unrelated(label: str) -> bool:
    """Return whether a label is one of the usual spellings of "no relation"."""
    return bool(label) and re.sub(r"[\s_/-]", "", label.casefold()) in _UNRELATED


def text_under(span: dict[str, Any], key: str) -> str:
    """Return a span's "value" or "kb_id" as text, or "" if it has none or it is the user's data."""
    given = span.get(key)
    return str(given).strip() if isinstance(given, str) or _is_int(given) else ""


def _trimmed_fact(fact: dict[str, Any]) -> dict[str, Any]:
    names = {role: plain_name(fact[role]) for role in ("head", "tail")}
    return {**fact, **names, "label": fact["label"] and fact["label"].strip()}


def _with_null_label(link: dict[str, Any]) -> dict[str, Any]:
    return {**link, "label": None} if is_unrelated(link["label"] or "") else link


def _check(data: Any) -> None:
    if not isinstance(data, dict):
        raise InputError(f'A record is an object with a "text", not {abridged(data)}.')
    for key in data:
        field = str(key).strip().lower()
        _require(
            key == field or field not in FIELDS or field in data,
            f"The key {key!r} must be spelled {field!r}.",
        )
    _require("text" in data, f'The record has no "text". Its keys are {list(data)}.')
    text = data["text"]
    _require(isinstance(text, str), f'"text" must be a string, not {abridged(text)}.')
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
            f"Pair {number} must be two indices into the spans, not {abridged(pair)}.",
        )
        _check_indices(f"Pair {number}", pair, spans)
    for number, relation in enumerate(_list(data, "relations")):
        _check_relation(f"Relation {number}", relation, spans)


def _check_span(name: str, span: Any, text: str) -> None:
    # A large file has millions of spans and relations, so costly messages are built only if needed.
    if not (isinstance(span, dict) and _is_int(span.get("start")) and _is_int(span.get("end"))):
        raise InputError(f'{name} needs whole numbers "start" and "end", but is {abridged(span)}.')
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


def _check_relation(name: str, relation: Any, spans: list[Any]) -> None:
    if fault := link_fault(name, relation):
        raise InputError(fault)
    _check_indices(name, (relation["head"], relation["tail"]), spans)
    for key, value in relation.items():
        field = None if value is None else RELATION_FIELDS.get(key)
        if field and (requirement := field.unmet_requirement(value)):
            raise InputError(f'{name}: "{key}" must be {requirement}, not {abridged(value)}.')
    for role, index in (relation.get("qualifiers") or {}).items():
        _check_indices(f"{name}: its qualifier {role!r}", [index], spans)
    _check_indices(name, spans_in(relation), spans)


def _check_indices(name: str, indices: Iterable[Any], spans: list[Any]) -> None:
    for index in indices:
        if not (_is_int(index) and 0 <= index < len(spans)):
            raise InputError(
                f"{name} names no span: {abridged(index)} is not an index into the record's "
                f"{len(spans)} spans, which are numbered from 0."
            )


def _list(data: dict[str, Any], field: str) -> list[Any]:
    value = data.get(field)
    if not isinstance(value, list | None):
        raise InputError(f'"{field}" must be a list, not {abridged(value)}.')
    return value or []


def _is_int(value: Any) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)


def _require(holds: bool, cause: str) -> None:
    if not holds:
        raise InputError(cause)
