"""The `label_propagation_rel` component."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Span
from spacy.training import Example

from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..errors import InputError, TrainingError, warn
from ..features.reading import remoteness
from ..features.space import FeatureSpace
from ..formats.sources import Source
from ..labeling.annotations import CANDIDATE_RULE, NOT_CANDIDATES, from_annotations
from ..labeling.labels import Labels
from ..learn.outcomes import UNRELATED, Outcomes
from ..learn.propagation import PropagationModel, PropagationSettings, fit_propagation
from ..learn.training_pairs import UNKNOWN, TrainingPairs
from ..learn.vectors import Vectors, sample
from ..scoring.examples import score_examples
from ..words import count
from .checks import require
from .corpus import Corpus
from .explanation import ExampleMaker, Explanation, FeatureEffect, PairExample, with_texts
from .featurizer import check_weights
from .learner import PairLearner
from .type_limits import TypeCounts, count_types, log_prior

COLLAPSE_SHARE = 0.95
COLLAPSE_SAMPLE = 500


@dataclass(frozen=True)
class PropagationState:
    """label_counts: in the order of the model's classes.

    examples: for each landmark, the labeled pair that it is, if any.
    """

    space: FeatureSpace
    model: PropagationModel
    label_counts: dict[str, int]
    types: TypeCounts
    examples: list[PairExample | None]


class LabelPropagation(PairLearner):
    """Learns relations from labeled and unlabeled text. The settings are in docs/components.md."""

    state: PropagationState
    state_type = PropagationState

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        threshold: float | None,
        weights: Mapping[str, float],
        max_unlabeled: int,
        settings: PropagationSettings,
    ) -> None:
        super().__init__(nlp, name, threshold)
        check_weights(name, weights)
        require(max_unlabeled >= 0, name, "max_unlabeled", max_unlabeled, "0 or more")
        require(settings.n_neighbors >= 1, name, "n_neighbors", settings.n_neighbors, "1 or more")
        require(settings.n_landmarks >= 10, name, "n_landmarks", settings.n_landmarks, "10 or more")
        require(settings.ridge > 0, name, "ridge", settings.ridge, "above 0")
        require(settings.seed >= 0, name, "seed", settings.seed, "0 or more")
        for key in ("alpha", "shared_weight", "min_similarity"):
            require(0 <= getattr(settings, key) < 1, name, key, getattr(settings, key), "in [0, 1)")
        self.weights, self.max_unlabeled, self.settings = dict(weights), max_unlabeled, settings

    @property
    def label_counts(self) -> dict[str, int]:
        return self.state.label_counts if self.state else {}

    @property
    def threshold_in_force(self) -> float:
        is_learned = self.threshold is None and self.state is not None
        return self.state.model.threshold if is_learned else super().threshold_in_force

    def fit(self, corpus: Corpus) -> None:
        pairs, schema = corpus.pairs.in_text_order(), self.candidates.schema
        labels = _labels(corpus, pairs)
        yes, no, weights = labels.table(len(pairs))
        rows = self._rows_to_fit(weights > 0, corpus.is_dev, corpus.skipped)
        pairs, yes, is_dev, known = pairs[rows], yes[rows], corpus.is_dev[rows], weights[rows] > 0

        truth = np.full(len(pairs), UNKNOWN)
        symmetric = np.array([name in schema.symmetric for name in labels.names])
        outcomes, truth[known] = Outcomes.observe(yes[known], symmetric)
        kinds, kind = pairs.kinds()
        classes = outcomes.members[truth] & known[:, None]
        types = count_types(labels.names, classes, [kinds[k] for k in kind])
        space = self.featurizer.fit_space(pairs.both_ways(), self.weights)
        prior = self._log_prior(pairs, types, outcomes, space)
        prior[no[rows] @ outcomes.members.T] = -np.inf
        forbidden = int(np.isinf(prior[known, truth[known]]).sum())
        corpus.skipped["labeled relations between types that the schema forbids"] += forbidden

        vectors = self.vectors(space, pairs.both_ways(), "Describing pairs")
        data = TrainingPairs(
            vectors, truth, weights[rows], prior, pairs.doc_index, kind, pairs.given, is_dev
        )
        model, landmarks = fit_propagation(
            data, outcomes, space.has_role("arguments"), space.has_role("wording"), self.settings
        )
        totals = yes[~is_dev, 1:].sum(axis=0).reshape(2, -1).sum(axis=0)
        counts = dict(zip(labels.names, totals.tolist(), strict=True))
        examples = _examples(pairs, truth, landmarks, outcomes, labels.names)
        self.state = PropagationState(space, model, counts, types, examples)
        self._warn_of_collapse(pairs[~known])

    def relations(self, pairs: Pairs) -> Iterator[tuple[int, Relation]]:
        pairs, outcomes = pairs.in_text_order(), self.state.model.outcomes
        probabilities = self.state.model.predict_proba(*self._inputs(pairs))
        # Labels exclude each other unless they were seen together, so only one outcome is told.
        best = 1 + probabilities[:, 1:].argmax(axis=1)
        scores = (probabilities @ outcomes.members).clip(max=1) * outcomes.told[best]
        is_reported = (scores > 0) & (scores >= self.threshold_in_force)
        for row, column in np.argwhere(is_reported).tolist():
            head, tail, label = _read_class(pairs, row, column, self.labels)
            yield row, Relation(head, tail, label, float(scores[row, column]), self.name, "unknown")

    def explain(
        self,
        relation: Relation,
        *,
        corpus: Source | None = None,
        n_examples: int = 5,
        n_features: int = 10,
    ) -> Explanation:
        """The nearest labeled examples, and the features that counted, for a processed Doc's pair.

        corpus: the labeled data. Given it, the examples show their text.
        """
        self.require_fitted()
        if relation.label not in self.labels:
            raise InputError(f"{self.name} knows {list(self.labels)}, not {relation.label!r}.")
        pair, forward = _find_pair(relation)
        vectors, prior = self._inputs(pair)
        examples = self._nearest_examples(vectors)[:n_examples]
        column = 1 + self.labels.index(relation.label) + len(self.labels) * (not forward)
        features = self._feature_effects(pair, forward, vectors, prior, column)[:n_features]
        return Explanation(examples if corpus is None else with_texts(examples, corpus), features)

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        return score_examples(examples, self.name, self.candidates.schema.symmetric)

    def _inputs(self, pairs: Pairs) -> tuple[Vectors, np.ndarray]:
        state = self.state
        vectors = self.vectors(state.space, pairs.both_ways())
        return vectors, self._log_prior(pairs, state.types, state.model.outcomes, state.space)

    def _log_prior(
        self, pairs: Pairs, types: TypeCounts, outcomes: Outcomes, space: FeatureSpace
    ) -> np.ndarray:
        """(pairs, outcomes): what their types and their distance say, before any wording."""
        kinds, kind = pairs.kinds()
        prior = log_prior(types, self.candidates.schema, outcomes, kinds)[kind]
        prior[:, UNRELATED] = remoteness(pairs, space.is_parsed)
        return prior

    def _rows_to_fit(
        self, known: np.ndarray, is_dev: np.ndarray, skipped: Counter[str]
    ) -> np.ndarray:
        unknown = np.flatnonzero(~known & ~is_dev)
        pool = sample(unknown, self.max_unlabeled, np.random.default_rng(self.settings.seed))
        if len(pool) < len(unknown):
            skipped["unlabeled pairs beyond a random `max_unlabeled`"] += len(unknown) - len(pool)
        return np.union1d(np.flatnonzero(known), pool)

    def _nearest_examples(self, vectors: Vectors) -> list[PairExample]:
        model = self.state.model
        similarities = (
            model.shared.extend(vectors).similarity(model.regression.landmarks).max(axis=0)
        )
        nearest: dict[PairExample, float] = {}
        for landmark in np.argsort(-similarities, kind="stable").tolist():
            if (example := self.state.examples[landmark]) is not None:
                nearest.setdefault(example, round(float(similarities[landmark]), 4))
        return [replace(example, similarity=value) for example, value in nearest.items()]

    def _feature_effects(
        self, pair: Pairs, forward: bool, vectors: Vectors, prior: np.ndarray, column: int
    ) -> list[FeatureEffect]:
        """Each feature is taken away in turn from the pair as it is read from its head."""
        space, model = self.state.space, self.state.model
        reading = pair.swapped(not forward)
        features = space.describe(self.featurizer.extractor_for(space, reading), reading)
        everything = np.arange(vectors.dense.shape[1] + vectors.sparse.shape[1])
        variants = [vectors.without(np.isin(everything, columns)) for *_, columns in features]
        odds = model.log_odds(Vectors.concatenate([vectors, *variants]), prior, column)
        effects = [
            FeatureEffect(group, name, round(float(odds[0] - without), 4))
            for (group, name, _), without in zip(features, odds[1:], strict=True)
        ]
        return sorted(effects, key=lambda feature: -abs(feature.effect))

    def _warn_of_collapse(self, pool: Pairs) -> None:
        pool = pool[:: len(pool) // COLLAPSE_SAMPLE + 1]
        if len(pool) < 50 or len(self.labels) < 2:
            return
        counts = Counter(relation.label for _, relation in self.relations(pool))
        if not counts:
            warn(f"{self.name} finds no relation in a sample of {len(pool)} unlabeled pairs.")
        elif (top := counts.most_common(1)[0])[1] >= COLLAPSE_SHARE * len(pool):
            warn(
                f"{self.name} gives nearly every unlabeled pair the label {top[0]!r}. "
                "Label some unrelated pairs, and more examples of the other relations."
            )


def _find_pair(relation: Relation) -> tuple[Pairs, bool]:
    """The relation's candidate pair in text order, and whether its head comes first."""
    pairs = Pairs.of([relation.head.doc]).in_text_order()
    wanted = np.array([[span.start, span.end] for span in (relation.head, relation.tail)])
    for forward, bounds in ((True, wanted), (False, wanted[::-1])):
        if (matches := (pairs.bounds[pairs.ends] == bounds).all(axis=(1, 2))).any():
            return pairs[matches], forward
    raise InputError(f"{relation!r} is not one of its Doc's candidate pairs.")


