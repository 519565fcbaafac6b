"""From example pairs to patterns, from patterns to more pairs, and round again.

Four things keep the meaning from drifting: a pattern loses confidence for each pair that belongs
to another relation or to a negative seed, a pair that was found counts only as much as it is
trusted, a relation grows by a bounded factor in a round, and the rounds are few.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..config.ranges import Count, CountOrZero, Fraction, NonNegative
from .alignment import Facts, Link, NamedPairs
from .patterns import Inducer, Pattern

# The share of its confidence that a pattern keeps from the round before.
MEMORY = 0.5


@dataclass(frozen=True)
class LearnedRule:
    """n_pairs: the pairs of names that its pattern matched. rule: as in a rule file."""

    round: int
    confidence: float
    n_pairs: int
    rule: dict[str, Any]


@dataclass(frozen=True)
class Bootstrapping:
    """See docs/components.md."""

    rounds: CountOrZero
    min_support: Count
    min_confidence: Fraction
    growth: NonNegative
    caution: NonNegative
    one_tail: bool
    teach: bool

    def run(
        self, named: NamedPairs, rows: np.ndarray, seeds: Facts, induce: Inducer
    ) -> tuple[Facts, list[LearnedRule]]:
        """The pairs of names that were found, and the patterns.

        rows: those of `named` that `induce` has the readings of.
        """
        links = [
            link for row in rows.tolist() for link in (named.links[row], named.links[row][::-1])
        ]
        mentions = defaultdict(list)
        for reading, link in enumerate(links):
            mentions[link].append(reading)
        known: dict[str, dict[Link, float]] = defaultdict(dict)
        for link, said in seeds.links.items():
            for relation in (relation for relation, holds in said.items() if relation and holds):
                known[relation][link] = 1.0
        trusted: dict[tuple[str, str], tuple[int, float, Pattern]] = {}
        for number in range(1, self.rounds + 1):
            found: dict[Link, tuple[float, str]] = {}
            for relation, own in known.items():
                doubts: dict[Link, float] = defaultdict(lambda: 1.0)
                for pattern in induce([reading for link in own for reading in mentions[link]]):
                    matched = {
                        links[row]: float(s)
                        for s, row in sorted(zip(pattern.strengths, pattern.rows, strict=True))
                    }
                    if not (confidence := self._confidence(relation, matched, known, seeds)):
                        continue
                    key = relation, str(pattern.rules[:1])
                    first, before, _ = trusted.get(key, (number, confidence, pattern))
                    confidence = MEMORY * before + (1 - MEMORY) * confidence
                    trusted[key] = first, confidence, pattern
                    for link, strength in matched.items():
                        doubts[link] *= 1 - confidence * strength
                new = [link for link in doubts if _is_open(relation, link, known, seeds)]
                for link in sorted(new, key=doubts.__getitem__)[: round(self.growth * len(own))]:
                    if 1 - doubts[link] >= self.min_confidence:
                        found[link] = max(found.get(link, (0, "")), (1 - doubts[link], relation))
            for link, (confidence, relation) in found.items():
                known[relation][link] = confidence
            if not found:
                break
        rules = [
            LearnedRule(
                first,
                confidence,
                n_pairs,
                {"label": relation, **rule, "score": round(confidence, 2)},
            )
            for (relation, _), (first, confidence, pattern) in trusted.items()
            if confidence >= self.min_confidence
            and (n_pairs := len({links[row] for row in pattern.rows})) > 1
            for rule in pattern.rules
        ]
        grown = Facts()
        for relation, own in known.items():
            grown.links |= {
                link: {relation: c}
                for link, c in own.items()
                if relation not in seeds.links.get(link, ())
            }
        return grown, sorted(
            rules, key=lambda each: (each.round, each.rule["label"], -each.confidence)
        )

    def _confidence(
        self,
        relation: str,
        matched: Mapping[Link, float],
        known: Mapping[str, Mapping[Link, float]],
        seeds: Facts,
    ) -> float:
        """The right share of those pairs of names that it matches, and that we know of."""
        own = known[relation]
        right = [own[link] for link in matched if link in own]
        heads = {head for head, _ in own} if self.one_tail else ()
        others = [link for link in matched if link not in own]
        n_wrong = sum(
            link[0] in heads or not _is_open(relation, link, known, seeds) for link in others
        )
        is_supported = len(right) >= self.min_support
        return is_supported * sum(right) / (sum(right) + n_wrong + self.caution or 1)


def _is_open(
    relation: str, link: Link, known: Mapping[str, Mapping[Link, float]], seeds: Facts
) -> bool:
    """Whether nothing is known of two names, in either order, that would keep them from it."""
    said, said_back = (seeds.links.get(each, {}) for each in (link, link[::-1]))
    is_taken = any(link in own or link[::-1] in own for own in known.values())
    return not (
        is_taken or link[0] == link[1] or relation in said or None in said or None in said_back
    )
