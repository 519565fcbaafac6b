"""Builds a record from another tool's annotations, and counts what a record cannot hold."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from ...errors import InputError
from ...util.words import count, one_line
from ..record import FIELDS, PREDICTED, SELF_LINKS
from . import labels, qualifiers
from .entities import Entities
from .offsets import Quote, locate, resembles

#: The exceptions that a parser raises when it is given a value of the wrong shape.
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError)


class TaskLeftOut(Exception):
    """Raised for a task that is well formed but has no labels. Its argument is the reason."""


class Draft:
    """A record under construction: spans and relations by the file's own keys, in any order.

    metadata: the record's id, and the user's keys, which are passed through.
    utf16: whether the tool counts offsets in UTF-16 units, in which an emoji is two.
    entities: the mentions of each, and the facts between them, in a format that has such.
    quotes: the text that the file says is at some offsets. It must match.
    hints: like quotes, but they may be spelled differently, or be wrong.
    lost, adjusted: counts, by reason, of what was left out and what was kept in another form.
    task: identifies the task, in formats where each annotator's answer to it is a record.
    """

    def __init__(self, text: str, metadata: Mapping[str, Any], *, utf16: bool = False) -> None:
        if not isinstance(text, str):
            raise InputError(f"The text must be a string, not {text!r:.70}.")
        self.text, self.metadata, self.utf16 = text, dict(metadata), utf16
        self.spans: dict[Hashable, dict[str, Any]] = {}
        self.relations: list[tuple[Hashable, Hashable, dict[str, Any]]] = []
        self.entities = Entities()
        self.quotes: list[Quote] = []
        self.hints: list[Quote] = []
        self.pair: tuple[Hashable, Hashable] | None = None
        self.task: Hashable = None
        self.is_labeled = self.is_reviewed = True
        self.lost: Counter[str] = Counter()
        self.adjusted: Counter[str] = Counter()
        self._dropped: set[Hashable] = set()
        self._names: dict[Hashable, str] = {}

    def add_span(self, key: Hashable, start: int, end: int, label: Any, /, **fields: Any) -> None:
        _require_integers(start, end)
        if key in self.spans:
            raise InputError(f"Two spans have the id {key!r}.")
        typed = {} if label in (None, "", labels.UNTYPED) else {"label": label}
        self.spans[key] = {"start": start, "end": end, **typed, **fields}

    def add_quote(self, start: int, end: int, text: str | None) -> None:
        """Note the text that the file says is at these offsets."""
        if text is not None:
            self.quotes.append((start, end, text))

    def add_name(self, key: Hashable, name: Any) -> None:
        """Note a corpus's name for a span. It need not match the text exactly."""
        if name and isinstance(name, str):
            self._names[key] = name
            self.hints.append((self.spans[key]["start"], self.spans[key]["end"], name))

    def add_relation(self, head: Hashable, tail: Hashable, label: Any, /, **fields: Any) -> None:
        if not label:
            label = "related"
            self.adjusted['relations with no label, named "related"'] += 1
        self.relations.append((head, tail, {**labels.parse(label), **fields}))

    def set_pair(self, head: Hashable, tail: Hashable, label: str | None) -> None:
        """Make this the record's only candidate pair, and give it its label if there is one.

        SemEval spells the direction in the label, and so do the corpora that were made from it.
        """
        self.pair, self.is_labeled = (head, tail), label is not None
        if label is not None:
            ends = (tail, head) if label.endswith("(e2,e1)") else (head, tail)
            name = re.sub(r"\(e[12],e[12]\)$", "", label)
            self.add_relation(*ends, labels.NO_RELATION if name == "Other" else name)

    def corefer(self, keys: Sequence[Hashable], name: str) -> None:
        """Mark these spans as mentions of the entity with this name."""
        for key in keys:
            self.spans[key]["entity"] = one_line(name)

    def drop(self, key: Hashable, cause: str) -> None:
        """Count something that is left out as a span, but that a relation may point at."""
        self._dropped.add(key)
        self.lost[cause] += 1

    def mark_unreviewed(self) -> None:
        self.lost["predicted relations that nobody has reviewed"] += len(self.relations)
        self.relations, self.is_labeled, self.is_reviewed = [], False, False

    def mark_if_untouched(self) -> None:
        """Treat a document with no annotations as unlabeled, since nobody may have opened it."""
        if not (self.spans or self.relations):
            self.is_labeled = False
            self.adjusted["documents with no annotations, read as plain text"] += 1

    def finish(self) -> dict[str, Any]:
        """Check the offsets and the relations, and return the record's data."""
        metadata = {
            _metadata_key(key, value): value
            for key, value in self.metadata.items()
            if key != PREDICTED
        }
        data = {"id": metadata.pop("id")} if "id" in metadata else {}
        spans = self._checked_spans()
        index = {key: number for number, key in enumerate(spans)}
        data["text"] = self.text
        if spans or self.is_labeled:
            data["spans"] = list(spans.values())
        if self.pair:
            if not all(key in index for key in self.pair):
                raise InputError("One of the pair's two spans is empty.")
            if self._is_one_span(*self.pair):
                raise TaskLeftOut(SELF_LINKS)
            data["pairs"] = [[index[key] for key in self.pair]]
        names = self.entities.name(spans, self.text)
        if self.is_labeled and self.entities.facts is not None:
            data["facts"] = self.entities.named_facts(names, self.lost)
        elif self.is_labeled:
            data["relations"] = self._checked_relations(index)
        return data | metadata

    def _is_one_span(self, head: Hashable, tail: Hashable) -> bool:
        return all(self.spans[head][edge] == self.spans[tail][edge] for edge in ("start", "end"))

    def _checked_spans(self) -> dict[Hashable, dict[str, Any]]:
        """Return the spans that are not empty, with their offsets counted in characters."""
        given = [(span["start"], span["end"]) for span in self.spans.values()]
        found, is_repaired = locate(self.text, given, self.quotes, self.hints, self.utf16)
        kept = {}
        for (key, span), (start, end) in zip(self.spans.items(), found, strict=True):
            if is_repaired and (start, end) != (span["start"], span["end"]):
                self.adjusted["spans whose offsets had drifted, put back on their words"] += 1
            span.update(start=start, end=end)
            if key in self._names and not resembles(self.text[start:end], self._names[key]):
                self.adjusted["spans whose text is not their name, kept at their offsets"] += 1
            if self.text[start:end].strip():
                kept[key] = span
            else:
                self.drop(key, "empty spans")
        return kept

    def _checked_relations(self, index: Mapping[Hashable, int]) -> list[dict[str, Any]]:
        """Return the relations by the indices of their spans, without repeats and self-links."""
        related = {(head, tail) for head, tail, fields in self.relations if fields["label"]}
        kept: dict[Hashable, dict[str, Any]] = {}
        for head, tail, fields in self.relations:
            identity = (head, tail, fields["label"], fields.get("modality"))
            if missing := [key for key in (head, tail) if key not in index]:
                if not self._dropped.issuperset(missing):
                    raise InputError(f"A relation points at {missing[0]!r}, which is not a span.")
                self.lost["relations to something that is not a span of the text"] += 1
            elif self._is_one_span(head, tail):
                self.lost[SELF_LINKS] += 1
            elif fields["label"] is None and (head, tail) in related:
                self.lost['"no relation" labels on pairs that also have a relation'] += 1
            elif identity in kept:
                self.lost["relations that repeat another"] += 1
            else:
                kept[identity] = {"head": index[head], "tail": index[tail], **fields}
        return qualifiers.from_arcs(list(kept.values()))


