"""Checks a record's `facts`, which name entities, and places them on mentions where one must."""

import difflib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from ..util.words import abridged, one_line

_NAME_RULE = 'A name is the "entity" of one of the "spans", or the text of a span that has none.'


def entity_name(span: Mapping[str, Any], text: str) -> str:
    """Return a span's `entity`, or its own text if it has none."""
    return plain_name(span.get("entity") or "") or plain_name(text[span["start"] : span["end"]])


def plain_name(name: str) -> str:
    """Return a name without the differences that a reader cannot see, in spaces and accents."""
    return unicodedata.normalize("NFC", one_line(name))


def link_fault(name: str, link: Any) -> str | None:
    """Say what is wrong with the keys or the label of a relation or a fact, if anything is."""
    if not _has_keys(link, "head", "tail", "label"):
        return f'{name} needs "head", "tail" and "label", but is {abridged(link)}.'
    label = link["label"]
    if not (label is None or (isinstance(label, str) and label.strip())):
        return f'{name}: "label" must be a name, or null for unrelated, not {abridged(label)}.'
    return None


def has_facts(data: Mapping[str, Any]) -> bool:
    """Return whether a record's "facts" are labels. Users also keep their own data in that key."""
    return isinstance(data.get("facts"), list) and not any(fact_faults(data))


def resemble_facts(value: Any, *keys: str) -> bool:
    """Return whether a value lists an object with a head, a tail and these further keys."""
    return isinstance(value, list) and any(_has_keys(each, "head", "tail", *keys) for each in value)


def fact_faults(data: Mapping[str, Any]) -> Iterator[str]:
    """Yield what is wrong with the list under "facts", in a record whose spans are sound."""
    text, spans = data["text"], data.get("spans") or []
    names = {entity_name(span, text) for span in spans}
    for number, fact in enumerate(data["facts"]):
        if fault := link_fault(name := f"Fact {number}", fact):
            yield fault
            continue
        for role in ("head", "tail"):
            if not isinstance(entity := fact[role], str):
                yield f'{name}: "{role}" must be the name of an entity, not {abridged(entity)}.'
            elif plain_name(entity) not in names:
                lack = f"{name} names the entity {abridged(entity)}, which the record lacks."
                yield f"{lack} {_suggestion(entity, spans, text)}{_NAME_RULE}"
        if not isinstance(fact.get("symmetric"), bool | None):
            yield f'{name}: "symmetric" must be true or false.'


def facts_as_relations(data: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return a relation for each fact, between the two mentions of its entities that are nearest.

    That is only a guess at where it is stated, so a fact that a relation already gives gets none.
    """
    names = [entity_name(span, data["text"]) for span in data.get("spans") or ()]
    mentions = defaultdict(list)
    for index, name in enumerate(names):
        mentions[name].append((data["spans"][index]["start"], data["spans"][index]["end"], index))
    known = {(names[r["head"]], r["label"], names[r["tail"]]) for r in data.get("relations") or ()}
    relations = []
    for fact in data["facts"]:
        if (fact["head"], fact["label"], fact["tail"]) in known:
            continue
        in_order = sorted([*mentions[fact["head"]], *mentions[fact["tail"]]])
        *_, first, second = min(
            (one[:2] == other[:2], other[0] - one[1], one[2], other[2])
            for one, other in pairwise(in_order)
            if names[one[2]] != names[other[2]]
        )
        head, tail = (first, second) if names[first] == fact["head"] else (second, first)
        relations.append({**fact, "head": head, "tail": tail})
    return relations


def _has_keys(value: Any, *keys: str) -> bool:
    return isinstance(value, dict) and all(key in value for key in keys)


def _suggestion(name: str, spans: list[Any], text: str) -> str:
    """Ask whether the entity with the most similar name or mention is meant, if any is close."""
    entities = {
        spelling.casefold(): entity_name(span, text)
        for span in spans
        for spelling in (text[span["start"] : span["end"]], entity_name(span, text))
    }
    close = difflib.get_close_matches(name.casefold(), entities, 1)
    return f"Did you mean {abridged(entities[close[0]])}? " if close else ""
