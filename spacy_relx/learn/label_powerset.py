"""What can be true of a pair, and how scores for single labels become probabilities of that.

A pair is read both ways, as rows 2i (in text order) and 2i + 1, so that "Mira of Quillon" and
"Quillon's Mira" teach one relation. Each row has a score for "unrelated" and one for each label.
A pair's *classes* are: unrelated, each label forwards, each label backwards. An *outcome* is a
set of classes that was seen on one pair, which lets a pair have several labels.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

UNRELATED = 0


@dataclass(frozen=True)
class LabelPowerset:
    """members: (outcomes, classes), boolean. Outcome 0 is "unrelated".

    symmetric: for each label, whether it always holds both ways.
    """

    members: np.ndarray
    symmetric: np.ndarray

    @classmethod
    def observe(
        cls, classes: np.ndarray, symmetric: np.ndarray
    ) -> tuple["LabelPowerset", np.ndarray]:
        """The outcomes in these rows of classes, either way round, and the outcome of each row."""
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
        """For each outcome, the same one with the arguments swapped."""
        position = {row.tobytes(): number for number, row in enumerate(self.members)}
        swapped = self.members[:, _mirror_classes(len(self.symmetric))]
        return np.array([position[row.tobytes()] for row in swapped])

    def both_ways(self, probabilities: np.ndarray) -> np.ndarray:
        """(pairs, outcomes) to (rows, outcomes)."""
        rows = np.stack([probabilities, probabilities[:, self.mirror]], axis=1)
        return rows.reshape(-1, len(self))

    def targets(self, probabilities: np.ndarray) -> np.ndarray:
        """(pairs, outcomes) to the regression targets, (rows, 1 + labels)."""
        forward = self.members[:, : 1 + len(self.symmetric)].astype(np.float32)
        return self.both_ways(probabilities) @ forward

    def decision_function(self, outputs: np.ndarray) -> np.ndarray:
        """(rows, 1 + labels) to (pairs, outcomes): -½ of the squared distance, less a constant."""
        forward, backward = outputs[0::2], outputs[1::2]
        scores = np.hstack(
            [(forward[:, :1] + backward[:, :1]) / 2, forward[:, 1:], backward[:, 1:]]
        )
        return (scores - 0.5) @ self.shares.T

    @cached_property
    def reported(self) -> np.ndarray:
        """`members` as they are reported: a symmetric label once, and "unrelated" not at all."""
        return self.members & np.r_[False, np.ones_like(self.symmetric), ~self.symmetric]

    @cached_property
    def shares(self) -> np.ndarray:
        """`members`, with the two classes of a symmetric label counting a half each."""
        halved = np.r_[False, self.symmetric, self.symmetric]
        return (self.members * np.where(halved, 0.5, 1)).astype(np.float32)


def _mirror_classes(n_labels: int) -> np.ndarray:
    forward = 1 + np.arange(n_labels)
    return np.r_[UNRELATED, forward + n_labels, forward]
