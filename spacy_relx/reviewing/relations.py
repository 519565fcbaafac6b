"""Lets a user add, describe, rename, merge and remove relations."""

from typing import Any

from ..errors import InputError
from .pair_ids import flipped
from .store import ANSWER, CLUSTER, KEY, RELATION, VERDICT, EntryKey
from .wording import stored_relation
from .workspace import Workspace, clean_input


class RelationEditor:
    """Edits the user's list of relations. This is `ReviewSession.relations`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store

    def add(
        self,
        name: str,
        description: str = "",
        symmetric: bool = False,
        version: int = 0,
        sentence: str | None = None,
    ) -> dict[str, Any]:
        """Add a relation, or change one. While it has few answers, pairs that fit it are asked.

        description: words that a sentence with this relation would use.
        version: the relation's version as the caller read it, or 0 to add a new one.
        sentence: for a draft, a new sentence as `Draft.add` takes it, without the name.
        """
        value = {"description": clean_input(description), "symmetric": symmetric}
        if sentence is not None:
            value["wording"] = stored_relation(self._workspace.read_sentence(f"it: {sentence}")[1])[
                "wording"
            ]
        with self._store.lock:
            key = RELATION, self._workspace.relation_named(name)
            value = {**(self._store.value(*key) or {}), **value}
            if self._store.version(*key) and not version:
                raise InputError(f"There is a relation {key[1]!r} already.")
            return self._workspace.write({key: value}, {key: version})

    def rename(
        self, old: str, new: str, merge: bool = False, flip: bool | None = None
    ) -> dict[str, Any]:
        """Rename a relation in all its answers, verdicts and clusters. It keeps its key.

        merge: allow `new` to be another relation, which then takes over this one's examples.
        flip: whether to swap their heads and tails in a merge. By default they are swapped if
        they run against the other relation's examples.
        """
        workspace = self._workspace
        with self._store.lock:
            self._require(old)
            name, identities = workspace.relation_named(new), workspace.identities
            identity, is_flipped = identities[old], False
            if name == old:  # only its letter case changes
                self._refuse_in_schema(old)
                name = clean_input(new)
            elif name in identities:
                if not merge:
                    raise InputError(
                        f"There is a relation {name!r} already. To make one relation of the two, "
                        "ask for a merge (`merge=True`)."
                    )
                since = min(identity.since, identities[name].since)
                identity = identities[name]._replace(since=since)
                is_flipped = self.run_opposite_ways(old, name) if flip is None else flip
            values = self._renamed(old, name, is_flipped)
            return workspace.write({**values, (KEY, name): identity._asdict()})

    def run_opposite_ways(self, one: str, other: str) -> bool:
        """Return whether the heads in one relation's examples are the tails in the other's."""
        arguments = self._workspace.arguments
        return {one, other} <= arguments.keys() and arguments[one].is_reverse_of(arguments[other])

    def remove(self, name: str) -> dict[str, Any]:
        """Remove a relation with its answers and verdicts. Its clusters lose their name."""
        with self._store.lock:
            self._require(name)
            self._refuse_in_schema(name)
            return self._workspace.write(self._renamed(name, None))

    def _require(self, name: str) -> None:
        if name not in self._workspace.relations:
            raise InputError(f"There is no relation {name!r}.")

    def _refuse_in_schema(self, name: str) -> None:
        if name in self._workspace.texts.candidates.schema:
            raise InputError(f"{name!r} is in the schema. Change it there.")

    def _renamed(self, old: str, new: str | None, is_flipped: bool = False) -> dict[EntryKey, Any]:
        """Return the values that rename a relation everywhere, or remove it if `new` is None."""

        def relabeled(decision: dict[str, Any]) -> dict[str, Any]:
            return {**decision, "label": new, "forward": decision["forward"] != is_flipped}

        store = self._store
        values: dict[EntryKey, Any] = {(RELATION, old): None}
        if new and (new == old or new not in self._workspace.identities):
            values[RELATION, new] = store.value(RELATION, old)
        elif new and new not in store[RELATION] and (own := store.value(RELATION, old)):
            # The relation that takes over stays as it is, but gains a description if it has none.
            target = self._workspace.relations.get(new, {})
            description = target.get("description") or own["description"]
            values[RELATION, new] = {
                "description": description,
                "symmetric": bool(target.get("symmetric")),
            }
        for subject, (_, answer) in store[ANSWER].items():
            if answer["label"] == old:
                values[ANSWER, subject] = relabeled(answer) if new else None
            elif answer.get("instead_of") == old:
                values[ANSWER, subject] = {**answer, "instead_of": new}
        for subject, (_, cluster) in store[CLUSTER].items():
            if cluster["name"] == old:
                values[CLUSTER, subject] = {
                    **(flipped(cluster) if is_flipped else cluster),
                    "name": new,
                }
        for subject, (_, verdicts) in store[VERDICT].items():
            others = [each for each in verdicts if each["label"] != old]
            renamed = [relabeled(each) for each in verdicts if each["label"] == old]
            if renamed:
                values[VERDICT, subject] = [*renamed, *others] if new else (others or None)
        return values
