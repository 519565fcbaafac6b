"""Labels from what a fitted model predicts: named clusters, and a teacher in distillation."""

from collections.abc import Callable, Collection, Sequence

from ..corpus.corpus import Corpus
from ..doc.candidates import Pairs
from .labels import Label, Labels
from .source import LabelSource, Supervision

#: A model's answers for some pairs, as labels.
Predict = Callable[[Pairs], Labels]


class Predictions(LabelSource):
    """Labels each pair with a fitted model's answer."""

    def __init__(self, predict: Predict) -> None:
        self._predict = predict

    def labels(self, corpus: Corpus, known: Supervision) -> Sequence[Label]:
        return self._predict(corpus.pairs).cells


class NamedClusters(Predictions):
    """Gives a named cluster's pairs its name, and takes those of a dropped cluster as unrelated.

    name: that of the clusterer.
    mention_types: the argument types of the named clusters.
    """

    trust = 30

    def __init__(self, predict: Predict, name: str, mention_types: Collection[str]) -> None:
        super().__init__(predict)
        self.name, self.mention_types = name, mention_types


class Teacher(Predictions):
    """Gives a network the answers of the learner that it is distilled from."""

    name, trust = "teacher", 10
