"""Describing the unlabeled pairs beyond the core, shard by shard, and by the workers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from spacy.tokens import Span
from spacy.vocab import Vocab

from ..doc.candidates import Pairs
from ..doc.schema import Schema
from ..features.extractor import Extractor
from ..features.priors import Prior
from ..features.space import FeatureSpace
from ..learn.crowd import Crowd, Guesser
from ..util.progress import track
from ..util.workers import Workers
from .packing import packed, unpacked

SHARD_PAIRS = 8192


@dataclass(frozen=True)
class Describer:
    """All that a worker needs to describe pairs as the learner does."""

    vocab: Vocab
    extractor: Extractor
    space: FeatureSpace
    prior: Prior
    schema: Schema

    def crowd(self, pairs: Pairs, workers: Workers) -> Crowd:
        return Crowd(len(pairs), partial(self._describe_all, pairs, workers))

    def _describe_all(self, pairs: Pairs, workers: Workers, guesser: Guesser) -> Iterator[Any]:
        shards = (shard.compacted() for shard in pairs.batches(SHARD_PAIRS))
        tasks = map(_for_transport, shards) if workers.are_elsewhere else shards
        results = workers.map(_describe, (self, guesser), tasks)
        yield from track(results, "Describing the rest", "shards", -(-len(pairs) // SHARD_PAIRS))


def _for_transport(pairs: Pairs) -> tuple[Pairs, list[Any], list[str]]:
    types = [pairs.docs[0].vocab.strings[key] for key in np.unique(pairs.types).tolist()]
    return replace(pairs, docs=(), mentions=()), list(map(packed, pairs.docs)), types


def _describe(shared: tuple[Describer, Guesser], task: Any) -> tuple[np.ndarray, ...]:
    own, guesser = shared
    pairs = task if isinstance(task, Pairs) else _arrived(own.vocab, *task)
    vectors = own.space.transform(own.extractor, pairs.both_ways())
    return *guesser(vectors), own.prior(pairs, guesser.outcomes, own.schema)


def _arrived(vocab: Vocab, pairs: Pairs, texts: list[Any], types: list[str]) -> Pairs:
    docs, labels = (
        [unpacked(vocab, each) for each in texts],
        {vocab.strings.add(t): t for t in types},
    )
    places = zip(pairs.doc_of.tolist(), pairs.bounds.tolist(), pairs.types.tolist(), strict=True)
    mentions = [Span(docs[index], start, end, labels[key]) for index, (start, end), key in places]
    return replace(pairs, docs=docs, mentions=mentions)
