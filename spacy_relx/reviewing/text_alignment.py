"""Aligns spans of an old text with the texts that replaced it.

A span is found again if its whole sentence is, character for character, apart from layout (see
`NormalizedText`). The old and the new text need not be split into the same sentences: it is enough
that they agree on everything that either of them counts as the span's sentence.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ..doc.char_ranges import CharRange
from .normalized_text import NormalizedText

# Sentences are looked up by this many of their first characters.
PREFIX_LENGTH = 12
# A sentence that stands in more texts than this is boilerplate, and identifies none of them.
BOILERPLATE_TEXTS = 20
# How many characters of context are compared, in turn, to tell the copies of a sentence apart.
CONTEXT_LENGTHS = (256, 64, 16, 4)


class Anchor(NamedTuple):
    """Holds spans of the text with this digest that move together, or not at all."""

    digest: str
    spans: tuple[CharRange, ...]


class Place(NamedTuple):
    """Holds one span of the text with this digest."""

    digest: str
    span: CharRange


class TextVersion:
    """Holds one version of a document, with the offsets at which its sentences start."""

    def __init__(self, id: object, text: str, sentence_starts: Iterable[int]) -> None:
        self.id, self.normalized = id, NormalizedText(text)
        self.plain = self.normalized.plain
        self._edges = sorted({0, *map(self.normalized.position, sentence_starts), len(self.plain)})

    def extent(self, span: CharRange) -> CharRange:
        """Return the range that a span of the text has in `plain`."""
        return self.normalized.position(span[0]), self.normalized.position(span[1])

    def sentence(self, start: int, end: int) -> CharRange:
        """Widen a range in `plain` to whole sentences."""
        edges = self._edges
        return edges[bisect_right(edges, start) - 1], edges[bisect_left(edges, end)]


#: The places in the old versions: by digest, by normalized sentence, and by where that starts.
Sentences = dict[str, dict[str, dict[int, list[Place]]]]
#: Where sentences start in the new versions: by normalized sentence, and then by digest.
Occurrences = dict[str, dict[str, list[int]]]


def align(
    anchors: Iterable[Anchor], old: Mapping[str, TextVersion], new: Mapping[str, TextVersion]
) -> dict[Anchor, Anchor]:
    """Return what each anchor in an old version is in a new one, if its sentences are unchanged.

    Each span follows its own sentence, so the text between the mentions of a pair may change.
    They must stay in one text, and in their order.
    """
    parts = {anchor: [Place(anchor.digest, span) for span in anchor.spans] for anchor in anchors}
    moved = _align_places(dict.fromkeys(chain.from_iterable(parts.values())), old, new)
    aligned = {}
    for anchor, own in parts.items():
        if all(place in moved for place in own):
            digests, spans = zip(*map(moved.__getitem__, own), strict=True)
            if len(set(digests)) == 1 and (spans[0] < spans[-1]) == (own[0] < own[-1]):
                aligned[anchor] = Anchor(digests[0], spans)
    return aligned


def _align_places(
    places: Iterable[Place], old: Mapping[str, TextVersion], new: Mapping[str, TextVersion]
) -> dict[Place, Place]:
    """Return where each span of an old version is in a new one, if its sentence is unchanged."""
    sentences: Sentences = {digest: {} for digest in old}
    for place in places:
        version = old[place.digest]
        start, end = version.sentence(*version.extent(place.span))
        if start < end:
            copies = sentences[place.digest].setdefault(version.plain[start:end], {})
            copies.setdefault(start, []).append(place)
    occurrences = _occurrences({sentence for own in sentences.values() for sentence in own}, new)
    by_id = defaultdict(list)
    for digest, version in new.items():
        by_id[version.id].append(digest)

    matches_at = defaultdict(list)
    for digest, own in sentences.items():
        source = old[digest]
        ranks = _rank_successors(own, occurrences, by_id[source.id])
        for sentence, copies in own.items():
            containing = occurrences.get(sentence, {})
            if successor := max(
                ranks.keys() & containing.keys(), key=ranks.__getitem__, default=None
            ):
                matches = _match_copies(
                    len(sentence), source, sorted(copies), new[successor], containing[successor]
                )
                for start, position in matches:
                    moved = _move_places(
                        copies[start], source, new[successor], successor, position - start
                    )
                    matches_at[successor, position].append(
                        (ranks[successor], source.id, dict(moved))
                    )

    aligned: dict[Place, Place] = {}
    for competing in matches_at.values():
        # Where several old documents had the sentence, it belongs to the most similar one.
        _, owner, _ = max(competing, key=lambda match: match[0])
        aligned.update(pair for _, id, found in competing if id == owner for pair in found.items())
    return aligned


def _occurrences(sentences: Collection[str], versions: Mapping[str, TextVersion]) -> Occurrences:
    """Find all the sentences in one pass over the texts."""
    by_prefix = defaultdict(list)
    for sentence in sentences:
        by_prefix[sentence[:PREFIX_LENGTH]].append(sentence)
    found: Occurrences = defaultdict(lambda: defaultdict(list))
    for length in {len(prefix) for prefix in by_prefix}:
        for digest, version in versions.items():
            plain = version.plain
            for position in range(len(plain) - length + 1):
                for sentence in by_prefix.get(plain[position : position + length], ()):
                    if plain.startswith(sentence, position):
                        found[sentence][digest].append(position)
    return found


def _rank_successors(
    sentences: Iterable[str], occurrences: Occurrences, same_id: Sequence[str]
) -> dict[str, tuple[int, bool, str]]:
    """Rank the texts that may have replaced an old one: by shared sentences, and then by id."""
    shared = Counter(dict.fromkeys(same_id, 0))
    for sentence in sentences:
        if len(containing := occurrences.get(sentence, {})) <= BOILERPLATE_TEXTS:
            shared.update(containing.keys())
    return {digest: (count, digest in same_id, digest) for digest, count in shared.items()}


def _match_copies(
    length: int,
    source: TextVersion,
    starts: Sequence[int],
    target: TextVersion,
    positions: Sequence[int],
) -> Iterator[tuple[int, int]]:
    """Pair the copies of a sentence one to one: by their context, or failing that in order."""
    # What comes before counts for more than what follows, since pronouns refer to it.
    sides = [
        (n * before, n * after)
        for before, after in ((1, 1), (1, 0), (0, 1))
        for n in CONTEXT_LENGTHS
    ]
    for before, after in (*sides, (0, 0)):
        free = defaultdict(list)
        for position in reversed(positions):
            context = target.plain[max(position - before, 0) : position + length + after]
            free[context].append(position)
        unmatched = []
        for start in starts:
            if alike := free.get(source.plain[max(start - before, 0) : start + length + after]):
                yield start, alike.pop()
            else:
                unmatched.append(start)
        starts, positions = unmatched, sorted(each for own in free.values() for each in own)
        if not (starts and positions):
            return


def _move_places(
    places: Iterable[Place], source: TextVersion, target: TextVersion, digest: str, shift: int
) -> Iterator[tuple[Place, Place]]:
    for place in places:
        first, last = source.extent(place.span)
        start, end = target.sentence(first + shift, last + shift)
        # "It is false that A bought B." holds the old sentence, and is another one.
        if start < shift or not source.plain.startswith(target.plain[start:end], start - shift):
            continue
        if span := source.normalized.bounds_in(target.normalized, place.span, shift):
            yield place, Place(digest, span)
