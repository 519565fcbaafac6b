"""Reads DocRED's JSON, whose relations link entities (groups of mentions) and not mentions.

A relation goes to the pairs of mentions that show it best. The other pairs of the two entities
stay unknown, so the record is partial, and it lists the unrelated pairs of each sentence.
"""

from collections import defaultdict
from itertools import accumulate, chain, combinations, product
from typing import Any, NamedTuple

from ...errors import InputError
from .draft import Draft, TokenDraft, has, other_keys
from .labels import NO_RELATION


class _Mention(NamedTuple):
    entity: int
    sentence: int
    first: int
    last: int


def fits(item: Any) -> bool:
    return has(item, "vertexSet", "sents")


def parse(item: Any) -> Draft:
    metadata = other_keys(item, "vertexSet", "sents", "labels")
    metadata = {"id": metadata["title"], **metadata} if "title" in metadata else metadata
    draft = TokenDraft([*chain(*item["sents"])], metadata)
    starts = list(accumulate(map(len, item["sents"]), initial=0))
    entities: dict[int, list[_Mention]] = defaultdict(list)
    sentences: dict[int, list[_Mention]] = defaultdict(list)
    for entity, group in enumerate(item["vertexSet"]):
        for each in group:
            sentence, (start, end) = each["sent_id"], each["pos"]
            exists = 0 <= sentence < len(item["sents"])
            if not (exists and 0 <= start < end <= len(item["sents"][sentence])):
                raise InputError(f"Sentence {sentence} has no tokens from {start} to {end}.")
            offset = starts[sentence]
            mention = _Mention(entity, sentence, offset + start, offset + end - 1)
            if mention in draft.spans:
                draft.lost["spans that repeat another"] += 1
                continue
            draft.add_token_span(mention, mention.first, mention.last, each.get("type"))
            draft.add_name(mention, each.get("name"))
            entities[entity].append(mention)
            sentences[sentence].append(mention)
        draft.corefer_by_longest(entities[entity])
    draft.is_labeled = "labels" in item
    if not draft.is_labeled:
        return draft
    draft.metadata["partial"] = True
    for label in item["labels"]:
        pairs = list(product(entities[label["h"]], entities[label["t"]]))
        if not pairs:
            raise InputError(
                f"A label links {label['h']} and {label['t']}, but one is not an entity."
            )
        for head, tail in _best_mention_pairs(pairs, label.get("evidence") or []):
            draft.add_relation(head, tail, label["r"])
    related = {frozenset((label["h"], label["t"])) for label in item["labels"]}
    for one, other in chain.from_iterable(combinations(each, 2) for each in sentences.values()):
        both = frozenset((one.entity, other.entity))
        if len(both) == 2 and both not in related and one[1:] != other[1:]:
            draft.add_relation(one, other, NO_RELATION)
    return draft


def _best_mention_pairs(
    pairs: list[tuple[_Mention, _Mention]], evidence: list[int]
) -> list[tuple[_Mention, _Mention]]:
    """Choose the pairs that share a sentence, or else the nearest. Prefer those in the evidence."""
    pairs = [(head, tail) for head, tail in pairs if head[1:] != tail[1:]] or pairs
    pairs = [pair for pair in pairs if all(m.sentence in evidence for m in pair)] or pairs
    together = [(head, tail) for head, tail in pairs if head.sentence == tail.sentence]
    return together or [min(pairs, key=lambda pair: abs(pair[0].first - pair[1].first))]
