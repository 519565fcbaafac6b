"""Reads UBIAI's JSON. Its "tokens" are the entities, and an arc points at one's first token."""

from typing import Any

from .draft import Draft, has, other_keys


def fits(item: Any) -> bool:
    return has(item, "document", "tokens") and "text" not in item


def parse(item: Any) -> Draft:
    metadata = other_keys(item, "document", "tokens", "relations", id_key="documentName")
    draft = Draft(item["document"], metadata)
    shared = set()
    for number, entity in enumerate(item["tokens"]):
        key = entity["token_start"]
        if key in draft.spans:
            shared.add(key)
            key = (key, number)
        draft.add_span(key, entity["start"], entity["end"], entity.get("entityLabel"))
        draft.add_quote(entity["start"], entity["end"], entity.get("text"))
    for relation in item.get("relations") or []:
        draft.add_relation(relation["head"], relation["child"], relation["relationLabel"])
        if shared & {relation["head"], relation["child"]}:
            reason = "relations to a token that starts several spans, given to the first"
            draft.adjusted[reason] += 1
    draft.mark_if_untouched()
    return draft
