"""Multi-instance learning, for labels that come from a table of known facts.

A fact is true of two names, so at least one of their sentences states it, but not always all. The
mentions of two names form a *bag*. Each method here decides what to train on, given the bags.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from scipy.sparse import csr_array

from ..config.ranges import Count, CountOrZero
from .estimators import LinearScorer, Scorer, Trainer
from .label_powerset import UNRELATED, LabelPowerset
from .vectors import Vectors

#: Trains on a class for each row, and returns out-of-fold scores, (rows, outcomes).
CrossValidation = Callable[[np.ndarray], np.ndarray]
# The value of the constant feature that gives the perceptron its intercept.
INTERCEPT_FEATURE = 0.3


@dataclass(frozen=True)
class Bags:
    """Groups rows by their two names.

    ids: (rows,), each row's `Label.bag`: twice the bag's number, plus 1 if the row has the names in
        the reverse order. A row with a negative id is in no bag, and keeps its class.
    truth: (rows,), each row's outcome according to the table.
    """

    ids: np.ndarray
    truth: np.ndarray
    outcomes: LabelPowerset

    @cached_property
    def members(self) -> list[np.ndarray]:
        """Return the rows of each bag. A row that is in no bag forms one of its own."""
        owners = np.where(self.ids < 0, -1 - np.arange(len(self.ids)), self.ids // 2)
        order = np.argsort(owners, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)

    @cached_property
    def outcome_map(self) -> np.ndarray:
        """Map a bag's outcomes to a row's own, (rows, outcomes), and equally the other way.

        An outcome is mirrored in a row that has the names in the reverse order.
        """
        is_reversed = (self.ids >= 0) & (self.ids % 2 == 1)
        return np.where(is_reversed[:, None], self.outcomes.mirror, np.arange(len(self.outcomes)))

    def labels(self, rows: np.ndarray, split: bool = True) -> np.ndarray:
        """Return the outcomes that some mention in this bag must state.

        split: whether each of its relations is an outcome of its own, or all of them are one.
        """
        whole = self.outcome_map[rows[0], self.truth[rows[0]]]
        if whole == UNRELATED:
            return np.array([], int)
        if not split or self.ids[rows[0]] < 0:
            return np.array([whole], int)
        members, is_single = self.outcomes.members, self.outcomes.reported.sum(axis=1) == 1
        return np.flatnonzero(is_single & (members <= members[whole]).all(axis=1))

    def assigned(self, scores: np.ndarray, split: bool = True) -> np.ndarray:
        """Return each row's class in the best `cover` of its bag, given (rows, outcomes) scores."""
        classes = np.empty(len(scores), int)
        for rows in self.members:
            outcome_map = self.outcome_map[rows]
            chosen = cover(
                np.take_along_axis(scores[rows], outcome_map, 1), self.labels(rows, split)
            )
            classes[rows] = outcome_map[np.arange(len(rows)), chosen]
        return classes


