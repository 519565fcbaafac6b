"""Choosing the pairs of a Doc's mentions that are candidates for a relation."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.candidates import Candidates, entity_numbers
from ..doc.schema import Schema
from ..doc.sentences import sentence_starts

Pair = tuple[int, int]

#: An entity that has not been mentioned for more sentences than this is no longer salient.
MAX_SENTENCES_BACK = 20


def nearby_pairs(
    doc: Doc, mentions: Sequence[Span], schema: Schema, sentence_window: int, max_distance: int
) -> Candidates:
    """Pair each mention with the nearby ones that follow it, where the schema allows their types.

    mentions: in text order.
    sentence_window: how many sentence breaks a pair may cross.
    max_distance: how many of the following mentions each is paired with, at most.
    """
    if len(mentions) < 2:
        return Candidates(mentions, _as_array([]))
    sentences, types = _sentence_numbers(doc, mentions), [mention.label_ for mention in mentions]
    window_ends = [bisect_right(sentences, number + sentence_window) for number in sentences]
    names = set(types)
    partner_types = {a: {b for b in names if schema.allows_pair(a, b)} for a in names}
    pairs, capped = list[Pair](), list[tuple[set[str], int, int]]()
    for first, end in enumerate(window_ends):
        allowed, cap = partner_types[types[first]], min(end, first + 1 + max_distance)
        pairs += [(first, second) for second in range(first + 1, cap) if types[second] in allowed]
        if cap < end:
            capped.append((allowed, cap, end))
    return Candidates(mentions, _as_array(pairs), n_capped=_count_capped(types, capped))


def with_salient_pairs(doc: Doc, nearby: Candidates, schema: Schema, n_salient: int) -> Candidates:
    """Add pairs of the document's salient entities with the mentions of sentences that lack them.

    Such a sentence is often about the entity all the same: "Released in 2008, the album sold well."
    The entity is represented by its latest mention before that sentence, or else by its first.
    Two mentions of one entity are no pair.

    n_salient: how many of the entities that are in most sentences are salient, besides the first.
    """
    if not (mentions := nearby.mentions):
        return nearby
    entities, sentences = entity_numbers(mentions), _sentence_numbers(doc, mentions)
    occurrences = dict.fromkeys(zip(entities, sentences, strict=True))
    most_mentioned = Counter(entity for entity, _ in occurrences).most_common(n_salient)
    pairs = {(a, b) for a, b in nearby.pairs.tolist() if entities[a] != entities[b]}
    for entity in {entities[0], *(entity for entity, _ in most_mentioned)}:
        anchor = entity  # an entity's number is the position of its first mention
        for index, sentence in enumerate(sentences):
            if entities[index] == entity:
                anchor = index
            elif (
                (entity, sentence) not in occurrences
                and abs(sentence - sentences[anchor]) <= MAX_SENTENCES_BACK
                and schema.allows_pair(mentions[anchor].label_, mentions[index].label_)
            ):
                pairs.add((min(anchor, index), max(anchor, index)))
    return replace(nearby, pairs=_as_array(sorted(pairs)))


def given_pairs(mentions: Sequence[Span], given: Iterable[tuple[Span, Span]]) -> Candidates:
    """Return the pairs that the user listed as candidates, each once and with its head first.

    mentions: in text order. They include both arguments of each pair.
    """
    position = {(span.start, span.end): index for index, span in enumerate(mentions)}
    pairs: dict[frozenset[int], Pair] = {}
    for head, tail in given:
        first, second = position[head.start, head.end], position[tail.start, tail.end]
        if first != second:
            pairs.setdefault(frozenset((first, second)), (first, second))
    return Candidates(mentions, _as_array(list(pairs.values())), given=True)


def _sentence_numbers(doc: Doc, mentions: Sequence[Span]) -> list[int]:
    """Return the number of each mention's sentence. A break inside a mention does not count."""
    inside = {index for mention in mentions for index in range(mention.start + 1, mention.end)}
    breaks = [start for start in sentence_starts(doc).tolist() if start not in inside]
    return [bisect_right(breaks, mention.start) for mention in mentions]


def without_misleading_pronouns(candidates: Candidates) -> Candidates:
    """Drop the pairs of a pronoun and its own name, and those with a possessive pronoun.

    A learner that has seen only names mistakes a fact about "her son" for one about her.
    """
    mentions = candidates.mentions
    tags = [mention[0].tag_ if len(mention) == 1 else "" for mention in mentions]

    def is_misleading(first: int, second: int) -> bool:
        own = tags[first], tags[second]
        return "PRP$" in own or (
            "PRP" in own
            and storage.full_name(mentions[first]) == storage.full_name(mentions[second])
        )

    kept = [pair for pair in candidates.pairs.tolist() if not is_misleading(*pair)]
    return replace(candidates, pairs=_as_array(kept))


def _count_capped(types: Sequence[str], capped: Sequence[tuple[set[str], int, int]]) -> int:
    """Count the pairs beyond `max_distance` without listing them, which would be quadratic.

    capped: for each mention that lost partners, their allowed types and their start and end.
    """
    positions: dict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(types) if capped else ():
        positions[name].append(index)
    return sum(
        bisect_left(positions[name], end) - bisect_left(positions[name], start)
        for allowed, start, end in capped
        for name in allowed
    )


def _as_array(pairs: Sequence[Pair]) -> np.ndarray:
    return np.array(pairs, int).reshape(-1, 2)
