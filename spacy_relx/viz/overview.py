"""Gathers from the clustered Docs, as plain data, what the discovery report shows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from spacy.tokens import Doc

from ..doc import storage
from ..doc.candidates import Candidates, Pairs, get_candidates
from ..doc.citing import DocCiter
from ..doc.relation import Relation
from ..formats.citations import quote
from ..inspection.cluster import Cluster
from ..inspection.examples import ExampleMaker
from ..learn.tsne import plane_coordinates
from ..learn.vectors import sample
from ..pipeline.clusterer import SpectralClusterer
from ..util.words import one_line
from .highlighting import marked_pieces

MAP_POINTS = 1500
N_FURTHER_EXAMPLES = 20
#: The page holds the sentences of so many pairs for its search, which take about 20 MB.
MAX_SEARCHED = 100_000
N_FREQUENT_PAIRS = 5
CONTEXT_CHARACTERS = 110


@dataclass(frozen=True)
class Passage:
    """Holds a sentence as `marked_pieces` cuts it, and the id of its document."""

    pieces: list[tuple[str, str]]
    document: str

    @property
    def marked(self) -> str:
        """Return the sentence as text, with its arguments written as `[words|head]`."""
        return "".join(f"[{text}|{role}]" if role else text for text, role in self.pieces)


@dataclass(frozen=True)
class MapPoint:
    """Holds a pair on the map of clusters. Its x and y run from 0 to 1."""

    x: float
    y: float
    cluster: int
    passage: Passage


@dataclass(frozen=True)
class Overview:
    """Holds the contents of the discovery report.

    examples, samples: the typical members of each cluster and a random sample of it, by its id.
    frequent: each cluster's commonest pairs of names, with their counts.
    points: a random sample of all clustered pairs, for the map.
    searched: each cluster's members, or beyond `MAX_SEARCHED` pairs in all a random sample.
    """

    clusters: list[Cluster]
    examples: dict[int, list[Passage]]
    samples: dict[int, list[Passage]]
    frequent: dict[int, list[tuple[tuple[str, ...], int]]]
    points: list[MapPoint]
    searched: dict[int, list[Passage]]


def overview(clusterer: SpectralClusterer, docs: Sequence[Doc]) -> Overview:
    """Gather the report's contents from Docs that this clusterer has annotated."""
    relations = [relation for doc in docs for relation in storage.get_relations(doc)]
    members: dict[int | None, list[Relation]] = defaultdict(list)
    for relation in relations:
        members[relation.cluster].append(relation)
    random = np.random.default_rng(clusterer.settings.seed)
    # A cluster is about its wording, so no sentence is quoted only for the name of a pronoun.
    citer = cache(lambda doc: (DocCiter(doc, mentions=()), doc.text))
    example = ExampleMaker()

    def passage(relation: Relation) -> Passage:
        cite, text = citer(doc := relation.head.doc)
        cited = cite(relation.head, relation.tail)
        pieces = marked_pieces(quote(text, cited), cited.marks, CONTEXT_CHARACTERS)
        return Passage(pieces, str(example.identify(doc)[0]))

    def random_sample(among: list[Relation], count: int) -> list[Relation]:
        return [among[index] for index in sample(np.arange(len(among)), count, random)]

    examples, samples, frequent = {}, {}, {}
    for cluster in clusterer.clusters:
        own = members[cluster.id]
        by_example = {example(relation.head, relation.tail): relation for relation in own}
        examples[cluster.id] = [passage(by_example[e]) for e in cluster.examples if e in by_example]
        samples[cluster.id] = [
            passage(relation) for relation in random_sample(own, N_FURTHER_EXAMPLES)
        ]
        counts = Counter(
            tuple(one_line(storage.full_name(s)) for s in (r.head, r.tail)) for r in own
        )
        frequent[cluster.id] = [
            item for item in counts.most_common(N_FREQUENT_PAIRS) if item[1] > 1
        ]
    mapped = random_sample(relations, MAP_POINTS)
    coordinates = plane_coordinates(clusterer.embed(_as_pairs(mapped)), clusterer.settings.seed)
    points = [
        MapPoint(x, y, relation.cluster or 0, passage(relation))
        for (x, y), relation in zip(coordinates.tolist(), mapped, strict=True)
    ]
    searched = defaultdict(list)
    for relation in random_sample(relations, MAX_SEARCHED):
        searched[relation.cluster or 0].append(passage(relation))
    return Overview(clusterer.clusters, examples, samples, frequent, points, searched)


def _as_pairs(relations: Sequence[Relation]) -> Pairs:
    """Return relations as pairs that have the head first. They must be grouped by Doc."""
    by_doc: dict[Doc, list[Relation]] = defaultdict(list)
    for relation in relations:
        by_doc[relation.head.doc].append(relation)
    found = []
    for doc, own in by_doc.items():
        mentions = get_candidates(doc).mentions
        index = {(mention.start, mention.end): i for i, mention in enumerate(mentions)}
        ends = [[index[span.start, span.end] for span in (r.head, r.tail)] for r in own]
        found.append(Candidates(mentions, np.array(ends), given=True))
    return Pairs.from_candidates(list(by_doc), found)
