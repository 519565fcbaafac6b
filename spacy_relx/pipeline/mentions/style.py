"""Where mentions come from, and how the base pipeline's become the user's."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from spacy.tokens import Doc, Span

from ...doc.candidates import PLAIN_CHUNK
from ...errors import ConfigError

ENTS, CHUNKS = "ents", "chunks"
MIN_VOTES = 3
_LOOSE_ENDS = ("", "(", "[", ",", "-")


@dataclass(frozen=True)
class MentionStyle:
    """How the user marks mentions, learned from labeled text.

    types: what each known type is to be called. Empty until something is learned.
    dropped: types that the pipeline finds and the labels leave out.
    trim: whether a leading article and a trailing possessive are cut off.
    """

    types: dict[str, str] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    trim: bool = True

    def apply(self, found: Iterable[Span]) -> list[Span]:
        kept = self.rename(span for span in found if span.label_ not in self.dropped)
        return [_trimmed(span) for span in kept] if self.trim else kept

    def rename(self, spans: Iterable[Span]) -> list[Span]:
        named = ((span, self.types.get(span.label_, span.label_)) for span in spans)
        return [span if name == span.label_ else retyped(span, name) for span, name in named]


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


def source_mentions(doc: Doc, source: str) -> list[Span]:
    """The mentions in `doc.ents`, the noun chunks or a span group."""
    if source == ENTS:
        return list(doc.ents)
    if source != CHUNKS:
        return list(doc.spans.get(source, ()))
    if not len(doc):
        return []
    if doc.vocab.get_noun_chunks is None or not doc.has_annotation("DEP"):
        raise ConfigError("Noun chunks need a pipeline with a parser, in a language that has them.")
    chunks = [chunk for chunk in doc.noun_chunks if chunk.root.pos_ != "PRON"]
    return [retyped(chunk, chunk.root.ent_type_ or PLAIN_CHUNK) for chunk in chunks]


def preferring(preferred: Sequence[Span], others: Iterable[Span]) -> list[Span]:
    """Both, less those of `others` that overlap a preferred span without containing it."""
    if not preferred:
        return list(others)
    covering: dict[int, list[Span]] = defaultdict(list)
    for span in preferred:
        for index in range(span.start, span.end):
            covering[index].append(span)
    kept = [
        span
        for span in others
        if all(
            span.start <= rival.start and rival.end <= span.end and len(rival) < len(span)
            for index in range(span.start, span.end)
            for rival in covering.get(index, ())
        )
    ]
    return [*preferred, *kept]


def in_gaps(
    names: Sequence[Span], mentions: Iterable[Span], proper_types: Collection[str]
) -> list[Span]:
    """Those of a table's names that are neither part of a longer mention nor an everyday word.

    proper_types: those of the recognizer, whose names are capitalised and whose own finds stand.
    """
    covering = defaultdict(list)
    for mention in mentions if names else ():
        for index in range(mention.start, mention.end) if mention.label_ != PLAIN_CHUNK else ():
            covering[index].append(mention)
    kept = []
    for span in names:
        rivals = [m for m in covering[span.start] if m.end >= span.end]
        is_proper = span.label_ in proper_types or span.label_ == PLAIN_CHUNK
        is_everyday = (
            all(token.is_stop and not token.is_upper for token in span) or len(span.text) < 2
        )
        if span.label_ in proper_types:
            is_everyday |= span.text.islower() and all(t.pos_ not in ("PROPN", "") for t in span)
        if not is_everyday and not any(is_proper or len(m) > len(span) for m in rivals):
            kept.append(span)
    return kept


def in_text_order(spans: Iterable[Span]) -> list[Span]:
    """The first of the spans at each place, outer ones before inner ones."""
    by_place: dict[tuple[int, int], Span] = {}
    for span in spans:
        by_place.setdefault((span.start, -span.end), span)
    return [by_place[place] for place in sorted(by_place) if len(by_place[place])]


def retyped(span: Span, label: str) -> Span:
    return Span(span.doc, span.start, span.end, label, kb_id=span.kb_id, span_id=span.id)


def learn_style(
    comparisons: Sequence[Comparison],
    schema_types: Collection[str] = (),
    base_types: Collection[str] = (),
    keep_types: Collection[str] = (),
    may_trim: bool = True,
) -> MentionStyle:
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
    return MentionStyle(dict(sorted(types.items())), dropped, may_trim and trim_gain >= 0)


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
    doc, start, end = span.doc, span.start, span.end
    while end - start > 1 and (doc[start].is_space or _is_article(doc, start)):
        start += 1
    while end - start > 1 and (
        doc[end - 1].text.strip() in _LOOSE_ENDS or doc[end - 1].tag_ == "POS"
    ):
        end -= 1
    if end - start == len(span):
        return span
    return Span(doc, start, end, span.label, kb_id=span.kb_id, span_id=span.id)


def _is_article(doc: Doc, index: int) -> bool:
    """Not one that is capitalised as part of a name: "in The Hague"."""
    token = doc[index]
    return (
        token.pos_ == "DET"
        and (token.is_lower or bool(token.is_sent_start))
        and "Art" in token.morph.get("PronType", [])
    )
