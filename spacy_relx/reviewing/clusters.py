"""Lists the discovered clusters, and lets a user name, flip, discard, merge and split them.

A cluster is stored as the ids of its pairs, so one that was edited outlasts a new clustering.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ..corpus.parsing import Resources
from ..errors import ConflictError, InputError
from ..util.progress import logger
from .cards import card
from .catalog import Catalog
from .members import (
    ArgumentCounts,
    Member,
    are_reversed,
    find_clusters,
    interleave_phrases,
    phrases_of,
    phrases_to_split_off,
)
from .pair_ids import PairId, cluster_claims, flipped
from .relations import RelationEditor
from .store import ANSWER, CLUSTER, SETTING, EntryKey, StoredEntry
from .workspace import Workspace, clean_input

N_PHRASES, N_EXAMPLES = 8, 12
# A new cluster is dropped unless this share of its members is in no edited cluster.
MIN_NEW_SHARE = 0.5


class Clusters:
    """Shows and edits the clusters. This is `ReviewSession.clusters`.

    An edit takes the `version` of the cluster as the caller read it, and raises a ConflictError if
    the cluster has changed since.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._summaries: dict[str, tuple[tuple[Catalog, int], dict[str, Any]]] = {}

    def discover(self, input_hash: str, resources: Resources) -> None:
        """Cluster the corpus, unless that was already done for this hash of corpus and pipeline."""
        if self._store.value(SETTING, "clustered") == input_hash:
            return
        logger.info("Clustering")
        catalog = self._workspace.catalog
        found = find_clusters(self._workspace.clusterer, catalog, resources)
        with self._store.lock:  # the user may have edited a cluster meanwhile
            stored = self._store[CLUSTER]
            edited = {id: each for id, (_, each) in stored.items() if each["is_edited"]}
            taken = {subject for each in edited.values() for subject, _ in each["members"]}
            new = []
            for members in found:
                free = [each for each in members if str(catalog.pair_id(each[0])) not in taken]
                if len(free) >= MIN_NEW_SHARE * len(members):
                    new.append(_stored_form(catalog, free, is_edited=False))
            gone = {(CLUSTER, id): None for id in stored if id not in edited}
            clustered = {(SETTING, "clustered"): input_hash}
            self._workspace.write({**gone, **self._with_new_ids(new), **clustered})

    def all(self) -> list[dict[str, Any]]:
        """Return a summary of each cluster: named ones first, discarded ones last, and by size."""
        summaries = [self._summary(id, entry) for id, entry in self._store[CLUSTER].items()]
        found = (each for each in summaries if each["size"])
        return sorted(found, key=lambda c: (c["is_discarded"], not c["name"], -c["size"], c["id"]))

    def one(self, id: int, phrase: str | None = None) -> dict[str, Any]:
        """Return a cluster's summary with examples: of varied phrases, or only of this one."""
        catalog, entry = self._workspace.catalog, self._entry(id)
        members = _members(catalog, entry.value)
        with_phrases = zip(members, phrases_of(catalog, members), strict=True)
        shown = [member for member, own in with_phrases if phrase in (None, own)][:N_EXAMPLES]
        examples = [card(self._workspace, catalog.pair_id(row), forward) for row, forward in shown]
        return {
            **self._summary(str(id), entry),
            "examples": examples,
            "is_backward": self._is_backward(str(id)),
        }

    def name(self, id: int, version: int, name: str | None) -> dict[str, Any]:
        """Make the cluster's pairs weak labels for this relation. None takes the name away.

        If it is the only cluster of a relation, a name that is new renames that relation.
        Otherwise the answers that gave its pairs the old name get the new one with it.
        """
        workspace, key = self._workspace, (CLUSTER, str(id))
        with self._store.lock:
            stored, catalog = self._stored(id), workspace.catalog
            if not name:
                return self._edit(id, version, name=None, is_discarded=False)
            old, new = stored["name"], self._checked_name(name, catalog, _members(catalog, stored))
            self._store.require({key: version})
            is_only = [c for c in workspace.named_clusters() if c["name"] == old] == [stored]
            changes_case = new == old and old != clean_input(name)
            is_respelled = changes_case and old not in workspace.texts.candidates.schema
            if is_only and (is_respelled or new not in workspace.identities):
                return RelationEditor(workspace).rename(old, name)
            values: dict[EntryKey, Any] = {
                key: {**stored, "is_edited": True, "name": new, "is_discarded": False}
            }
            if old and old != new:
                for subject, _ in stored["members"]:
                    if (answer := self._store.value(ANSWER, subject)) and answer["label"] == old:
                        values[ANSWER, subject] = {**answer, "label": new}
            return workspace.write(values)

    def flip(self, id: int, version: int) -> dict[str, Any]:
        """Swap the head and the tail of each of the cluster's pairs."""
        return self._edit(id, version, members=flipped(self._stored(id))["members"])

    def discard(self, id: int, version: int, is_discarded: bool = True) -> dict[str, Any]:
        """Put the cluster aside, or restore it. Meanwhile it keeps its name and gives no labels."""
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
        arguments = [ArgumentCounts(catalog, own) for own in members]
        reference = arguments[next((n for n, each in enumerate(parts) if each["name"]), 0)]
        return [
            {
                "id": id,
                "is_flipped": own is not reference and own.is_reverse_of(reference),
                "is_certain": own is reference
                or are_reversed(own.types, reference.types) is not None,
                "example": card(self._workspace, catalog.pair_id(row), forward),
            }
            for id, own, ((row, forward), *_) in zip(ids, arguments, members, strict=True)
        ]

    def merge(
        self, versions: Mapping[int, int], flip: Collection[int] | None = None
    ) -> dict[str, Any]:
        """Merge clusters into the first, which keeps its id.

        versions: the version of each cluster, by id.
        flip: the ids of the clusters to flip first. By default, those that `compare` names.
        """
        advised = [each["id"] for each in self.compare(list(versions)) if each["is_flipped"]]
        flip = advised if flip is None else flip
        catalog = self._workspace.catalog
        parts = [flipped(self._stored(id)) if id in flip else self._stored(id) for id in versions]
        if len(names := {each["name"] for each in parts} - {None}) > 1:
            raise InputError(
                f"These clusters are named {' and '.join(sorted(names))}. Give them one name first."
            )
        members = dict(member for each in parts for member in _members(catalog, each))
        first, *others = keys = [(CLUSTER, str(id)) for id in versions]
        whole = _stored_form(catalog, [*members.items()], name=next(iter(names), None))
        whole["members"] += _absent(catalog, *parts)
        expected = dict(zip(keys, versions.values(), strict=True))
        return self._workspace.write({first: whole, **dict.fromkeys(others)}, expected)

    def split(self, id: int, version: int, chosen: Collection[str] = ()) -> dict[str, Any]:
        """Move some of a cluster's pairs into a new, unnamed cluster, whose `id` is in the result.

        chosen: the phrases to move. By default, the cluster is split where its features differ
            most.
        """
        catalog, stored, key = self._workspace.catalog, self._stored(id), (CLUSTER, str(id))
        members = _members(catalog, stored)
        member_phrases = phrases_of(catalog, members)
        chosen = set(chosen) or phrases_to_split_off(
            self._workspace.active_learner, catalog, members, member_phrases
        )
        kept: list[Member] = []
        moved: list[Member] = []
        for member, phrase in zip(members, member_phrases, strict=True):
            (moved if phrase in chosen else kept).append(member)
        if not (kept and moved):
            raise InputError("To split a cluster, choose some of its phrases, but not all.")
        same = {field: stored[field] for field in ("name", "origin", "is_discarded")}
        rest = {**stored, **_stored_form(catalog, kept, **same)}
        rest["members"] += _absent(catalog, stored)
        return self._write_new(_stored_form(catalog, moved), {key: rest}, {key: version})

    def add(
        self, catalog: Catalog, members: Sequence[Member], name: str, rule: str
    ) -> dict[str, Any]:
        """Store the matches of a rule as a named cluster."""
        name = self._checked_name(name, catalog, members)
        return self._write_new(
            _stored_form(catalog, members, name=name, origin="rule", rule=rule), {}, {}
        )

    def _checked_name(self, name: str, catalog: Catalog, members: Sequence[Member]) -> str:
        """Return a relation's name, or raise if the schema allows it for none of the members."""
        name, schema = self._workspace.relation_named(name), self._workspace.schema
        if members and not any(catalog.allows(schema, name, *member) for member in members):
            raise InputError(
                f"The schema allows {name} for none of these pairs, at least not this way round."
            )
        return name

    def _is_backward(self, id: str) -> bool:
        """Return whether the cluster's types are the reverse of its relation's other examples'."""
        workspace, stored = self._workspace, self._store.value(CLUSTER, id)
        catalog, name = workspace.catalog, stored["name"]
        if not name or name in workspace.schema.symmetric:
            return False
        others: list[Member] = []
        for cluster in workspace.named_clusters():
            if cluster["name"] == name and cluster is not stored:
                others += _members(catalog, cluster)
        for claim in workspace.answers():
            if claim.label == name and (row := catalog.row(claim.pair_id)) is not None:
                others.append((row, claim.forward))
        own_types = ArgumentCounts(catalog, _members(catalog, stored)).types
        return bool(are_reversed(own_types, ArgumentCounts(catalog, others).types))

    def _write_new(
        self,
        value: dict[str, Any],
        others: Mapping[EntryKey, Any],
        expected: Mapping[EntryKey, int],
    ) -> dict[str, Any]:
        """Write a new cluster, and other values in the same change. The result has its `id`."""
        with self._store.lock:
            ((_, id),) = new = self._with_new_ids([value])
            return {**self._workspace.write({**others, **new}, expected), "id": int(id)}

    def _with_new_ids(self, values: Sequence[dict[str, Any]]) -> dict[EntryKey, Any]:
        """Return the entries that store these clusters under ids that were never used."""
        first = 1 + max(map(int, self._store.subjects_ever(CLUSTER)), default=0)
        return {(CLUSTER, str(id)): value for id, value in enumerate(values, first)}

    def _entry(self, id: int) -> StoredEntry:
        if (entry := self._store[CLUSTER].get(str(id))) is None:
            raise ConflictError(f"There is no cluster {id}. It may have been merged into another.")
        return entry

    def _stored(self, id: int) -> dict[str, Any]:
        return self._entry(id).value

    def _edit(self, id: int, version: int, **fields: Any) -> dict[str, Any]:
        key, value = (CLUSTER, str(id)), {**self._stored(id), "is_edited": True, **fields}
        return self._workspace.write({key: value}, {key: version})

    def _summary(self, id: str, entry: StoredEntry) -> dict[str, Any]:
        """Return a cluster as the page lists it. This is cached for each version and catalog."""
        catalog, (version, stored) = self._workspace.catalog, entry
        if (cached := self._summaries.get(id)) and cached[0] == (catalog, version):
            return cached[1]
        members = _members(catalog, stored)
        counts = Counter(phrases_of(catalog, members)).most_common(N_PHRASES)
        summary = {
            "id": int(id),
            "version": version,
            "name": stored["name"],
            "label": stored["name"] or (counts[0][0] if counts else ""),
            "size": len(members),
            "n_absent": len(stored["members"]) - len(members),
            "phrases": [phrase for phrase, _ in counts],
            "phrase_counts": [number for _, number in counts],
            "types": ArgumentCounts(catalog, members).usual_types,
            "rule": stored.get("rule"),
            "is_discarded": stored["is_discarded"],
        }
        self._summaries[id] = (catalog, version), summary
        return summary


def _members(catalog: Catalog, stored: dict[str, Any]) -> list[Member]:
    """Return the members of a stored cluster that are still candidates."""
    rows = ((catalog.row(claim.pair_id), claim.forward) for claim in cluster_claims(stored))
    return [(row, forward) for row, forward in rows if row is not None]


def _absent(catalog: Catalog, *clusters: dict[str, Any]) -> list[list[Any]]:
    """Return the stored members that are not candidates now. They are kept, as they may return."""
    members = (member for each in clusters for member in each["members"])
    return [member for member in members if PairId.parse(member[0]) not in catalog]


def _stored_form(catalog: Catalog, members: Sequence[Member], **fields: Any) -> dict[str, Any]:
    """Return a cluster of these members as it is stored. `fields` override the defaults."""
    members, n_varied = interleave_phrases(catalog, members)
    return {
        "name": None,
        "origin": "cluster",
        "is_edited": True,
        "is_discarded": False,
        "n_varied": n_varied,
        "members": [[str(catalog.pair_id(row)), forward] for row, forward in members],
        **fields,
    }
