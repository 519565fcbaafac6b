"""Weighs a judge's verdicts together with a learner's probabilities, as the labels advise.

The learner also spares the judge most of its work: a claim that it rules out is not read.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from ..config.settings.judge import JudgeSettings
from ..doc.candidates import Pairs
from ..doc.schema import RelationType
from ..learn.label_powerset import ClassColumns
from ..learn.stacking import Stacker
from .judge import Claims, Judge, Passages, distance_discount, greatest, is_outdone, scores_of

#: The default thresholds: for scores that labels have calibrated, and for the judge's own.
CALIBRATED_THRESHOLD, JUDGED_THRESHOLD = 0.35, 0.5
#: A claim that the learner gives less than this is not judged.
MIN_CHANCE = 0.02
#: The learner is not trusted to rule out a relation of which it had fewer examples than this, for
#: a pair within this distance penalty. Beyond it, the judge alone confirms next to nothing.
MIN_EXAMPLES, CLOSE = 10, 4.0
#: Its doubts about a relation count half with this many examples. With none, every claim has the
#: neutral chance.
HALF_TRUST, NEUTRAL_CHANCE = 10, 0.2
#: Verdicts and the learner's probabilities are clipped to these ranges.
VERDICT_RANGE, CHANCE_RANGE = (-4.0, 8.0), (0.003, 0.997)
#: The weights, in the order of `Evidence._features`, from which a few labels can hardly move them.
EXPECTED_WEIGHTS = np.array([0.0, 2.0, -0.5, -1.0, 1.5, -2.0])
#: Those of `judge_features` alone, with which a verdict has about its face value.
JUDGE_WEIGHTS = np.array([-1.65, 2.0, -1.0, -2.0])
#: The labels are about true mentions, so they cannot show that a tagger is too sure of its own.
CONFIDENCE_POWER = 4


@dataclass(frozen=True)
class Opinions:
    """Holds a learner's probabilities for some pairs that are in text order.

    chances: (pairs, classes), in the order of `columns`.
    are_pooled: whether the learner decides on pairs of entities, whose mentions share a decision.
    """

    pairs: Pairs
    chances: np.ndarray
    columns: ClassColumns
    are_pooled: bool

    def of(self, claims: Claims, values: np.ndarray | None = None) -> np.ndarray:
        """Return each claim's cell of `chances`, or of other values. An unknown relation has 0."""
        values, known = self.chances if values is None else values, self.columns.labels
        cells = zip(claims.rows, claims.labels.tolist(), claims.is_forward, strict=True)
        found = [
            values[row, self.columns.column(label, is_forward)] if label in known else 0
            for row, label, is_forward in cells
        ]
        return np.array(found, float)


