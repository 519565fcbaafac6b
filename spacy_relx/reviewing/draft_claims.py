"""Has the judge read a review's claims in the background, the most promising first."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..doc.char_ranges import char_range
from ..doc.schema import Schema
from ..encoder.entailment import keeping_verdicts
from ..labeling.claims import ROLE_SLOT
from ..labeling.judge import Claims, Passages
from ..pipeline.judging import SURE, RelationJudge
from .audit import Prediction
from .background import Job
from .catalog import Catalog
from .pair_ids import PairClaim, PairId
from .search import similarity_to
from .workspace import Workspace

#: The judge reads this many claims before it looks for more urgent ones.
BATCH = 48
#: The page's figures are brought up to date whenever a run of claims has grown by this share.
GROWTH = 0.125
#: What linking words like the claim's are worth, against one unit of the distance penalty.
SIMILARITY_WEIGHT = 6.0


class ClaimTable:
    """Holds every claim that the relations' types allow in one catalog, and the verdicts so far.

    is_close: for each pair of the catalog, whether it is one in which to judge its two entities.
    verdicts: NaN for a claim that the judge has yet to read.
    facts: a number that the claims of one relation between the same two entities share.
    pools: a number that the claims about the same two entities share.
    remembered: the verdicts that outlast a table, by each claim's sentence and place.
    """

    def __init__(
        self, catalog: Catalog, passages: Passages, schema: Schema, remembered: dict[Any, Any]
    ) -> None:
        self.catalog, self.schema, self.pool_of_row = catalog, schema, passages.pools.pool_of
        # The answers about a former text still teach, so its claims are read too.
        is_former = catalog.doc_index >= catalog.texts.n_current
        self.is_close = passages.is_chosen & (catalog.is_listed | is_former)
        self.claims = claims = Claims.about(passages, np.flatnonzero(self.is_close), schema)
        pairs, labels = claims.pairs, claims.labels.tolist()
        self.pools, self.heads = self.pool_of_row[claims.rows], pairs.entities[pairs.ends[:, 0]]
        heads = np.where(np.isin(claims.labels, list(schema.symmetric)), -1, self.heads)
        keys = np.rec.fromarrays([self.pools, heads, claims.labels])
        self.facts = np.unique(keys, return_inverse=True)[1]
        places = np.column_stack([pairs.doc_index, pairs.bounds[pairs.ends].reshape(-1, 4)])
        self._keys = [
            (schema[label].claim, schema[label].plan, *place)
            for label, place in zip(labels, places.tolist(), strict=True)
        ]
        self._remembered = remembered
        known = np.array([remembered.get(key, (np.nan, 0)) for key in self._keys]).reshape(-1, 2)
        self.verdicts, claims.is_planned[:] = known[:, 0].copy(), known[:, 1]

    @property
    def is_pending(self) -> np.ndarray:
        return np.isnan(self.verdicts)

    def read(self, judge: RelationJudge, numbers: np.ndarray) -> None:
        """Have the judge read some claims."""
        reader = replace(judge.judge_of(()), relations=self.schema)
        claims, verdicts = reader.read(self.claims[numbers])
        self.claims.is_planned[numbers], self.verdicts[numbers] = claims.is_planned, verdicts
        for number, *known in zip(numbers, verdicts, claims.is_planned, strict=True):
            self._remembered[self._keys[number]] = known

    def claim(self, number: int) -> PairClaim:
        """Return a claim as the database would hold it."""
        claims, (head, tail) = self.claims, self.claims.pairs.ends[number].tolist()
        pair_id = self.catalog.pair_id(claims.rows[number])
        return PairClaim(pair_id, str(claims.labels[number]), head < tail)

    def reported(self, judge: RelationJudge, number: int, score: float) -> list[Prediction]:
        """Return what the pipeline writes for a claim with this score: mostly itself, or nothing.

        The parse may show that the fact is someone else's.
        """
        label = str(self.claims.labels[number])
        if (key := (self._keys[number], label, score >= SURE)) not in self._remembered:
            (relation,) = self.claims[number : number + 1].as_relations(np.array([score]), "")
            digest = self.catalog.pair_id(self.claims.rows[number]).digest
            self._remembered[key] = [
                (*PairId.of(digest, char_range(each.head), char_range(each.tail)), each.modality)
                for each in judge.finalize(relation.head.doc, [relation])
            ]
        return [
            Prediction(PairClaim(pair_id, label, forward), score, modality)
            for pair_id, forward, modality in self._remembered[key]
            if pair_id in self.catalog
        ]


class Judging:
    """Keeps the judge at work on the current claims.

    schema: returns the relations to look for, each with its claim.
    uses_cache: whether the verdicts are kept on disk, so that a restart pays nothing twice.
    latest: the table that the judge last worked on.
    n_reports: counts the times that enough claims were read to bring the page up to date.
    """

    def __init__(
        self,
        workspace: Workspace,
        judge: RelationJudge,
        schema: Callable[[], Schema],
        uses_cache: bool,
    ) -> None:
        self._workspace, self._judge, self._schema = workspace, judge, schema
        self._uses_cache, self._remembered, self.n_reports = uses_cache, dict[Any, Any](), 0
        self.latest: ClaimTable | None = None
        self._batches: Iterator[bool] = iter(())
        self.job = Job("Judging", self._step)

    @property
    def table(self) -> ClaimTable:
        """Return the claims for the pairs and the relations as they stand."""
        workspace = self._workspace
        catalog, schema, n_passages = (
            workspace.catalog,
            self._schema(),
            self._judge.settings.n_passages,
        )
        passages = workspace.cached(
            "passages", catalog, partial(Passages.of, catalog.pairs, n_passages)
        )
        build = partial(ClaimTable, catalog, passages, schema, self._remembered)
        return workspace.cached("claims", (catalog, list(schema.items())), build)

    def _step(self) -> bool:
        """Read one batch of claims, and return whether there was one."""
        if not self._schema():
            return False
        if (table := self.table) is not self.latest:
            self.latest, self._batches = table, self._read(table)
        try:
            with keeping_verdicts(self._uses_cache):
                return next(self._batches, False)
        except BaseException:
            self.latest = None
            raise

    def _read(self, table: ClaimTable) -> Iterator[bool]:
        """Read a table's claims a batch at a time: those of the newest relations first."""
        since = {name: each.since for name, each in self._workspace.identities.items()}
        for numbers in self._runs(table, since):
            n_reported = 0
            for end in range(BATCH, len(numbers) + BATCH, BATCH):
                table.read(self._judge, numbers[end - BATCH : end])
                if end >= min((1 + GROWTH) * n_reported, len(numbers)):
                    n_reported, self.n_reports = end, self.n_reports + 1
                    self._workspace.announce()
                yield True

    def _runs(self, table: ClaimTable, since: Mapping[str, int]) -> Iterator[np.ndarray]:
        """Yield the unread claims of the relations that were added together, the likeliest first.

        The claims about one pair stay together, as each is scored against the others.
        """
        for change in sorted({since.get(name, 0) for name in table.schema}, reverse=True):
            names = [name for name in table.schema if since.get(name, 0) == change]
            numbers = np.flatnonzero(table.is_pending & np.isin(table.claims.labels, names))
            if not len(numbers):
                continue
            words = " ".join(ROLE_SLOT.sub("it", table.schema[name].claim) for name in names)
            rows, places = np.unique(table.claims.rows[numbers], return_inverse=True)
            likeness = similarity_to(self._workspace.parse(words), table.catalog, rows)[places]
            promise = SIMILARITY_WEIGHT * likeness - table.claims.distances[numbers]
            yield numbers[np.argsort(-promise, kind="stable")]
