"""Numbers what can be true of a pair, so that labels and scores can be held in arrays.

A pair's *classes* are: unrelated, each label forwards, and each label backwards. An *outcome* is a
set of classes that was seen on one pair, which lets a pair have several labels. This is the label
powerset transformation of multi-label learning.

The default learner describes a pair in both directions, as rows 2i (in text order) and 2i + 1, so
that "Mira of Quillon" and "Quillon's Mira" are examples of one relation. Each row has a score for
"unrelated" and one for each label.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

#: The number of the class, and of the outcome, of a pair that has no relation.
UNRELATED = 0


@dataclass(frozen=True)
class ClassColumns:
    """Converts between a label with its direction and its column in a (pairs, classes) array.

    A label is forward if its head is the earlier argument. The label None means "unrelated".
    """

    labels: Sequence[str]

    def __len__(self) -> int:
        return 1 + 2 * len(self.labels)

    def column(self, label: str | None, forward: bool = True) -> int:
        """Return the column of a label in one direction."""
        if label is None:
            return UNRELATED
        return 1 + self.labels.index(label) + (0 if forward else len(self.labels))

    def label(self, column: int) -> tuple[str, bool]:
        """Return the label of a column other than UNRELATED, and whether it is forward."""
        backward, label = divmod(column - 1, len(self.labels))
        return self.labels[label], not backward

    @property
    def mirror(self) -> np.ndarray:
        """Return the column that each column becomes when the arguments are swapped."""
        return _mirror_classes(len(self.labels))

    def totals(self, classes: np.ndarray) -> dict[str, int]:
        """Count each label, in either direction, in a boolean (pairs, classes) array."""
        counts = classes[:, 1:].sum(axis=0).reshape(2, -1).sum(axis=0)
        return dict(zip(self.labels, counts.tolist(), strict=True))


@dataclass(frozen=True)
class LabelPowerset:
    """The outcomes that a model chooses among.

    members: boolean (outcomes, classes). The first outcome is "unrelated".
    symmetric: boolean (labels,), whether each label always holds in both directions.
    """

    members: np.ndarray
    symmetric: np.ndarray

    @classmethod
    def observe(
        cls, classes: np.ndarray, symmetric: np.ndarray
    ) -> tuple["LabelPowerset", np.ndarray]:
        """Collect the outcomes of a boolean (pairs, classes) array, and their mirror images.

        Returns them with the outcome of each pair.
        """
        mirror = _mirror_classes(len(symmetric))
        classes = classes | (classes[:, mirror] & np.r_[False, symmetric, symmetric])
        unrelated = np.eye(1, classes.shape[1], dtype=bool)
        members, index = np.unique(
            np.vstack([classes, classes[:, mirror], unrelated]), axis=0, return_inverse=True
        )
        # Sorted in descending order, "unrelated" comes first.
        truth = len(members) - 1 - index.ravel()[: len(classes)]
        return cls(members[::-1].copy(), symmetric), truth

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def mirror(self) -> np.ndarray:
        """Return the outcome that each outcome becomes when the arguments are swapped."""
        position = {row.tobytes(): number for number, row in enumerate(self.members)}
        swapped = self.members[:, _mirror_classes(len(self.symmetric))]
        return np.array([position[row.tobytes()] for row in swapped])

    def all_unrelated(self, n_pairs: int) -> np.ndarray:
        """Return the (pairs, outcomes) probabilities of pairs that surely have no relation."""
        probabilities = np.zeros((n_pairs, len(self)))
        probabilities[:, UNRELATED] = 1
        return probabilities

    def both_ways(self, probabilities: np.ndarray) -> np.ndarray:
        """Turn (pairs, outcomes) into (rows, outcomes), with a row for each direction."""
        rows = np.stack([probabilities, probabilities[:, self.mirror]], axis=1)
        return rows.reshape(-1, len(self))

    def targets(self, probabilities: np.ndarray) -> np.ndarray:
        """Turn (pairs, outcomes) into the targets of a regression, (rows, 1 + labels)."""
        forward = self.members[:, : 1 + len(self.symmetric)].astype(np.float32)
        return self.both_ways(probabilities) @ forward

    def decision_function(self, outputs: np.ndarray) -> np.ndarray:
        """Turn a regression's outputs, (rows, 1 + labels), into scores, (pairs, outcomes).

        A score is -½ of the squared distance to the outcome's targets, up to a constant.
        """
        forward, backward = outputs[0::2], outputs[1::2]
        scores = np.hstack(
            [(forward[:, :1] + backward[:, :1]) / 2, forward[:, 1:], backward[:, 1:]]
        )
        return (scores - 0.5) @ self.shares.T

    @cached_property
    def reported(self) -> np.ndarray:
        """Return the classes of each outcome, with a symmetric label once and no "unrelated"."""
        return self.members & np.r_[False, np.ones_like(self.symmetric), ~self.symmetric]

    @cached_property
    def shares(self) -> np.ndarray:
        """Return the weight of each class in each outcome: a half for a symmetric label's."""
        halved = np.r_[False, self.symmetric, self.symmetric]
        return (self.members * np.where(halved, 0.5, 1)).astype(np.float32)


def _mirror_classes(n_labels: int) -> np.ndarray:
    forward = 1 + np.arange(n_labels)
    return np.r_[UNRELATED, forward + n_labels, forward]
