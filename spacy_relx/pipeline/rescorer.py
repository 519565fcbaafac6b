"""The step between a learner's scores and its threshold, where a second opinion can enter."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..doc.relation import Relation

#: What a rescorer has learned. The learner saves it with its own model.
Parameters = dict[str, np.ndarray]


class Rescorer:
    """Gives new scores to the relations that a learner proposes, before the threshold applies.

    A subclass defines `rescore`, and `fit` if it has anything to learn. A function in spaCy's
    `misc` registry makes it, and a learner's setting `rescorer` names that function.
    """

    #: A relation that the learner scores lower is dropped unseen, which spares a slow rescorer.
    min_score = 0.05

    def fit(self, relations: Sequence[Relation], is_right: np.ndarray) -> Parameters:
        """Return what is learned from relations that were proposed for held-out pairs.

        The learner was not trained on those pairs, so their scores are like those of new text.
        There may be none, as with a network that had no dev data.

        is_right: for each relation, whether the labels have it.
        """
        return {}

    def rescore(self, relations: Sequence[Relation], parameters: Parameters) -> ArrayLike:
        """Return a score from 0 to 1 for each relation, whose `score` is the learner's."""
        raise NotImplementedError