def _read_class(
    pairs: Pairs, row: int, column: int, names: Sequence[str]
) -> tuple[Span, Span, str]:
    """The head, tail and label that a class gives a pair in text order."""
    backward, label = divmod(column - 1, len(names))
    first, second = pairs.spans(row)
    return (second, first, names[label]) if backward else (first, second, names[label])


def _examples(
    pairs: Pairs, truth: np.ndarray, landmarks: np.ndarray, outcomes: Outcomes, names: Sequence[str]
) -> list[PairExample | None]:
    make = ExampleMaker()

    def example(row: int) -> PairExample:
        columns = np.flatnonzero(outcomes.told[truth[row]]).tolist()
        found = [_read_class(pairs, row, column, names) for column in columns]
        head, tail = found[0][:2] if found else pairs.spans(row)
        return make(head, tail, tuple(label for _, _, label in found))

    is_labeled = (landmarks != UNKNOWN) & (truth[landmarks] != UNKNOWN)
    return [example(row) if keep else None for row, keep in zip(landmarks, is_labeled, strict=True)]


def _labels(corpus: Corpus, pairs: Pairs) -> Labels:
    """From all sources, with people's first. There must be a relation among them."""
    annotated = from_annotations(pairs, range(corpus.n_labeled + corpus.n_dev), corpus.skipped)
    cells, is_dev = Labels.combine([annotated, *corpus.weak_labels]).cells, corpus.is_dev
    if not (taught := {cell.name for cell in cells if cell.name and not is_dev[cell.pair]}):
        if lost := corpus.skipped[NOT_CANDIDATES]:
            cause = (
                f"Of {count(lost, 'labeled relation')}, none is a candidate pair. {CANDIDATE_RULE}"
            )
        else:
            cause = (
                f'There is no relation to learn from in {corpus.counts}. Records need "spans" and '
                '"relations", and a DocBin must be saved with `store_user_data=True`.'
            )
        raise TrainingError(cause, corpus.name)
    usable = [cell for cell in cells if cell.name is None or cell.name in taught]
    corpus.skipped["dev relations with a label that training lacks"] += len(cells) - len(usable)
    return Labels(usable)
