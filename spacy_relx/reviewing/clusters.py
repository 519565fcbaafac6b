"""Exploring: the clusters, and what a user makes of them.

A cluster is kept as its members' places, so one that was edited outlasts a new clustering.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ..errors import ConflictError, InputError
from ..pipeline.parsing import Resources
from ..progress import logger
from .cards import card
from .catalog import Catalog
from .members import Member, clustered, headed, lesser_half, varied, wordings_of
from .places import Place
from .store import CLUSTER, SETTING, Entry, Key
from .workspace import Workspace

N_PHRASES, N_EXAMPLES = 8, 12
# A new cluster with less than this share of its members left is an edited one over again.
LEAST_NEW = 0.5


class Clusters:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._summaries: dict[str, tuple[tuple[Catalog, int], dict[str, Any]]] = {}

    def discover(self, stamp: str, resources: Resources) -> None:
        """Cluster again, unless it was done for this `stamp` of the corpus and the pipeline."""
        if self._store.value(SETTING, "clustered") == stamp:
            return
        logger.info("Clustering")
        catalog, stored = self._workspace.catalog, self._store[CLUSTER]
        edited = {id: each for id, (_, each) in stored.items() if each["is_edited"]}
        taken = {subject for each in edited.values() for subject, _ in each["members"]}
        new = []
        for members in clustered(self._workspace.clusterer, catalog, resources):
            free = [each for each in members if str(catalog.place(each[0])) not in taken]
            if len(free) >= LEAST_NEW * len(members):
                new.append(_value(catalog, free, is_edited=False))
        gone = {(CLUSTER, id): None for id in stored if id not in edited}
        self._workspace.write({**gone, **self._added(new), (SETTING, "clustered"): stamp})

    def all(self) -> list[dict[str, Any]]:
        """The named ones first, the discarded ones last, and otherwise from the largest."""
        summaries = [self._summary(id, entry) for id, entry in self._store[CLUSTER].items()]
        found = (each for each in summaries if each["size"])
        return sorted(found, key=lambda c: (c["is_discarded"], not c["name"], -c["size"], c["id"]))

    def one(self, id: int, phrase: str | None = None) -> dict[str, Any]:
        """With examples: of every wording in turn, or only of this one."""
        catalog, entry = self._workspace.catalog, self._entry(id)
        members = _members(catalog, entry.value)
        worded = zip(members, wordings_of(catalog, members), strict=True)
        shown = [member for member, own in worded if phrase in (None, own)][:N_EXAMPLES]
        examples = [card(self._workspace, catalog.place(row), forward) for row, forward in shown]
        return {**self._summary(str(id), entry), "examples": examples}

    def name(self, id: int, version: int, name: str | None) -> dict[str, Any]:
        """Its examples then teach this relation. None takes the name away."""
        if name:
            catalog = self._workspace.catalog
            name = self._allowed(name, catalog, _members(catalog, self._stored(id)))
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
        members = dict(member for each in parts for member in _members(catalog, each))
        first, *others = keys = [(CLUSTER, str(id)) for id in versions]
        whole = _value(catalog, [*members.items()], name=next(iter(names), None))
        expected = dict(zip(keys, versions.values(), strict=True))
        return self._workspace.write({first: whole, **dict.fromkeys(others)}, expected)

    def split(self, id: int, version: int, chosen: Collection[str] = ()) -> dict[str, Any]:
        """These wordings become a new cluster, with no name. Without any, the features decide."""
        catalog, stored, key = self._workspace.catalog, self._stored(id), (CLUSTER, str(id))
        members = _members(catalog, stored)
        wordings = wordings_of(catalog, members)
        chosen = set(chosen) or lesser_half(self._workspace.guide, catalog, members, wordings)
        kept: list[Member] = []
        moved: list[Member] = []
        for member, wording in zip(members, wordings, strict=True):
            (moved if wording in chosen else kept).append(member)
        if not (kept and moved):
            raise InputError("A split needs some wordings on either side.")
        same = {field: stored[field] for field in ("name", "origin", "is_discarded")}
        rest = {**stored, **_value(catalog, kept, **same)}
        return self._write_new(_value(catalog, moved), {key: rest}, {key: version})

    def add(
        self, catalog: Catalog, members: Sequence[Member], name: str, rule: str
    ) -> dict[str, Any]:
        """The matches of a rule, as a named cluster."""
        name = self._allowed(name, catalog, members)
        return self._write_new(
            _value(catalog, members, name=name, origin="rule", rule=rule), {}, {}
        )

    def _allowed(self, name: str, catalog: Catalog, members: Sequence[Member]) -> str:
        """The relation's name, unless these members could teach nothing of it."""
        name, schema = self._workspace.relation_named(name), self._workspace.schema
        if members and not any(catalog.allows(schema, name, *member) for member in members):
            raise InputError(
                f"The schema allows {name} for none of these pairs, at least not this way round."
            )
        return name

    def _write_new(
        self, value: dict[str, Any], others: Mapping[Key, Any], expected: Mapping[Key, int]
    ) -> dict[str, Any]:
        with self._store.lock:
            ((_, id),) = new = self._added([value])
            return {**self._workspace.write({**others, **new}, expected), "id": int(id)}

    def _added(self, values: Sequence[dict[str, Any]]) -> dict[Key, Any]:
        """Under ids that were never used."""
        first = 1 + max(map(int, self._store.subjects_ever(CLUSTER)), default=0)
        return {(CLUSTER, str(id)): value for id, value in enumerate(values, first)}

    def _entry(self, id: int) -> Entry:
        if (entry := self._store[CLUSTER].get(str(id))) is None:
            raise ConflictError(f"There is no cluster {id}. It may have been merged into another.")
        return entry

    def _stored(self, id: int) -> dict[str, Any]:
        return self._entry(id).value

    def _edit(self, id: int, version: int, **fields: Any) -> dict[str, Any]:
        key, value = (CLUSTER, str(id)), {**self._stored(id), "is_edited": True, **fields}
        return self._workspace.write({key: value}, {key: version})

    def _summary(self, id: str, entry: Entry) -> dict[str, Any]:
        catalog, (version, stored) = self._workspace.catalog, entry
        if (kept := self._summaries.get(id)) and kept[0] == (catalog, version):
            return kept[1]
        members = _members(catalog, stored)
        pairs = headed(catalog, members)
        spans = map(pairs.spans, range(len(pairs)))
        types = Counter((head.label_, tail.label_) for head, tail in spans)
        counts = Counter(wordings_of(catalog, members)).most_common(N_PHRASES)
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
        self._summaries[id] = (catalog, version), summary
        return summary


def _members(catalog: Catalog, stored: dict[str, Any]) -> list[Member]:
    """Those that are still candidates."""
    rows = ((catalog.row(Place.read(subject)), forward) for subject, forward in stored["members"])
    return [(row, forward) for row, forward in rows if row is not None]


def _value(catalog: Catalog, members: Sequence[Member], **fields: Any) -> dict[str, Any]:
    """A cluster as it is stored."""
    members, n_varied = varied(catalog, members)
    return {
        "name": None,
        "origin": "cluster",
        "is_edited": True,
        "is_discarded": False,
        "n_varied": n_varied,
        "members": [[str(catalog.place(row)), forward] for row, forward in members],
        **fields,
    }