def cover(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Assign each row one of the labels or UNRELATED, so that every label is used if possible.

    Each row starts with its best option. Then each label greedily takes the free row that loses
    least by it, as in Hoffmann et al. (2011).

    scores: (rows, outcomes).
    """
    options = np.r_[labels, UNRELATED]
    scores = scores[:, options].clip(-1e9)
    chosen = options[scores.argmax(axis=1)]
    gains = (scores - scores.max(axis=1)[:, None])[:, :-1]  # 0 for a row's best, and else negative
    for _ in range(min(len(labels), len(scores))):
        row, label = np.unravel_index(gains.argmax(), gains.shape)
        chosen[row], gains[row], gains[:, label] = labels[label], -np.inf, -np.inf
    return chosen


@dataclass(frozen=True)
class EachMention:
    """Gives every mention its bag's label. Each other method overrides one or two of its steps."""

    def pooled(
        self, bags: Bags, vectors: Vectors, weights: np.ndarray
    ) -> tuple[Vectors, np.ndarray]:
        """Return the vectors and the weights to train on."""
        return vectors, weights

    def classes(self, bags: Bags, cross_validate: CrossValidation) -> np.ndarray:
        """Return the class to train each row on."""
        return bags.truth

    def trainer(self, bags: Bags, vectors: Vectors, default_trainer: Trainer, seed: int) -> Trainer:
        """Return the function that fits the classifier."""
        return default_trainer


@dataclass(frozen=True)
class Pooled(EachMention):
    """Merges a bag's mentions of each order into one example (Mintz et al., 2009)."""

    def pooled(
        self, bags: Bags, vectors: Vectors, weights: np.ndarray
    ) -> tuple[Vectors, np.ndarray]:
        rows = np.arange(len(vectors))
        _, first, owner = np.unique(
            np.where(bags.ids < 0, -1 - rows, bags.ids), return_index=True, return_inverse=True
        )
        pooling = csr_array((np.ones(len(rows)), (first[owner], rows)), (len(rows),) * 2)
        return vectors.mixed(pooling).unit(), weights * (first[owner] == rows)


@dataclass(frozen=True)
class AtLeastOne(EachMention):
    """Assumes that at least one mention of a bag states its label (Riedel et al., 2010).

    rounds: how often the mentions are relabeled by a classifier, as stating it or as unrelated.
    """

    rounds: CountOrZero = 2

    def classes(self, bags: Bags, cross_validate: CrossValidation) -> np.ndarray:
        classes = bags.truth
        for _ in range(self.rounds):
            classes = bags.assigned(cross_validate(classes), split=False)
        return classes


@dataclass(frozen=True)
class MultiR(EachMention):
    """Trains an averaged perceptron on bags with several labels (Hoffmann et al., 2011).

    It is updated where the predictions for a bag's mentions do not add up to the bag's labels.
    """

    epochs: Count = 10

    def classes(self, bags: Bags, cross_validate: CrossValidation) -> np.ndarray:
        return bags.assigned(np.zeros(bags.outcome_map.shape))

    def trainer(self, bags: Bags, vectors: Vectors, default_trainer: Trainer, seed: int) -> Trainer:
        matrix, all_bags = vectors.explicit(), []
        for rows in bags.members:
            columns = np.unique((block := matrix[rows]).indices)
            block = np.c_[block[:, columns].toarray(), np.full(len(rows), INTERCEPT_FEATURE)]
            all_bags.append(
                (rows, block, np.r_[columns, -1], bags.outcome_map[rows], bags.labels(rows))
            )

        def train(used: np.ndarray, classes: np.ndarray, _: np.ndarray) -> Scorer:
            used_rows, random = set(used.tolist()), np.random.default_rng(seed)
            used_bags = [bag for bag in all_bags if bag[0][0] in used_rows]
            # The mean over all steps is `current`, less the updates weighted by their step numbers.
            current, timed_updates = np.zeros((2, matrix.shape[1] + 1, len(bags.outcomes)))
            order = np.concatenate([random.permutation(len(used_bags)) for _ in range(self.epochs)])
            for step, (rows, block, columns, outcome_map, labels) in enumerate(
                used_bags[n] for n in order
            ):
                each_row = np.arange(len(rows))
                scores = (block @ current[columns])[each_row[:, None], outcome_map]
                predicted = scores.argmax(axis=1)
                if set(predicted.tolist()) - {UNRELATED} != set(labels.tolist()):
                    change = np.zeros(scores.shape)
                    change[each_row, outcome_map[each_row, cover(scores, labels)]] += 1
                    change[each_row, outcome_map[each_row, predicted]] -= 1
                    current[columns] += (update := block.T @ change)
                    timed_updates[columns] += step * update
            mean = (current - timed_updates / len(order))[:, np.unique(classes)].astype(np.float32)
            return LinearScorer(mean[:-1], INTERCEPT_FEATURE * mean[-1])

        return train


@dataclass(frozen=True)
class MimlRe(EachMention):
    """Relabels mentions by hard EM, as in MIML-RE (Surdeanu et al., 2012).

    Beside the classifier of mentions, each relation has a classifier of bags. That one sees which
    relations a bag's mentions have, and so learns which relations go together.
    """

    rounds: CountOrZero = 3

    def classes(self, bags: Bags, cross_validate: CrossValidation) -> np.ndarray:
        from sklearn.linear_model import LogisticRegression

        n_outcomes, classes = len(bags.outcomes), bags.assigned(np.zeros(bags.outcome_map.shape))
        bag_labels = np.array(
            [np.isin(range(n_outcomes), bags.labels(rows)) for rows in bags.members]
        )
        relations = np.flatnonzero(bag_labels.any(axis=0) & ~bag_labels.all(axis=0))
        for _ in range(self.rounds if len(relations) else 0):
            logs = scipy.special.log_softmax(cross_validate(classes).clip(-1e3), axis=1)
            logs = np.take_along_axis(logs, bags.outcome_map, 1)
            # The M step fits the classifiers of bags.
            chosen = bags.outcome_map[np.arange(len(classes)), classes]
            stated = np.array([np.isin(relations, chosen[rows]) for rows in bags.members])
            models = [LogisticRegression().fit(stated, bag_labels[:, each]) for each in relations]
            slopes = np.vstack([model.coef_ for model in models]).T
            intercepts = np.concatenate([model.intercept_ for model in models])
            one_hot = np.arange(n_outcomes)[:, None] == relations
            # The E step gives each mention in turn the class that best explains its bag's labels.
            for rows, labels in zip(bags.members, bag_labels, strict=True):
                if not labels.any() or bags.ids[rows[0]] < 0:
                    continue
                counts = one_hot[chosen[rows]].sum(axis=0)
                for row in rows:
                    counts = counts - one_hot[chosen[row]]
                    odds = ((counts > 0) | one_hot) @ slopes + intercepts
                    signed = np.where(labels[relations], odds, -odds)
                    bag_logs = scipy.special.log_expit(signed).sum(axis=1)
                    chosen[row] = (logs[row] + bag_logs).argmax()
                    counts = counts + one_hot[chosen[row]]
            classes = bags.outcome_map[np.arange(len(classes)), chosen]
        return classes


BAG_METHODS: dict[str, type[EachMention]] = {
    "each_mention": EachMention,
    "pooled": Pooled,
    "at_least_one": AtLeastOne,
    "multir": MultiR,
    "mimlre": MimlRe,
}
