"""How much of a model's output is right, from a random sample of it.

Every pair has a fixed random number, and findings are checked in the order of those. So the
checked ones at the front of any part of the output are a random sample of that part, also for a
model that is trained later, and no verdict is wasted.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..scoring.intervals import exact_interval
from .places import Claim

# Each further threshold is another chance for a lucky sample to pass.
N_THRESHOLDS = 10
LEAST_FOR_GUESS = 10


class Finding(NamedTuple):
    claim: Claim
    score: float
    modality: str = "unknown"


@dataclass(frozen=True)
class Estimate:
    """Of `n_found` findings, the first `n_checked`. `low` and `high` bound the precision at 95%."""

    n_found: int
    n_checked: int
    n_right: int
    low: float
    high: float


@dataclass(frozen=True)
class Cut:
    """A threshold, and the estimate for the findings that reach it."""

    threshold: float
    estimate: Estimate


class Audit:
    """verdicts: for each claim that was checked, whether it is right."""

    def __init__(self, findings: Sequence[Finding], verdicts: Mapping[Claim, bool]) -> None:
        self._findings, self._verdicts = findings, verdicts

    def among(self, label: str | None = None, threshold: float = 0.0) -> "Audit":
        own = [f for f in self._findings if f.score >= threshold and label in (None, f.claim.label)]
        return Audit(own, self._verdicts)

    @property
    def next(self) -> Finding | None:
        return next((each for each in self._findings if each.claim not in self._verdicts), None)

    @property
    def estimate(self) -> Estimate:
        n_checked = self._findings.index(each) if (each := self.next) else len(self._findings)
        n_right = sum(self._verdicts[each.claim] for each in self._findings[:n_checked])
        interval = exact_interval(n_right, n_checked, len(self._findings))
        return Estimate(len(self._findings), n_checked, n_right, *interval)

    @property
    def thresholds(self) -> list[float]:
        """Those to choose from: each leaves out a further tenth of the findings."""
        scores, shares = [each.score for each in self._findings], np.arange(N_THRESHOLDS)
        quantiles = np.quantile(scores, shares / N_THRESHOLDS) if scores else np.empty(0)
        return np.unique(np.floor(quantiles * 100) / 100).tolist()

    def cuts(self, target: float) -> tuple[Cut | None, Cut | None]:
        """The lowest threshold that surely gives this precision, and the lowest that seems to."""
        cuts = [Cut(each, self.among(threshold=each).estimate) for each in self.thresholds]
        sure = (cut for cut in cuts if cut.estimate.low >= target)
        likely = (
            cut
            for cut in cuts
            if (own := cut.estimate).n_checked >= min(LEAST_FOR_GUESS, own.n_found)
            and own.n_right >= target * own.n_checked
        )
        return next(sure, None), next(likely, None)


def in_random_order(findings: Iterable[Finding], seed: int) -> list[Finding]:
    def number(finding: Finding) -> bytes:
        return hashlib.sha256(f"{seed} {finding.claim.place}".encode()).digest()

    return sorted(findings, key=number)
