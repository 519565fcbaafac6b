"""Mapping the types and edges of the base pipeline's mentions to those of the user's labels."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span

from ..doc.candidates import PLAIN_CHUNK
from ..doc.copying import like
from .punctuation import repaired, tidied
from .spans import retyped

#: A base type needs this many overlaps with a user's type, unless it is that type's main source.
MIN_VOTES = 3


@dataclass(frozen=True)
class TypeMapping:
    """Holds how the user marks mentions, as learned from labeled text.

    types: what each known type is to be called. Empty until something is learned.
    dropped: types that the pipeline finds and the labels leave out.
    trim: whether a leading article and a trailing possessive are cut off.
    """

    types: dict[str, str] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    trim: bool = True

    def apply(self, found: Iterable[Span]) -> list[Span]:
        """Return predicted mentions as the user would mark them: filtered, repaired and renamed."""
        kept = self.rename(tidied(span for span in found if span.label not in self._dropped_ids))
        return [_trimmed(span) if len(span) > 1 else span for span in kept] if self.trim else kept

    def rename(self, spans: Iterable[Span]) -> list[Span]:
        """Return the spans with the user's names for their types."""
        changed = self._changed_ids
        return [retyped(s, changed[s.label]) if s.label in changed else s for s in spans]

    def without(self, base_types: Collection[str], keep_types: Collection[str]) -> "TypeMapping":
        """Return the mapping with some base types dropped, or left as they are if they are kept."""
        dropped = {*base_types} - {*keep_types}
        types = self.types | {name: name for name in base_types}
        types = {base: own for base, own in types.items() if base not in dropped}
        return replace(self, types=types, dropped=sorted({*self.dropped, *dropped}))

    @cached_property
    def _dropped_ids(self) -> set[int]:
        return set(map(get_string_id, self.dropped))

    @cached_property
    def _changed_ids(self) -> dict[int, str]:
        return {get_string_id(base): own for base, own in self.types.items() if base != own}


@dataclass(frozen=True)
class Comparison:
    """Holds the mentions that a user marked in one Doc, and those that the pipeline finds in it.

    is_complete: whether the user marked them all, so that any other is unwanted.
    """

    marked: Sequence[Span]
    found: Sequence[Span]
    is_complete: bool


@dataclass(frozen=True)
class Coverage:
    """Counts the labeled mentions of each type, and those of them that the pipeline finds."""

    marked: dict[str, int] = field(default_factory=dict)
    found: dict[str, int] = field(default_factory=dict)

    @property
    def share(self) -> float | None:
        """Return the share of the labeled mentions that are found, or None if there are none."""
        total = sum(self.marked.values())
        return sum(self.found.values()) / total if total else None

    def types_below(self, share: float) -> list[str]:
        """Return the types of which less than this share is found."""
        return [name for name, n in self.marked.items() if self.found.get(name, 0) < share * n]


def learn_type_mapping(
    comparisons: Sequence[Comparison],
    schema_types: Collection[str] = (),
    base_types: Collection[str] = (),
    keep_types: Collection[str] = (),
    may_trim: bool = True,
) -> TypeMapping:
    """Learn what the user calls each of the pipeline's types, and whether they keep articles.

    A type that overlaps the user's mentions at least half of the time becomes their commonest type.

    base_types: all the types that the pipeline can find.
    keep_types: the base types never to drop.
    """
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    misses: Counter[str] = Counter()
    trim_gain = 0
    for each in comparisons:
        places = {(span.start, span.end) for span in each.marked}
        for span, match in zip(each.found, _best_overlaps(each.found, each.marked), strict=True):
            if match is not None:
                votes[span.label_][match.label_] += 1
            elif each.is_complete:
                misses[span.label_] += 1
            short = _trimmed(span)
            trim_gain += ((short.start, short.end) in places) - ((span.start, span.end) in places)
    own = {span.label_ for each in comparisons for span in each.marked} | set(schema_types)
    source = {name: max(votes, key=lambda base: votes[base][name], default=None) for name in own}
    types = {name: name for name in keep_types}
    for base, counts in votes.items():
        best, count = counts.most_common(1)[0]
        # One town taken for a person must not turn every town into one.
        if counts.total() >= misses[base] and (count >= MIN_VOTES or source[best] == base):
            types[base] = best
    types |= {name: name for name in own}
    # Plain chunks cannot tell a drug from a disease, so the learner must not lean on that.
    indistinct = [name for name in votes.get(PLAIN_CHUNK, ()) if source[name] == PLAIN_CHUNK]
    if len(indistinct) > 1 and not schema_types:
        types = {base: PLAIN_CHUNK if name in indistinct else name for base, name in types.items()}
        types[PLAIN_CHUNK] = PLAIN_CHUNK
    dropped = sorted({*base_types, *votes, *misses} - types.keys())
    return TypeMapping(dict(sorted(types.items())), dropped, may_trim and trim_gain >= 0)


def _best_overlaps(spans: Sequence[Span], others: Sequence[Span]) -> list[Span | None]:
    """Return for each span the other with the highest Jaccard overlap, or None if none overlaps."""
    starts, ends = np.array([(s.start, s.end) for s in others], int).reshape(-1, 2).T
    best: list[Span | None] = []
    for span in spans:
        shared = np.minimum(ends, span.end) - np.maximum(starts, span.start)
        overlap = shared / (ends - starts + len(span) - shared)
        best.append(others[overlap.argmax()] if overlap.max(initial=0) > 0 else None)
    return best


def _trimmed(span: Span) -> Span:
    """Cut off a leading article and a trailing possessive, and the marks that this lays bare."""
    doc, start, end = span.doc, span.start, span.end
    while end - start > 1 and _is_article(doc, start):
        start += 1
    while end - start > 1 and doc[end - 1].tag_ == "POS":
        end -= 1
    if end - start == len(span):
        return span
    return (*repaired(like(span, doc, start, end)), span)[0]


def _is_article(doc: Doc, index: int) -> bool:
    """Return whether a token is an article, but not one within a name, as in "in The Hague"."""
    token = doc[index]
    return (
        token.pos_ == "DET"
        and (token.is_lower or bool(token.is_sent_start))
        and "Art" in token.morph.get("PronType", [])
    )
