"""Reads SpERT's JSON. Offsets count tokens, and ends are exclusive."""

from typing import Any

from .draft import Draft, TokenDraft, has, other_keys


def fits(item: Any) -> bool:
    return has(item, "tokens", "entities") and "text" not in item


def parse(item: Any) -> Draft:
    metadata = other_keys(item, "tokens", "entities", "relations", id_key="orig_id")
    draft = TokenDraft(item["tokens"], metadata)
    for number, entity in enumerate(item["entities"]):
        draft.add_token_span(number, entity["start"], entity["end"] - 1, entity["type"])
    for relation in item.get("relations") or []:
        draft.add_relation(relation["head"], relation["tail"], relation["type"])
    draft.is_labeled = "relations" in item
    return draft
