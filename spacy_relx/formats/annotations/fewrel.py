"""Reads FewRel's JSON, which groups sentences by relation. A mention lists all its tokens."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from ..jsonl import Entry, read_entries
from .draft import Draft, TokenDraft, any_has, has, other_keys


def fits(item: Any) -> bool:
    return has(item, "tokens", "h", "t") or _is_grouped(item)


def entries(path: Path) -> Iterator[Entry]:
    """Yield the sentences, each with the name of its group as its "relation"."""
    numbers = count(1)
    for entry in read_entries(path):
        if not _is_grouped(entry.value):
            yield entry
            continue
        for label, items in entry.value.items():
            for item in items if isinstance(items, list) else [items]:
                labeled = {**item, "relation": label} if isinstance(item, dict) else item
                yield Entry("record", next(numbers), labeled)


def parse(item: Any) -> Draft:
    draft = TokenDraft(item["tokens"], other_keys(item, "tokens", "h", "t", "relation"))
    for role in "ht":
        name, kb_id, (first, *more) = item[role]
        draft.add_token_span(role, first[0], first[-1])
        draft.add_name(role, name)
        draft.spans[role]["kb_id"] = kb_id
        draft.lost["further mentions of an argument"] += len(more)
    draft.set_pair("h", "t", item.get("relation"))
    return draft


def _is_grouped(item: Any) -> bool:
    groups = item.values() if isinstance(item, dict) and "text" not in item else ()
    return any(any_has(group, "tokens", "h", "t") for group in groups)
