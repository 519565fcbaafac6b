"""Combines several opinions of each instance by logistic regression: stacking (Wolpert, 1992).

The instances fall into groups, such as relations. A group's weights are the shared ones plus its
own. With few labels its own stay near 0, and the shared ones near those that the caller expects.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

#: The precision of the Gaussian prior on the shared weights, and on each group's own.
SHARED_PENALTY, GROUP_PENALTY = 16.0, 8.0


@dataclass(frozen=True)
class Stacker:
    """Holds the weights of each group, (groups, features)."""

    weights: np.ndarray

    @classmethod
    def fit(
        cls,
        features: np.ndarray,
        groups: np.ndarray,
        is_right: np.ndarray,
        expected: np.ndarray,
        n_groups: int,
    ) -> "Stacker":
        """Find the most probable weights, given (instances, features) and the expected weights."""
        penalties = np.array([SHARED_PENALTY, *[GROUP_PENALTY] * n_groups])[:, None]
        members = np.eye(n_groups)[groups]

        def combined(flat: np.ndarray) -> np.ndarray:
            changes = flat.reshape(1 + n_groups, -1)
            return expected + changes[0] + changes[1:]

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            logits = (features * combined(flat)[groups]).sum(axis=1)
            by_group = members.T @ (features * (expit(logits) - is_right)[:, None])
            pull = (penalties * flat.reshape(1 + n_groups, -1)).ravel()
            value = (np.logaddexp(0, logits) - is_right * logits).sum() + pull @ flat / 2
            return value, np.vstack([by_group.sum(axis=0), by_group]).ravel() + pull

        start = np.zeros((1 + n_groups) * len(expected))
        return cls(combined(minimize(loss, start, jac=True, method="L-BFGS-B").x))

    def predict_proba(self, features: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Return the probability that each instance is right."""
        return expit((features * self.weights[groups]).sum(axis=1))
