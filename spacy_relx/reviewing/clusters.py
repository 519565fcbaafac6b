"""Exploring: the clusters, and what a user makes of them.

A cluster is kept as its members' places, so one that was edited outlasts a new clustering.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..doc.candidates import Pairs
from ..errors import ConflictError, InputError, TrainingError
from ..features.reading import phrases
from ..learn.kmeans import k_means
from ..pipeline.corpus import Corpus
from ..pipeline.lesson import MAX_PER_WORDING
from ..pipeline.parsing import Resources
from ..progress import logger
from .cards import card
from .catalog import Catalog
from .places import Place
from .store import CLUSTER, SETTING, Key
from .workspace import Workspace

# More of one cluster's members would drown the answers.
MAX_TAUGHT = 40
N_PHRASES, N_EXAMPLES, MAX_SPLIT_SAMPLE = 8, 12, 2000
# A new cluster with less than this share of its members left is an edited one over again.
LEAST_NEW = 0.5

#: A row of the catalog, and whether its first mention is the head.
Member = tuple[int, bool]


class Clusters:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._summaries: dict[tuple[str, int], tuple[Catalog, dict[str, Any]]] = {}

    def discover(self, stamp: str, resources: Resources) -> None:
        """Cluster again, unless it was done for this `stamp` of the corpus and the pipeline."""
        if self._store.value(SETTING, "clustered") == stamp:
            return
        logger.info("Clustering")
        catalog, stored = self._workspace.catalog, self._store[CLUSTER]
        edited = {id: each for id, (_, each) in stored.items() if each["is_edited"]}
        taken = {subject for each in edited.values() for subject, _ in each["members"]}
        new = []
        for members in self._cluster(catalog, resources):
            free = [each for each in members if str(catalog.place(each[0])) not in taken]
            if len(free) >= LEAST_NEW * len(members):
                new.append(self._value(catalog, free, is_edited=False))
        gone = {(CLUSTER, id): None for id in stored if id not in edited}
        self._workspace.write({**gone, **self._added(new), (SETTING, "clustered"): stamp})

    def all(self) -> list[dict[str, Any]]:
        """The named ones first, the discarded ones last, and otherwise from the largest."""
        found = (each for each in map(self._summary, self._store[CLUSTER]) if each["size"])
        return sorted(found, key=lambda c: (c["is_discarded"], not c["name"], -c["size"], c["id"]))

    def one(self, id: int, phrase: str | None = None) -> dict[str, Any]:
        """With examples: of every wording in turn, or only of this one."""
        catalog = self._workspace.catalog
        members = self._members(catalog, self._stored(id))
        worded = zip(members, _phrases(catalog, members), strict=True)
        shown = [member for member, own in worded if phrase in (None, own)][:N_EXAMPLES]
        examples = [card(self._workspace, catalog.place(row), forward) for row, forward in shown]
        return {**self._summary(str(id)), "examples": examples}

    def name(self, id: int, version: int, name: str | None) -> dict[str, Any]:
        """Its examples then teach this relation. None takes the name away."""
        name = name and self._workspace.relation_named(name)
        return self._edit(id, version, name=name or None, is_discarded=False)

    def flip(self, id: int, version: int) -> dict[str, Any]:
        members = [[subject, not forward] for subject, forward in self._stored(id)["members"]]
        return self._edit(id, version, members=members)

    def discard(self, id: int, version: int, is_discarded: bool = True) -> dict[str, Any]:
        """It is put aside and teaches nothing: its pairs stay unknown."""
        return self._edit(id, version, name=None, is_discarded=is_discarded)

    def merge(self, versions: Mapping[int, int]) -> dict[str, Any]:
        """Into the first, which keeps its id."""
        if len(versions) < 2:
            raise InputError("Choose two or more clusters to merge.")
        catalog, parts = self._workspace.catalog, list(map(self._stored, versions))
        if len(names := {each["name"] for each in parts} - {None}) > 1:
            raise InputError(
                f"These are named {' and '.join(sorted(names))}. Give them one name first."
            )
        members = dict(member for each in parts for member in self._members(catalog, each))
        first, *others = keys = [(CLUSTER, str(id)) for id in versions]
        whole = self._value(catalog, [*members.items()], name=next(iter(names), None))
        expected = dict(zip(keys, versions.values(), strict=True))
        return self._workspace.write({first: whole, **dict.fromkeys(others)}, expected)

    def split(self, id: int, version: int, chosen: Collection[str] = ()) -> dict[str, Any]:
        """These wordings become a new cluster, with no name. Without any, the features decide."""
        catalog, stored = self._workspace.catalog, self._stored(id)
        members = self._members(catalog, stored)
        wordings = _phrases(catalog, members)
        chosen = set(chosen) or self._lesser_half(catalog, members, wordings)
        kept, moved = (
            [m for m, w in zip(members, wordings, strict=True) if (w in chosen) == side]
            for side in (0, 1)
        )
        if not (kept and moved):
            raise InputError("A split needs some wordings on either side.")
        with self._store.lock:
            new = self._added([self._value(catalog, moved)])
            rest = self._value(catalog, kept, name=stored["name"], origin=stored["origin"])
            done = self._workspace.write(
                {(CLUSTER, str(id)): rest, **new}, {(CLUSTER, str(id)): version}
            )
        return {**done, "id": int(next(iter(new))[1])}

    def add(self, members: Sequence[Member], name: str, rule: str) -> dict[str, Any]:
        """The matches of a rule, as a named cluster."""
        name = self._workspace.relation_named(name)
        value = self._value(self._workspace.catalog, members, name=name, origin="rule", rule=rule)
        with self._store.lock:
            new = self._added([value])
            return {**self._workspace.write(new), "id": int(next(iter(new))[1])}

    def _cluster(self, catalog: Catalog, resources: Resources) -> Iterable[list[Member]]:
        """Each cluster's members, the firmest first. Too little text has none."""
        clusterer, rows = self._workspace.clusterer, np.flatnonzero(catalog.is_listed)
        pairs = catalog.pairs[rows].swapped(catalog.pairs.given[rows] & ~catalog.head_first[rows])
        found = defaultdict(list)
        with suppress(TrainingError), clusterer.featurizer.encoding(resources.cache):
            clusterer.fit(
                Corpus(catalog.texts.docs, 0, 0, pairs, "", Counter(), resources=resources)
            )
            for row, relation in sorted(
                clusterer.relations(pairs), key=lambda each: -each[1].score
            ):
                found[relation.cluster].append(
                    (int(rows[row]), bool(catalog.head_first[rows[row]]))
                )
        return sorted(found.values(), key=len, reverse=True)

    def _lesser_half(
        self, catalog: Catalog, members: list[Member], wordings: list[str]
    ) -> set[str]:
        counts = Counter(wordings)
        common = dict(counts.most_common(MAX_SPLIT_SAMPLE))
        if len(common) < 2:
            raise InputError("All its pairs are worded alike, so there is nothing to split it by.")
        examples = dict(zip(reversed(wordings), reversed(members), strict=True))
        guide = self._workspace.guide
        pairs = _headed(catalog, [examples[wording] for wording in common])
        vectors = guide.learner.vectors(guide.space, pairs).without(
            guide.space.has_role("arguments")
        )
        sizes = np.array(list(common.values()))
        halves = k_means(vectors.explicit(), 2, guide.learner.seed, weights=np.sqrt(sizes))
        lesser = np.bincount(halves, sizes).argmin()
        return {wording for wording, half in zip(common, halves, strict=True) if half == lesser}

    def _value(self, catalog: Catalog, members: Sequence[Member], **fields: Any) -> dict[str, Any]:
        """The members take turns by wording, so that the first few are varied."""
        seen, turns, wordings = Counter[str](), [], _phrases(catalog, members)
        counts = Counter(wordings)
        for wording in wordings:
            seen[wording] += 1
            turns.append((seen[wording] > MAX_PER_WORDING, seen[wording] / counts[wording] ** 0.5))
        order = sorted(range(len(members)), key=turns.__getitem__)
        return {
            "name": None,
            "origin": "cluster",
            "is_edited": True,
            "is_discarded": False,
            "n_taught": min(sum(not is_spare for is_spare, _ in turns), MAX_TAUGHT),
            "members": [[str(catalog.place(members[i][0])), members[i][1]] for i in order],
            **fields,
        }

    def _added(self, values: Sequence[dict[str, Any]]) -> dict[Key, Any]:
        """Under ids that were never used."""
        first = 1 + max(map(int, self._store.subjects_ever(CLUSTER)), default=0)
        return {(CLUSTER, str(id)): value for id, value in enumerate(values, first)}

    def _stored(self, id: int) -> dict[str, Any]:
        if (value := self._store.value(CLUSTER, str(id))) is None:
            raise ConflictError(f"There is no cluster {id}. It may have been merged into another.")
        return value

    def _edit(self, id: int, version: int, **fields: Any) -> dict[str, Any]:
        key, value = (CLUSTER, str(id)), {**self._stored(id), "is_edited": True, **fields}
        return self._workspace.write({key: value}, {key: version})

    def _members(self, catalog: Catalog, stored: dict[str, Any]) -> list[Member]:
        """Those that are still candidates."""
        rows = (
            (catalog.row(Place.read(subject)), forward) for subject, forward in stored["members"]
        )
        return [(row, forward) for row, forward in rows if row is not None]

    def _summary(self, id: str) -> dict[str, Any]:
        catalog, (version, stored) = self._workspace.catalog, self._store[CLUSTER][id]
        if (kept := self._summaries.get((id, version))) and kept[0] is catalog:
            return kept[1]
        members = self._members(catalog, stored)
        pairs = _headed(catalog, members)
        types = Counter(
            tuple(span.label_ for span in pairs.spans(row)) for row in range(len(pairs))
        )
        counts = Counter(_phrases(catalog, members)).most_common(N_PHRASES)
        summary = {
            "id": int(id),
            "version": version,
            "name": stored["name"],
            "label": stored["name"] or (counts[0][0] if counts else ""),
            "size": len(members),
            "phrases": [phrase for phrase, _ in counts],
            "phrase_counts": [number for _, number in counts],
            "types": types.most_common(1)[0][0] if types else None,
            "rule": stored.get("rule"),
            "is_discarded": stored["is_discarded"],
        }
        self._summaries[id, version] = catalog, summary
        return summary


def _headed(catalog: Catalog, members: Sequence[Member]) -> Pairs:
    rows, forward = np.array(members, int).reshape(-1, 2).T
    return catalog.pairs[rows].swapped(forward == 0)


def _phrases(catalog: Catalog, members: Sequence[Member]) -> list[str]:
    return phrases(_headed(catalog, members), catalog.is_parsed)
