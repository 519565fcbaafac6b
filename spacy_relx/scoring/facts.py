"""Ranking facts, and scoring the ranking against a table that the model has not seen."""

from typing import Any

import numpy as np

#: The keys of a head, a relation and a tail.
Triple = tuple[str, str, str]
RANKS = (10, 50, 100, 200, 300, 500, 1000)
MAX_POINTS = 200


class FactScorer:
    """A fact has its best mention's score: mentions err alike, so they are not independent votes.

    `gold` counts only facts that were met.
    """

    def __init__(self) -> None:
        self._scores: dict[Triple, float] = {}
        self.gold: set[Triple] = set()

    def add(self, fact: Triple, score: float) -> None:
        self._scores[fact] = max(score, self._scores.get(fact, 0))

    def scores(self) -> dict[str, Any]:
        """area: the average precision. curve: recall and precision, down the ranking."""
        facts = list(self._scores)
        values = np.array(list(self._scores.values()))
        order = np.argsort(-values, kind="stable")
        found = np.cumsum([facts[row] in self.gold for row in order], dtype=int)
        # Facts with equal scores are taken together, so that their order does not count.
        ends = np.flatnonzero(np.diff(values[order], append=-1))
        recall, precision = found[ends] / max(len(self.gold), 1), found[ends] / (ends + 1)
        shown = np.unique(
            np.searchsorted(recall, np.linspace(0, recall.max(initial=0), MAX_POINTS))
        )
        at_rank = np.interp(RANKS, np.r_[0, ends + 1], np.r_[0, found[ends]]) / RANKS
        return {
            "area": float(np.diff(recall, prepend=0) @ precision),
            "precision_at": {
                n: float(p) for n, p in zip(RANKS, at_rank, strict=True) if n <= len(found)
            },
            "gold": len(self.gold),
            "ranked": len(facts),
            "curve": np.c_[recall, precision][shown if len(ends) else []].round(4).tolist(),
        }
