"""Reads OpenNRE's JSONL, which has one pair on each line.

Offsets count tokens, or characters if the record has a "text". Ends are exclusive.
"""

from typing import Any

from .draft import Draft, TokenDraft, has, other_keys


def fits(item: Any) -> bool:
    return has(item, "h", "t") and has(item["h"], "pos")


def parse(item: Any) -> Draft:
    metadata = other_keys(item, "token", "text", "h", "t", "relation")
    draft = (
        TokenDraft(item["token"], metadata) if "token" in item else Draft(item["text"], metadata)
    )
    for role in "ht":
        (start, end), label = item[role]["pos"], item[role].get("type")
        if isinstance(draft, TokenDraft):
            draft.add_token_span(role, start, end - 1, label)
        else:
            draft.add_span(role, start, end, label)
        draft.add_name(role, item[role].get("name"))
        if "id" in item[role]:
            draft.spans[role]["kb_id"] = item[role]["id"]
    draft.set_pair("h", "t", item.get("relation"))
    return draft