@dataclass(frozen=True)
class Evidence:
    """All that `relation_verifier` learns of a learner.

    learner: the name of that component.
    relations: those that can be put into words, each with its claim and its types.
    n_examples: how many labels of each relation the learner had.
    stacker: None if no person labeled anything. The scores are then the judge's alone.
    """

    learner: str
    relations: dict[str, RelationType]
    n_examples: dict[str, int]
    stacker: Stacker | None = None

    def fitted(
        self, settings: JudgeSettings, held_out: Opinions, truth: Callable[[Claims], np.ndarray]
    ) -> "Evidence":
        """Learn the weights from labeled pairs whose chances come from a fit without them.

        truth: gives 1 for each claim that is true, 0 for a false one, and NaN if that is unknown.
        """
        n_relations = len(self.relations)
        unfitted = replace(self, stacker=Stacker(np.tile(EXPECTED_WEIGHTS, (n_relations, 1))))
        claims, verdicts = unfitted._judged(settings, held_out)
        features, is_right = self._features(claims, verdicts, held_out), truth(claims)
        # A fact is stated somewhere, so only its most convincing passage is an example of it.
        support, known = features @ EXPECTED_WEIGHTS, np.flatnonzero(~np.isnan(is_right))
        facts = fact_numbers(claims[known], held_out.are_pooled)
        best = known[support[known] == greatest(support[known], facts)]
        examples = features[best], self._numbers(claims[best]), is_right[best]
        return replace(self, stacker=Stacker.fit(*examples, EXPECTED_WEIGHTS, n_relations))

    def scores(self, settings: JudgeSettings, opinions: Opinions) -> tuple[Claims, np.ndarray]:
        """Return the claims that were worth judging, and the probability of each."""
        claims, verdicts = self._judged(settings, opinions)
        if self.stacker is None:
            return claims, scores_of(claims, verdicts)
        features = self._features(claims, verdicts, opinions)
        scores = self.stacker.predict_proba(features, self._numbers(claims))
        return claims, scores * claims.pairs.pair_confidences**CONFIDENCE_POWER

    def _judged(self, settings: JudgeSettings, opinions: Opinions) -> tuple[Claims, np.ndarray]:
        """Return the claims that the learner does not rule out, and the verdicts on them."""
        passages = Passages.of(opinions.pairs, settings.n_passages)
        # Labels may show relations between pairs that the judge by itself would pass over.
        is_vouched = opinions.chances[:, 1:].max(axis=1) >= MIN_CHANCE
        if opinions.are_pooled:
            is_vouched &= np.isin(np.arange(len(is_vouched)), passages.pools.closest)
        rows = np.flatnonzero(passages.is_chosen | (is_vouched & (self.stacker is not None)))
        claims = Claims.about(passages, rows, self.relations)
        is_close = passages.is_chosen[claims.rows] & (claims.distances < CLOSE)
        is_open = is_close & (self._n_examples(claims) < MIN_EXAMPLES)
        claims = claims[is_open | (opinions.of(claims) >= MIN_CHANCE)]
        return Judge(settings, self.relations).read(claims)

    def _features(self, claims: Claims, verdicts: np.ndarray, opinions: Opinions) -> np.ndarray:
        """Return (claims, features), each feature on a scale of a few units."""
        log_odds, neutral = logit(opinions.of(claims).clip(*CHANCE_RANGE)), logit(NEUTRAL_CHANCE)
        distrust = HALF_TRUST / (HALF_TRUST + self._n_examples(claims))
        opinion = (log_odds + distrust * (neutral - log_odds).clip(0)) / 2
        own = np.column_stack([judge_features(claims, verdicts), opinion])
        support = expit(own @ EXPECTED_WEIGHTS[:-1]) * claims.pairs.pair_confidences
        return np.column_stack(
            [own, _lead_of_rivals(support, *_facts(claims, opinions.are_pooled))]
        )

    def _n_examples(self, claims: Claims) -> np.ndarray:
        return np.array([self.n_examples.get(label, 0) for label in claims.labels.tolist()], int)

    def _numbers(self, claims: Claims) -> np.ndarray:
        return np.array([list(self.relations).index(label) for label in claims.labels], int)


def judge_features(claims: Claims, verdicts: np.ndarray) -> np.ndarray:
    """Return (claims, features): what is known of each claim without a learner."""
    columns = (
        np.ones(len(claims)),
        verdicts.clip(*VERDICT_RANGE) / 4,
        distance_discount(claims) / 2,
        is_outdone(claims, verdicts),
    )
    return np.column_stack(columns)


def fact_numbers(claims: Claims, by_entity: bool) -> np.ndarray:
    """Number the facts that some claims are about, between their entities or their mentions."""
    return np.unique(np.rec.fromarrays(_facts(claims, by_entity)), return_inverse=True)[1]


def _lead_of_rivals(
    support: np.ndarray, heads: np.ndarray, tails: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Return how far a claim's fact is behind the best of its relation with that head or tail."""
    best = np.maximum(greatest(support, heads, labels), greatest(support, tails, labels))
    return best - greatest(support, heads, tails, labels)


def _facts(claims: Claims, by_entity: bool) -> tuple[np.ndarray, ...]:
    """Return keys that are equal for the claims of one fact."""
    pairs = claims.pairs
    return *(pairs.entities[pairs.ends] if by_entity else pairs.ends).T, claims.labels
