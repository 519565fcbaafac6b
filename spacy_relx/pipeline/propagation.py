"""The `label_propagation_rel` component."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.training import Example

from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..errors import InputError, TrainingError, warn
from ..features.reading import remoteness
from ..features.space import FeatureSpace
from ..formats.sources import Source
from ..labeling.annotations import from_annotations
from ..labeling.labels import Labels
from ..learn.outcomes import UNRELATED, Outcomes
from ..learn.propagation import PropagationModel, PropagationSettings, fit_propagation
from ..learn.training_pairs import UNKNOWN, TrainingPairs
from ..learn.vectors import Vectors, sample
from ..scoring.examples import score_examples
from .checks import require
from .corpus import Corpus
from .explanation import Explanation, FeatureEffect, PairExample, text_checksum, with_texts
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
        annotated = range(corpus.n_labeled + corpus.n_dev)
        labels = Labels.combine(
            [from_annotations(pairs, annotated, corpus.skipped), *corpus.weak_labels]
        )
        is_dev = corpus.is_dev
        taught = Labels([cell for cell in labels.cells if not is_dev[cell.pair]]).names
        if not taught:
            raise TrainingError(_nothing_to_learn(corpus), corpus.name)
        labels = Labels([cell for cell in labels.cells if cell.name in (None, *taught)])
        yes, no, weights = labels.table(len(pairs))
        rows = self._rows_to_fit(weights > 0, is_dev, corpus.skipped)
        pairs, yes, no, weights, is_dev = (
            pairs[rows],
            yes[rows],
            no[rows],
            weights[rows],
            is_dev[rows],
        )

        known, truth = weights > 0, np.full(len(pairs), UNKNOWN)
        symmetric = np.array([name in schema.symmetric for name in labels.names])
        outcomes, truth[known] = Outcomes.observe(yes[known], symmetric)
        kinds, kind = pairs.kinds()
        types = count_types(
            labels.names, outcomes.members[truth[known]], [kinds[k] for k in kind[known]]
        )
        prior = log_prior(types, schema, outcomes, kinds)[kind]
        space = self.featurizer.fit_space(pairs.both_ways(), self.weights)
        prior[:, UNRELATED] = remoteness(pairs, space.is_parsed)
        prior[no @ outcomes.members.T] = -np.inf
        if forbidden := int(np.isinf(prior[known, truth[known]]).sum()):
            corpus.skipped["labeled relations between types that the schema forbids"] += forbidden

        vectors = self.vectors(space, pairs.both_ways(), "Describing pairs")
        data = TrainingPairs(vectors, truth, weights, prior, pairs.doc_index, kind, is_dev)
        model, landmarks = fit_propagation(
            data, outcomes, space.has_role("arguments"), space.has_role("wording"), self.settings
        )
        totals = yes[~is_dev, 1:].sum(axis=0).reshape(2, -1).sum(axis=0)
        counts = dict(zip(labels.names, totals.tolist(), strict=True))
        self.state = PropagationState(space, model, counts, types, [])
        self.state = replace(self.state, examples=self._examples(pairs, truth, landmarks))
        self._warn_of_collapse(pairs[~known])

    def relations(self, pairs: Pairs) -> Iterator[tuple[int, Relation]]:
        pairs, outcomes = pairs.in_text_order(), self.state.model.outcomes
        probabilities = self.state.model.predict_proba(*self._inputs(pairs))
        # Labels exclude each other unless they were seen together, so only one outcome is told.
        scores = (probabilities @ outcomes.members) * outcomes.members[
            1 + probabilities[:, 1:].argmax(axis=1)
        ]
        for row, column in zip(
            *np.nonzero((scores > 0) & (scores >= self.threshold_in_force)), strict=True
        ):
            if named := self._read_class(pairs, row, column):
                score = min(float(scores[row, column]), 1.0)
                yield row, Relation(*named, score, self.name, "unknown")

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
        kinds, kind = pairs.kinds()
        prior = log_prior(
            self.state.types, self.candidates.schema, self.state.model.outcomes, kinds
        )
        vectors, prior = self.vectors(self.state.space, pairs.both_ways()), prior[kind]
        prior[:, UNRELATED] = remoteness(pairs, self.state.space.is_parsed)
        return vectors, prior

    def _read_class(self, pairs: Pairs, row: int, column: int) -> tuple[Any, Any, str] | None:
        """Head, tail and label. A symmetric relation is told once, in text order."""
        backward, label = divmod(column - 1, len(self.labels))
        if backward and self.state.model.outcomes.symmetric[label]:
            return None
        first, second = pairs.spans(row)
        return (
            (second, first, self.labels[label]) if backward else (first, second, self.labels[label])
        )

    def _rows_to_fit(
        self, known: np.ndarray, is_dev: np.ndarray, skipped: Counter[str]
    ) -> np.ndarray:
        unknown = np.flatnonzero(~known & ~is_dev)
        pool = sample(unknown, self.max_unlabeled, np.random.default_rng(self.settings.seed))
        if len(pool) < len(unknown):
            skipped["unlabeled pairs beyond a random `max_unlabeled`"] += len(unknown) - len(pool)
        return np.union1d(np.flatnonzero(known), pool)

    def _examples(
        self, pairs: Pairs, truth: np.ndarray, landmarks: np.ndarray
    ) -> list[PairExample | None]:
        checksum = cache(lambda index: text_checksum(pairs.docs[index].text))
        members, doc_index = self.state.model.outcomes.members, pairs.doc_index

        def example(row: int) -> PairExample:
            columns = (
                np.flatnonzero(members[truth[row]]).tolist() if truth[row] != UNRELATED else ()
            )
            found = [named for column in columns if (named := self._read_class(pairs, row, column))]
            head, tail = found[0][:2] if found else pairs.spans(row)
            labels = tuple(label for *_, label in found)
            return PairExample.of(head, tail, labels, checksum(doc_index[row]))

        return [
            None if row == UNKNOWN or truth[row] == UNKNOWN else example(row)
            for row in landmarks.tolist()
        ]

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


def _nothing_to_learn(corpus: Corpus) -> str:
    if lost := corpus.skipped["labeled relations that are not candidate pairs"]:
        return (
            f"None of the {lost} labeled relations is a candidate pair. Their arguments must be in "
            "one sentence (see `sentence_window`), and have types that the schema allows."
        )
    return (
        f"There is no relation to learn from: {corpus.n_labeled:,} of the {corpus.counts} are "
        'labeled, and none has one. Records need "spans" and "relations", and a DocBin must be '
        "saved with `store_user_data=True`."
    )
