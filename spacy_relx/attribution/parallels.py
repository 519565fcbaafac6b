"""Reads sentences that state one relation of several pairs at once.

"Mira and Oren run Quillon and Brantex, respectively" and "Mira runs Quillon, and Oren Brantex" each
hold two pairs, and say nothing of Mira and Brantex. Parsers have no way to show either, so the
pairs are read from the order and the types of the mentions.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from spacy.tokens import Span, Token

from ..syntax.labels import VERBS

Pair = tuple[Span, Span]

_IN_ORDER = re.compile(r"\brespective|\bin (?:that|this|the same) order\b", re.IGNORECASE)
_AND = ("and", "&")
# What may stand between two clauses of which the second has lost its verb.
_CLAUSE_JOINERS = (",", ";", "and", "but", "while", "whereas")
_MAX_DESCRIPTION = 4


@dataclass(frozen=True)
class Parallel:
    """Holds two rows of mentions, whose first items belong together, then the second, and so on.

    is_gapped: whether only the first pair has the verb. Otherwise the two rows are lists.
    """

    firsts: Sequence[Span]
    seconds: Sequence[Span]
    is_gapped: bool = False

    def pairs_like(self, head: Span, tail: Span) -> list[Pair] | None:
        """Return the pairs that have the relation which was found between these two mentions.

        They are none if it cannot be trusted, and None if the two have nothing to do with the rows.
        """
        places = {span.start: (0, n) for n, span in enumerate(self.firsts)}
        places |= {span.start: (1, n) for n, span in enumerate(self.seconds)}
        if head.start not in places or tail.start not in places:
            return None
        (head_row, head_number), (tail_row, tail_number) = places[head.start], places[tail.start]
        has_no_verb = self.is_gapped and head_number + tail_number > 0
        if head_row == tail_row or has_no_verb or len(self.firsts) != len(self.seconds):
            return []
        rows = self.firsts, self.seconds
        return list(zip(rows[head_row], rows[tail_row], strict=True))


def parallels(sentence: Span, mentions: Sequence[Span]) -> list[Parallel]:
    """Return the parallel rows among a sentence's mentions, which must be in text order."""
    if len(mentions) < 4:
        return []
    if _IN_ORDER.search(sentence.text):
        return list(_in_order(mentions))
    return list(_gapped(sentence, mentions))


def is_out_of_order(head: Span, tail: Span, sentence: Span) -> bool:
    """Return whether two mentions have different places in lists that are to be read in order.

    This goes by the parse, for lists in which some items are no mentions.
    """
    if not all(lists := [span.root.conjuncts for span in (head, tail)]):
        return False
    one, other = (
        sum(item.i < span.start for item in items)
        for span, items in zip((head, tail), lists, strict=True)
    )
    return one != other and bool(_IN_ORDER.search(sentence.text))


def _in_order(mentions: Sequence[Span]) -> Iterator[Parallel]:
    lists = list(_lists(mentions))
    # The second row need not be a list: "founded Quillon in 2001 and Brantex in 2005".
    for items in lists:
        by_type = defaultdict(list)
        for span in (span for span in mentions if span.start > items[-1].start):
            by_type[span.label].append(span)
        yield from (Parallel(items, row) for row in by_type.values() if len(row) == len(items))
    yield from (Parallel(*two) for two in combinations(lists, 2))


def _lists(mentions: Sequence[Span]) -> Iterator[list[Span]]:
    """Yield each run of the form "A, B and C"."""
    items = [mentions[0]]
    for last, mention in pairwise(mentions):
        between = last.doc[last.end : mention.start]
        words = [token.lower_ for token in between]
        is_joined = words[:1] in ([","], ["and"], ["&"]) and _is_only_description(between)
        is_last = is_joined and any(word in _AND for word in words)
        # In "In 2001, Mira and Oren", the comma begins no list.
        is_item = is_last or (is_joined and last.label == mention.label)
        items = [*items, mention] if is_item else [mention]
        if is_last:
            yield items
            items = [mention]


def _is_only_description(words: Span) -> bool:
    """Return whether words are no more than ", and the chemist", with no verb or preposition."""
    return len(words) <= _MAX_DESCRIPTION and not any(
        token.pos_ in ("VERB", "AUX", "ADP", "SCONJ") or token.tag_ == "POS" for token in words
    )


def _gapped(sentence: Span, mentions: Sequence[Span]) -> Iterator[Parallel]:
    """Yield a full clause's pair together with the remnants that repeat it without the verb."""
    groups: list[list[Pair]] = []
    for number, (first, second) in enumerate(pairwise(mentions)):
        link = _remnant_link(sentence, first, second)
        if link is None or (full := _full_pair(mentions[:number], first, second, link)) is None:
            continue
        if not groups or groups[-1][-1] != full:
            groups.append([full])
        groups[-1].append((first, second))
    for group in groups:
        # In "Mira of Quillon and Oren of Brantex spoke", the verb is still to come.
        if _has_verb(*group[0]) and not _verb_follows(group[-1][1], sentence):
            yield Parallel([one for one, _ in group], [other for _, other in group], True)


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
    # Two names of one type are more likely a list, unless they follow its "and".
    is_after_list = doc[start - 1].lower_ != "," and doc[first.end : second.start].text == ","
    is_unlike = first.label != second.label and first.end <= second.start
    return "" if not words and (is_unlike or is_after_list) else None


def _full_pair(before: Sequence[Span], first: Span, second: Span, link: str) -> Pair | None:
    """Find the nearest earlier pair that is like a remnant in its types and its preposition."""
    found = []
    for number in reversed(range(1, len(before))):
        other = before[number]
        if _has_verb(other, first):
            break
        ones = [one for one in before[:number] if one.label == first.label]
        if ones and link in ("", _preposition_before(other)):
            found.append((ones[-1], other))
    # Recognizers often mistype a name that has no verb, so a shared preposition can make up for it.
    mistyped = [pair for pair in found[:1] if link and pair[1].label != first.label]
    return next((pair for pair in found if pair[1].label == second.label), (*mistyped, None)[0])


def _has_verb(one: Span, other: Span) -> bool:
    return any(token.pos_ in VERBS for token in one.doc[one.end : other.start])


def _preposition_before(mention: Span) -> str | None:
    words: list[Token] = list(mention.doc[max(mention.start - 2, 0) : mention.start])
    return next((token.lower_ for token in reversed(words) if token.lower_ != "the"), None)


def _verb_follows(mention: Span, sentence: Span) -> bool:
    """Return whether a verb comes before the next punctuation mark or relative pronoun."""
    for token in sentence.doc[mention.end : sentence.end]:
        if token.is_punct or token.tag_ in ("WDT", "WP", "WRB") or token.pos_ == "SCONJ":
            return False
        if token.pos_ in VERBS:
            return True
    return False
