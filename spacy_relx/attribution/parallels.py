"""Sentences that state one relation of several pairs at once.

"Mira and Oren run Quillon and Brantex, respectively" and "Mira runs Quillon, and Oren Brantex" each
hold two pairs, and say nothing of Mira and Brantex. Parsers have no way to show either, so the
pairs are read from the order and the types of the mentions.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from spacy.tokens import Span, Token

Pair = tuple[Span, Span]

_DISTRIBUTIVE = ("respectively", "respective")
_AND = ("and", "&")
# What may stand between two clauses of which the second has lost its verb.
_CLAUSE_JOINERS = (",", ";", "and", "but", "while", "whereas")
_MAX_DESCRIPTION = 4


def parallel_pairs(sentence: Span, mentions: Sequence[Span]) -> list[list[Pair]]:
    """Return each group of pairs of which the sentence says the same.

    mentions: those of the sentence, in text order.
    """
    if len(mentions) < 4:
        return []
    if any(token.lower_ in _DISTRIBUTIVE for token in sentence):
        lists = combinations(_lists(mentions), 2)
        return [list(zip(a, b, strict=True)) for a, b in lists if len(a) == len(b)]
    return list(_gapped(sentence, mentions))


def _lists(mentions: Sequence[Span]) -> Iterator[list[Span]]:
    """Yield each run of the form "A, B and C"."""
    items = [mentions[0]]
    for last, mention in pairwise(mentions):
        between = last.doc[last.end : mention.start]
        words = [token.lower_ for token in between]
        is_joined = words[:1] in ([","], ["and"], ["&"]) and _is_only_description(between)
        items = [*items, mention] if is_joined else [mention]
        if is_joined and any(word in _AND for word in words):
            yield items
            items = [mention]


def _is_only_description(words: Span) -> bool:
    """Whether these words are no more than ", and the chemist", with no verb or preposition."""
    return len(words) <= _MAX_DESCRIPTION and not any(
        token.pos_ in ("VERB", "AUX", "ADP", "SCONJ") or token.tag_ == "POS" for token in words
    )


def _gapped(sentence: Span, mentions: Sequence[Span]) -> Iterator[list[Pair]]:
    """Yield a full clause's pair together with the remnants that repeat it without the verb."""
    groups: dict[Pair, list[Pair]] = {}
    for number, (first, second) in enumerate(pairwise(mentions)):
        link = _remnant_link(sentence, first, second)
        if link is None or (model := _model(mentions[:number], first, second, link)) is None:
            continue
        group = groups.setdefault(model, [model])
        group.append((first, second))
        groups[first, second] = group
    # In "Mira of Quillon and Oren of Brantex spoke", no verb was left out: it is still to come.
    yield from (
        group
        for model, group in groups.items()
        if model == group[0] and not _verb_follows(group[-1][1], sentence)
    )


def _remnant_link(sentence: Span, first: Span, second: Span) -> str | None:
    """Return the preposition of "and Oren in Oslo", "" if it has none, or None for no remnant."""
    doc, start = sentence.doc, first.start
    while start > sentence.start and doc[start - 1].lower_ not in _CLAUSE_JOINERS:
        start -= 1
    if start == sentence.start or not _is_only_description(doc[start : first.start]):
        return None
    words = [t for t in doc[first.end : second.start] if t.lower_ not in (",", "the")]
    if len(words) == 1 and words[0].pos_ == "ADP":
        return words[0].lower_
    return "" if not words and first.label != second.label and first.end <= second.start else None


def _model(before: Sequence[Span], first: Span, second: Span, link: str) -> Pair | None:
    """Find the nearest earlier pair that has the remnant's types and its preposition."""
    for number in reversed(range(1, len(before))):
        other = before[number]
        if other.label != second.label or link not in ("", _preposition_before(other)):
            continue
        if any(token.pos_ in ("VERB", "AUX") for token in other.doc[other.end : first.start]):
            return None
        ones = [one for one in before[:number] if one.label == first.label]
        return (ones[-1], other) if ones and (link or _has_verb(ones[-1], other)) else None
    return None


def _has_verb(one: Span, other: Span) -> bool:
    return any(token.pos_ in ("VERB", "AUX") for token in one.doc[one.end : other.start])


def _preposition_before(mention: Span) -> str | None:
    words: list[Token] = list(mention.doc[max(mention.start - 2, 0) : mention.start])
    return next((token.lower_ for token in reversed(words) if token.lower_ != "the"), None)


def _verb_follows(mention: Span, sentence: Span) -> bool:
    """Whether a verb comes before the next punctuation mark or relative pronoun."""
    for token in sentence.doc[mention.end : sentence.end]:
        if token.is_punct or token.tag_ in ("WDT", "WP", "WRB") or token.pos_ == "SCONJ":
            return False
        if token.pos_ in ("VERB", "AUX"):
            return True
    return False
