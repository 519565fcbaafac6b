"""What spaCy's Examples say of their pairs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..doc import storage
from ..doc.candidates import MENTIONS, Candidates, Pairs, get_candidates
from ..errors import ConfigError
from ..learn.outcomes import UNRELATED, Outcomes
from .candidates import RelationCandidates

#: A label, or None for unrelated; and whether the pair's first argument is the head.
Claim = tuple[str | None, bool]


@dataclass(frozen=True)
class Targets:
    """pairs: the labeled ones, in the Examples' predicted Docs. The rest have an item for each bag.

    bags: how many consecutive pairs each has.
    """

    pairs: Pairs
    bags: np.ndarray
    claims: list[set[Claim]]
    weights: np.ndarray

    @classmethod
    def of(
        cls, examples: Sequence[Example], candidates: RelationCandidates, on_predicted: bool
    ) -> "Targets":
        """Labels go by character offsets, so a wrongly found mention is related to nothing."""
        found, bags, claims, weights = [], [], [], []
        for example in examples:
            gold, is_bag = example.reference, storage.get_state(example.reference, "bag")
            own = (
                _predicted(example) if on_predicted and not is_bag else _given(example, candidates)
            )
            said, weight_of = _claims_in(gold)
            is_whole = storage.is_labeled(gold) and not storage.get_state(gold, "partial")
            ordered = own.pairs if is_bag else np.sort(own.pairs)
            places = [(mention.start_char, mention.end_char) for mention in own.mentions]
            keys = [(places[first], places[second]) for first, second in ordered.tolist()]
            rows = [row for row, key in enumerate(keys) if is_whole or key in said]
            found.append(replace(own, pairs=ordered[rows]))
            for row in rows[:1] if is_bag else rows:
                bags.append(len(rows) if is_bag else 1)
                claims.append(said.get(keys[row], set()))
                weights.append(weight_of.get(keys[row], 1.0))
        pairs = Pairs.from_candidates([example.predicted for example in examples], found)
        return cls(pairs, np.array(bags, int), claims, np.array(weights))

    def classes(self, names: Sequence[str]) -> np.ndarray:
        """(bags, classes), boolean. Other labels than these are passed over."""
        column = {name: 1 + number for number, name in enumerate(names)}
        classes = np.zeros((len(self.claims), 1 + 2 * len(names)), bool)
        for row, claims in enumerate(self.claims):
            classes[
                row, [column[n] + len(names) * (not ahead) for n, ahead in claims if n in column]
            ] = True
        classes[:, UNRELATED] = ~classes.any(axis=1)
        return classes

    def truth(self, names: Sequence[str], outcomes: Outcomes) -> tuple[np.ndarray, np.ndarray]:
        """Each bag's nearest outcome, and its weight, which is 0 if its labels are unknown."""
        classes = self.classes(names)
        nearness = (2 * classes.astype("f") - 1) @ outcomes.members.T + 2 * (
            classes @ outcomes.members.T
        )
        is_strange = [
            any(name not in (None, *names) for name, _ in claims) for claims in self.claims
        ]
        return nearness.argmax(axis=1), self.weights * ~np.array(is_strange, bool)


def _claims_in(doc: Doc) -> tuple[dict[object, set[Claim]], dict[object, float]]:
    """By the places of two mentions, in either order: what is said of them, and its weight."""
    said, weights = defaultdict[object, set[Claim]](set), dict[object, float]()
    for relation in storage.get_relations(doc):
        head, tail = ((span.start_char, span.end_char) for span in (relation.head, relation.tail))
        for key, forward in (((head, tail), True), ((tail, head), False)):
            said[key].add((relation.label, forward))
            weights[key] = relation.weight
    return dict(said), weights


def _given(example: Example, candidates: RelationCandidates) -> Candidates:
    gold, doc = example.reference, example.predicted
    arguments = [span for r in storage.get_relations(gold) for span in (r.head, r.tail)]
    found = candidates.find(gold, arguments)
    return (
        found
        if doc is gold
        else replace(found, mentions=[_in(doc, span) for span in found.mentions])
    )


def _in(doc: Doc, span: Span) -> Span:
    moved = doc.char_span(span.start_char, span.end_char, span.label, alignment_mode="expand")
    assert moved is not None
    return moved


def _predicted(example: Example) -> Candidates:
    if MENTIONS not in example.predicted.spans:
        raise ConfigError(
            'With train_on = "predicted", list the pipes that find the mentions, and '
            "relation_candidates, in `annotating_components`."
        )
    return get_candidates(example.predicted)
