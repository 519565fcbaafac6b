"""What the components that learn from labels, on the featurizer's vectors, have in common."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import logit
from spacy.language import Language

from ..config.settings.common import FeatureBasedSettings
from ..corpus.corpus import Corpus
from ..corpus.crowding import Describer
from ..corpus.fit_cache import FitCache
from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..errors import InputError, warn
from ..features.familiarity import familiarity, known_words
from ..features.priors import Prior
from ..features.reading import distance_penalty, passage_keys
from ..features.registry import check_groups
from ..features.space import FeatureSpace
from ..features.token_table import TokenTable
from ..formats.sources import Source
from ..inspection.examples import ExampleMaker, PairExample, with_texts
from ..inspection.explanation import Explanation, feature_effects, find_pair, nearest_examples
from ..labeling.label_matrix import LabelMatrix, build_label_matrix
from ..labeling.labels import DESCRIPTIONS
from ..learn.clamped import NeighborModel
from ..learn.classification import ClassifierModel
from ..learn.label_powerset import UNRELATED, LabelPowerset
from ..learn.propagation import PropagationModel
from ..learn.training_pairs import UNKNOWN, TrainingPairs
from ..learn.vectors import Vectors, sample
from ..util.workers import Workers
from .learner import PREDICT_PAIRS
from .rescorer import Parameters
from .stored import Upgrade
from .supervised import SupervisedComponent, read_class

# Scores then follow an entailment model, which confirms more than the text says.
GUESSED_THRESHOLD = 0.6
COLLAPSE_SHARE = 0.95
COLLAPSE_SAMPLE = 500
NOT_SAMPLED = "unlabeled pairs beyond a random sample (see `max_unlabeled`)"
REPEATS = "unlabeled pairs that repeat another word for word"
NOT_USED = "unlabeled pairs, which this method does not learn from"

Model = PropagationModel | NeighborModel | ClassifierModel


@dataclass(frozen=True)
class SupervisedState:
    """label_counts: in the order of the model's classes.

    examples: for each row that the model keeps, the labeled pair that it is, if any.
    gate: the same without the encoder, which says which pairs are worth encoding.
    known_words: the hashes of the labeled pairs' words, if a pair needs a word like one of them.
    """

    space: FeatureSpace
    model: Model
    label_counts: dict[str, int]
    prior: Prior
    examples: list[PairExample | None]
    gate: "SupervisedState | None" = None
    known_words: np.ndarray | None = None
    rescoring: Parameters | None = None


class FeatureBasedComponent(SupervisedComponent):
    """Turns labels into arrays for a model."""

    state: SupervisedState
    state_type = SupervisedState
    upgrades = (Upgrade(), Upgrade())  # version 2 added `known_words`, and 3 `rescoring`
    #: Whether the model gets each pair both ways round, or only in text order.
    reads_both_ways = False
    #: Whether a relation can hold only between the types that it was seen with.
    seen_types_only = False
    #: Whether it may give a mention only one of the relations that its two names have.
    splits_labels = False

    def __init__(self, nlp: Language, name: str, settings: FeatureBasedSettings) -> None:
        super().__init__(nlp, name, settings)
        check_groups(settings.weights)
        self.weights, self.max_unlabeled = settings.weights, settings.max_unlabeled

    def fit_model(
        self, data: TrainingPairs, outcomes: LabelPowerset, space: FeatureSpace
    ) -> tuple[Model, np.ndarray]:
        """The model, and for each row that it keeps the pair that it is, or UNKNOWN."""
        raise NotImplementedError

    def uses_unlabeled(self, matrix: LabelMatrix) -> bool:
        """Whether the model has a use for unlabeled pairs, beside these labels."""
        return True

    @property
    def crowd_size(self) -> int:
        """How many unlabeled pairs it can take beyond `max_unlabeled`, without their vectors."""
        return 0

    def n_compared(self, matrix: LabelMatrix) -> int:
        """How many pairs count towards `limit`."""
        return len(matrix.pairs)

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

    def fit(self, corpus: Corpus) -> None:
        whole = build_label_matrix(corpus)
        rows, further = self._rows_to_fit(whole, corpus)
        matrix, crowd = whole[rows], whole.pairs[further]
        if limit := self.limit:
            limit.check(self.n_compared(matrix), corpus.name)
        with self.featurizer.encoding(corpus.resources.cache):
            memory = self.memory(corpus, self.weights)
            fit = partial(self._fit_with_gate, matrix, crowd, memory, corpus.resources.workers)
            settings = replace(self.settings, threshold=None)
            schema = self.candidates.schema
            inputs = *vars(matrix).values(), crowd, settings, dict(schema), sorted(schema.symmetric)
            state = memory.get_or_compute(SupervisedState, fit, *inputs)
            if set(corpus.sources) == {DESCRIPTIONS} and not matrix.pairs.given.all():
                threshold = max(state.model.threshold, GUESSED_THRESHOLD)
                state = replace(state, model=replace(state.model, threshold=threshold))
            self.state = state
            self._warn_of_collapse(matrix.pairs[matrix.weights == 0])

    def probabilities(self, pairs: Pairs, least: float = 0.0) -> np.ndarray:
        state, model = self.state, self.state.model
        found = np.repeat(np.eye(1, len(model.outcomes)), len(pairs), axis=0)
        rows = np.flatnonzero(self._passes(state.gate, pairs))
        for start in range(0, len(rows), PREDICT_PAIRS):
            some = rows[start : start + PREDICT_PAIRS]
            table = TokenTable(pairs[some])
            prior = state.prior(pairs[some], model.outcomes, self.candidates.schema, table=table)
            if isinstance(model, PropagationModel) and least >= model.threshold:
                some, prior = some[passes_prior := model.passes_prior(prior)], prior[passes_prior]
            if len(some):
                vectors = self.vectors(state.space, self._readings(pairs[some]), table=table)
                found[some] = model.predict_proba(vectors, prior)
            if state.known_words is not None and isinstance(model, PropagationModel):
                some = some[1 - found[some, UNRELATED] >= least]
                known = familiarity(pairs[some], state.known_words, table)
                found[some[known < model.min_similarity]] = np.eye(1, len(model.outcomes))
        return found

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
        (pair, forward), state = find_pair(relation), self.state
        vectors, prior = self._inputs(state, pair)
        examples = []
        if not isinstance(state.model, ClassifierModel):
            examples = nearest_examples(state.model.similarities(vectors), state.examples)[
                :n_examples
            ]
        reading = pair.swapped(self.reads_both_ways and not forward)
        described = state.space.describe(self.featurizer.extractor_for(state.space, pair), reading)
        column = 1 + self.labels.index(relation.label) + len(self.labels) * (not forward)
        log_odds = partial(_log_odds, state.model, log_prior=prior, column=column)
        features = feature_effects(log_odds, described, vectors)[:n_features]
        return Explanation(examples if corpus is None else with_texts(examples, corpus), features)

    def _fit_with_gate(
        self, matrix: LabelMatrix, crowd: Pairs, memory: FitCache, workers: Workers
    ) -> SupervisedState:
        gate, encoder = None, self.featurizer.encoder_settings
        is_gated = encoder.enabled and encoder.min_chance and self.featurizer.in_use(self.weights)
        if is_gated and not matrix.pairs.given.all():
            gate = self._fitted(matrix, crowd, memory, workers, cheap=True)
            matrix = matrix[self._passes(gate, matrix.pairs) | matrix.yes[:, 1:].any(axis=1)]
        return replace(self._fitted(matrix, crowd, memory, workers), gate=gate)

    def _fitted(
        self,
        matrix: LabelMatrix,
        crowd: Pairs,
        memory: FitCache,
        workers: Workers,
        cheap: bool = False,
    ) -> SupervisedState:
        pairs, names, schema = matrix.pairs, matrix.names, self.candidates.schema
        described = self.described(self._readings(pairs), self.weights, memory, cheap)
        space = described.space
        data, outcomes, prior = matrix.as_arrays(
            described.vectors,
            schema,
            distance_penalty(pairs, space.is_parsed),
            space.is_parsed,
            splits_labels=self.splits_labels,
            seen_types_only=self.seen_types_only,
        )
        truth, known = data.truth, matrix.weights > 0
        if not self.reads_both_ways and not data.is_unrelated.any() and known.all():
            warn(
                f"{self.name} saw no unrelated pair, so it gives a relation to every pair whose "
                "types fit. Label some unrelated pairs, or add unlabeled text."
            )
        extractor = self.featurizer.extractor_for(space, pairs)
        describer = Describer(self.nlp.vocab, extractor, space, prior, schema)
        data = replace(data, crowd=describer.crowd(crowd, workers) if len(crowd) else None)
        model, landmarks = self.fit_model(data, outcomes, space)
        totals = matrix.yes[~matrix.is_dev, 1:].sum(axis=0).reshape(2, -1).sum(axis=0)
        counts = dict(zip(names, totals.tolist(), strict=True))
        examples = [] if cheap else _examples(pairs, truth, landmarks, outcomes, names)
        is_checked = isinstance(model, PropagationModel) and not cheap
        words = known_words(pairs[known]) if is_checked else None
        return SupervisedState(space, model, counts, prior, examples, known_words=words)

    def _passes(self, gate: SupervisedState | None, pairs: Pairs) -> np.ndarray:
        """Whether each pair is worth encoding: it was given, or the gate leaves it a chance."""
        if gate is None:
            return np.ones(len(pairs), bool)
        passes, rows = pairs.given.copy(), np.flatnonzero(~pairs.given)
        for start in range(0, len(rows), PREDICT_PAIRS):
            some = rows[start : start + PREDICT_PAIRS]
            unrelated = gate.model.predict_proba(*self._inputs(gate, pairs[some]))[:, UNRELATED]
            passes[some] = 1 - unrelated >= self.featurizer.encoder_settings.min_chance
        return passes

    def _inputs(self, state: SupervisedState, pairs: Pairs) -> tuple[Vectors, np.ndarray]:
        vectors = self.vectors(state.space, self._readings(pairs))
        return vectors, state.prior(pairs, state.model.outcomes, self.candidates.schema)

    def _readings(self, pairs: Pairs) -> Pairs:
        return pairs.both_ways() if self.reads_both_ways else pairs

    def _rows_to_fit(self, matrix: LabelMatrix, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        """The labeled pairs with a sample of the others; and those of the crowd."""
        known, random = matrix.weights > 0, np.random.default_rng(self.seed)
        unknown = np.flatnonzero(~known & ~corpus.is_dev)
        if not self.uses_unlabeled(matrix):
            corpus.skipped[NOT_USED] += len(unknown)
            return np.flatnonzero(known), unknown[:0]
        distinct = unknown
        if len(unknown) > self.max_unlabeled > 0:  # repeats would take the places of others
            first = np.unique(passage_keys(matrix.pairs[unknown]), return_index=True)[1]
            distinct = unknown[np.sort(first)]
        pool = sample(distinct, self.max_unlabeled, random)
        crowd = sample(np.setdiff1d(distinct, pool), self.crowd_size * bool(len(pool)), random)
        corpus.skipped[REPEATS] += len(unknown) - len(distinct)
        corpus.skipped[NOT_SAMPLED] += len(distinct) - len(pool) - len(crowd)
        return np.union1d(np.flatnonzero(known), pool), crowd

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


def _log_odds(model: Model, vectors: Vectors, log_prior: np.ndarray, column: int) -> np.ndarray:
    """Of one class for each variant of a pair, with nothing forbidden."""
    if isinstance(model, PropagationModel):
        return model.log_odds(vectors, log_prior, column)
    probabilities = model.predict_proba(vectors, np.zeros((len(vectors), len(model.outcomes))))
    return logit((probabilities @ model.outcomes.members[:, column]).clip(1e-6, 1 - 1e-6))


def _examples(
    pairs: Pairs,
    truth: np.ndarray,
    landmarks: np.ndarray,
    outcomes: LabelPowerset,
    names: Sequence[str],
) -> list[PairExample | None]:
    make = ExampleMaker()

    def example(row: int) -> PairExample:
        columns = np.flatnonzero(outcomes.reported[truth[row]]).tolist()
        found = [read_class(pairs, row, column, names) for column in columns]
        head, tail = found[0][:2] if found else pairs.spans(row)
        return make(head, tail, tuple(label for _, _, label in found))

    is_labeled = (landmarks != UNKNOWN) & (truth[landmarks] != UNKNOWN)
    return [example(row) if keep else None for row, keep in zip(landmarks, is_labeled, strict=True)]
