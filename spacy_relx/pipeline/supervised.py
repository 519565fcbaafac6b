"""What the components that learn from labels have in common."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Span
from spacy.training import Example

from ..config.settings.common import SupervisedSettings
from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..labeling.labels import TEACHER, Label, Labels
from ..learn.label_powerset import UNRELATED, LabelPowerset
from ..scoring.examples import score_examples
from .learner import PairLearner


class SupervisedComponent(PairLearner):
    """Turns a model's probabilities into relations."""

    #: Whether it needs nothing but a schema's descriptions.
    can_learn_from_schema = False
    #: Whether it learns the mentions too, so that those of the base pipeline do not matter.
    finds_mentions = False

    settings: SupervisedSettings

    @property
    def seed(self) -> int:
        return self.settings.seed

    @property
    def outcomes(self) -> LabelPowerset:
        raise NotImplementedError

    @property
    def label_counts(self) -> dict[str, int]:
        return self.state.label_counts if self.state else {}

    def probabilities(self, pairs: Pairs, least: float = 0.0) -> np.ndarray:
        """(pairs, outcomes), for pairs in text order. least: the lowest score that matters."""
        raise NotImplementedError

    def relations(self, pairs: Pairs) -> Iterator[tuple[int, Relation]]:
        pairs = pairs.in_text_order()
        return self.relations_from(pairs, self.probabilities(pairs, self.threshold_in_force))

    def relations_from(
        self, pairs: Pairs, probabilities: np.ndarray
    ) -> Iterator[tuple[int, Relation]]:
        scores = self._reported(probabilities)
        for row, column in np.argwhere(scores).tolist():
            head, tail, label = read_class(pairs, row, column, self.labels)
            yield row, Relation(head, tail, label, float(scores[row, column]), self.name, "unknown")

    def all_scores(self, pairs: Pairs, least: float) -> Iterator[tuple[Span, str, Span, float]]:
        """Head, label, tail and score of every relation, and not only of each pair's best."""
        return self._named(pairs, self.probabilities(pairs), least)

    def as_labels(self, pairs: Pairs) -> Labels:
        """Its answer for every pair, weighted by how sure it is."""
        probabilities, names = self.probabilities(pairs.in_text_order()), self.labels
        scores = self._reported(probabilities)
        cells = [
            Label(row, None, True, float(probabilities[row, UNRELATED]), source=TEACHER)
            for row in np.flatnonzero(~scores.any(axis=1)).tolist()
        ]
        for row, column in np.argwhere(scores).tolist():
            backward, label = divmod(column - 1, len(names))
            cells.append(
                Label(row, names[label], not backward, float(scores[row, column]), source=TEACHER)
            )
        return Labels(cells)

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        return score_examples(examples, self.name, self.candidates.schema.symmetric)

    def _reported(self, probabilities: np.ndarray) -> np.ndarray:
        """(pairs, classes): the scores that reach the threshold, and 0 elsewhere."""
        # Labels exclude each other unless they were seen together, so only one outcome is told.
        best, outcomes = 1 + probabilities[:, 1:].argmax(axis=1), self.outcomes
        scores = (probabilities @ outcomes.members).clip(max=1) * outcomes.reported[best]
        return np.where(scores >= self.threshold_in_force, scores, 0)

    def _named(
        self, pairs: Pairs, probabilities: np.ndarray, least: float
    ) -> Iterator[tuple[Span, str, Span, float]]:
        scores = (probabilities @ self.outcomes.reported).clip(max=1)
        for row, column in np.argwhere(scores >= least).tolist():
            head, tail, label = read_class(pairs, row, column, self.labels)
            yield head, label, tail, float(scores[row, column])


def read_class(pairs: Pairs, row: int, column: int, names: Sequence[str]) -> tuple[Span, Span, str]:
    """The head, tail and label that a class gives a pair."""
    backward, label = divmod(column - 1, len(names))
    first, second = pairs.spans(row)
    return (second, first, names[label]) if backward else (first, second, names[label])