class TokenDraft(Draft):
    """A draft for formats that have tokens and no text. It joins the tokens with spaces."""

    def __init__(self, tokens: list[str], metadata: Mapping[str, Any]) -> None:
        if not isinstance(tokens, list):
            raise InputError(f"The tokens must be a list, not {tokens!r:.70}.")
        super().__init__(" ".join(tokens), metadata)
        self._starts = [0, *accumulate(len(token) + 1 for token in tokens)]

    def add_token_span(self, key: Hashable, first: int, last: int, label: Any = None) -> None:
        """Add a span from its first to its last token, both included."""
        _require_integers(first, last)
        if not 0 <= first <= last < len(self._starts) - 1:
            raise InputError(
                f"The span from token {first} to token {last} does not lie in the text, which has "
                f"{count(len(self._starts) - 1, 'token')}. This format's offsets count tokens."
            )
        self.add_span(key, self._starts[first], self._starts[last + 1] - 1, label)


def other_keys(item: Mapping[str, Any], *used: str, id_key: str = "id") -> dict[str, Any]:
    """Return the item without the `used` keys, and with `id_key` renamed to "id"."""
    return {"id" if key == id_key else key: item[key] for key in item if key not in used}


def has(item: Any, *keys: str) -> bool:
    return isinstance(item, dict) and all(key in item for key in keys)


def any_has(items: Any, *keys: str) -> bool:
    return isinstance(items, list) and any(has(item, *keys) for item in items)


def _require_integers(start: Any, end: Any) -> None:
    if type(start) is not int or type(end) is not int:
        raise InputError(f"Offsets must be whole numbers, not {start!r:.30} and {end!r:.30}.")


def _metadata_key(key: str, value: Any) -> str:
    """Rename a user's key if it would collide with a field of our records."""
    is_taken = key.strip().lower() in FIELDS and key not in ("id", "partial")
    is_taken |= key == "facts" and isinstance(value, list)
    return f"{key}_original" if is_taken else key
