"""Finds, orders, splits and compares groups of directed pairs, such as the members of a cluster."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from operator import eq

import numpy as np

from ..corpus.corpus import Corpus
from ..corpus.parsing import Resources
from ..doc.candidates import Pairs
from ..doc.storage import full_name
from ..errors import InputError, TrainingError
from ..features.pair_syntax import HEAD, TAIL, phrases
from ..learn.kmeans import k_means
from ..pipeline.clusterer import SpectralClusterer
from .active_learner import ActiveLearner
from .catalog import Catalog

MAX_SPLIT_SAMPLE = 2000
# A named cluster gives at most this many labels with one phrase, so that its labels are varied.
MAX_PER_PHRASE = 5
_ARGUMENT, _OTHER = re.compile(rf"\b({HEAD}|{TAIL})\b"), {HEAD: TAIL, TAIL: HEAD}

#: A row of the catalog, and whether its first mention is the head.
Member = tuple[int, bool]
#: How often each head and tail, as types or as names, occur together.
PairCounts = Counter[tuple[str, str]]


def oriented_pairs(catalog: Catalog, members: Sequence[Member]) -> Pairs:
    """Return the members as pairs that have the head first."""
    rows, forward = np.array(members, int).reshape(-1, 2).T
    return catalog.pairs[rows].swapped(forward == 0)


def phrases_of(catalog: Catalog, members: Sequence[Member]) -> list[str]:
    """Return the phrase that links each member's mentions, such as "X joined Y".

    It keeps the sentence's own direction, so that a flipped member gives "Y joined X".
    """
    natural = [(row, bool(catalog.head_first[row])) for row, _ in members]
    found = phrases(oriented_pairs(catalog, natural), catalog.is_parsed)
    return [
        phrase if own == member else _ARGUMENT.sub(lambda slot: _OTHER[slot[0]], phrase)
        for phrase, own, member in zip(found, natural, members, strict=True)
    ]


def find_clusters(
    clusterer: SpectralClusterer, catalog: Catalog, resources: Resources
) -> list[list[Member]]:
    """Cluster the listed pairs, and return each cluster's members, the highest score first.

    The largest cluster comes first. The list is empty if there is too little text to cluster.
    """
    rows = np.flatnonzero(catalog.is_listed)
    pairs = catalog.pairs[rows].swapped(catalog.pairs.given[rows] & ~catalog.head_first[rows])
    corpus = Corpus(catalog.texts.docs, pairs, resources=resources)
    found = defaultdict(list)
    with suppress(TrainingError), clusterer.featurizer.encoding(resources.cache):
        clusterer.fit(corpus)
        for number, relation in sorted(clusterer.relations(pairs), key=lambda each: -each[1].score):
            row = int(rows[number])
            found[relation.cluster].append((row, bool(catalog.head_first[row])))
    return sorted(found.values(), key=len, reverse=True)


def interleave_phrases(catalog: Catalog, members: Sequence[Member]) -> tuple[list[Member], int]:
    """Order the members so that any first few of them have varied phrases.

    A phrase comes up in proportion to the square root of its frequency. Members that repeat a
    phrase too often go last, and the number of those before them is returned too.
    """
    member_phrases = phrases_of(catalog, members)
    totals, seen, sort_keys = Counter(member_phrases), Counter[str](), []
    for phrase in member_phrases:
        seen[phrase] += 1
        is_surplus = seen[phrase] > MAX_PER_PHRASE
        sort_keys.append((is_surplus, seen[phrase] / totals[phrase] ** 0.5))
    order = sorted(range(len(members)), key=sort_keys.__getitem__)
    return [members[i] for i in order], sum(not is_surplus for is_surplus, _ in sort_keys)


def phrases_to_split_off(
    active_learner: ActiveLearner,
    catalog: Catalog,
    members: Sequence[Member],
    member_phrases: Sequence[str],
) -> set[str]:
    """Divide the members' phrases in two by k-means, and return those of the smaller part."""
    counts = dict(Counter(member_phrases).most_common(MAX_SPLIT_SAMPLE))
    if len(counts) < 2:
        raise InputError("All pairs of this cluster have the same phrase, so it cannot be split.")
    examples: dict[str, Member] = {}
    for phrase, member in zip(member_phrases, members, strict=True):
        examples.setdefault(phrase, member)
    pairs = oriented_pairs(catalog, [examples[phrase] for phrase in counts])
    learner, space = active_learner.learner, active_learner.space
    vectors = learner.vectors(space, pairs).without(space.has_role("arguments"))
    sizes = np.array(list(counts.values()))
    parts = k_means(vectors.explicit(), 2, learner.seed, weights=np.sqrt(sizes))
    smaller = np.bincount(parts, sizes).argmin()
    return {phrase for phrase, part in zip(counts, parts, strict=True) if part == smaller}


class ArgumentCounts:
    """Counts how often each pair of types, and of names, is the head and tail in a group."""

    def __init__(self, catalog: Catalog, members: Sequence[Member]) -> None:
        pairs = oriented_pairs(catalog, members)
        self._spans = [pairs.spans(row) for row in range(len(pairs))]
        self.types = Counter((head.label_, tail.label_) for head, tail in self._spans)

    @cached_property
    def names(self) -> PairCounts:
        return Counter((full_name(head), full_name(tail)) for head, tail in self._spans)

    @property
    def usual_types(self) -> tuple[str, str] | None:
        """Return the commonest types of head and tail, or None for an empty group."""
        return self.types.most_common(1)[0][0] if self.types else None

    def is_reverse_of(self, other: "ArgumentCounts") -> bool:
        """Return whether one of the two groups must be flipped to agree with the other.

        The types decide. If they cannot, as for "bought" and "was sold to", shared names do.
        Failing those, a type that is on different sides in the two groups does.
        """
        for one, others in ((self.types, other.types), (self.names, other.names)):
            if (is_reversed := are_reversed(one, others)) is not None:
                return is_reversed
        own, theirs = self.usual_types or (), other.usual_types or ()
        return sum(map(eq, own, theirs[::-1])) > sum(map(eq, own, theirs))


def are_reversed(one: PairCounts, other: PairCounts) -> bool | None:
    """Return whether the heads of one group are mostly the tails of the other; None if unclear."""
    same = opposite = either = 0
    for (head, tail), number in one.items():
        if head == tail:
            either += number * other[head, tail]
        else:
            same += number * other[head, tail]
            opposite += number * other[tail, head]
    return None if abs(same - opposite) <= either else opposite > same
