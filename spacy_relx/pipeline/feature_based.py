"""Holds the base of the components that learn from labels, on the featurizer's vectors."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..config.settings.common import FeatureBasedSettings
from ..corpus.corpus import Corpus
from ..corpus.fit_cache import FitCache
from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..errors import InputError
from ..features.familiarity import known_words
from ..features.pooling import Pools
from ..features.prediction import Predictor
from ..features.priors import Prior
from ..features.registry import check_groups
from ..features.screening import Screen
from ..features.space import FeatureSpace
from ..formats.sources import Source
from ..inspection.diagnostics import warn_of_collapse, warn_of_no_negatives
from ..inspection.examples import PairExample, with_texts
from ..inspection.explanation import Explanation, explain_relation, kept_examples
from ..labeling.label_matrix import LabelMatrix, build_label_matrix
from ..labeling.source import Supervision
from ..learn.clamped import NeighborModel
from ..learn.classification import ClassifierModel
from ..learn.label_powerset import LabelPowerset
from ..learn.models import FitResult
from ..learn.propagation_model import PropagationModel
from ..learn.training_pairs import TrainingPairs
from .rescorer import Parameters
from .stored import Upgrade
from .supervised import SupervisedComponent


@dataclass(frozen=True)
class SupervisedState:
    """All that a feature-based component has learned.

    model: a `PairModel`. The union lists those that can be read back from a file.
    label_counts: in the order of the model's classes.
    examples: for each row that the model keeps, the labeled pair that it is, if any.
    gate: a second state, fitted without the encoder. Only pairs that pass it are encoded.
    known_words: the hashes of the labeled pairs' words, if a pair needs a word like one of them.
    screen: set if the model decides on pairs of entities, from all their mentions in a Doc. Only
        those that pass it are described in full.
    """

    space: FeatureSpace
    model: PropagationModel | NeighborModel | ClassifierModel
    label_counts: dict[str, int]
    prior: Prior
    examples: list[PairExample | None]
    gate: "SupervisedState | None" = None
    known_words: np.ndarray | None = None
    rescoring: Parameters | None = None
    screen: Screen | None = None


class Instances(NamedTuple):
    """Holds the rows that a model is fitted on.

    pools, screen: set if each row stands for all the mentions of two entities.
    """

    matrix: LabelMatrix
    pools: Pools | None = None
    screen: Screen | None = None


class HeldOut(NamedTuple):
    """Holds what a model says of labeled pairs that it was not fitted on.

    probabilities: (pairs, outcomes).
    truth: each pair's true outcome.
    """

    pairs: Pairs
    probabilities: np.ndarray
    truth: np.ndarray


class FeatureBasedComponent(SupervisedComponent):
    """The base of the components that fit a `PairModel`. A subclass gives `fit_model`."""

    settings: FeatureBasedSettings
    state: SupervisedState
    state_type = SupervisedState
    # Version 2 added `known_words`, 3 `rescoring`, and 4 `screen`.
    upgrades = (Upgrade(), Upgrade(), Upgrade())
    #: Whether the model gets each pair both ways round, or only in text order.
    reads_both_ways = False
    #: Whether a relation can hold only between the types that it was seen with.
    seen_types_only = False
    #: Whether it may give a mention only one of the relations that its two names have.
    splits_labels = False

    def __init__(self, nlp: Language, name: str, settings: FeatureBasedSettings) -> None:
        super().__init__(nlp, name, settings)
        check_groups(settings.weights)
        self.max_unlabeled = settings.max_unlabeled

    def fit_model(self, data: TrainingPairs, outcomes: LabelPowerset) -> FitResult:
        """Fit the component's method on arrays."""
        raise NotImplementedError

    def instances(self, matrix: LabelMatrix) -> Instances:
        """Return what to learn from, given the labels of all the pairs of mentions."""
        return Instances(matrix)

    def pools_of(self, doc: Doc) -> Pools | None:
        """Return the pools of a Doc's pairs, if the fitted model decides on those."""
        return None

    def of_all_mentions(self, held_out: HeldOut, pairs: Pairs) -> HeldOut:
        """Extend predictions for the rows that the model learns from to the pairs behind them."""
        return held_out

    @property
    def is_pooled(self) -> bool:
        """Return whether the fitted model decides on pairs of entities."""
        return self.state.screen is not None

    def uses_unlabeled(self, matrix: LabelMatrix) -> bool:
        """Return whether the method has a use for unlabeled pairs, beside these labels."""
        return True

    def n_compared(self, matrix: LabelMatrix) -> int:
        """Return how many pairs count towards `limit`."""
        return len(matrix.pairs)

    @property
    def weights(self) -> dict[str, float]:
        """Return the weights of feature groups that override the featurizer's `groups`."""
        return self.settings.weights

    @property
    def can_learn_from_schema(self) -> bool:  # type: ignore[override]
        return self.featurizer.encoder_settings.enabled and bool(self.candidates.schema)

    @property
    def outcomes(self) -> LabelPowerset:
        return self.state.model.outcomes

    @property
    def threshold_in_force(self) -> float:
        is_learned = self.threshold is None and self.state is not None
        return self.state.model.threshold if is_learned else super().threshold_in_force

    def fit(
        self,
        corpus: Corpus,
        supervision: Supervision,
        on_held_out: Callable[[HeldOut], None] | None = None,
    ) -> None:
        """Fit the model, and then pass its held-out predictions to a function, if one is given."""
        matrix, pools, screen = self.instances(build_label_matrix(corpus, supervision))
        n_unlabeled = self.max_unlabeled if self.uses_unlabeled(matrix) else None
        matrix = matrix.with_unlabeled_sample(n_unlabeled, self.seed, corpus.skipped)
        if limit := self.limit:
            limit.check(self.n_compared(matrix), corpus.name)
        with self.featurizer.encoding(corpus.resources.cache):
            cache = self.featurizer.cache_for(self.nlp, corpus, self.weights)
            fit = partial(self._fit_with_gate, Instances(matrix, pools, screen), cache)
            if self.rescorer or on_held_out:  # the cache does not keep held-out predictions
                self.state, held_out = fit()
                self.fit_rescorer(*held_out)
                if on_held_out:
                    on_held_out(self.of_all_mentions(held_out, corpus.pairs_to_fit))
            else:
                settings, schema = replace(self.settings, threshold=None), self.candidates.schema
                key = *vars(matrix).values(), settings, dict(schema), sorted(schema.symmetric)
                self.state = cache.get_or_compute(
                    SupervisedState, lambda: fit()[0], *key, pools and pools.pairs
                )
            if len(self.labels) > 1:
                warn_of_collapse(self.name, self.relations, matrix.pairs[matrix.weights == 0])

    def probabilities(self, pairs: Pairs, least: float = 0.0) -> np.ndarray:
        return self.gated_probabilities(pairs, least)

    def gated_probabilities(
        self, pairs: Pairs, least: float, pools: Pools | None = None
    ) -> np.ndarray:
        """Return the model's probabilities. A pair that does not pass its gate is unrelated."""
        passes = self.passes_gate(self.state.gate, pairs, pools) if self.state.gate else None
        return self.predictor(self.state, pools).probabilities(pairs, least, passes)

    def explain(
        self,
        relation: Relation,
        *,
        corpus: Source | None = None,
        n_examples: int = 5,
        n_features: int = 10,
    ) -> Explanation:
        """Return the labeled examples nearest to a relation, and the features that counted most.

        relation: one between two mentions of a processed Doc.
        corpus: the labeled data. Given it, the examples show their text.
        """
        self.require_fitted()
        if relation.label not in self.labels:
            raise InputError(f"{self.name} knows {list(self.labels)}, not {relation.label!r}.")
        state = self.state
        predictor = self.predictor(state, self.pools_of(relation.head.doc))
        whole = explain_relation(relation, predictor, self.labels, state.examples)
        examples = whole.examples[:n_examples]
        shown = examples if corpus is None else with_texts(examples, corpus)
        return Explanation(shown, whole.features[:n_features])

    def _fit_with_gate(
        self, instances: Instances, cache: FitCache
    ) -> tuple[SupervisedState, HeldOut]:
        """Fit the model. With the encoder, first fit its gate, which rules most pairs out."""
        matrix, pools, screen = instances
        gate, encoder = None, self.featurizer.encoder_settings
        is_gated = encoder.enabled and encoder.min_chance and self.featurizer.in_use(self.weights)
        if is_gated and not matrix.pairs.given.all():
            gate = replace(
                self._fit(matrix, pools, cache, without_encoder=True)[0],
                examples=[],
                known_words=None,
            )
            passes = self.passes_gate(gate, matrix.pairs, pools)
            matrix = matrix[passes | matrix.yes[:, 1:].any(axis=1)]
        state, held_out = self._fit(matrix, pools, cache)
        return replace(state, gate=gate, screen=screen), held_out

    def _fit(
        self,
        matrix: LabelMatrix,
        pools: Pools | None,
        cache: FitCache,
        without_encoder: bool = False,
    ) -> tuple[SupervisedState, HeldOut]:
        pairs, is_labeled = matrix.pairs, matrix.weights > 0
        rows = pairs.both_ways() if self.reads_both_ways else pairs
        featurized = self.featurizer.fit_transform(
            rows, self.weights, cache, without_encoder, pools
        )
        data, outcomes, prior = matrix.as_arrays(
            featurized.vectors,
            featurized.space,
            self.candidates.schema,
            splits_labels=self.splits_labels,
            seen_types_only=self.seen_types_only or pools is not None,
        )
        if not self.reads_both_ways:
            warn_of_no_negatives(self.name, data)
        result = self.fit_model(data, outcomes)
        model, held = result.model, result.out_of_fold
        state = SupervisedState(
            space=featurized.space,
            model=model,  # type: ignore[arg-type]
            label_counts=matrix.label_counts,
            prior=prior,
            examples=kept_examples(pairs, data.truth, result.kept_pairs, outcomes, matrix.names),
            known_words=known_words(pairs[is_labeled]) if model.min_familiarity else None,
        )
        checked = is_labeled[held.pairs]  # mined negatives are only guesses
        rows = held.pairs[checked]
        return state, HeldOut(pairs[rows], held.probabilities[checked], held.truth[checked])

    def predictor(self, state: SupervisedState, pools: Pools | None = None) -> Predictor:
        """Return a state's predictor. Given `pools`, it describes each pair by its whole pool."""
        return Predictor(
            state.model,
            state.space,
            state.prior,
            self.candidates.schema,
            self.featurizer.extractor_for,
            self.reads_both_ways,
            state.known_words,
            pools,
        )

    def passes_gate(
        self, gate: SupervisedState, pairs: Pairs, pools: Pools | None = None
    ) -> np.ndarray:
        """Return whether each pair is worth encoding."""
        min_chance = self.featurizer.encoder_settings.min_chance
        return self.predictor(gate, pools).might_be_related(pairs, min_chance)
