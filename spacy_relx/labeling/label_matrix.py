"""A corpus's labels from all sources, as one table over its pairs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from ..corpus.corpus import Corpus
from ..doc import storage
from ..doc.candidates import Pairs
from ..doc.schema import Schema
from ..errors import TrainingError
from ..features.extractor import are_parsed
from ..features.priors import Prior
from ..features.reading import distance_penalty, passage_keys, phrases
from ..features.space import FeatureSpace
from ..formats.skipped import Skipped
from ..learn.label_powerset import ClassColumns, LabelPowerset
from ..learn.training_pairs import UNKNOWN, TrainingPairs
from ..learn.vectors import Vectors, sample
from ..util.words import count, some_of
from .annotations import CANDIDATE_RULE, NOT_CANDIDATES, describe_relation, from_annotations
from .labels import BY_WORDING, POSITIVE_ONLY_SOURCES, Label, Labels

# A rule's matches repeat a few wordings. With more of each, a learner learns nothing but those.
MAX_PER_WORDING = 5
NOT_SAMPLED = "unlabeled pairs beyond a random sample (see `max_unlabeled`)"
REPEATS = "unlabeled pairs that repeat another word for word"
NOT_USED = "unlabeled pairs, which this method does not learn from"
UNTAUGHT = "dev relations with a label that training lacks"


@dataclass(frozen=True)
class LabelMatrix:
    """Pairs in text order, and a row of each array for each. See `Labels.table`.

    origins: pairs with one number owe their labels to one document, fact or wording of a rule.
    is_positive_only: whether a pair is related by one of the `POSITIVE_ONLY_SOURCES`.
    is_ruled: whether it is related by one of those that go `BY_WORDING`.
    """

    pairs: Pairs
    names: Sequence[str]
    yes: np.ndarray
    no: np.ndarray
    weights: np.ndarray
    is_dev: np.ndarray
    bags: np.ndarray
    origins: np.ndarray
    is_positive_only: np.ndarray
    is_ruled: np.ndarray

    @classmethod
    def of(cls, pairs: Pairs, labels: Labels) -> "LabelMatrix":
        """From labels that are each true of one sentence."""
        nowhere, no_bags = np.zeros(len(pairs), bool), labels.bags(len(pairs))
        table = labels.table(len(pairs))
        return cls(pairs, labels.names, *table, nowhere, no_bags, pairs.doc_index, nowhere, nowhere)

    @property
    def label_counts(self) -> dict[str, int]:
        """How many training pairs have each label."""
        return ClassColumns(self.names).totals(self.yes[~self.is_dev])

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
        """The outcomes, and that of each pair or UNKNOWN.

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
            self.origins,
            pairs.type_pairs()[1],
            pairs.given,
            self.is_dev,
            self.bags,
            int(self.is_positive_only.sum()),
            int(self.is_ruled.sum()),
        )
        return data, outcomes, prior

    def __getitem__(self, rows: np.ndarray) -> "LabelMatrix":
        arrays = (getattr(self, field.name)[rows] for field in fields(self)[2:])
        return LabelMatrix(self.pairs[rows], self.names, *arrays)


def origin_of(corpus: Corpus, index: int) -> str:
    """Say where the Doc at this position was read, or else give its id."""
    if corpus.origins:
        return corpus.origins[index]
    return str(storage.get_state(corpus.docs[index], "id"))


def describe_label(corpus: Corpus, pairs: Pairs, cell: Label) -> str:
    """Show a label on one of these pairs in a message, with where it is."""
    head, tail = pairs.spans(cell.pair)[:: 1 if cell.forward else -1]
    origin = origin_of(corpus, pairs.doc_of[pairs.ends[cell.pair, 0]])
    return f"{origin}: {describe_relation(head, str(cell.name), tail)}"


def build_label_matrix(corpus: Corpus) -> LabelMatrix:
    pairs = corpus.pairs.in_text_order()
    # A partial record that lists a pair only points at one of the kind that the other text has.
    is_partial = np.array([bool(storage.get_state(doc, "partial")) for doc in corpus.docs], bool)
    points = is_partial[pairs.doc_index] & pairs.given
    if (~pairs.given).sum() > (pairs.given & ~points).sum():
        pairs = replace(pairs, given=pairs.given & ~points)
    labels = _labels(corpus, pairs)
    is_dev, bags = corpus.is_dev, labels.bags(len(pairs))
    corpus.sources = Labels([cell for cell in labels.cells if not is_dev[cell.pair]]).counts()
    yes, no, weights = labels.table(len(pairs))
    origins = np.where(bags >= 0, len(pairs.docs) + bags // 2, pairs.doc_index)
    ruled = labels.related_by(BY_WORDING)
    for origin, rows in enumerate(_by_wording(pairs, yes, ruled), origins.max() + 1):
        origins[rows] = origin
        spare = np.random.default_rng(0).permutation(rows)[MAX_PER_WORDING:]
        yes[spare], weights[spare] = False, 0
    flags = (
        np.isin(np.arange(len(pairs)), rows) & (weights > 0)
        for rows in (labels.related_by(POSITIVE_ONLY_SOURCES), ruled)
    )
    return LabelMatrix(pairs, labels.names, yes, no, weights, is_dev, bags, origins, *flags)


def _by_wording(pairs: Pairs, yes: np.ndarray, rows: list[int]) -> Iterable[list[int]]:
    alike = defaultdict(list)
    wordings = phrases(pairs[np.array(rows)], are_parsed(pairs.docs)) if rows else []
    for row, wording in zip(rows, wordings, strict=True):
        alike[(*re.findall(r"\w+", wording),), yes[row].tobytes()].append(row)
    return alike.values()


def _labels(corpus: Corpus, pairs: Pairs) -> Labels:
    """From all sources, with people's first. There must be a relation among them."""
    skipped, labeled = Skipped(), range(corpus.n_labeled + corpus.n_dev)
    annotated = from_annotations(pairs, labeled, skipped, partial(origin_of, corpus))
    cells, is_dev = Labels.combine([annotated, *corpus.weak_labels]).cells, corpus.is_dev
    if not (
        taught := {
            cell.name for cell in cells if cell.name and cell.probability and not is_dev[cell.pair]
        }
    ):
        if lost := skipped[NOT_CANDIDATES]:
            cause = (
                f"Of {count(lost, 'labeled relation')}, none is a candidate pair. {CANDIDATE_RULE} "
                f"See {some_of(skipped.places[NOT_CANDIDATES], 1)}."
            )
        else:
            cause = (
                f'There is no relation to learn from in {corpus.counts}. Records need "spans" and '
                '"relations", and a DocBin must be saved with `store_user_data=True`.'
            )
        raise TrainingError(cause, corpus.name)
    for cell in dict.fromkeys(cell for cell in cells if cell.name and cell.probability):
        if cell.name not in taught:
            skipped.add(UNTAUGHT, describe_label(corpus, pairs, cell))
    corpus.skipped.update(skipped)
    return Labels([cell for cell in cells if cell.name is None or cell.name in taught])
