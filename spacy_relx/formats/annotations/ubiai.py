"""UBIAI's JSON. Its "tokens" are the entities, and an arc points at the first token of one."""

from typing import Any

from .draft import Draft, has, others


def fits(item: Any) -> bool:
    return has(item, "document", "tokens") and "text" not in item


def parse(item: Any) -> Draft:
    own = others(item, "document", "tokens", "relations", id_key="documentName")
    draft = Draft(item["document"], own)
    shared = set()
    for number, entity in enumerate(item["tokens"]):
        key = entity["token_start"]
        if key in draft.spans:
            shared.add(key)
            key = (key, number)
        draft.span(key, entity["start"], entity["end"], entity.get("entityLabel"))
        draft.quote(entity["start"], entity["end"], entity.get("text"))
    for relation in item.get("relations") or []:
        draft.relation(relation["head"], relation["child"], relation["relationLabel"])
        if shared & {relation["head"], relation["child"]}:
            draft.adjusted[
                "relations to a token that starts several spans, given to the first"
            ] += 1
    draft.mark_if_untouched()
    return draft
