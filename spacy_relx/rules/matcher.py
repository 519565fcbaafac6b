"""Applies a set of rules to a Doc's candidates, within the limits that the pipeline sets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span

from ..attribution.objection import CHECKS_OF_RULES, Objection
from ..attribution.sentence import Attribution
from ..doc import storage
from ..doc.candidates import Candidates, get_candidates
from ..doc.hidden import Visible
from ..doc.relation import Relation
from ..doc.schema import Schema
from .rule import Rule
from .rule_set import Match, RuleSet


@dataclass(frozen=True)
class RuleMatcher:
    """Finds what rules match among the mentions of a processed Doc.

    schema: a match must have the argument types that it allows.
    type_names: what the pipeline calls each mention type that the rules may name.
    check_parties: whether `matches` leaves out a match that is about someone else.
    """

    rule_set: RuleSet
    schema: Schema
    type_names: Mapping[str, str]
    check_parties: bool

    @property
    def rules(self) -> Sequence[Rule]:
        return self.rule_set.rules

    @property
    def labels(self) -> tuple[str, ...]:
        return self.rule_set.labels

    def matches(self, doc: Doc, found: Candidates | None = None) -> list[Match]:
        """Return the matches that are plainly asserted, and so can serve as training labels.

        found: the candidates to use in place of the Doc's own.
        """
        found = found or get_candidates(doc)
        matches = list(self._allowed_matches(doc, found, hedged=False))
        if not matches or found.given or not self.check_parties:
            return matches
        attribution = Attribution(Visible(doc), found.mentions)
        return [
            Match(head, tail, rule)
            for head, tail, rule in matches
            if (head, tail) in attribution.true_pairs(head, tail, partial(overrules, [rule]))
        ]

    def relations(self, doc: Doc, source: str, threshold: float) -> list[Relation]:
        """Return a relation for each match, including those that the text denies or doubts.

        Where several rules say the same, the first of those with the best score is named.
        """
        matches = self._allowed_matches(doc, get_candidates(doc), hedged=True)
        found: dict[tuple[Any, ...], Relation] = {}
        for head, tail, rule in sorted(matches, key=lambda match: -match.rule.score):
            if rule.score >= threshold:
                relation = Relation(
                    head,
                    tail,
                    rule.label,
                    rule.score,
                    source,
                    "unknown",
                    rule=rule.id,
                    symmetric=rule.symmetric,
                )
                found.setdefault(storage.relation_key(relation), relation)
        return list(found.values())

    def _allowed_matches(self, doc: Doc, found: Candidates, hedged: bool) -> Iterator[Match]:
        """Yield the matches that fit the schema and, if the Doc has any, its given pairs."""
        mentions, schema = found.mentions, self.schema
        given = {_places(mentions[i], mentions[j]) for i, j in found.pairs} if found.given else None
        for head, tail, rule in self.rule_set.matches(doc, mentions, self.type_names, hedged):
            is_candidate = given is None or _places(head, tail) in given
            if is_candidate and schema.allows(rule.label, head.label_, tail.label_):
                is_symmetric = rule.symmetric or rule.label in schema.symmetric
                is_reversed = is_symmetric and tail.start < head.start
                yield Match(tail, head, rule) if is_reversed else Match(head, tail, rule)


def overrules(rules: Sequence[Rule], objection: Objection) -> bool:
    """Return whether an objection is reason enough to drop a match of these rules.

    A rule says whose fact it means, so only a party that it never mentions counts against it.
    """
    forms = objection.word.lower_, objection.word.lemma_.lower()
    return objection.check in CHECKS_OF_RULES and all(r.words.isdisjoint(forms) for r in rules)


def _places(*spans: Span) -> frozenset[tuple[int, int]]:
    return frozenset((span.start, span.end) for span in spans)
