"""Estimates a model's precision from a random sample of its predictions, and picks a threshold.

Every pair has a fixed random number, and predictions are checked in the order of those numbers. The
checked ones at the front of any subset are therefore a random sample of that subset. This also
holds for a model that is trained later, so no verdict is wasted.
"""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..scoring.intervals import exact_interval
from .pair_ids import PairClaim, PairId
from .store import VERDICT, Entries

# Each further threshold is another chance for a lucky sample to pass.
N_THRESHOLDS = 10
# With fewer verdicts than this, a threshold is not even called likely.
MIN_CHECKED = 10


class Prediction(NamedTuple):
    """Holds a relation that the final model reports in the corpus."""

    claim: PairClaim
    score: float
    modality: str = "unknown"


@dataclass(frozen=True)
class Estimate:
    """Holds the sample of a set of predictions, and the precision that it implies.

    n_found: the number of predictions.
    n_checked: how many at their front have a verdict. `n_right` of those are right.
    low, high: the 95% confidence interval of the precision.
    """

    n_found: int
    n_checked: int
    n_right: int
    low: float
    high: float


@dataclass(frozen=True)
class Cutoff:
    """Holds a threshold, and the estimate for the predictions that reach it."""

    threshold: float
    estimate: Estimate


class Audit:
    """Estimates the precision of some predictions from the verdicts on them.

    predictions: in the order of `in_random_order`.
    verdicts: for each claim that was checked, whether it is right.
    """

    def __init__(
        self, predictions: Sequence[Prediction], verdicts: Mapping[PairClaim, bool]
    ) -> None:
        self._predictions, self._verdicts = predictions, verdicts

    def among(self, label: str | None = None, threshold: float = 0.0) -> "Audit":
        """Return the audit of the predictions that have this label, if given, and this score."""
        own = [
            f for f in self._predictions if f.score >= threshold and label in (None, f.claim.label)
        ]
        return Audit(own, self._verdicts)

    @property
    def next(self) -> Prediction | None:
        """Return the first prediction that has no verdict, or None if all have one."""
        return next((each for each in self._predictions if each.claim not in self._verdicts), None)

    @property
    def estimate(self) -> Estimate:
        """Estimate the precision from the verdicts before the first unchecked prediction."""
        n_checked = self._predictions.index(each) if (each := self.next) else len(self._predictions)
        n_right = sum(self._verdicts[each.claim] for each in self._predictions[:n_checked])
        interval = exact_interval(n_right, n_checked, len(self._predictions))
        return Estimate(len(self._predictions), n_checked, n_right, *interval)

    @property
    def n_judged(self) -> int:
        """Return how many predictions have a verdict, counting those behind an unchecked one."""
        return sum(each.claim in self._verdicts for each in self._predictions)

    @property
    def thresholds(self) -> list[float]:
        """Return the thresholds to try: each leaves out a further tenth of the predictions."""
        if not (scores := [each.score for each in self._predictions]):
            return []
        deciles = np.quantile(scores, np.arange(N_THRESHOLDS) / N_THRESHOLDS)
        return np.unique(np.floor(deciles * 100) / 100).tolist()

    def cutoffs(
        self, target: float, earlier: float | None = None
    ) -> tuple[Cutoff | None, Cutoff | None]:
        """Return the lowest confirmed and the lowest likely cutoff for a target precision.

        A cutoff is confirmed if its whole confidence interval reaches the target, and likely if its
        sample does. Either is None if no threshold qualifies.

        earlier: a threshold that was chosen before, which is tried too.
        """
        thresholds = sorted({*self.thresholds, *filter(None, [earlier])})
        cutoffs = [Cutoff(each, self.among(threshold=each).estimate) for each in thresholds]
        cutoffs = [cutoff for cutoff in cutoffs if cutoff.estimate.n_found]
        confirmed = (cutoff for cutoff in cutoffs if cutoff.estimate.low >= target)
        likely = (
            cutoff
            for cutoff in cutoffs
            if (own := cutoff.estimate).n_checked >= min(MIN_CHECKED, own.n_found)
            and own.n_right >= target * own.n_checked
        )
        return next(confirmed, None), next(likely, None)


def in_random_order(
    predictions: Iterable[Prediction], seed: int, draws: Mapping[str, str] | None = None
) -> list[Prediction]:
    """Sort predictions by their pairs' random numbers.

    draws: for a pair that has moved, the id that it first had. Its number comes from that.
    """

    def number(prediction: Prediction) -> bytes:
        pair = str(prediction.claim.pair_id)
        return hashlib.sha256(f"{seed} {(draws or {}).get(pair, pair)}".encode()).digest()

    return sorted(predictions, key=number)


def read_predictions(rows: Iterable[Sequence[Any]]) -> list[Prediction]:
    """Read the predictions that a training job wrote. Copies of a text give one prediction."""
    predictions = {
        (pair, label): Prediction(PairClaim(PairId.parse(pair), label, forward), score, modality)
        for pair, label, forward, score, modality in rows
    }
    return list(predictions.values())


def read_verdicts(entries: Entries, symmetric: Collection[str] = ()) -> dict[PairClaim, bool]:
    """Return whether each judged claim is right.

    symmetric: the relations whose verdicts are given for both directions, since a later model may
    report either.
    """
    return {
        PairClaim(PairId.parse(subject), each["label"], forward): each["is_right"]
        for subject, (_, verdicts) in entries.get(VERDICT, {}).items()
        for each in verdicts
        for forward in ((False, True) if each["label"] in symmetric else (each["forward"],))
    }


@dataclass(frozen=True)
class ThresholdChoice:
    """Holds the threshold that an audit chooses for a target precision.

    confirmed, likely: the cutoffs that `Audit.cutoffs` returns.
    stored: what to remember for later models: a `threshold`, and whether it `is_confirmed`.
    is_kept: whether the threshold was chosen earlier, and the present audit does not support it.
    """

    threshold: float
    confirmed: Cutoff | None = None
    likely: Cutoff | None = None
    stored: dict[str, Any] | None = None
    is_kept: bool = False


def choose_threshold(
    audit: Audit, target: float, model_threshold: float, earlier: dict[str, Any] | None
) -> ThresholdChoice:
    """Choose the threshold for a target precision.

    A threshold stays in force until the audit supports another, and only a confirmed one replaces
    a confirmed one.

    model_threshold: the model's own, below which it makes no predictions.
    earlier: `stored` of the last choice for this target.
    """
    confirmed, likely = audit.cutoffs(target, earlier["threshold"] if earlier else None)
    cutoff = confirmed or likely
    threshold = max(model_threshold, cutoff.threshold if cutoff else 0)
    was_confirmed = earlier and earlier["is_confirmed"]
    if confirmed or (likely and not was_confirmed):
        stored = {"threshold": threshold, "is_confirmed": bool(confirmed)}
        return ThresholdChoice(threshold, confirmed, likely, stored)
    if earlier and earlier["threshold"] > threshold:
        return ThresholdChoice(earlier["threshold"], confirmed, likely, earlier, is_kept=True)
    return ThresholdChoice(threshold, confirmed, likely, earlier)
