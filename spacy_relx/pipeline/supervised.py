"""The base of the components that learn from labels."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Span
from spacy.training import Example

from ..config.settings.common import SupervisedSettings
from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..errors import ConfigError, ModelError
from ..labeling.labels import Label, Labels
from ..learn.label_powerset import UNRELATED, ClassColumns, LabelPowerset
from ..scoring.relations import score_examples
from .learner import PairLearner
from .rescorer import Rescorer


class SupervisedComponent(PairLearner):
    """The base of the components that learn from labels. It turns probabilities into relations.

    A subclass gives each pair's probabilities. The relations of the likeliest outcome are proposed,
    the rescorer scores them again if there is one, and those that reach the threshold are written.
    """

    settings: SupervisedSettings
    #: Whether it needs nothing but a schema's descriptions.
    can_learn_from_schema = False
    #: Whether it learns the mentions too, so that those of the base pipeline do not matter.
    finds_mentions = False
    #: Whether it can pool the mentions of two entities, to learn from the facts of whole documents.
    can_pool = False

    def __init__(self, nlp: Language, name: str, settings: SupervisedSettings) -> None:
        super().__init__(nlp, name, settings)
        self.seed = settings.seed
        self.rescorer: Rescorer | None = settings.rescorer
        if not isinstance(self.rescorer, Rescorer | None):
            cause = "`rescorer` must name a registered function that makes a `spacy_relx.Rescorer`."
            raise ConfigError(cause, name)

    @property
    def outcomes(self) -> LabelPowerset:
        """Return the sets of relations that the fitted model can give a pair."""
        raise NotImplementedError

    def probabilities(self, pairs: Pairs, least: float = 0.0) -> np.ndarray:
        """Return the (pairs, outcomes) probabilities of pairs that are in text order.

        least: the lowest score that matters. A pair that cannot reach it may be given as unrelated.
        """
        raise NotImplementedError

    @property
    def label_counts(self) -> dict[str, int]:
        return self.state.label_counts if self.state else {}

    @property
    def least_score(self) -> float:
        """Return the lowest score of the model's with which a relation may still be reported."""
        return self.rescorer.min_score if self.rescorer else self.threshold_in_force

    def relations(self, pairs: Pairs) -> Iterator[tuple[int, Relation]]:
        pairs = pairs.in_text_order()
        return self.relations_from(pairs, self.probabilities(pairs, self.least_score))

    def relations_from(
        self, pairs: Pairs, probabilities: np.ndarray
    ) -> Iterator[tuple[int, Relation]]:
        """Yield the relations that reach the threshold, each with its pair's row."""
        scores = self._accepted(pairs, probabilities)
        return zip(scores.nonzero()[0].tolist(), self._as_relations(pairs, scores), strict=True)

    def all_scores(self, pairs: Pairs, least: float) -> Iterator[tuple[Span, str, Span, float]]:
        """Yield the head, label, tail and score of every relation, not only of each pair's best."""
        return self._all_scores_from(pairs, self.probabilities(pairs), least)

    def as_labels(self, pairs: Pairs) -> Labels:
        """Return its answer for every pair as labels, each with its probability."""
        probabilities = self.probabilities(pairs := pairs.in_text_order())
        scores, columns = self._accepted(pairs, probabilities), ClassColumns(self.labels)
        cells = [
            Label(row, None, True, float(probabilities[row, UNRELATED]))
            for row in np.flatnonzero(~scores.any(axis=1)).tolist()
        ]
        cells += [
            Label(row, *columns.label(column), float(scores[row, column]))
            for row, column in np.argwhere(scores).tolist()
        ]
        return Labels(cells)

    def fit_rescorer(self, pairs: Pairs, probabilities: np.ndarray, truth: np.ndarray) -> None:
        """Fit the rescorer on what the fitted model proposes for held-out pairs.

        probabilities: (pairs, outcomes), from a model that was not trained on the pair.
        truth: each pair's true outcome.
        """
        if self.rescorer:
            scores = _at_least(self.rescorer.min_score, self._proposed(probabilities))
            is_right = self.outcomes.members[truth][scores.nonzero()]
            learned = self.rescorer.fit(self._as_relations(pairs, scores), is_right)
            parameters = {name: np.asarray(value) for name, value in learned.items()}
            self.state = replace(self.state, rescoring=parameters)

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        return score_examples(examples, self.name, self.candidates.schema.symmetric)

    def _proposed(self, probabilities: np.ndarray) -> np.ndarray:
        """Return (pairs, classes) scores: those of each pair's likeliest relations, else 0."""
        # Labels exclude each other unless they were seen together, so only one outcome is reported.
        best, outcomes = 1 + probabilities[:, 1:].argmax(axis=1), self.outcomes
        return (probabilities @ outcomes.members).clip(max=1) * outcomes.reported[best]

    def _rescored(self, pairs: Pairs, scores: np.ndarray) -> np.ndarray:
        """Return (pairs, classes) scores as the rescorer gives them, if there is one."""
        if not self.rescorer:
            return scores
        scores = _at_least(self.rescorer.min_score, scores)
        if relations := self._as_relations(pairs, scores):
            new = np.asarray(self.rescorer.rescore(relations, self.state.rescoring or {}))
            if new.shape != (len(relations),) or not np.all((new >= 0) & (new <= 1)):
                cause = "The rescorer must return one score from 0 to 1 for each relation."
                raise ModelError(cause, self.name)
            scores[scores.nonzero()] = new
        return scores

    def _accepted(self, pairs: Pairs, probabilities: np.ndarray) -> np.ndarray:
        """Return the (pairs, classes) scores that reach the threshold, and 0 elsewhere.

        The model takes a pair's mentions for granted, so any doubt about them lowers its score.
        """
        are_right = pairs.pair_confidences[:, None]
        scores = self._rescored(pairs, self._proposed(probabilities) * are_right)
        return _at_least(self.threshold_in_force, scores)

    def _all_scores_from(
        self, pairs: Pairs, probabilities: np.ndarray, least: float
    ) -> Iterator[tuple[Span, str, Span, float]]:
        scores = self._rescored(pairs, (probabilities @ self.outcomes.reported).clip(max=1))
        for relation in self._as_relations(pairs, _at_least(least, scores)):
            yield relation.head, str(relation.label), relation.tail, relation.score

    def _as_relations(self, pairs: Pairs, scores: np.ndarray) -> list[Relation]:
        """Make a relation of each (pairs, classes) score that is not 0, row by row."""
        columns, relations = ClassColumns(self.labels), []
        for row, column in np.argwhere(scores).tolist():
            label, forward = columns.label(column)
            head, tail = pairs.spans(row)[:: 1 if forward else -1]
            score = float(scores[row, column])
            relations.append(Relation(head, tail, label, score, self.name, "unknown"))
        return relations


def _at_least(least: float, scores: np.ndarray) -> np.ndarray:
    """Return a copy of the scores in which those below `least` are 0."""
    return np.where(scores >= least, scores, 0)
