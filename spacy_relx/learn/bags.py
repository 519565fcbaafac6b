"""Learning from labels that are true of two names, and so of at least one of their sentences."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import log_expit, log_softmax

from ..config.ranges import Count, CountOrZero
from .estimators import LinearScorer, Scorer, Trainer
from .label_powerset import UNRELATED, LabelPowerset
from .vectors import Vectors

#: From each row's class to each row's scores, by a model that was not fitted on its bag.
Guess = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Bags:
    """Rows by their pair of names. Within one, classes are turned so that they read the same way.

    ids: for each row, `Label.bag`. One that has none is alone, and keeps its class.
    """

    ids: np.ndarray
    truth: np.ndarray
    outcomes: LabelPowerset

    @cached_property
    def members(self) -> list[np.ndarray]:
        owners = np.where(self.ids < 0, -1 - np.arange(len(self.ids)), self.ids // 2)
        order = np.argsort(owners, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)

    @cached_property
    def views(self) -> np.ndarray:
        """(rows, outcomes): the row's own outcome for each of its bag's, and the reverse."""
        is_turned = (self.ids >= 0) & (self.ids % 2 == 1)
        return np.where(is_turned[:, None], self.outcomes.mirror, np.arange(len(self.outcomes)))

    def labels(self, rows: np.ndarray, split: bool = True) -> np.ndarray:
        """The outcomes that a bag must show. split: each relation apart, rather than all as one."""
        whole = self.views[rows[0], self.truth[rows[0]]]
        if whole == UNRELATED or not split or self.ids[rows[0]] < 0:
            return np.array([whole] * int(whole != UNRELATED), int)
        members, is_single = self.outcomes.members, self.outcomes.reported.sum(axis=1) == 1
        return np.flatnonzero(is_single & (members <= members[whole]).all(axis=1))

    def assigned(self, scores: np.ndarray, split: bool = True) -> np.ndarray:
        """Each row's class, in the best `cover` of its bag."""
        classes = np.empty(len(scores), int)
        for rows in self.members:
            views = self.views[rows]
            chosen = cover(np.take_along_axis(scores[rows], views, 1), self.labels(rows, split))
            classes[rows] = views[np.arange(len(rows)), chosen]
        return classes


