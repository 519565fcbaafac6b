"""Groups of pairs, each with its direction: finding them, wording, ordering and halving them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ..corpus.corpus import Corpus
from ..corpus.parsing import Resources
from ..doc.candidates import Pairs
from ..errors import InputError, TrainingError
from ..features.reading import phrases
from ..labeling.label_matrix import MAX_PER_WORDING
from ..learn.kmeans import k_means
from ..pipeline.clusterer import SpectralClusterer
from .active_learner import ActiveLearner
from .catalog import Catalog

MAX_SPLIT_SAMPLE = 2000

#: A row of the catalog, and whether its first mention is the head.
Member = tuple[int, bool]


def headed(catalog: Catalog, members: Sequence[Member]) -> Pairs:
    rows, forward = np.array(members, int).reshape(-1, 2).T
    return catalog.pairs[rows].swapped(forward == 0)


def wordings_of(catalog: Catalog, members: Sequence[Member]) -> list[str]:
    return phrases(headed(catalog, members), catalog.is_parsed)


def clustered(
    clusterer: SpectralClusterer, catalog: Catalog, resources: Resources
) -> list[list[Member]]:
    """The largest cluster first, and in each the firmest member. Too little text has none."""
    rows = np.flatnonzero(catalog.is_listed)
    pairs = catalog.pairs[rows].swapped(catalog.pairs.given[rows] & ~catalog.head_first[rows])
    corpus = Corpus(catalog.texts.docs, 0, 0, pairs, "", Counter(), resources=resources)
    found = defaultdict(list)
    with suppress(TrainingError), clusterer.featurizer.encoding(resources.cache):
        clusterer.fit(corpus)
        for number, relation in sorted(clusterer.relations(pairs), key=lambda each: -each[1].score):
            row = int(rows[number])
            found[relation.cluster].append((row, bool(catalog.head_first[row])))
    return sorted(found.values(), key=len, reverse=True)


def varied(catalog: Catalog, members: Sequence[Member]) -> tuple[list[Member], int]:
    """The members, taking turns by wording; and how many come before the mere repetitions."""
    wordings = wordings_of(catalog, members)
    counts, seen, turns = Counter(wordings), Counter[str](), []
    for wording in wordings:
        seen[wording] += 1
        is_spare = seen[wording] > MAX_PER_WORDING
        turns.append((is_spare, seen[wording] / counts[wording] ** 0.5))
    order = sorted(range(len(members)), key=turns.__getitem__)
    return [members[i] for i in order], sum(not is_spare for is_spare, _ in turns)


def lesser_half(
    guide: ActiveLearner, catalog: Catalog, members: Sequence[Member], wordings: Sequence[str]
) -> set[str]:
    """Of the members' wordings, divided where their features differ most."""
    common = dict(Counter(wordings).most_common(MAX_SPLIT_SAMPLE))
    if len(common) < 2:
        raise InputError("All its pairs are worded alike, so there is nothing to split it by.")
    examples: dict[str, Member] = {}
    for wording, member in zip(wordings, members, strict=True):
        examples.setdefault(wording, member)
    pairs = headed(catalog, [examples[wording] for wording in common])
    vectors = guide.learner.vectors(guide.space, pairs).without(guide.space.has_role("arguments"))
    sizes = np.array(list(common.values()))
    halves = k_means(vectors.explicit(), 2, guide.learner.seed, weights=np.sqrt(sizes))
    lesser = np.bincount(halves, sizes).argmin()
    return {wording for wording, half in zip(common, halves, strict=True) if half == lesser}
