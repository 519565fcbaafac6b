"""Logistic regression with an offset: it learns only how far the labels depart from a prior."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit


def fit_weights(
    features: csr_array, offsets: np.ndarray, is_right: np.ndarray, penalty: float
) -> np.ndarray:
    """Return the most probable weights, where the log-odds are `offsets + features @ weights`.

    features: (instances, features).
    penalty: the precision of a Gaussian prior on the weights.
    """

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = offsets + features @ weights
        value = (
            np.logaddexp(0, logits) - is_right * logits
        ).sum() + penalty * weights @ weights / 2
        return value, features.T @ (expit(logits) - is_right) + penalty * weights

    return minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