def cover(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row, one of the labels or UNRELATED. Greedily, each label gets its best free row."""
    options = np.r_[labels, UNRELATED]
    scores = scores[:, options].clip(-1e9)
    chosen, costs = options[scores.argmax(axis=1)], (scores - scores.max(axis=1)[:, None])[:, :-1]
    for _ in range(min(len(labels), len(scores))):
        row, label = np.unravel_index(costs.argmax(), costs.shape)
        chosen[row], costs[row], costs[:, label] = labels[label], -np.inf, -np.inf
    return chosen


@dataclass(frozen=True)
class EachMention:
    """Every mention has its bag's label. The others depart from this in one step or two."""

    def pooled(
        self, bags: Bags, vectors: Vectors, weights: np.ndarray
    ) -> tuple[Vectors, np.ndarray]:
        return vectors, weights

    def classes(self, bags: Bags, guess: Guess) -> np.ndarray:
        return bags.truth

    def trainer(self, bags: Bags, vectors: Vectors, usual: Trainer, seed: int) -> Trainer:
        return usual


@dataclass(frozen=True)
class Pooled(EachMention):
    """A bag's mentions in one order are one example, with all their features (Mintz, 2009)."""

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
    """Each mention either says the bag's label or nothing, and one says it (Riedel, 2010)."""

    rounds: CountOrZero = 2

    def classes(self, bags: Bags, guess: Guess) -> np.ndarray:
        classes = bags.truth
        for _ in range(self.rounds):
            classes = bags.assigned(guess(classes), split=False)
        return classes


@dataclass(frozen=True)
class MultiR(EachMention):
    """An averaged perceptron, updated where a bag's mentions do not add up to its labels."""

    epochs: Count = 10

    def classes(self, bags: Bags, guess: Guess) -> np.ndarray:
        return bags.assigned(np.zeros(bags.views.shape))

    def trainer(self, bags: Bags, vectors: Vectors, usual: Trainer, seed: int) -> Trainer:
        matrix, parts = vectors.explicit(), []
        for rows in bags.members:
            columns = np.unique((block := matrix[rows]).indices)
            block = np.c_[block[:, columns].toarray(), np.full(len(rows), 0.3)]  # with an intercept
            parts.append((rows, block, np.r_[columns, -1], bags.views[rows], bags.labels(rows)))

        def train(used: np.ndarray, classes: np.ndarray, _: np.ndarray) -> Scorer:
            taught, random = set(used.tolist()), np.random.default_rng(seed)
            own = [part for part in parts if part[0][0] in taught]
            current, lagging = np.zeros((2, matrix.shape[1] + 1, len(bags.outcomes)))
            order = np.concatenate([random.permutation(len(own)) for _ in range(self.epochs)])
            for step, (rows, block, columns, views, labels) in enumerate(own[n] for n in order):
                places = np.arange(len(rows))
                scores = (block @ current[columns])[places[:, None], views]
                if {*(told := scores.argmax(axis=1)).tolist()} - {UNRELATED} != {*labels.tolist()}:
                    change = np.zeros(scores.shape)
                    change[places, views[places, cover(scores, labels)]] += 1
                    change[places, views[places, told]] -= 1
                    current[columns] += (update := block.T @ change)
                    lagging[columns] += step * update
            mean = (current - lagging / len(order))[:, np.unique(classes)].astype(np.float32)
            return LinearScorer(mean[:-1], 0.3 * mean[-1])

        return train


@dataclass(frozen=True)
class MimlRe(EachMention):
    """Hard EM over a classifier of mentions, and one of bags for each relation (Surdeanu, 2012).

    A bag's classifier sees which relations its mentions have, and so learns which go together.
    """

    rounds: CountOrZero = 3

    def classes(self, bags: Bags, guess: Guess) -> np.ndarray:
        from sklearn.linear_model import LogisticRegression

        n_outcomes, classes = len(bags.outcomes), bags.assigned(np.zeros(bags.views.shape))
        wanted = np.array([np.isin(range(n_outcomes), bags.labels(rows)) for rows in bags.members])
        relations = np.flatnonzero(wanted.any(axis=0) & ~wanted.all(axis=0))
        for _ in range(self.rounds if len(relations) else 0):
            logs = np.take_along_axis(log_softmax(guess(classes).clip(-1e3), axis=1), bags.views, 1)
            chosen = bags.views[np.arange(len(classes)), classes]
            shown = np.array([np.isin(relations, chosen[rows]) for rows in bags.members])
            models = [LogisticRegression().fit(shown, wanted[:, each]) for each in relations]
            slopes = np.vstack([model.coef_ for model in models]).T
            intercepts = np.concatenate([model.intercept_ for model in models])
            adds = np.arange(n_outcomes)[:, None] == relations
            for rows, labels in zip(bags.members, wanted, strict=True):
                counts = adds[chosen[rows]].sum(axis=0)
                for row in rows if labels.any() and bags.ids[rows[0]] >= 0 else ():
                    counts = counts - adds[chosen[row]]
                    odds = ((counts > 0) | adds) @ slopes + intercepts
                    fits = log_expit(np.where(labels[relations], odds, -odds)).sum(axis=1)
                    chosen[row] = (logs[row] + fits).argmax()
                    counts = counts + adds[chosen[row]]
            classes = bags.views[np.arange(len(classes)), chosen]
        return classes


BAG_METHODS: dict[str, type[EachMention]] = {
    "each_mention": EachMention,
    "pooled": Pooled,
    "at_least_one": AtLeastOne,
    "multir": MultiR,
    "mimlre": MimlRe,
}
