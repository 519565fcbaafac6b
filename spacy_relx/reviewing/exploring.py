"""Finds pairs by a search or by a rule."""

from typing import Any, Literal

import numpy as np

from ..config.components import RULER
from ..doc.candidates import PLAIN_CHUNK
from ..doc.char_ranges import char_range
from ..errors import InputError
from ..pipeline.ruler import RelationRuler
from .cards import card
from .catalog import Catalog
from .clusters import N_EXAMPLES, Clusters
from .members import Member
from .pair_ids import PairId
from .search import WordIndex
from .store import ANSWER
from .wording import with_type_names
from .workspace import Workspace, clean_input

PAGE_SIZE = 30


class Exploring:
    """Searches the pairs, and tries and adds rules. This is `ReviewSession.explore`."""

    def __init__(self, workspace: Workspace, clusters: Clusters) -> None:
        self._workspace, self._clusters = workspace, clusters

    def search(
        self,
        query: str = "",
        types: tuple[str, str] = ("", ""),
        show: Literal["all", "answered"] = "all",
        start: int = 0,
    ) -> dict[str, Any]:
        """Return the `total` number of pairs whose sentence has these words, and a page of `hits`.

        types: the entity types of the two mentions, in either order. An empty one matches any.
        show: "answered" lists only the answered pairs, the newest first.
        start: the number of hits to pass over.
        """
        workspace, catalog = self._workspace, self._workspace.catalog
        with workspace.parsing:
            rows = self._index.search(catalog, clean_input(query), types)
        if show == "answered":
            newest = np.array(catalog.find_rows(workspace.store[ANSWER])[::-1], int)
            rows = newest[np.isin(newest, rows)]
        hits = [
            card(workspace, catalog.pair_id(row), bool(catalog.head_first[row]))
            for row in rows[start : start + PAGE_SIZE].tolist()
        ]
        return {"total": len(rows), "hits": hits}

    def try_rule(self, pattern: str) -> dict[str, Any]:
        """Return the `total` matches of a template like "[ORG] bought [ORG]", and some `hits`.

        A type may be in the page's words too, such as [organization].
        """
        catalog, members = self._matches(pattern)
        shown = members[:: len(members) // N_EXAMPLES + 1]
        hits = [card(self._workspace, catalog.pair_id(row), forward) for row, forward in shown]
        return {"total": len(members), "hits": hits}

    def add_rule(self, name: str, pattern: str) -> dict[str, Any]:
        """Store a template's matches as a cluster with this name, whose `id` is in the result."""
        catalog, members = self._matches(pattern)
        if not members:
            raise InputError("The rule matches no pair in this text.")
        return self._clusters.add(catalog, members, name, pattern)

    @property
    def _index(self) -> WordIndex:
        texts = self._workspace.texts
        return self._workspace.cached("word index", texts.n_read, lambda: WordIndex(texts))

    def _matches(self, pattern: str) -> tuple[Catalog, list[Member]]:
        """Return a template's matches, cached because the page tries a rule before it adds it."""
        catalog, pattern = self._workspace.catalog, clean_input(pattern)
        pattern = with_type_names(pattern, {*self._workspace.mention_types, PLAIN_CHUNK})
        members = self._workspace.cached(
            "rule", (catalog, pattern), lambda: self._match(catalog, pattern)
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
                    pair_id, forward = PairId.of(digest, char_range(head), char_range(tail))
                    if (row := catalog.row(pair_id)) is not None:
                        members[row] = forward
        return list(members.items())
