"""The user's list of relations: adding, describing, renaming, merging and removing them."""

from typing import Any

from ..errors import InputError
from .store import ANSWER, CLUSTER, RELATION, VERDICT, Key
from .workspace import Workspace, tidy


class Relations:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store

    def add(
        self, name: str, description: str = "", symmetric: bool = False, version: int = 0
    ) -> dict[str, Any]:
        """Or change one. Until it has a few answers, pairs that fit its description are asked."""
        value = {"description": tidy(description), "symmetric": symmetric}
        with self._store.lock:
            key = RELATION, self._workspace.relation_named(name)
            if self._store.version(*key) and not version:
                raise InputError(f"There is a relation {key[1]!r} already.")
            return self._workspace.write({key: value}, {key: version})

    def rename(self, old: str, new: str) -> dict[str, Any]:
        """To the name of another, this merges them."""
        with self._store.lock:
            self._require(old)
            name = self._workspace.relation_named(new)
            if name == old:  # only its letter case changes
                self._refuse_in_schema(old)
                name = tidy(new)
            return self._workspace.write(self._renamed(old, name))

    def remove(self, name: str) -> dict[str, Any]:
        """With its answers and verdicts. Its clusters lose their name."""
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

    def _renamed(self, old: str, new: str | None) -> dict[Key, Any]:
        store = self._store
        values: dict[Key, Any] = {(RELATION, old): None}
        if new and (new == old or new not in store[RELATION]):
            values[RELATION, new] = store.value(RELATION, old)
        for subject, (_, answer) in store[ANSWER].items():
            if answer["label"] == old:
                values[ANSWER, subject] = {**answer, "label": new} if new else None
        for subject, (_, cluster) in store[CLUSTER].items():
            if cluster["name"] == old:
                values[CLUSTER, subject] = {**cluster, "name": new}
        for subject, (_, verdicts) in store[VERDICT].items():
            others = [each for each in verdicts if each["label"] != old]
            renamed = [{**each, "label": new} for each in verdicts if each["label"] == old]
            if renamed:
                values[VERDICT, subject] = [*renamed, *others] if new else others or None
        return values
