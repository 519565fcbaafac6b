"""Finding spans of an old text again in the texts that replaced it.

A span is found again if its whole sentence is, letter for letter (see `Letters`). Both texts are
cut into sentences by the same pipeline, and need not be cut alike: it is enough that they agree
on all that either takes for the sentence.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .letters import Letters
from .places import Bounds

# Sentences are looked up by so many of their first letters.
PROBE_LETTERS = 12
# A sentence that stands in more texts than this is boilerplate, and does not tell which is which.
MAX_TELLING_TEXTS = 20
# How many letters of context are compared, in turn, to tell the copies of a sentence apart.
CONTEXTS = (256, 64, 16, 4)


class Anchor(NamedTuple):
    """One or more spans of the text that has this digest. They move together, or not at all."""

    digest: str
    spans: tuple[Bounds, ...]


class Version:
    """One version of a document, with the offsets at which its sentences start."""

    def __init__(self, id: object, text: str, sentence_starts: Iterable[int]) -> None:
        self.id, self.letters = id, Letters(text)
        self.plain = self.letters.plain
        self._edges = sorted({0, *map(self.letters.position, sentence_starts), len(self.plain)})

    def extent(self, spans: Sequence[Bounds]) -> Bounds:
        """Return the letters from the first span to the last, as positions in `plain`."""
        offsets = [offset for span in spans for offset in span]
        return self.letters.position(min(offsets)), self.letters.position(max(offsets))

    def sentence(self, start: int, end: int) -> Bounds:
        """Widen a range of letters to whole sentences."""
        edges = self._edges
        return edges[bisect_right(edges, start) - 1], edges[bisect_left(edges, end)]


#: The old versions' sentences that hold an anchor: by digest, their letters, and their start.
Sentences = dict[str, dict[str, dict[int, list[Anchor]]]]
#: Where sentences stand in the new versions: by their letters, and then by digest.
Occurrences = dict[str, dict[str, list[int]]]


def trace(
    anchors: Iterable[Anchor], old: Mapping[str, Version], new: Mapping[str, Version]
) -> dict[Anchor, Anchor]:
    """Return what each anchor in an old version is in a new one, if its sentence is unchanged."""
    sentences: Sentences = {digest: {} for digest in old}
    for anchor in anchors:
        version = old[anchor.digest]
        start, end = version.sentence(*version.extent(anchor.spans))
        if start < end:
            copies = sentences[anchor.digest].setdefault(version.plain[start:end], {})
            copies.setdefault(start, []).append(anchor)
    occurrences = _occurrences({letters for own in sentences.values() for letters in own}, new)
    by_id = defaultdict(list)
    for digest, version in new.items():
        by_id[version.id].append(digest)

    claims = defaultdict(list)
    for digest, own in sentences.items():
        source = old[digest]
        kinship = _kinship(own, occurrences, by_id[source.id])
        for letters, copies in own.items():
            homes = occurrences.get(letters, {})
            if home := max(kinship.keys() & homes.keys(), key=kinship.__getitem__, default=None):
                matches = _matched(len(letters), source, sorted(copies), new[home], homes[home])
                for start, position in matches:
                    moved = _moved(copies[start], source, new[home], home, position - start)
                    claims[home, position].append((kinship[home], source.id, dict(moved)))

    traced: dict[Anchor, Anchor] = {}
    for rivals in claims.values():
        # Where several old documents had the sentence, it belongs to the most similar one.
        _, owner, _ = max(rivals, key=lambda claim: claim[0])
        traced.update(pair for _, id, found in rivals if id == owner for pair in found.items())
    return traced


def _occurrences(sentences: Collection[str], versions: Mapping[str, Version]) -> Occurrences:
    """Find all the sentences in one pass over the texts."""
    by_probe = defaultdict(list)
    for letters in sentences:
        by_probe[letters[:PROBE_LETTERS]].append(letters)
    found: Occurrences = defaultdict(lambda: defaultdict(list))
    for length in {len(probe) for probe in by_probe}:
        for digest, version in versions.items():
            plain = version.plain
            for position in range(len(plain) - length + 1):
                for letters in by_probe.get(plain[position : position + length], ()):
                    if plain.startswith(letters, position):
                        found[letters][digest].append(position)
    return found


def _kinship(
    sentences: Iterable[str], occurrences: Occurrences, namesakes: Sequence[str]
) -> dict[str, tuple[int, bool, str]]:
    """Rank the texts that may have replaced an old one: by shared sentences, and then by id."""
    shared = Counter(dict.fromkeys(namesakes, 0))
    for letters in sentences:
        if len(homes := occurrences.get(letters, {})) <= MAX_TELLING_TEXTS:
            shared.update(homes.keys())
    return {digest: (count, digest in namesakes, digest) for digest, count in shared.items()}


def _matched(
    length: int, source: Version, starts: Sequence[int], target: Version, positions: Sequence[int]
) -> Iterator[tuple[int, int]]:
    """Pair the copies of a sentence one to one: by their context, or failing that in order."""
    # What comes before counts for more than what follows, since pronouns refer to it.
    sides = [
        (n * before, n * after) for before, after in ((1, 1), (1, 0), (0, 1)) for n in CONTEXTS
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


def _moved(
    anchors: Iterable[Anchor], source: Version, target: Version, digest: str, shift: int
) -> Iterator[tuple[Anchor, Anchor]]:
    for anchor in anchors:
        first, last = source.extent(anchor.spans)
        start, end = target.sentence(first + shift, last + shift)
        # "It is false that A bought B." holds the old sentence, and is another one.
        if start < shift or not source.plain.startswith(target.plain[start:end], start - shift):
            continue
        spans = [source.letters.bounds_in(target.letters, span, shift) for span in anchor.spans]
        if all(spans):
            yield anchor, Anchor(digest, tuple(filter(None, spans)))
