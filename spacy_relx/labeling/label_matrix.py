"""Holds a corpus's labels from all sources as one table over its pairs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ..corpus.corpus import Corpus
from ..doc.candidates import Pairs
from ..doc.schema import Schema
from ..features.extractor import are_parsed
from ..features.pair_syntax import distance_penalty, passage_keys, phrases
from ..features.pooling import Pools
from ..features.priors import Prior
from ..features.space import FeatureSpace
from ..learn.label_powerset import UNRELATED, ClassColumns, LabelPowerset
from ..learn.training_pairs import UNKNOWN, TrainingPairs
from ..learn.vectors import Vectors, sample
from .annotations import require_relation
from .labels import Labels
from .source import Supervision

NOT_SAMPLED = "unlabeled pairs beyond a random sample (see `max_unlabeled`)"
REPEATS = "unlabeled pairs that repeat another word for word"
NOT_USED = "unlabeled pairs, which this method does not learn from"


@dataclass(frozen=True)
class LabelMatrix:
    """A set of pairs in text order, with their labels as arrays that have a row for each pair.

    yes, no: boolean (pairs, classes), the classes that hold and those that are ruled out.
    weights: how much each pair's label counts; 0 if it has none.
    bags: see `Label.bag`.
    groups: pairs with one number have their labels from one document, fact or pattern of a rule,
        and are held out together in cross-validation.
    is_positive_only: whether a pair is related by a source that is `positive_only`.
    is_by_pattern: whether it is related by a source that is `grouped_by_pattern`.
    """

    pairs: Pairs
    names: Sequence[str]
    yes: np.ndarray
    no: np.ndarray
    weights: np.ndarray
    is_dev: np.ndarray
    bags: np.ndarray
    groups: np.ndarray
    is_positive_only: np.ndarray
    is_by_pattern: np.ndarray

    @classmethod
    def of(cls, pairs: Pairs, labels: Labels) -> "LabelMatrix":
        """Make a matrix from labels that are each true of one sentence."""
        nowhere, no_bags = np.zeros(len(pairs), bool), labels.bags(len(pairs))
        table = labels.table(len(pairs))
        return cls(pairs, labels.names, *table, nowhere, no_bags, pairs.doc_index, nowhere, nowhere)

    @property
    def label_counts(self) -> dict[str, int]:
        """Return how many training pairs have each label."""
        return ClassColumns(self.names).totals(self.yes[~self.is_dev])

    @property
    def is_related(self) -> np.ndarray:
        """Return whether each pair is a training pair that has a relation."""
        return self.yes[:, 1:].any(axis=1) & ~self.is_dev

    def pooled(self, pools: Pools) -> "LabelMatrix":
        """Return a row for each pair of entities, which has the labels of all its mention pairs."""
        mirror = ClassColumns(self.names).mirror
        yes, no = (pools.maximum(pools.aligned(each, mirror)) for each in (self.yes, self.no))
        yes[:, UNRELATED] &= ~yes[:, 1:].any(axis=1)
        weights = pools.maximum(self.weights)
        return replace(self[pools.closest], yes=yes, no=no & ~yes, weights=weights)

    def with_unlabeled_sample(
        self, size: int | None, seed: int, skipped: Counter[str]
    ) -> "LabelMatrix":
        """Keep every labeled pair and up to `size` others, and count the rest in `skipped`.

        size: None for a method that has no use for unlabeled pairs.
        """
        labeled = np.flatnonzero(self.weights)
        distinct = unlabeled = np.flatnonzero((self.weights == 0) & ~self.is_dev)
        if size is None:
            skipped[NOT_USED] += len(unlabeled)
            return self[labeled]
        if len(unlabeled) > size > 0:  # repeats would take the places of others
            first = np.unique(passage_keys(self.pairs[unlabeled]), return_index=True)[1]
            distinct = unlabeled[np.sort(first)]
        chosen = sample(distinct, size, np.random.default_rng(seed))
        skipped[REPEATS] += len(unlabeled) - len(distinct)
        skipped[NOT_SAMPLED] += len(distinct) - len(chosen)
        return self[np.union1d(labeled, chosen)]

    def observe(
        self, schema: Schema, splits_labels: bool = False
    ) -> tuple[LabelPowerset, np.ndarray]:
        """Return the outcomes that the labels show, and that of each pair or UNKNOWN.

        splits_labels: whether labels that were seen together may also hold alone.
        """
        truth, known = np.full(len(self.pairs), UNKNOWN), self.weights > 0
        symmetric = np.array([name in schema.symmetric for name in self.names])
        singles = np.eye(self.yes.shape[1], dtype=bool)[self.yes.any(axis=0) & splits_labels]
        outcomes, seen = LabelPowerset.observe(np.vstack([singles, self.yes[known]]), symmetric)
        truth[known] = seen[len(singles) :]
        return outcomes, truth

    def as_arrays(
        self,
        vectors: Vectors,
        space: FeatureSpace,
        schema: Schema,
        distances: np.ndarray | None = None,
        *,
        splits_labels: bool = False,
        seen_types_only: bool = False,
    ) -> tuple[TrainingPairs, LabelPowerset, Prior]:
        """Return what a model is fitted on, with the outcomes and the prior that the labels give.

        vectors: those of the pairs in `space`.
        distances: each pair's `distance_penalty`, if it is at hand.
        """
        pairs, labeled = self.pairs, (self.weights > 0) & ~self.is_dev
        is_parsed = space.is_parsed
        distances = distance_penalty(pairs, is_parsed) if distances is None else distances
        outcomes, truth = self.observe(schema, splits_labels)
        classes = outcomes.members[truth[labeled]]
        prior = Prior.fit(
            pairs[labeled], classes, self.names, distances[labeled], is_parsed, seen_types_only
        )
        log_prior = prior(pairs, outcomes, schema, distances)
        log_prior[self.no @ outcomes.members.T] = -np.inf
        data = TrainingPairs(
            vectors,
            space.has_role("arguments"),
            space.has_role("wording"),
            truth,
            self.weights,
            log_prior,
            self.groups,
            pairs.type_pairs()[1],
            pairs.given,
            self.is_dev,
            self.bags,
            int(self.is_positive_only.sum()),
            int(self.is_by_pattern.sum()),
        )
        return data, outcomes, prior

    def __getitem__(self, rows: np.ndarray) -> "LabelMatrix":
        arrays = (getattr(self, field.name)[rows] for field in fields(self)[2:])
        return LabelMatrix(self.pairs[rows], self.names, *arrays)


def build_label_matrix(corpus: Corpus, supervision: Supervision) -> LabelMatrix:
    """Turn what the sources say of a corpus into arrays. Raise if they give no relation."""
    require_relation(corpus, supervision)
    pairs = corpus.pairs_to_fit
    labels = supervision.labels
    is_dev, bags = corpus.is_dev, labels.bags(len(pairs))
    yes, no, weights = labels.table(len(pairs))
    groups = np.where(bags >= 0, len(pairs.docs) + bags // 2, pairs.doc_index)
    by_pattern = supervision.related_by(lambda source: source.grouped_by_pattern)
    for group, rows in enumerate(_by_pattern(pairs, yes, by_pattern), groups.max() + 1):
        groups[rows] = group
    flags = (
        np.isin(np.arange(len(pairs)), rows) & (weights > 0)
        for rows in (supervision.related_by(lambda source: source.positive_only), by_pattern)
    )
    return LabelMatrix(pairs, labels.names, yes, no, weights, is_dev, bags, groups, *flags)


def _by_pattern(pairs: Pairs, yes: np.ndarray, rows: list[int]) -> Iterable[list[int]]:
    """Group the rows that have the same linking words and the same labels."""
    alike = defaultdict(list)
    linking = phrases(pairs[np.array(rows)], are_parsed(pairs.docs)) if rows else []
    for row, phrase in zip(rows, linking, strict=True):
        alike[(*re.findall(r"\w+", phrase),), yes[row].tobytes()].append(row)
    return alike.values()
