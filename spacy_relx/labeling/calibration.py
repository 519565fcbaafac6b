"""Corrects a judge's scores by the answers of a person or an LLM to some of its claims.

A logistic regression for each relation starts out taking the verdicts at face value. The answers
teach it how far to trust them, and which arguments and wordings the judge gets wrong: that
"Parliament" is no party, say, and so neither are the names whose vectors lie near it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..config.settings.featurizer import Weighting
from ..doc.candidates import Pairs
from ..features.extractor import Extractor, provided_by
from ..features.space import FeatureSpace
from ..learn.stacking import Stacker
from .evidence import CALIBRATED_THRESHOLD, JUDGE_WEIGHTS, JUDGED_THRESHOLD, judge_features
from .judge import Claims

#: The feature groups that describe a claim's context. Further ones add nothing with few answers.
GROUPS = {"first_vector": 1.0, "second_vector": 1.4, "path_vector": 0.5}
#: A context has unit length. This factor lets one answer move the log-odds of its like by about 2.
CONTEXT_SCALE = 11.0
#: The principal directions of the contexts are found on about this many pairs.
SAMPLE_PAIRS = 2000
#: With this many answers, the threshold is halfway from the judge's own to that of probabilities.
HALF_TRUST = 20


def context_space(pairs: Pairs) -> FeatureSpace | None:
    """Fit the space of contexts on some pairs, or return None if their Docs have no vectors."""
    extractor, some = Extractor.of(list(GROUPS), {}), pairs[:: len(pairs) // SAMPLE_PAIRS + 1]
    if not len(some) or extractor.needs - provided_by(some.used_docs(), extractor.needs):
        return None
    return FeatureSpace.fit(extractor, GROUPS, Weighting(), some.both_ways())


def contexts_of(space: FeatureSpace | None, pairs: Pairs) -> np.ndarray:
    """Return the context of each of at least one pair, head first: (pairs, dimensions)."""
    if space is None:
        return np.zeros((len(pairs), 0), np.float32)
    return space.transform(Extractor.of(list(space.weights), {}), pairs).dense


def features_of(claims: Claims, verdicts: np.ndarray, contexts: np.ndarray) -> np.ndarray:
    """Return all that a `Calibration` reads of each claim: (claims, features)."""
    return np.hstack([judge_features(claims, verdicts), CONTEXT_SCALE * contexts], dtype=np.float32)


@dataclass(frozen=True)
class Calibration:
    """All that `relation_judge` has learned from answers. It holds no text.

    labels: the relations, in the order of the stacker's groups. Its last group is for any other.
    threshold: the least score to report that suits this many answers.
    """

    space: FeatureSpace | None
    labels: list[str]
    stacker: Stacker
    threshold: float

    @classmethod
    def fit(
        cls,
        space: FeatureSpace | None,
        features: np.ndarray,
        labels: Sequence[str],
        is_right: np.ndarray,
        n_answers: int,
    ) -> "Calibration":
        """Learn from the `features_of` some claims, each with its relation and its truth."""
        names = sorted(set(labels))
        expected = np.pad(JUDGE_WEIGHTS, (0, features.shape[1] - len(JUDGE_WEIGHTS)))
        stacker = Stacker.fit(features, _groups(names, labels), is_right, expected, len(names) + 1)
        distrust = HALF_TRUST / (HALF_TRUST + n_answers)
        threshold = CALIBRATED_THRESHOLD + distrust * (JUDGED_THRESHOLD - CALIBRATED_THRESHOLD)
        return cls(space, names, stacker, round(threshold, 2))

    def predict_proba(self, features: np.ndarray, labels: Sequence[str]) -> np.ndarray:
        """Return the probability of each claim, given its `features_of` and its relation."""
        return self.stacker.predict_proba(features, _groups(self.labels, labels))

    def scores(self, claims: Claims, verdicts: np.ndarray) -> np.ndarray:
        """Return the probability of each claim, given the judge's verdicts on them."""
        if not len(claims):
            return np.zeros(0)
        features = features_of(claims, verdicts, contexts_of(self.space, claims.pairs))
        return self.predict_proba(features, claims.labels.tolist())


def _groups(names: Sequence[str], labels: Sequence[str]) -> np.ndarray:
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(label, len(names)) for label in labels], int)
