"""How the base pipeline's mentions become the user's."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span

from ..doc.candidates import PLAIN_CHUNK
from ..doc.copying import like
from .punctuation import repaired, tidied
from .spans import retyped

MIN_VOTES = 3


@dataclass(frozen=True)
class TypeMapping:
    """How the user marks mentions, learned from labeled text.

    types: what each known type is to be called. Empty until something is learned.
    dropped: types that the pipeline finds and the labels leave out.
    trim: whether a leading article and a trailing possessive are cut off.
    """

    types: dict[str, str] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    trim: bool = True

    def apply(self, found: Iterable[Span]) -> list[Span]:
        dropped = set(map(get_string_id, self.dropped))
        kept = self.rename(tidied(span for span in found if span.label not in dropped))
        return [_trimmed(span) if len(span) > 1 else span for span in kept] if self.trim else kept

    def rename(self, spans: Iterable[Span]) -> list[Span]:
        changed = {get_string_id(base): own for base, own in self.types.items() if base != own}
        return [retyped(s, changed[s.label]) if s.label in changed else s for s in spans]


@dataclass(frozen=True)
class Comparison:
    """The mentions that a user marked in one Doc, and those that the pipeline finds in it.

    is_complete: whether the user marked them all, so that any other is unwanted.
    """

    marked: Sequence[Span]
    found: Sequence[Span]
    is_complete: bool


@dataclass(frozen=True)
class Coverage:
    """How many labeled mentions of each type there are, and how many are found as labeled."""

    marked: dict[str, int] = field(default_factory=dict)
    found: dict[str, int] = field(default_factory=dict)

    @property
    def share(self) -> float | None:
        total = sum(self.marked.values())
        return sum(self.found.values()) / total if total else None

    def types_below(self, share: float) -> list[str]:
        return [name for name, n in self.marked.items() if self.found.get(name, 0) < share * n]


def learn_type_mapping(
    comparisons: Sequence[Comparison],
    schema_types: Collection[str] = (),
    base_types: Collection[str] = (),
    keep_types: Collection[str] = (),
    may_trim: bool = True,
) -> TypeMapping:
    """A found type that overlaps the user's mentions half of the time becomes their commonest type.

    base_types: all that the pipeline can find. keep_types: those of them never to drop.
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
    blurred = [name for name in votes.get(PLAIN_CHUNK, ()) if source[name] == PLAIN_CHUNK]
    if len(blurred) > 1 and not schema_types:
        types = {base: PLAIN_CHUNK if name in blurred else name for base, name in types.items()}
        types[PLAIN_CHUNK] = PLAIN_CHUNK
    dropped = sorted({*base_types, *votes, *misses} - types.keys())
    return TypeMapping(dict(sorted(types.items())), dropped, may_trim and trim_gain >= 0)


def _best_overlaps(spans: Sequence[Span], others: Sequence[Span]) -> list[Span | None]:
    """For each span, the other that shares the greatest part of their joint extent."""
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
    """Not one that is capitalised as part of a name: "in The Hague"."""
    token = doc[index]
    return (
        token.pos_ == "DET"
        and (token.is_lower or bool(token.is_sent_start))
        and "Art" in token.morph.get("PronType", [])
    )
