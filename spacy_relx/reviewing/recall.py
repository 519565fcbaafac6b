"""Estimates how much the table misses, from passages that are drawn at random and read in full.

The reader gives each finding in a passage a verdict, and adds the facts that are missing as further
verdicts. What is stored is thus all that the passage states, which holds for any later model.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from ..doc.char_ranges import CharRange
from ..errors import InputError
from ..scoring.documents import STAGES
from ..scoring.intervals import cluster_interval
from .audit import Prediction, random_number, read_verdicts
from .documents import document_view, passages_in
from .draft import Draft
from .pair_ids import PairClaim, PairId, subject_of
from .selection import entity_key, select_pair
from .store import ANSWER, PASSAGE, VERDICT, EntryKey
from .trust import Trust
from .workspace import Workspace

#: A fact by its document, its label and its two entities.
FactKey = tuple[str, ...]


class Passage(NamedTuple):
    """Holds some sentences. A fact belongs to the passage of its later mention."""

    digest: str
    bounds: CharRange

    @property
    def id(self) -> str:
        return subject_of(self.digest, self.bounds)

    def has(self, pair_id: PairId) -> bool:
        start, end = self.bounds
        return pair_id.digest == self.digest and start <= pair_id.second[0] < end


class Recall:
    """Measures the recall of the table of facts. This is `ReviewSession.recall`."""

    def __init__(self, workspace: Workspace, trust: Trust, draft: Draft) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._trust, self._draft = trust, draft

    def passage(self) -> dict[str, Any] | None:
        """Return the next passage to read, within its document, or None if all are read."""
        predictions, read = self._trust.reported(self._trust.model), self._read_ids()
        if not (passage := next((each for each in self._passages if each.id not in read), None)):
            return None
        view = document_view(self._workspace, passage.digest, predictions)
        facts = [f for f in view["facts"] if f["label"] and passage.has(PairId.parse(f["pair"]))]
        version = self._store.version(PASSAGE, passage.id)
        return {
            **view,
            "passage": passage.id,
            "bounds": passage.bounds,
            "facts": facts,
            "version": version,
        }

    def add_missing(
        self,
        passage: str,
        head: CharRange,
        tail: CharRange,
        label: str,
        types: Sequence[str | None] = (None, None),
    ) -> dict[str, Any]:
        """Record a fact that a passage states. It joins the table, and is never trained on.

        head, tail, types: as for `Documents.add_fact`. The later of the two is in the passage.
        """
        workspace, own = self._workspace, self._passage(passage)
        with self._store.lock:
            selection = select_pair(workspace, own.digest, head, tail, types)
            if not own.has(selection.pair_id):
                raise InputError("One of the two must be in the passage, and neither after it.")
            verdict = {**selection.decision(self._trust.existing(label)), "is_right": True}
            return workspace.write(self._trust.with_verdict(selection.pair_id, verdict))

    def finish(
        self, passage: str, right: Sequence[tuple[str, str, bool]] = (), version: int = 0
    ) -> dict[str, Any]:
        """Record that a passage states nothing more.

        right: the findings that were shown and are right, each as its pair, label and `forward`.
        version: the passage's, as the caller read it.
        """
        workspace, key = self._workspace, (PASSAGE, self._passage(passage).id)
        with self._store.lock:
            judged = read_verdicts(self._store.entries, workspace.schema.symmetric)
            values: dict[EntryKey, Any] = {}
            for pair, label, forward in right:
                claim = PairClaim(PairId.parse(pair), label, forward)
                if claim not in judged:
                    verdict = self._trust.verdict_on(pair, label, forward, is_right=True)
                    values |= self._trust.with_verdict(claim.pair_id, verdict, values)
            return workspace.write({**values, key: True}, {key: version})

    def report(self) -> dict[str, Any]:
        """Return the recall with its 95% interval, and the stages at which the misses were lost.

        "n_read" counts the passages before the first unread one, which are a random sample.
        "n_waiting" counts those behind it.
        """
        in_table, read = self._facts_in_table(), self._read_ids()
        sample = list(takewhile(lambda each: each.id in read, self._passages))
        stated = self._stated_facts()
        counts, misses = np.zeros((len(sample), 2), int), list[str]()
        for number, passage in enumerate(sample):
            facts: dict[FactKey, str | None] = {}
            for claim, lost_at in stated[passage.digest]:
                if passage.has(claim.pair_id):
                    key = self._key(claim)
                    is_found = in_table.get(key, np.inf) < self._store.version(PASSAGE, passage.id)
                    facts[key] = (
                        None if is_found and lost_at != "name" else self._stage(claim, lost_at)
                    )
            misses += filter(None, facts.values())
            counts[number] = sum(stage is None for stage in facts.values()), len(facts)
        low, high = cluster_interval(counts[:, 0], counts[:, 1], len(self._passages))
        return {
            "n_passages": len(self._passages),
            "n_read": len(sample),
            "n_waiting": sum(each.id in read for each in self._passages) - len(sample),
            "n_with_fact": int(np.count_nonzero(counts[:, 1])),
            "n_stated": int(counts[:, 1].sum()),
            "n_found": int(counts[:, 0].sum()),
            "low": low,
            "high": high,
            "lost": dict.fromkeys(STAGES, 0) | Counter(misses),
        }

    @property
    def _passages(self) -> list[Passage]:
        """Return all passages of the corpus in their permanent random order."""
        workspace, seed = self._workspace, self._workspace.learner.seed
        return workspace.cached(
            "passages to read",
            workspace.texts.n_read,
            lambda: sorted(self._cut(), key=lambda each: random_number(seed, each.id)),
        )

    def _cut(self) -> Iterator[Passage]:
        texts = self._workspace.texts
        for index in texts.listed():
            yield from (Passage(texts.digests[index], each) for each in passages_in(texts, index))

    def _passage(self, id: str) -> Passage:
        if passage := next((each for each in self._passages if each.id == id), None):
            return passage
        raise InputError(f"There is no passage {id[:80]!r}.")

    def _read_ids(self) -> set[str]:
        """Return the passages that were read with all the present relations in mind."""
        last_added = self._workspace.last_added
        return {id for id, (version, _) in self._store[PASSAGE].items() if version > last_added}

    def _stated_facts(self) -> dict[str, list[tuple[PairClaim, str | None]]]:
        """Return by document the claims that the user has found right, each with its `lost_at`."""
        workspace, stated = self._workspace, defaultdict(list)
        right = (claim for claim, ok in read_verdicts(self._store.entries).items() if ok)
        for claim in (*right, *(each for each in workspace.answers() if each.label)):
            is_added = str(claim.pair_id) in self._store[VERDICT]
            stated[claim.pair_id.digest].append(
                (claim, workspace.lost_at(claim.pair_id) if is_added else None)
            )
        return stated

    def _facts_in_table(self) -> dict[FactKey, int]:
        """Return the facts of the table, each with the change by which it came in, or 0.

        What the user adds on reading a passage, or afterwards, was not found. That goes for a pair
        that the model gets to see only because the reader has marked it, too.
        """
        workspace, model = self._workspace, self._trust.model
        judged = read_verdicts(self._store.entries, workspace.schema.symmetric)
        found: list[Prediction] = self._trust.reported(model, with_taught=True)
        facts = {
            self._key(claim): self._store.version(ANSWER, str(claim.pair_id))
            for claim in workspace.answers()
            if claim.label and claim.pair_id in workspace.catalog
        }
        for claim in (each.claim for each in found):
            is_marked = str(claim.pair_id) in self._store[VERDICT] and workspace.lost_at(
                claim.pair_id
            )
            if judged.get(claim, True) and not is_marked:
                facts[self._key(claim)] = 0
        return facts

    def _key(self, claim: PairClaim) -> FactKey:
        names = [entity_key(span) for span in self._workspace.texts.locate(claim.pair_id)[1:]]
        is_symmetric = claim.label in self._workspace.schema.symmetric
        names = sorted(names) if is_symmetric else names[:: 1 if claim.forward else -1]
        return claim.pair_id.digest, str(claim.label), *names

    def _stage(self, claim: PairClaim, lost_at: str | None) -> str:
        """Return the first of the `STAGES` at which something went wrong for a missed fact."""
        workspace, label = self._workspace, str(claim.label)
        schema = self._draft.schema if self._draft.is_in_use else workspace.schema
        row = workspace.catalog.row(claim.pair_id)
        if lost_at == "name":
            return lost_at
        if row is None or not workspace.catalog.allows(schema, label, row, claim.forward):
            return "type"
        return "pair" if lost_at or not self._draft.has_judged(row) else "decision"
