"""The training targets of the networks, read from spaCy's Examples."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..doc import storage
from ..doc.candidates import MENTIONS, Candidates, Pairs, get_candidates
from ..doc.char_ranges import char_range
from ..doc.statements import statements
from ..errors import ConfigError, InputError, TrainingError
from ..labeling.annotations import CANDIDATE_RULE
from ..learn.label_powerset import UNRELATED, ClassColumns, LabelPowerset
from ..mentions.generator import CandidateGenerator

#: A label, or None for unrelated; and whether the pair's first argument is the head.
DirectedLabel = tuple[str | None, bool]


@dataclass(frozen=True)
class Targets:
    """Holds the labeled pairs of some Examples, in bags that share their labels.

    A pair with labels of its own is a bag of one.

    pairs: the labeled pairs, in the Examples' predicted Docs.
    bags: (n_bags,) how many consecutive pairs each bag has.
    labels: the labels of each bag.
    weights: (n_bags,) the weight of each bag in the loss.
    """

    pairs: Pairs
    bags: np.ndarray
    labels: list[set[DirectedLabel]]
    weights: np.ndarray

    @classmethod
    def of(
        cls, examples: Sequence[Example], candidates: CandidateGenerator, on_predicted: bool
    ) -> "Targets":
        """Read the targets of some Examples.

        Labels go by character offsets, so a wrongly found mention is related to nothing.

        on_predicted: whether the pairs are those of the predicted mentions, or of the gold ones.
        """
        found, bags, labels, weights = [], [], [], []
        for example in examples:
            gold, is_bag = example.reference, storage.get_state(example.reference, "bag")
            # Where the pairs are listed, nothing is known of any others.
            if on_predicted and storage.get_pairs(gold) is None:
                own = _predicted(example)
            else:
                own = candidates.find(gold, storage.get_arguments(gold))
            gold_labels, weight_of = _gold_labels(gold)
            is_fully_labeled = storage.is_labeled(gold) and not storage.get_state(gold, "partial")
            ordered = own.pairs if is_bag else np.sort(own.pairs)
            places = [(mention.start_char, mention.end_char) for mention in own.mentions]
            keys = [(places[first], places[second]) for first, second in ordered.tolist()]
            rows = [row for row, key in enumerate(keys) if is_fully_labeled or key in gold_labels]
            mentions = [_aligned(example.predicted, mention) for mention in own.mentions]
            found.append(replace(own, mentions=mentions, pairs=ordered[rows]))
            for row in rows[:1] if is_bag else rows:
                bags.append(len(rows) if is_bag else 1)
                labels.append(gold_labels.get(keys[row], set()))
                weights.append(weight_of.get(keys[row], 1.0))
        pairs = Pairs.from_candidates([example.predicted for example in examples], found)
        return cls(pairs, np.array(bags, int), labels, np.array(weights))

    def label_counts(self, component: str) -> dict[str, int]:
        """Count the bags of each label, in alphabetical order. Raise if there is no label."""
        counts = Counter(name for own in self.labels for name in {name for name, _ in own} if name)
        if not counts:
            raise TrainingError(
                f"No labeled relation is a candidate pair. {CANDIDATE_RULE}", component
            )
        return dict(sorted(counts.items()))

    def classes(self, names: Sequence[str]) -> np.ndarray:
        """Return which classes each bag has, as (n_bags, n_classes). Other labels are ignored."""
        columns = ClassColumns(names)
        classes = np.zeros((len(self.labels), len(columns)), bool)
        for row, labels in enumerate(self.labels):
            for name, is_forward in labels:
                if name in names:
                    classes[row, columns.column(name, is_forward)] = True
        classes[:, UNRELATED] = ~classes.any(axis=1)
        return classes

    def gold_outcomes(
        self, names: Sequence[str], outcomes: LabelPowerset
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each bag's outcome, and its weight, which is 0 if it has a label outside `names`.

        The outcome is the smallest set of labels among those that have the most of the bag's.
        """
        n_shared = self.classes(names).astype(int) @ outcomes.members.T
        has_most = n_shared == n_shared.max(axis=1, keepdims=True)
        sizes = np.where(has_most, outcomes.members.sum(axis=1), np.inf)
        known = {None, *names}
        is_known = [all(name in known for name, _ in labels) for labels in self.labels]
        return sizes.argmin(axis=1), self.weights * np.array(is_known, bool)


def _gold_labels(doc: Doc) -> tuple[dict[object, set[DirectedLabel]], dict[object, float]]:
    """Return the labels and the weight of each pair, by its mentions' offsets in either order."""
    gold_labels, weights = defaultdict[object, set[DirectedLabel]](set), dict[object, float]()
    for relation, pairs in statements(doc):
        for head, tail in (map(char_range, pair) for pair in pairs):
            for key, forward in (((head, tail), True), ((tail, head), False)):
                gold_labels[key].add((relation.label, forward))
                weights[key] = relation.weight
    return dict(gold_labels), weights


def _aligned(doc: Doc, span: Span) -> Span:
    """Return the tokens that cover a span, as an Example's two Docs may differ in tokens."""
    if span.doc is doc:
        return span
    moved = doc.char_span(span.start_char, span.end_char, span.label, alignment_mode="expand")
    if not moved or span.text not in moved.text:
        raise InputError(f"An Example's two Docs differ in their text, at or before {span.text!r}.")
    return moved


def _predicted(example: Example) -> Candidates:
    if MENTIONS not in example.predicted.spans:
        raise ConfigError(
            'With train_on = "predicted", list the pipes that find the mentions, and '
            "relation_candidates, in `annotating_components`."
        )
    return get_candidates(example.predicted)


def are_complete(examples: Sequence[Example]) -> np.ndarray:
    """Return for each Example whether all its mentions are marked."""
    return np.array([_is_complete(each.reference) for each in examples], bool)


def are_settled(labeled: Pairs, candidates: CandidateGenerator) -> np.ndarray:
    """Return for each mention whether every pair that it could be in is among the labeled ones."""
    edges = np.searchsorted(labeled.doc_of, np.arange(len(labeled.docs) + 1)).tolist()
    possible = [
        start + candidates.pair_up(doc, list(labeled.mentions[start:end])).pairs
        for doc, (start, end) in zip(labeled.docs, pairwise(edges), strict=True)
    ]
    n_possible, n_labeled = (
        np.bincount(ends.ravel(), minlength=len(labeled.mentions))
        for ends in (np.vstack(possible), labeled.ends)
    )
    return n_labeled >= n_possible


def _is_complete(doc: Doc) -> bool:
    is_limited = storage.get_state(doc, "partial") or storage.get_state(doc, "pairs")
    return bool(storage.get_state(doc, "all_mentions")) or (
        storage.is_labeled(doc) and not is_limited
    )
