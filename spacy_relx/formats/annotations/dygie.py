"""Reads DyGIE's JSONL. Offsets count tokens in the whole document, and ends are inclusive."""

from itertools import chain
from typing import Any

from .draft import Draft, TokenDraft, has, other_keys

_USED = ("sentences", "sentence", "ner", "relations", "clusters", "events")


def fits(item: Any) -> bool:
    has_tokens = has(item, "doc_key", "sentences") or has(item, "sentence", "ner")
    return has_tokens and "text" not in item


def parse(item: Any) -> Draft:
    def joined(key: str) -> list[Any]:
        """Flatten a field's lists, one for each sentence. CrossRE has one sentence and one list."""
        return (item.get(key) or []) if "sentence" in item else [*chain(*item.get(key) or [])]

    tokens = item["sentence"] if "sentence" in item else [*chain(*item["sentences"])]
    draft = TokenDraft(tokens, other_keys(item, *_USED, id_key="doc_key"))
    for number, (first, last, label, *_) in enumerate(joined("ner")):
        draft.add_token_span(
            number if (first, last) in draft.spans else (first, last), first, last, label
        )
    for relation in joined("relations"):
        head, tail = tuple(relation[:2]), tuple(relation[2:4])
        for key in (head, tail):
            if key not in draft.spans:
                draft.add_token_span(key, *key)
                draft.adjusted["linked tokens that are in no span, kept as mentions"] += 1
        draft.add_relation(head, tail, relation[4])
    for entity, cluster in enumerate(item.get("clusters") or []):
        keys = [key for key in map(tuple, cluster) if key in draft.spans]
        for key in keys:
            draft.entities.add_mention(entity, key)
        draft.lost["coreferent words that are in no span"] += len(cluster) - len(keys)
    draft.lost["events"] += len(joined("events"))
    draft.is_labeled = "relations" in item
    return draft
