"""Exploring: the clusters, and what a user makes of them.

A cluster is kept as its members' places, so one that was edited outlasts a new clustering.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ..corpus.parsing import Resources
from ..errors import ConflictError, InputError
from ..util.progress import logger
from .cards import card
from .catalog import Catalog
from .directions import Arguments, reversed_in
from .members import Member, clustered, headed, lesser_half, varied, wordings_of
from .places import Place, flipped
from .relations import Relations
from .store import ANSWER, CLUSTER, SETTING, Entry, Key
from .workspace import Workspace, tidy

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
        return {
            **self._summary(str(id), entry),
            "examples": examples,
            "is_backward": self._is_backward(str(id)),
        }

    def name(self, id: int, version: int, name: str | None) -> dict[str, Any]:
        """Make the cluster's examples teach this relation. None takes the name away.

        If it is the only cluster of a relation, a name that is new renames that relation.
        Otherwise the answers that gave its pairs the old name get the new one with it.
        """
        workspace, key = self._workspace, (CLUSTER, str(id))
        with self._store.lock:
            stored, catalog = self._stored(id), workspace.catalog
            if not name:
                return self._edit(id, version, name=None, is_discarded=False)
            old, new = stored["name"], self._allowed(name, catalog, _members(catalog, stored))
            self._store.require({key: version})
            namesakes = [each for each in workspace.named_clusters() if each["name"] == old]
            is_respelled = new == old != tidy(name) and old not in workspace.texts.candidates.schema
            if namesakes == [stored] and (is_respelled or new not in workspace.identities):
                return Relations(workspace).rename(old, name)
            values: dict[Key, Any] = {
                key: {**stored, "is_edited": True, "name": new, "is_discarded": False}
            }
            for subject, _ in stored["members"] if old and old != new else ():
                if (answer := self._store.value(ANSWER, subject)) and answer["label"] == old:
                    values[ANSWER, subject] = {**answer, "label": new}
            return workspace.write(values)

    def flip(self, id: int, version: int) -> dict[str, Any]:
        return self._edit(id, version, members=flipped(self._stored(id))["members"])

    def discard(self, id: int, version: int, is_discarded: bool = True) -> dict[str, Any]:
        """Put the cluster aside, with its name, or restore it. Meanwhile it teaches nothing."""
        return self._edit(id, version, is_discarded=is_discarded)

    def compare(self, ids: Sequence[int]) -> list[dict[str, Any]]:
        """Say of each cluster whether it must be flipped to merge with the others.

        The direction is that of the first one that has a name, or else of the first. `is_certain`
        is false where the types do not tell. Each comes with an example.
        """
        catalog, parts = self._workspace.catalog, list(map(self._stored, ids))
        members = [_members(catalog, each) for each in parts]
        if len(parts) < 2 or not all(members):
            raise InputError("Choose two or more clusters to merge.")
        arguments = [Arguments(headed(catalog, own)) for own in members]
        lead = arguments[next((n for n, each in enumerate(parts) if each["name"]), 0)]
        return [
            {
                "id": id,
                "is_flipped": own is not lead and own.runs_against(lead),
                "is_certain": own is lead or reversed_in(own.types, lead.types) is not None,
                "example": card(self._workspace, catalog.place(row), forward),
            }
            for id, own, ((row, forward), *_) in zip(ids, arguments, members, strict=True)
        ]

    def merge(
        self, versions: Mapping[int, int], flip: Collection[int] | None = None
    ) -> dict[str, Any]:
        """Merge clusters into the first, which keeps its id.

        flip: the ids of those whose heads and tails to swap; by default, as `compare` says.
        """
        advised = [each["id"] for each in self.compare(list(versions)) if each["is_flipped"]]
        flip = advised if flip is None else flip
        catalog = self._workspace.catalog
        parts = [flipped(self._stored(id)) if id in flip else self._stored(id) for id in versions]
        if len(names := {each["name"] for each in parts} - {None}) > 1:
            raise InputError(
                f"These are named {' and '.join(sorted(names))}. Give them one name first."
            )
        members = dict(member for each in parts for member in _members(catalog, each))
        first, *others = keys = [(CLUSTER, str(id)) for id in versions]
        whole = _value(catalog, [*members.items()], name=next(iter(names), None))
        whole["members"] += _absent(catalog, *parts)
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
        rest["members"] += _absent(catalog, stored)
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

    def _is_backward(self, id: str) -> bool:
        """Whether the cluster's types run against those of its relation's other examples."""
        workspace, stored = self._workspace, self._store.value(CLUSTER, id)
        catalog, name = workspace.catalog, stored["name"]
        if not name or name in workspace.schema.symmetric:
            return False
        others = [each for each in workspace.named_clusters() if each is not stored]
        members = [m for each in others if each["name"] == name for m in _members(catalog, each)]
        answers = (
            (catalog.row(c.place), c.forward) for c in workspace.answers() if c.label == name
        )
        members += ((row, forward) for row, forward in answers if row is not None)
        own, rest = (Arguments(headed(catalog, m)) for m in (_members(catalog, stored), members))
        return bool(reversed_in(own.types, rest.types))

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
        counts = Counter(wordings_of(catalog, members)).most_common(N_PHRASES)
        summary = {
            "id": int(id),
            "version": version,
            "name": stored["name"],
            "label": stored["name"] or (counts[0][0] if counts else ""),
            "size": len(members),
            "n_absent": len(stored["members"]) - len(members),
            "phrases": [phrase for phrase, _ in counts],
            "phrase_counts": [number for _, number in counts],
            "types": Arguments(headed(catalog, members)).usual_types,
            "rule": stored.get("rule"),
            "is_discarded": stored["is_discarded"],
        }
        self._summaries[id] = (catalog, version), summary
        return summary


def _members(catalog: Catalog, stored: dict[str, Any]) -> list[Member]:
    """Those that are still candidates."""
    rows = ((catalog.row(Place.read(subject)), forward) for subject, forward in stored["members"])
    return [(row, forward) for row, forward in rows if row is not None]


def _absent(catalog: Catalog, *clusters: dict[str, Any]) -> list[list[Any]]:
    """Return the stored members that are no candidates now. They are kept, as they may return."""
    members = (member for each in clusters for member in each["members"])
    return [member for member in members if catalog.row(Place.read(member[0])) is None]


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
