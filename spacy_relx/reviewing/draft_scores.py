"""Scores a draft's claims by the judge's verdicts and by the user's answers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..features.space import FeatureSpace
from ..labeling.calibration import Calibration, context_space, contexts_of, features_of
from ..labeling.evidence import JUDGE_WEIGHTS, JUDGED_THRESHOLD
from ..labeling.judge import scores_of
from ..labeling.labels import Label
from .draft_claims import ClaimTable
from .learning_curve import LabeledItems
from .pair_ids import PairId
from .store import ANSWER
from .workspace import ANSWERED, Workspace

UNKNOWN = -1


class Examples(NamedTuple):
    """Holds the claims that a calibration is fitted on: one passage for each settled fact.

    answers: the number of the answer that settled each, the oldest first, or -1 for a weak label.
    """

    features: np.ndarray
    labels: np.ndarray
    is_right: np.ndarray
    answers: np.ndarray

    def where(self, chosen: np.ndarray) -> "Examples":
        return Examples._make(column[chosen] for column in self)

    def fit(self, space: FeatureSpace | None) -> Calibration:
        n_answers = len(set(self.answers.tolist()) - {UNKNOWN})
        return Calibration.fit(space, self.features, self.labels.tolist(), self.is_right, n_answers)


@dataclass(frozen=True, eq=False)
class DraftScores:
    """Holds the score of each claim in a table, at one moment.

    is_pending: whether the judge had not read the claim yet. Its score is then 0.
    answers: the number of the answer that settles a claim, or -1.
    is_right: what that answer says of it.
    calibration: None while no answer bears on any claim.
    """

    table: ClaimTable
    scores: np.ndarray
    is_pending: np.ndarray
    answers: np.ndarray
    is_right: np.ndarray
    examples: Examples | None = None
    calibration: Calibration | None = None

    @property
    def threshold(self) -> float:
        return self.calibration.threshold if self.calibration else JUDGED_THRESHOLD

    @cached_property
    def is_taught(self) -> np.ndarray:
        """Return whether an answer was about each claim's two entities."""
        return np.isin(self.table.pools, self.table.pools[self.answers != UNKNOWN])

    @cached_property
    def best_first(self) -> np.ndarray:
        """Return the claims of the corpus that no answer refutes, from the highest score."""
        is_refuted = (self.answers != UNKNOWN) & ~self.is_right
        is_open = self.table.catalog.is_listed[self.table.claims.rows] & ~is_refuted
        order = np.argsort(-self.scores, kind="stable")
        return order[(is_open & (self.scores > 0))[order]]

    def labeled_items(self) -> LabeledItems:
        """Return the answers, for a learning curve."""
        if (examples := self.examples) is None:
            return LabeledItems(0, 0, lambda *_: (0, 0))
        numbers = np.unique(examples.answers[examples.answers != UNKNOWN])

        def count(training: np.ndarray, held_out: np.ndarray) -> tuple[int, int]:
            fit = examples.where(np.isin(examples.answers, [UNKNOWN, *numbers[training]])).fit(None)
            held = examples.where(np.isin(examples.answers, numbers[held_out]))
            is_found = fit.predict_proba(held.features, held.labels.tolist()) >= fit.threshold
            return int(held.is_right[is_found].sum()), int(is_found.sum())

        n_true = int(examples.is_right[examples.answers != UNKNOWN].sum())
        return LabeledItems(len(numbers), n_true, count)


def score_claims(workspace: Workspace, table: ClaimTable) -> DraftScores:
    """Fit a calibration on the answers, and score the claims that the judge has read."""
    claims, verdicts = table.claims, table.verdicts.copy()
    verdicts[is_pending := np.isnan(verdicts)] = -np.inf
    answers, is_right, is_settled = _settled(workspace, table)
    if not (is_usable := is_settled & ~is_pending).any():
        return DraftScores(table, scores_of(claims, verdicts), is_pending, answers, is_right)
    # The space is fitted again as more is read, but not after each fixed name.
    close = table.catalog.pairs[table.is_close]
    space = workspace.cached("space", table.catalog.n_read, lambda: context_space(close))
    contexts = workspace.cached("contexts", table, lambda: contexts_of(space, claims.pairs))
    features = features_of(claims, verdicts, contexts)
    # A fact is stated somewhere, so only its most convincing passage is an example of it.
    order = np.argsort(-(features[:, : len(JUDGE_WEIGHTS)] @ JUDGE_WEIGHTS), kind="stable")
    order = order[is_usable[order]]
    best = order[np.unique(table.facts[order], return_index=True)[1]]
    examples = Examples(features, claims.labels, is_right, answers).where(best)
    calibration = examples.fit(space)
    scores = calibration.predict_proba(features, claims.labels.tolist()) * ~is_pending
    return DraftScores(table, scores, is_pending, answers, is_right, examples, calibration)


def _settled(workspace: Workspace, table: ClaimTable) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each claim's answer, whether it is right, and whether a label settles it.

    An answer is about two entities, and so it settles their claims in all of a document. To accept
    one relation says nothing of the others, but for the guess that it replaced.
    """
    answers, is_right = np.full(len(table.claims), UNKNOWN), np.zeros(len(table.claims), bool)
    is_settled, by_pool = is_right.copy(), defaultdict(list)
    labels = list(_labels(workspace, table))
    wanted = np.isin(table.pools, [table.pool_of_row[label.pair] for label, *_ in labels])
    for number in np.flatnonzero(wanted).tolist():
        by_pool[table.pools[number]].append(number)
    pairs, symmetric = table.catalog.pairs, table.schema.symmetric
    for label, answer, refused in labels:
        head = pairs.entities[pairs.ends[label.pair, 0 if label.forward else 1]]
        for number in by_pool[table.pool_of_row[label.pair]]:
            name = table.claims.labels[number]
            holds = name == label.name and (table.heads[number] == head or name in symmetric)
            # What one passage states, a rejection of another does not take back.
            if holds or ((name == label.name or name in refused) and not is_right[number]):
                answers[number], is_right[number], is_settled[number] = answer, holds, True
    return answers, is_right, is_settled


def _labels(workspace: Workspace, table: ClaimTable) -> Iterator[tuple[Label, int, set[str]]]:
    """Yield each label with the number of its answer, and the relations that it rules out."""
    catalog, stored = table.catalog, workspace.store[ANSWER]
    weak = [label for label in workspace.labels(catalog) if label.source != ANSWERED]
    since = {name: each.since for name, each in workspace.identities.items()}
    for number, (subject, (version, answer)) in enumerate(stored.items()):
        if (row := catalog.row(PairId.parse(subject))) is not None:
            # A rejection does not speak of the relations that were added after it.
            known = {name for name, change in since.items() if change <= version}
            refused = {answer.get("instead_of", "")} if answer["label"] else known
            yield Label(row, answer["label"], answer["forward"]), number, refused
    answered = {table.pool_of_row[row] for row in catalog.find_rows(stored)}
    yield from (
        (each, UNKNOWN, set()) for each in weak if table.pool_of_row[each.pair] not in answered
    )
