"""Reads TACRED's JSON, with one pair a record. Offsets count tokens, and ends are inclusive."""

from typing import Any

from .draft import Draft, TokenDraft, has, other_keys

_OWN_PREFIXES = ("subj_", "obj_", "stanford_")


def fits(item: Any) -> bool:
    return has(item, "token", "subj_start", "obj_start")


def parse(item: Any) -> Draft:
    used = (key for key in item if key.startswith(_OWN_PREFIXES))
    draft = TokenDraft(item["token"], other_keys(item, "token", "relation", *used))
    for role in ("subj", "obj"):
        draft.add_token_span(
            role, item[f"{role}_start"], item[f"{role}_end"], item.get(f"{role}_type")
        )
    draft.lost["parses that came with the tokens"] += "stanford_head" in item
    draft.set_pair("subj", "obj", item.get("relation"))
    return draft
