"""Exploring: finding pairs by a search or by a rule."""

from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..config.components import RULER
from ..errors import InputError
from ..pipeline.ruler import RelationRuler
from .cards import card
from .catalog import Catalog
from .clusters import N_EXAMPLES, Clusters
from .members import Member
from .places import Place, bounds_of
from .search import WordIndex
from .workspace import Workspace, tidy

PAGE = 30


class Exploring:
    def __init__(self, workspace: Workspace, clusters: Clusters) -> None:
        self._workspace, self._clusters = workspace, clusters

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
            rows = self._index.search(catalog, tidy(query), types)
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
        catalog, members = self._matches(pattern)
        if not members:
            raise InputError("The rule matches no pair in this text.")
        return self._clusters.add(catalog, members, name, pattern)

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self._workspace.texts)

    def _matches(self, pattern: str) -> tuple[Catalog, list[Member]]:
        catalog, pattern = self._workspace.catalog, tidy(pattern)
        members = self._workspace.kept(
            "rule", (catalog, pattern), lambda _: self._match(catalog, pattern)
        )
        return catalog, members

    def _match(self, catalog: Catalog, pattern: str) -> list[Member]:
        ruler, texts, members = self._workspace.nlp.get_pipe(RULER), catalog.texts, {}
        assert isinstance(ruler, RelationRuler)
        with self._workspace.parsing:
            ruler.clear()
            ruler.add_patterns([{"label": "rule", "pattern": pattern}])
            ruler.check_pipeline(is_final=False)
            for doc, found, digest in zip(texts.docs, catalog.found, texts.digests, strict=True):
                for head, tail, _ in ruler.matches(doc, found=found):
                    place, forward = Place.of(digest, bounds_of(head), bounds_of(tail))
                    if (row := catalog.row(place)) is not None:
                        members[row] = forward
        return list(members.items())
