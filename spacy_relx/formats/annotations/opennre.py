"""OpenNRE's JSONL: one pair a line. Offsets count tokens, or a "text"'s characters; ends are
exclusive."""

from typing import Any

from .draft import Draft, TokenDraft, has, others


def fits(item: Any) -> bool:
    return has(item, "h", "t") and has(item["h"], "pos")


def parse(item: Any) -> Draft:
    own = others(item, "token", "text", "h", "t", "relation")
    draft = TokenDraft(item["token"], own) if "token" in item else Draft(item["text"], own)
    for role in "ht":
        (start, end), label = item[role]["pos"], item[role].get("type")
        if isinstance(draft, TokenDraft):
            draft.tokens(role, start, end - 1, label)
        else:
            draft.span(role, start, end, label)
        draft.name(role, item[role].get("name"))
        if "id" in item[role]:
            draft.spans[role]["kb_id"] = item[role]["id"]
    draft.ask("h", "t", item.get("relation"))
    return draft
