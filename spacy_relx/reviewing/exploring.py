"""Exploring: searching the pairs, trying rules, and the list of relations."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..errors import InputError
from ..pipeline.factories import RULER
from ..pipeline.ruler import RelationRuler
from ..words import one_line
from .cards import card
from .catalog import Catalog
from .clusters import N_EXAMPLES, Clusters, Member
from .places import Place
from .search import WordIndex
from .store import ANSWER, CLUSTER, RELATION, VERDICT, Key
from .texts import bounds_of
from .workspace import Workspace

PAGE = 30


class Exploring:
    def __init__(self, workspace: Workspace, clusters: Clusters) -> None:
        self._workspace, self._clusters, self._store = workspace, clusters, workspace.store

    def search(
        self,
        query: str = "",
        types: tuple[str, str] = ("", ""),
        show: Literal["all", "answered"] = "all",
        start: int = 0,
    ) -> dict[str, Any]:
        """One page of the pairs whose sentence has these words. Answered ones come newest first."""
        workspace, catalog = self._workspace, self._workspace.catalog
        with workspace.parsing:
            rows = self._index.search(catalog, query, types)
        if show == "answered":
            answered = (catalog.row(claim.place) for claim in workspace.answers())
            newest = np.array([row for row in answered if row is not None][::-1], int)
            rows = newest[np.isin(newest, rows)]
        hits = [
            card(workspace, catalog.place(row), bool(catalog.head_first[row]))
            for row in rows[start : start + PAGE].tolist()
        ]
        return {"total": len(rows), "hits": hits}

    def try_rule(self, pattern: str) -> dict[str, Any]:
        """What a template such as "[ORG] bought [ORG]" matches."""
        catalog, members = self._matches(pattern)
        shown = members[:: len(members) // N_EXAMPLES + 1]
        hits = [card(self._workspace, catalog.place(row), forward) for row, forward in shown]
        return {"total": len(members), "hits": hits}

    def add_rule(self, name: str, pattern: str) -> dict[str, Any]:
        """Its matches become a cluster with this name."""
        if not (members := self._matches(pattern)[1]):
            raise InputError("The rule matches no pair in this text.")
        return self._clusters.add(members, name, pattern)

    def add_relation(
        self, name: str, description: str = "", symmetric: bool = False, version: int = 0
    ) -> dict[str, Any]:
        """Or change one. Until it has a few answers, pairs that fit its description are asked."""
        key = RELATION, self._workspace.relation_named(name)
        if self._store.version(*key) and not version:
            raise InputError(f"There is a relation {key[1]!r} already.")
        value = {"description": one_line(description), "symmetric": symmetric}
        return self._workspace.write({key: value}, {key: version})

    def rename_relation(self, old: str, new: str | None) -> dict[str, Any]:
        """To the name of another, this merges them. None removes it, with its answers."""
        with self._store.lock:
            if old not in self._workspace.relations:
                raise InputError(f"There is no relation {old!r}.")
            if new is not None and (tidy := self._workspace.relation_named(new)) != old:
                new = tidy
            elif old in self._workspace.texts.candidates.schema:
                raise InputError(f"{old!r} is in the schema. Change it there.")
            return self._workspace.write(dict(self._renamed(old, new and one_line(new))))

    def _renamed(self, old: str, new: str | None) -> Iterator[tuple[Key, Any]]:
        store = self._store
        yield (RELATION, old), None
        if new and not (new != old and store.version(RELATION, new)):
            yield (RELATION, new), store.value(RELATION, old)
        for subject, (_, answer) in store[ANSWER].items():
            if answer["label"] == old:
                yield (ANSWER, subject), {**answer, "label": new} if new else None
        for subject, (_, cluster) in store[CLUSTER].items():
            if cluster["name"] == old:
                yield (CLUSTER, subject), {**cluster, "name": new}
        for subject, (_, verdicts) in store[VERDICT].items():
            if any(each["label"] == old for each in verdicts):
                renamed = [{**v, "label": new} if v["label"] == old else v for v in verdicts]
                yield (VERDICT, subject), [each for each in renamed if each["label"]] or None

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self._workspace.texts)

    def _matches(self, pattern: str) -> tuple[Catalog, list[Member]]:
        workspace, catalog = self._workspace, self._workspace.catalog

        def match(_: object) -> list[Member]:
            ruler = workspace.nlp.get_pipe(RULER)
            assert isinstance(ruler, RelationRuler)
            members = {}
            with workspace.parsing:
                ruler.clear()
                try:
                    ruler.add_patterns([{"label": "rule", "pattern": pattern}])
                    ruler.check_pipeline(is_final=False)
                except InputError as error:
                    raise InputError(error.cause) from None
                texts = workspace.texts
                for doc, found, digest in zip(
                    texts.docs, catalog.found, texts.digests, strict=True
                ):
                    for head, tail, _ in ruler.matches(doc, found=found):
                        place, forward = Place.of(digest, bounds_of(head), bounds_of(tail))
                        members[catalog.row(place)] = forward
            return [(row, forward) for row, forward in members.items() if row is not None]

        return catalog, workspace.kept("rule", (catalog, pattern), match)
