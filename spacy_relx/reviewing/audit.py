"""How much of a model's output is right, from a random sample of it.

Every pair has a fixed random number, and findings are checked in the order of those. So the
checked ones at the front of any part of the output are a random sample of that part, also for a
model that is trained later, and no verdict is wasted.
"""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..scoring.intervals import exact_interval
from .places import Claim, Place
from .store import VERDICT, Entries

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
    def n_judged(self) -> int:
        """How many findings have a verdict, also behind one that has none."""
        return sum(each.claim in self._verdicts for each in self._findings)

    @property
    def thresholds(self) -> list[float]:
        """Those to choose from: each leaves out a further tenth of the findings."""
        scores, shares = [each.score for each in self._findings], np.arange(N_THRESHOLDS)
        quantiles = np.quantile(scores, shares / N_THRESHOLDS) if scores else np.empty(0)
        return np.unique(np.floor(quantiles * 100) / 100).tolist()

    def cuts(self, target: float, earlier: float | None = None) -> tuple[Cut | None, Cut | None]:
        """Return the lowest cut that surely gives this precision, and the lowest that seems to.

        earlier: a threshold that was chosen before, which is tried too.
        """
        thresholds = sorted({*self.thresholds, *filter(None, [earlier])})
        cuts = [Cut(each, self.among(threshold=each).estimate) for each in thresholds]
        cuts = [cut for cut in cuts if cut.estimate.n_found]
        sure = (cut for cut in cuts if cut.estimate.low >= target)
        likely = (
            cut
            for cut in cuts
            if (own := cut.estimate).n_checked >= min(LEAST_FOR_GUESS, own.n_found)
            and own.n_right >= target * own.n_checked
        )
        return next(sure, None), next(likely, None)


def in_random_order(
    findings: Iterable[Finding], seed: int, draws: Mapping[str, str] | None = None
) -> list[Finding]:
    """Sort findings by their pairs' random numbers.

    draws: for a pair that has moved, the id that it first had. Its number comes from that.
    """

    def number(finding: Finding) -> bytes:
        pair = str(finding.claim.place)
        return hashlib.sha256(f"{seed} {(draws or {}).get(pair, pair)}".encode()).digest()

    return sorted(findings, key=number)


def read_findings(rows: Iterable[Sequence[Any]]) -> list[Finding]:
    """Read the findings that a training job wrote. Copies of a text give one finding."""
    findings = {
        (pair, label): Finding(Claim(Place.read(pair), label, forward), score, modality)
        for pair, label, forward, score, modality in rows
    }
    return list(findings.values())


def read_verdicts(entries: Entries, symmetric: Collection[str] = ()) -> dict[Claim, bool]:
    """Return whether each judged claim is right.

    symmetric: the relations whose verdicts are given for both directions, since a later model may
    report either.
    """
    return {
        Claim(Place.read(subject), each["label"], forward): each["is_right"]
        for subject, (_, verdicts) in entries.get(VERDICT, {}).items()
        for each in verdicts
        for forward in ((False, True) if each["label"] in symmetric else (each["forward"],))
    }
