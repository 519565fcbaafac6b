"""Estimates a model's precision from a random sample of its predictions, and picks a threshold.

Every pair has a fixed random number, and predictions are checked in the order of those numbers. The
checked ones at the front of any subset are therefore a random sample of that subset. This also
holds for a model that is trained later, so no verdict is wasted. Such a model has a few new
predictions among the checked ones. Until they are checked too, an interval allows for their being
all wrong, or all right.
"""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..scoring.intervals import exact_interval, sample_size
from .pair_ids import PairClaim, PairId
from .store import VERDICT, Entries

# Each further threshold is another chance for a lucky sample to pass.
N_THRESHOLDS = 10
# With fewer verdicts than this, a threshold is not even called likely.
MIN_CHECKED = 10
# At most this share of a sample may be unchecked.
MAX_GAPS = 0.1
# The half-width of an interval for a precision near 85%, times the root of the sample's size.
SPREAD = 0.7
# The advice is to confirm the lowest threshold that takes at most this many further verdicts.
MAX_ADVISED = 150


class Prediction(NamedTuple):
    """Holds a relation that the final model reports in the corpus."""

    claim: PairClaim
    score: float
    modality: str = "unknown"


@dataclass(frozen=True)
class Estimate:
    """Holds the sample of a set of predictions, and the precision that it implies.

    n_found: the number of predictions.
    n_checked: how many of the sample at their front have a verdict. `n_right` of those are right.
    low, high: the 95% confidence interval of the precision.
    n_gaps: how many of that sample have none.
    """

    n_found: int
    n_checked: int
    n_right: int
    low: float
    high: float
    n_gaps: int = 0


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

    @cached_property
    def estimate(self) -> Estimate:
        """Estimate the precision from the predictions at the front that are checked, or nearly.

        Where that sample ends depends on which have a verdict, and not on what the verdicts are.
        """
        n_found, sizes = len(self._predictions), np.arange(1, len(self._predictions) + 1)
        gaps = np.cumsum(~self._is_judged)
        losses = np.where(gaps <= MAX_GAPS * sizes, gaps / sizes + SPREAD / np.sqrt(sizes), np.inf)
        size = int(np.r_[np.finfo(float).max, losses].argmin())
        n_right = sum(self._verdicts.get(each.claim, False) for each in self._predictions[:size])
        n_gaps = int(gaps[size - 1]) if size else 0
        low, _ = exact_interval(n_right, size, n_found)
        _, high = exact_interval(n_right + n_gaps, size, n_found)
        return Estimate(n_found, size - n_gaps, n_right, low, high, n_gaps)

    def n_needed(self, target: float) -> int | None:
        """Return how many more verdicts would confirm a precision, if they go as those so far did.

        With too few to tell, it is the number that would tell. None means that none would do.
        """
        judged = [self._verdicts[p.claim] for p in self._predictions if p.claim in self._verdicts]
        if len(judged) < (least := min(MIN_CHECKED, len(self._predictions))):
            return least - len(judged) if self.estimate.high >= target else None
        estimate = self.estimate
        share, size = sum(judged) / len(judged), estimate.n_checked + estimate.n_gaps
        enough = sample_size(share, target, len(self._predictions), at_least=size)
        return None if enough is None else max(int((~self._is_judged[:enough]).sum()), 1)

    def advice(self, target: float, earlier: float | None = None) -> tuple[float, int] | None:
        """Return the threshold to audit from, and its `n_needed`; or None if no audit would help.

        It is the lowest that is within reach, among those below any that is confirmed.
        """
        options = []
        for threshold in self._tried(earlier):
            if (part := self.among(threshold=threshold)).estimate.low >= target:
                break
            if part.next and (n_needed := part.n_needed(target)) is not None:
                options.append((threshold, n_needed))
        return min(options, key=lambda each: max(each[1], MAX_ADVISED), default=None)

    @cached_property
    def _is_judged(self) -> np.ndarray:
        return np.array([each.claim in self._verdicts for each in self._predictions], bool)

    def _tried(self, earlier: float | None) -> list[float]:
        return sorted({*self.thresholds, *filter(None, [earlier])})

    @property
    def n_judged(self) -> int:
        """Return how many predictions have a verdict, counting those behind an unchecked one."""
        return int(self._is_judged.sum())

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
        cutoffs = [
            Cutoff(each, self.among(threshold=each).estimate) for each in self._tried(earlier)
        ]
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
    predictions: Iterable[Prediction],
    seed: int,
    draws: Mapping[str, str] | None = None,
    keys: Mapping[str | None, int] | None = None,
) -> list[Prediction]:
    """Sort predictions by their pairs' random numbers.

    draws: for a pair that has moved, the id that it first had. Its number comes from that.
    keys: a number for each relation, if a pair's relations are to be drawn one by one.
    """

    def number(prediction: Prediction) -> bytes:
        pair = str(prediction.claim.pair_id)
        key = f" {keys[prediction.claim.label]}" if keys else ""
        return random_number(seed, (draws or {}).get(pair, pair) + key)

    return sorted(predictions, key=number)


def random_number(seed: int, id: str) -> bytes:
    """Return the permanent random number of a pair or of a passage."""
    return hashlib.sha256(f"{seed} {id}".encode()).digest()


def distinct(predictions: Iterable[Prediction]) -> list[Prediction]:
    """Keep the first prediction of each relation for a pair, as copies of a text repeat theirs."""
    firsts: dict[object, Prediction] = {}
    for each in predictions:
        firsts.setdefault(each.claim[:2], each)
    return list(firsts.values())


def read_predictions(rows: Iterable[Sequence[Any]]) -> list[Prediction]:
    """Read the predictions that a training job wrote."""
    return distinct(
        Prediction(PairClaim(PairId.parse(pair), label, forward), score, modality)
        for pair, label, forward, score, modality in rows
    )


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
