"""Reads DocRED's JSON, whose labels are facts between entities (groups of mentions)."""

from itertools import accumulate, chain
from typing import Any

from ...errors import InputError
from .draft import Draft, TokenDraft, has, other_keys


def fits(item: Any) -> bool:
    return has(item, "vertexSet", "sents")


def parse(item: Any) -> Draft:
    metadata = other_keys(item, "vertexSet", "sents", "labels")
    metadata = {"id": metadata["title"], **metadata} if "title" in metadata else metadata
    draft = TokenDraft([*chain(*item["sents"])], metadata)
    starts = list(accumulate(map(len, item["sents"]), initial=0))
    for entity, group in enumerate(item["vertexSet"]):
        for each in group:
            sentence, (start, end) = each["sent_id"], each["pos"]
            are_whole = all(type(number) is int for number in (sentence, start, end))
            exists = are_whole and 0 <= sentence < len(item["sents"])
            if not (exists and 0 <= start < end <= len(item["sents"][sentence])):
                raise InputError(f"Sentence {sentence!r} has no tokens from {start!r} to {end!r}.")
            first, last = starts[sentence] + start, starts[sentence] + end - 1
            if (key := (entity, first, last)) in draft.spans:
                draft.lost["spans that repeat another"] += 1
                continue
            draft.add_token_span(key, first, last, each.get("type"))
            draft.add_name(key, each.get("name"))
            draft.entities.add_mention(entity, key)
    draft.is_labeled, draft.entities.facts = item.get("labels") is not None, []
    for label in item.get("labels") or []:
        head, tail = label["h"], label["t"]
        if head not in draft.entities or tail not in draft.entities:
            raise InputError(f"A label links {head!r} and {tail!r}, but one is not an entity.")
        draft.entities.facts.append((head, label["r"], tail))
        draft.lost["lists of a fact's evidence sentences"] += bool(label.get("evidence"))
    return draft
