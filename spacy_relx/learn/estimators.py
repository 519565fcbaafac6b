"""Classifiers that scikit-learn fits, and that are then stored as plain arrays, with no pickle.

A scorer maps vectors to scores of the shape (rows, classes).
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np

from ..config.ranges import Count, Positive
from .vectors import Vectors


@dataclass(frozen=True)
class LinearScorer:
    """A fitted linear model.

    coefficients: (features, classes).
    is_binary: whether a feature counts only as present or absent.
    """

    coefficients: np.ndarray
    intercepts: np.ndarray
    is_binary: bool = False

    def __call__(self, vectors: Vectors) -> np.ndarray:
        matrix = vectors.explicit()
        return (matrix > 0 if self.is_binary else matrix) @ self.coefficients + self.intercepts


@dataclass(frozen=True)
class KernelScorer:
    """A fitted kernel machine, with its support vectors and `dual`, (support vectors, classes)."""

    support: Vectors
    dual: np.ndarray
    intercepts: np.ndarray

    def __call__(self, vectors: Vectors) -> np.ndarray:
        products = [block.similarity(self.support) @ self.dual for block in vectors.blocks(256)]
        return np.concatenate(products) + self.intercepts


@dataclass(frozen=True)
class TreeScorer:
    """A fitted decision tree over binary features.

    features: (nodes,), the feature that each node tests.
    children: (nodes, 2), where to go without it and with it. A leaf has -1.
    scores: (nodes, classes), log-probabilities.
    """

    features: np.ndarray
    children: np.ndarray
    scores: np.ndarray

    def __call__(self, vectors: Vectors) -> np.ndarray:
        matrix, nodes = vectors.explicit(), np.zeros(len(vectors), int)
        while len(rows := np.flatnonzero(self.children[nodes, 0] >= 0)):
            has_feature = matrix[rows, self.features[nodes[rows]]] > 0
            nodes[rows] = self.children[nodes[rows], has_feature.astype(int)]
        return self.scores[nodes]


Scorer = LinearScorer | KernelScorer | TreeScorer
#: Fits on some row indices, their classes and their weights. The scorer has a column for each class
#: that occurs among them, in ascending order.
Trainer = Callable[[np.ndarray, np.ndarray, np.ndarray], Scorer]


@dataclass(frozen=True)
class Estimator:
    """The base class of classifiers. A subclass's fields are its settings."""

    #: Whether it compares every pair with every other. Only such an estimator can use a kernel.
    is_quadratic: ClassVar[bool] = False
    is_binary: ClassVar[bool] = False

    def trainer(self, vectors: Vectors, seed: int) -> Trainer:
        """Return a function that fits on some of these rows, after doing what all fits share."""
        from sklearn.exceptions import ConvergenceWarning

        matrix = vectors.explicit()
        matrix = (matrix > 0).astype(np.float32) if self.is_binary else matrix

        def train(rows: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> Scorer:
            # Its warnings are about its own options, which users do not set.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                warnings.filterwarnings("ignore", "The number of unique classes")
                return self._to_scorer(self._make(seed).fit(matrix[rows], classes, weights))

        return train

    def _make(self, seed: int) -> Any:
        raise NotImplementedError

    def _to_scorer(self, fitted: Any) -> Scorer:
        coefficients, intercepts = fitted.coef_.T, fitted.intercept_
        if len(intercepts) == 1:  # two classes share one margin
            coefficients, intercepts = coefficients * [-0.5, 0.5], intercepts * [-0.5, 0.5]
        return LinearScorer(coefficients.astype(np.float32), intercepts)


@dataclass(frozen=True)
class LinearSvm(Estimator):
    """A linear support vector machine, trained one-vs-rest."""

    C: Positive = 1.0

    def _make(self, seed: int) -> Any:
        from sklearn.svm import LinearSVC

        return LinearSVC(C=self.C, dual=True, tol=0.01, random_state=seed)


@dataclass(frozen=True)
class MaxEnt(Estimator):
    """Multinomial logistic regression, also known as a maximum entropy model."""

    C: Positive = 30.0

    def _make(self, seed: int) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(C=self.C, max_iter=200)


@dataclass(frozen=True)
class NaiveBayes(Estimator):
    """Multinomial naive Bayes on binary features, with additive smoothing."""

    is_binary: ClassVar[bool] = True
    smoothing: Positive = 0.3

    def _make(self, seed: int) -> Any:
        from sklearn.naive_bayes import MultinomialNB

        return MultinomialNB(alpha=self.smoothing)

    def _to_scorer(self, fitted: Any) -> Scorer:
        logs = fitted.feature_log_prob_.T
        centred = (logs - logs.mean(axis=1, keepdims=True)).astype(np.float32)
        return LinearScorer(centred, fitted.class_log_prior_, is_binary=True)


@dataclass(frozen=True)
class DecisionTree(Estimator):
    """A decision tree on binary features, whose leaves' counts are smoothed."""

    is_binary: ClassVar[bool] = True
    min_leaf: Count = 3
    criterion: Literal["entropy", "gini"] = "entropy"

    def _make(self, seed: int) -> Any:
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(
            criterion=self.criterion, min_samples_leaf=self.min_leaf, random_state=seed
        )

    def _to_scorer(self, fitted: Any) -> Scorer:
        tree = fitted.tree_
        counts = tree.value[:, 0] * tree.weighted_n_node_samples[:, None] + 1 / fitted.n_classes_
        children = np.column_stack([tree.children_left, tree.children_right])
        return TreeScorer(
            tree.feature.copy(), children, np.log(counts / counts.sum(axis=1)[:, None])
        )


@dataclass(frozen=True)
class Svm(Estimator):
    """A support vector machine with the vectors' similarity as its kernel, trained one-vs-rest."""

    is_quadratic: ClassVar[bool] = True
    C: Positive = 3.0

    def trainer(self, vectors: Vectors, seed: int) -> Trainer:
        from sklearn.svm import SVC

        gram = vectors.gram()

        def train(rows: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> Scorer:
            sub_gram, labels = np.empty((len(rows), len(rows))), np.unique(classes)
            for position, row in enumerate(rows):  # row by row, to avoid a third copy
                sub_gram[position] = gram[row, rows]
            dual, intercepts = np.zeros((len(rows), len(labels))), np.zeros(len(labels))
            # Two classes need only one machine, whose margin they share.
            for column in [1] if len(labels) == 2 else range(len(labels)):
                machine = SVC(C=self.C, kernel="precomputed", cache_size=64)
                machine.fit(sub_gram, classes == labels[column], weights)
                dual[machine.support_, column] = machine.dual_coef_[0]
                intercepts[column] = machine.intercept_[0]
            used = np.flatnonzero(dual.any(axis=1))
            scorer = KernelScorer(vectors[rows[used]], dual[used], intercepts)
            if len(labels) == 2:
                return replace(
                    scorer,
                    dual=dual[used, 1:] * [-0.5, 0.5],
                    intercepts=intercepts[1] * np.r_[-0.5, 0.5],
                )
            return scorer

        return train


ESTIMATORS: dict[str, type[Estimator]] = {
    "linear_svm": LinearSvm,
    "svm": Svm,
    "maxent": MaxEnt,
    "naive_bayes": NaiveBayes,
    "decision_tree": DecisionTree,
}
