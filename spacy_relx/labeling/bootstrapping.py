"""Bootstrapping: example pairs lead to patterns, patterns to more pairs, and so on.

The method is that of DIPRE (Brin 1998) and Snowball (Agichtein and Gravano 2000). Four things limit
semantic drift: a pattern loses confidence for each pair that belongs to another relation or to a
negative seed, a pair that was found counts only as much as it is trusted, a relation grows by a
bounded factor in a round, and the rounds are few.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..config.settings.sources import SeedSettings
from .alignment import Facts, NamePair, both_ways
from .patterns import Inducer, Pattern

# The share of its confidence that a pattern keeps from the round before.
MOMENTUM = 0.5


@dataclass(frozen=True)
class LearnedRule:
    """Holds a pattern that the seeds led to.

    round: the round in which it was first found.
    n_pairs: how many pairs of names it matched.
    rule: the pattern as a line of a rule file.
    """

    round: int
    confidence: float
    n_pairs: int
    rule: dict[str, Any]


class _ScoredPattern(NamedTuple):
    first_round: int
    confidence: float
    pattern: Pattern


class Bootstrapper:
    """Grows each relation's pairs of names from its seeds.

    names: the head's and the tail's key, for each of the directed pairs that `induce` knows.
    """

    def __init__(
        self, settings: SeedSettings, seeds: Facts, names: Sequence[NamePair], induce: Inducer
    ) -> None:
        self._settings, self._seeds, self._names, self._induce = settings, seeds, names, induce
        self._rows: dict[NamePair, list[int]] = defaultdict(list)
        for row, pair in enumerate(names):
            self._rows[pair].append(row)
        # For each relation, its pairs so far, with their confidence.
        self._known: dict[str, dict[NamePair, float]] = defaultdict(dict)
        for pair, stated in seeds.relations.items():
            for relation, holds in stated.items():
                if relation and holds:
                    self._known[relation][pair] = 1.0
        self._patterns: dict[tuple[str, str], _ScoredPattern] = {}

    def run(self) -> tuple[Facts, list[LearnedRule]]:
        """Return the pairs of names that were found beyond the seeds, and the patterns."""
        for number in range(1, self._settings.rounds + 1):
            # A pair that several relations claim goes to the most confident.
            best: dict[NamePair, tuple[float, str]] = {}
            for relation in self._known:
                for pair, confidence in self._new_pairs(relation, number).items():
                    best[pair] = max(best.get(pair, (0, "")), (confidence, relation))
            if not best:
                break
            for pair, (confidence, relation) in best.items():
                self._known[relation][pair] = confidence
        found = Facts()
        for relation, pairs in self._known.items():
            for pair, confidence in pairs.items():
                if relation not in self._seeds.relations.get(pair, ()):
                    found.relations[pair] = {relation: confidence}
        return found, self._rules()

    def _new_pairs(self, relation: str, round_number: int) -> dict[NamePair, float]:
        """Score the patterns of a relation's known pairs, and return the best pairs that they add.

        A pair's confidence is the noisy-or of the patterns that match it.
        """
        known, settings = self._known[relation], self._settings
        all_wrong: dict[NamePair, float] = defaultdict(lambda: 1.0)
        for pattern in self._induce([row for pair in known for row in self._rows[pair]]):
            weakest_first = sorted(zip(pattern.strengths, pattern.rows, strict=True))
            strengths = {self._names[row]: float(strength) for strength, row in weakest_first}
            if not (confidence := self._confidence(relation, strengths)):
                continue
            key = relation, str(pattern.rules[:1])
            before = self._patterns.get(key, _ScoredPattern(round_number, confidence, pattern))
            confidence = MOMENTUM * before.confidence + (1 - MOMENTUM) * confidence
            self._patterns[key] = _ScoredPattern(before.first_round, confidence, pattern)
            for pair, strength in strengths.items():
                all_wrong[pair] *= 1 - confidence * strength
        new = [pair for pair in all_wrong if self._is_free(pair, relation)]
        best = sorted(new, key=all_wrong.__getitem__)[: round(settings.growth * len(known))]
        return {p: 1 - all_wrong[p] for p in best if 1 - all_wrong[p] >= settings.min_confidence}

    def _confidence(self, relation: str, matched: Mapping[NamePair, float]) -> float:
        """Return a pattern's smoothed precision on those of its matches that can be judged."""
        known, settings = self._known[relation], self._settings
        right = [known[pair] for pair in matched if pair in known]
        if len(right) < settings.min_support:
            return 0.0
        taken_heads = {head for head, _ in known} if settings.one_tail else ()
        n_wrong = sum(
            pair[0] in taken_heads or not self._is_free(pair, relation)
            for pair in matched
            if pair not in known
        )
        return sum(right) / (sum(right) + n_wrong + settings.caution)

    def _is_free(self, pair: NamePair, relation: str) -> bool:
        """Return whether two names have no relation yet, and no seed denies them this one."""
        stated, stated_back = (self._seeds.relations.get(each, {}) for each in both_ways(pair))
        is_denied = relation in stated or None in stated or None in stated_back
        is_taken = any(pair in own or pair[::-1] in own for own in self._known.values())
        return pair[0] != pair[1] and not is_denied and not is_taken

    def _rules(self) -> list[LearnedRule]:
        """Return the confident patterns that match more than one pair of names, as rules."""
        rules = []
        for (relation, _), (first_round, confidence, pattern) in self._patterns.items():
            n_pairs = len({self._names[row] for row in pattern.rows})
            if confidence >= self._settings.min_confidence and n_pairs > 1:
                for rule in pattern.rules:
                    line = {"label": relation, **rule, "score": round(confidence, 2)}
                    rules.append(LearnedRule(first_round, confidence, n_pairs, line))
        return sorted(rules, key=lambda each: (each.round, each.rule["label"], -each.confidence))
