"""Ranks facts, and scores the ranking against a table that the model has not seen."""

from typing import Any

import numpy as np

#: The keys of a head, a relation and a tail.
Triple = tuple[str, str, str]
RANKS = (10, 50, 100, 200, 300, 500, 1000)
MAX_POINTS = 200


class FactScorer:
    """Scores a ranking of facts by precision and recall.

    A fact has the score of its best mention. Its mentions tend to share their errors, so they are
    not independent votes.

    gold: the true facts, which the caller adds. Only those that occur in the text belong here.
    """

    def __init__(self) -> None:
        self._scores: dict[Triple, float] = {}
        self.gold: set[Triple] = set()

    def add(self, fact: Triple, score: float) -> None:
        """Count one mention of a fact."""
        self._scores[fact] = max(score, self._scores.get(fact, 0))

    def scores(self) -> dict[str, Any]:
        """Return the average precision as "area", the precision at fixed ranks, and the curve.

        The curve has up to `MAX_POINTS` pairs of recall and precision, down the ranking.
        """
        facts = list(self._scores)
        values = np.array(list(self._scores.values()))
        order = np.argsort(-values, kind="stable")
        n_true = np.cumsum([facts[row] in self.gold for row in order], dtype=int)
        # Facts with equal scores are taken together, so that their order does not count.
        ends = np.flatnonzero(np.diff(values[order], append=-1))
        recall, precision = n_true[ends] / max(len(self.gold), 1), n_true[ends] / (ends + 1)
        recall_steps = np.linspace(0, recall.max(initial=0), MAX_POINTS)
        shown = np.unique(np.searchsorted(recall, recall_steps))
        at_rank = np.interp(RANKS, np.r_[0, ends + 1], np.r_[0, n_true[ends]]) / RANKS
        return {
            "area": float(np.diff(recall, prepend=0) @ precision),
            "precision_at": {
                n: float(p) for n, p in zip(RANKS, at_rank, strict=True) if n <= len(facts)
            },
            "gold": len(self.gold),
            "ranked": len(facts),
            "curve": np.c_[recall, precision][shown if len(ends) else []].round(4).tolist(),
        }
